"""A Gram matrix that computes a row only when it is first needed."""

import numpy as np

from svm_qp.data import limits
from svm_qp.data.arithmetic import Arithmetic, floats
from svm_qp.data.kernels import Kernel, Radial
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.points import row_blocks


class Gram:
    """Only points with α ≠ 0 need their row, and most points never have that."""

    def __init__(self, kernel: Kernel, X: Array, sizes: Floats, numbers: Arithmetic) -> None:
        self.kernel, self.X, self.sizes, self.numbers = kernel, X, sizes, numbers
        n = len(X)
        self._fill = kernel.against(X, numbers)
        self._slot = np.full(n, -1)
        self._filled = 0
        capacity = n if numbers.is_float else min(n, limits.EXACT_CELLS.most // n)
        self._rows = np.empty((capacity, n), dtype=X.dtype)  # takes memory only as it fills
        self._last = numbers.zeros(n), numbers.zeros(n)

    def restricted(self, rows: Indices) -> "Gram":
        return Gram(self.kernel, self.X[rows], self.sizes[rows], self.numbers)

    def block(self, rows: Indices) -> Array:
        """The square block on these rows and the same columns."""
        slots = self._slots(rows)
        return self._rows.take(slots[:, None] * len(self.X) + rows)

    def independent(self, rows: Indices, equalities: Array) -> Indices:
        """A largest subset of the rows whose features, with `equalities`, are independent."""
        block, numbers = self.block(rows), self.numbers
        level = block.diagonal().max() or 1
        block = block + numbers.dot(equalities * level, equalities.T)
        if not numbers.eps:
            return rows[numbers.extend_basis(block, block[:0])]
        if not numbers.is_float and isinstance(self.kernel, Radial):
            return rows[np.sort(np.unique(floats(self.X[rows]), axis=0, return_index=True)[1])]
        from scipy.linalg.lapack import dpstrf

        block = floats(block)
        _, order, rank, _ = dpstrf(block.T, tol=1e-13 * block.diagonal().max(), lower=True)
        return rows[np.sort(order[:rank] - 1)]

    def spread(self, rows: Indices, weights: Array) -> Array:
        """K[:, rows] @ weights, for a vector or a matrix of weights."""
        slots = self._slots(rows)
        if self.numbers.is_float and 3 * len(rows) > self._filled:
            # Reading every stored row in order beats copying out a third of them.
            padded = np.zeros((self._filled, *weights.shape[1:]))
            padded[slots] = weights
            return (padded.T @ self._rows[: self._filled]).T
        total = self.numbers.zeros(*weights.shape[1:], len(self.X))
        for part in row_blocks(len(rows), len(self.X), "Multiplying by the Gram matrix"):
            total += self.numbers.dot(weights[part].T, self._rows[slots[part]])
        return total.T

    def times(self, x: Array) -> Array:
        """K @ x. From one call to the next few entries of x change, so start from the last."""
        before, product = self._last
        changed, used = np.flatnonzero(x != before), np.flatnonzero(x)
        if 3 * len(changed) < len(used):
            product = product + self.spread(changed, x[changed] - before[changed])
        else:
            product = self.spread(used, x[used])
        self._last = x.copy(), product
        return product

    def _slots(self, rows: Indices) -> Indices:
        new = rows[self._slot[rows] < 0]
        if len(new):
            start, end = self._filled, self._filled + len(new)
            if not self.numbers.is_float:
                limits.EXACT_CELLS.check(end * len(self.X))
            for part in row_blocks(len(new), len(self.X), "Computing the Gram matrix"):
                self._rows[start:end][part] = self._fill(self.X[new[part]])
            self._slot[new], self._filled = np.arange(start, end), end
        return self._slot[rows]
