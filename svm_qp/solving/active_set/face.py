"""The KKT system on one face of the box, where some variables are free and the rest held.

A large, well-conditioned system is solved by the Schur-complement method, and any other by one LU
factorization (Nocedal and Wright, Numerical Optimization, section 16.2).
"""

from contextlib import suppress

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import SingularError, Solver
from svm_qp.data.numbers import Array, Indices
from svm_qp.solving.active_set.cholesky import ReusedFactor, cholesky
from svm_qp.solving.active_set.large_face import LargeFace
from svm_qp.solving.active_set.program import Program

_LARGE_BLOCK = 800


class Face:
    """With H the free block of K + diag(d) and C the free rows of [Φ A], solves

    H·x + C·λ = top,    Cᵀx − R·λ = bottom.

    With `definite`, refuse an H that is not clearly positive definite. The face `before` this one
    may lend its factor.
    """

    def __init__(
        self, program: Program, free: Indices, definite: bool = False, before: "Face | None" = None
    ) -> None:
        self.program, self.free, self.numbers = program, free, program.numbers
        self.columns = program.columns[free]
        self._block = program.block(free) if program.gram is not None else None
        self._large: LargeFace | None = self._as_large(before)
        if self._large is None:
            self._factor(definite)

    def _as_large(self, before: "Face | None") -> LargeFace | None:
        gram, block = self.program.gram, self._block
        if gram is None or block is None or not self.numbers.is_float or len(block) <= _LARGE_BLOCK:
            return None
        if gram.is_narrow:
            return LargeFace(block, self.free, None)
        lent = before._large.factor if before and before._large else None
        factor = lent or ReusedFactor(self.program.size, tolerances.LEAST_SINGLE_CHOLESKY_PIVOT)
        with suppress(SingularError):
            return LargeFace(block, self.free, factor)
        return None

    def _factor(self, definite: bool) -> None:
        free, corner = self.free, -np.diag(self.program.softness)
        self._invert = self._inverse_of_block(corner)
        if self._invert is None:
            if definite:
                raise SingularError
            matrix = self.numbers.zeros(*[len(free) + len(corner)] * 2)
            k = len(free)
            block = self.program.block(free) if self._block is None else self._block
            matrix[:k, :k], matrix[k:, k:] = block, corner
            matrix[:k, k:], matrix[k:, :k] = self.columns, self.columns.T
        else:
            self._eliminated = self._invert(self.columns)
            matrix = corner - self.numbers.dot(self.columns.T, self._eliminated)
        self._solve: Solver = self.numbers.factor(matrix) if len(matrix) else lambda right: right

    def solve(self, top: Array, bottom: Array) -> tuple[Array, Array]:
        if self._large is not None:
            if (solved := self._large.solve(top, bottom)) is not None:
                return solved
            self._large = None
            self._factor(definite=False)
        if self._invert is None:
            both = self._solve(np.concatenate([top, bottom]))
            return both[: len(top)], both[len(top) :]
        unconstrained = self._invert(top)
        multipliers = self._solve(bottom - self.numbers.dot(self.columns.T, unconstrained))
        return unconstrained - self.numbers.dot(self._eliminated, multipliers), multipliers

    def gradient(self, x: Array, multipliers: Array) -> Array:
        """The gradient on the free rows. At first only these are computed, since x will change."""
        program, free, gram = self.program, self.free, self.program.gram
        if gram is None or self._block is None or not gram.awaits_first_pass:
            return program.gradient(x, multipliers, free)
        held = x.copy()
        held[free] = 0
        scores = self._block @ x[free] + gram.between(free, held)
        return program.linear[free] + self.columns @ multipliers + scores

    def response(self, x: Array, multipliers: Array, allowed: float) -> Array:
        """The change in the gradient, without its diagonal part, for this change in x and λ.

        It may be off by `allowed`.
        """
        change = self.numbers.dot(self.program.columns, multipliers)
        gram = self.program.gram
        return change if gram is None else change + gram.combine_roughly(self.free, x, allowed)

    def _inverse_of_block(self, corner: Array) -> Solver | None:
        """H⁻¹ where H is large and cheap to invert, which leaves a small system in λ."""
        if self._block is None:
            if self.program.diagonal is not None and len(self.free) > len(corner):
                diagonal = self.program.diagonal[self.free]
                return lambda right: (right.T / diagonal).T
        elif self.numbers.is_float and len(self.free) > 12:
            with suppress(SingularError):
                return cholesky(self._block.copy(), tolerances.LEAST_CHOLESKY_PIVOT)
        return None
