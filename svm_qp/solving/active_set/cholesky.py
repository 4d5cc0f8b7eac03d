"""Solving with a positive definite matrix, in float64 or float32."""

from collections.abc import Callable

import numpy as np

from svm_qp.data.arithmetic import FLOATS, SingularError, Solver, floats
from svm_qp.data.numbers import Array, Floats, Indices

_LEAST_REUSED_ROWS = 250


def cholesky(matrix: Floats, least_pivot: float = 0) -> Solver:
    """Overwrites the matrix. `least_pivot` is relative to the greatest."""
    from scipy.linalg import blas, lapack

    if matrix.dtype == np.float32:
        potrf, potrs, trsv = lapack.spotrf, lapack.spotrs, blas.strsv
    else:
        potrf, potrs, trsv = lapack.dpotrf, lapack.dpotrs, blas.dtrsv
    triangle, info = potrf(matrix.T, lower=True, clean=False, overwrite_a=True)
    pivots = triangle.diagonal()
    if info or (least_pivot and pivots.min() <= least_pivot * pivots.max()):
        raise SingularError

    def solve(right: Array) -> Array:
        if right.ndim == 1:  # LAPACK's general routine is slow on a single column
            return trsv(triangle, trsv(triangle, right, lower=True), lower=True, trans=1)
        return potrs(triangle, right, lower=True)[0] if right.size else right

    return solve


class ReusedFactor:
    """Solves with one block of a matrix after another, with few Cholesky factorizations.

    A block that is close to the factored one, H, is solved through a Schur complement (Gill,
    Murray, Saunders and Wright, 1990). With B the columns of the new rows and a unit column for
    each row that has gone, the system is [H B; Bᵀ D], where D is 0 but for the new rows' block.
    """

    def __init__(self, size: int, least_pivot: float = 0) -> None:
        self.size, self._least_pivot, self._rows = size, least_pivot, np.arange(0)
        self._position = np.full(size, -1)

    def solver(self, rows: Indices, block: Callable[[Indices, Indices], Floats]) -> Solver:
        """For the matrix on these rows and the same columns. `block` gives a copy of any part."""
        position = self._position[rows]
        new = rows[position < 0]
        changes = 2 * len(new) + len(self._rows) - len(rows)
        if len(rows) < _LEAST_REUSED_ROWS or changes > len(rows) // 10:
            self._invert = cholesky(block(rows, rows), self._least_pivot)
            self._position[self._rows] = -1
            self._position[rows], self._rows = np.arange(len(rows)), rows
            return self._invert
        invert, size, old = self._invert, len(self._rows), position >= 0
        coupling = block(new, self._rows)
        gone = np.flatnonzero(np.bincount(position[old], minlength=size) == 0)
        border = np.zeros((changes, size), coupling.dtype)
        border[: len(new)], border[np.arange(len(new), changes), gone] = coupling, 1
        eliminated = invert(border.T)
        complement = -border @ eliminated
        complement[: len(new), : len(new)] += block(new, new)
        solve_border = FLOATS.factor(floats(complement)) if changes else np.asarray

        def solve(right: Floats) -> Floats:
            top, bottom = np.zeros(size, right.dtype), np.zeros(changes, right.dtype)
            top[position[old]], bottom[: len(new)] = right[old], right[~old]
            first = invert(top)
            extra = solve_border(bottom - border @ first).astype(right.dtype)
            solved = np.empty_like(right)
            solved[old], solved[~old] = (
                (first - eliminated @ extra)[position[old]],
                extra[: len(new)],
            )
            return solved

        return solve
