"""The KKT system of a face with very many free variables, by conjugate gradients.

A Cholesky factor in float64 would take most of the fit's time. One in float32 takes half as long,
and as a preconditioner it gives every digit back in a few steps (Carson and Higham, 2018). A narrow
kernel's block is so close to the identity that it needs no factor at all.
"""

import numpy as np

from svm_qp.data.arithmetic import floats
from svm_qp.data.numbers import Floats, Indices
from svm_qp.solving.active_set.cholesky import ReusedFactor
from svm_qp.solving.guesses.conjugate_gradients import Preconditioner, conjugate_gradients

_MOST_STEPS = 250


class LargeFace:
    """Solves H·x + b = top and Σx = bottom. With no `factor`, H must be well conditioned."""

    def __init__(self, block: Floats, free: Indices, factor: ReusedFactor | None) -> None:
        self._block, self.factor = block, factor
        self._precondition = np.asarray if factor is None else _from_factor(factor, block, free)
        # The noise of an error estimate needs few digits, but more where a direction may be weak.
        self._least_reduction = 30 if factor is None else 10_000

    def solve(self, top: Floats, bottom: Floats) -> tuple[Floats, Floats] | None:
        """For one right side or a matrix of them. None if the steps do not converge."""
        every, solved = np.ones(len(top), dtype=bool), []
        for right, totals in zip(np.atleast_2d(top.T), np.atleast_2d(bottom.T), strict=True):
            size = np.sqrt(np.mean(right**2))
            accuracy = min(size / self._least_reduction, 1e-15 * max(size, 1))
            total = totals[0] if len(totals) else None
            found = conjugate_gradients(
                self._block, every, right, total, accuracy, _MOST_STEPS, self._precondition
            )
            if found is None:
                return None
            solved.append([*found.x, found.multiplier])
        both = np.array(solved).T.reshape(-1, *top.shape[1:])
        return both[: len(top)], both[len(top) : len(top) + len(bottom)]


def _from_factor(factor: ReusedFactor, block: Floats, free: Indices) -> Preconditioner:
    """Raises SingularError unless the block is clearly positive definite in float32."""
    position, size = np.zeros(factor.size, dtype=int), block.diagonal().max()
    position[free] = np.arange(len(free))

    def in_single_precision(rows: Indices, columns: Indices) -> Floats:
        part = block if rows is free else block[np.ix_(position[rows], position[columns])]
        return part.astype(np.float32)

    invert = factor.solver(free, in_single_precision)

    def precondition(values: Floats) -> Floats:
        scale = np.abs(values).max() / size or 1  # residuals can be too small for float32
        return floats(invert((values / scale).astype(np.float32))) * scale

    return precondition
