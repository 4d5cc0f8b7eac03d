"""The linear system on one face of the box, where some variables are free and the rest held."""

from contextlib import suppress

import numpy as np

from svm_qp.data.arithmetic import SingularError, Solver, cholesky
from svm_qp.data.numbers import Array, Indices
from svm_qp.solving.program import Program


class Face:
    """With H the free block of K + diag(d) and C the free rows of [Φ A], solves

    H·x + C·λ = top,    Cᵀx − R·λ = bottom.

    With `definite`, refuse an H that is not clearly positive definite.
    """

    def __init__(self, program: Program, free: Indices, definite: bool = False) -> None:
        self.program, self.free, self.numbers = program, free, program.numbers
        self.columns = program.columns[free]
        self.diagonal = None if program.diagonal is None else program.diagonal[free]
        corner = -np.diag(program.softness)
        self._invert = self._inverse_of_block(corner)
        if self._invert is None:
            if definite:
                raise SingularError
            matrix = self.numbers.zeros(*[len(free) + len(corner)] * 2)
            k = len(free)
            matrix[:k, :k], matrix[k:, k:] = self._block(), corner
            matrix[:k, k:], matrix[k:, :k] = self.columns, self.columns.T
        else:
            self._eliminated = self._invert(self.columns)
            matrix = corner - self.numbers.dot(self.columns.T, self._eliminated)
        self._solve: Solver = self.numbers.factor(matrix) if len(matrix) else lambda right: right

    def solve(self, top: Array, bottom: Array) -> tuple[Array, Array]:
        if self._invert is None:
            both = self._solve(np.concatenate([top, bottom]))
            return both[: len(top)], both[len(top) :]
        alone = self._invert(top)
        multipliers = self._solve(bottom - self.numbers.dot(self.columns.T, alone))
        return alone - self.numbers.dot(self._eliminated, multipliers), multipliers

    def response(self, x: Array, multipliers: Array) -> Array:
        """How the whole gradient, less its diagonal part, answers a change in x and λ."""
        change = self.numbers.dot(self.program.columns, multipliers)
        gram = self.program.gram
        return change if gram is None else change + gram.spread(self.free, x)

    def _block(self) -> Array:
        gram, k = self.program.gram, len(self.free)
        block = self.numbers.zeros(k, k) if gram is None else gram.block(self.free)
        if self.diagonal is not None:
            block.flat[:: k + 1] += self.diagonal
        return block

    def _inverse_of_block(self, corner: Array) -> Solver | None:
        """H⁻¹ where H is large and cheap to invert, which leaves a small system in λ."""
        diagonal = self.diagonal
        if self.program.gram is None:
            if diagonal is not None and len(self.free) > len(corner):
                return lambda right: (right.T / diagonal).T
        elif self.numbers.is_float and len(self.free) > 12:
            with suppress(SingularError):
                return cholesky(self._block(), least_pivot=1e-5)
        return None
