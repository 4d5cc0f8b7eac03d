"""A Gram matrix that is never formed whole."""

from functools import cached_property, reduce

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.arithmetic import Arithmetic, floats
from svm_qp.data.kernels import Filler, Kernel
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.parallel import map_blocks
from svm_qp.data.points import row_blocks

_ALWAYS_KEPT_ROWS = 1600
_WIDE_FOR_PRODUCTS, _WIDE_FOR_EXPONENTIALS = 40, 100
_KEPT_BYTES, _KEPT_SINGLE_BYTES = 500_000_000, 30_000_000
_NARROW_ROWS, _FEW_NEIGHBOURS = 1200, 12
SINGLE = Arithmetic(eps=2.0**-23)
"""Vectors in float64, from a Gram matrix that has only float32's digits."""


class Gram:
    """Only points with α ≠ 0 need their row, and most points never have that.

    A row is kept once computed, except in a large matrix from few columns. There a polynomial's
    entry takes no longer to compute than to fetch. Exponentials do, so we keep the rows that are
    needed again, while there is room: the free variables', and in float32 any. Past 30 MB,
    new memory costs as much as computing float32 rows again.
    """

    def __init__(
        self,
        kernel: Kernel,
        X: Array,
        sizes: Floats,
        numbers: Arithmetic,
        fill: Filler | None = None,
    ) -> None:
        self.kernel, self.X, self.sizes, self.numbers = kernel, X, sizes, numbers
        n, p = X.shape
        self._fill = fill or kernel.between(X, X, numbers)
        self._threaded = numbers.is_float and kernel.is_built_in
        wide = p > (_WIDE_FOR_EXPONENTIALS if kernel.is_transcendental else _WIDE_FOR_PRODUCTS)
        self._keeps_all = n <= _ALWAYS_KEPT_ROWS or wide or not self._threaded
        dtype = np.dtype(np.float32) if numbers is SINGLE else X.dtype
        capacity = n if self._keeps_all else 0
        if kernel.is_transcendental:
            room = _KEPT_SINGLE_BYTES if numbers is SINGLE else _KEPT_BYTES
            capacity = max(capacity, room // (n * dtype.itemsize))
        if not numbers.is_float:
            capacity = limits.EXACT_CELLS.most // n
        self._rows = np.empty((min(n, capacity), n), dtype)  # takes memory only as it fills
        self._slot, self._filled = np.full(n, -1), 0
        self._last = numbers.zeros(n), numbers.zeros(n)

    def in_single_precision(self) -> "Gram | None":
        """A cheaper copy for a guess, if the kernel has one."""
        fill = self.kernel.in_single_precision(self.X)
        return None if fill is None else Gram(self.kernel, self.X, self.sizes, SINGLE, fill)

    @cached_property
    def is_narrow(self) -> bool:
        """Whether there are many points, each with few neighbours and none almost on top of it."""
        if len(self.X) <= _NARROW_ROWS:
            return False
        rows = np.arange(0, len(self.X), 1 + len(self.X) // 24)
        sample = np.abs(self._fill(rows, slice(None)))
        sample /= sample[np.arange(len(rows)), rows][:, None]
        nearest = np.partition(sample, -2, axis=1)[:, -2]
        return bool(sample.sum(axis=1).mean() < _FEW_NEIGHBOURS and nearest.max() < 0.9)

    def rank_of_a_sample(self, count: int, tolerance: float) -> int:
        """The numerical rank of the block on `count` evenly spaced rows."""
        from scipy.linalg.lapack import dpstrf

        rows = np.arange(count) * len(self.X) // count
        block = floats(self._fill(rows, rows))
        return int(dpstrf(block.T, tol=tolerance * block.diagonal().max(), lower=True)[2])

    def restricted(self, rows: Indices) -> "Gram":
        part = Gram(self.kernel, self.X[rows], self.sizes[rows], self.numbers)
        part._rows, part._slot, part._filled = self.block(rows), np.arange(len(rows)), len(rows)
        part._keeps_all = True
        return part

    def block(self, rows: Indices) -> Array:
        """A fresh copy of the square block on these rows and the same columns."""
        return self.numbers.from_block(self._block(rows))

    def _block(self, rows: Indices) -> Array:
        if self.numbers is not SINGLE:
            self.keep(rows)
        slots, block = self._slot[rows], np.empty((len(rows), len(rows)), self._rows.dtype)
        if self.numbers is SINGLE or (slots < 0).any():
            self._compute(block, rows, rows)
        elif len(rows) * len(self.X) < 50_000:
            return self._rows.take(slots, axis=0).take(rows, axis=1)
        elif 8 * len(rows) < len(self.X):
            return self._rows.take(slots[:, None] * len(self.X) + rows)
        else:
            for part in row_blocks(len(rows), len(self.X), "Building a block"):
                block[part] = self._rows.take(slots[part], axis=0).take(rows, axis=1)
        return block

    def independent(self, rows: Indices, equalities: Array) -> Indices:
        """A largest subset of the rows whose features, with `equalities`, are independent."""
        if self.kernel.is_strictly_definite and not self.numbers.is_float:
            return rows[np.sort(np.unique(floats(self.X[rows]), axis=0, return_index=True)[1])]
        block, numbers = self.block(rows), self.numbers
        scale = block.diagonal().max() or 1
        block = block + numbers.dot(equalities * scale, equalities.T)
        if not numbers.eps:
            return rows[numbers.extend_basis(block, block[:0])]
        from scipy.linalg.lapack import dpstrf

        block = floats(block)
        _, order, rank, _ = dpstrf(
            block.T, tol=tolerances.GRAM_RANK_CUT * block.diagonal().max(), lower=True
        )
        return rows[np.sort(order[:rank] - 1)]

    def thin_factor(
        self, rows: Indices, most: int, tolerance: float = tolerances.GRAM_ROUNDING
    ) -> Floats | None:
        """Φ with ΦΦᵀ = the block on these rows to a tolerance, if `most` columns are enough.

        This is the pivoted Cholesky factorization of Fine and Scheinberg (2001).
        """
        X, factor = floats(self.X[rows]), np.empty((min(most, len(rows)) + 1, len(rows)))
        fill = self.kernel.between(X, X)
        unexplained = self.kernel.diagonal(X)
        rounding = tolerance * self.sizes[rows] ** 2
        for rank in range(len(factor)):
            pivot = int(np.argmax(np.where(unexplained > rounding, unexplained, 0)))
            if unexplained[pivot] <= rounding[pivot]:
                return factor[:rank].T
            row = (
                fill(slice(pivot, pivot + 1), slice(None))[0] - factor[:rank, pivot] @ factor[:rank]
            )
            factor[rank] = row / np.sqrt(unexplained[pivot])
            unexplained -= factor[rank] ** 2
            unexplained[pivot] = 0
        return None

    def combine(self, rows: Indices, weights: Array) -> Array:
        """K[:, rows] @ weights, for a vector or a matrix of weights."""
        if self._keeps_all or self.numbers is SINGLE:
            self.keep(rows)
        slots = self._slot[rows]
        kept = slots >= 0
        if kept.all():
            return self._from_kept(slots, weights)
        return self._from_kept(slots[kept], weights[kept]) + self._afresh(
            rows[~kept], weights[~kept]
        )

    def _from_kept(self, slots: Indices, weights: Array) -> Array:
        weights = weights.astype(self._rows.dtype, copy=False)
        if self.numbers.is_float and 3 * len(slots) > self._filled:
            # Reading every kept row in order beats copying out a third of them.
            padded = np.zeros((self._filled, *weights.shape[1:]), weights.dtype)
            padded[slots] = weights
            return floats(padded.T @ self._rows[: self._filled]).T
        total = self.numbers.zeros(*weights.shape[1:], len(self.X))
        for part in row_blocks(len(slots), len(self.X), "Multiplying by the Gram matrix"):
            total += self.numbers.dot(weights[part].T, self._rows[slots[part]])
        return total.T

    def _afresh(self, rows: Indices, weights: Floats) -> Floats:
        if weights.ndim == 1 and self.numbers is not SINGLE:
            return self.kernel.gram_times(self.X, np.bincount(rows, weights, len(self.X)))
        weights = weights.astype(self._rows.dtype, copy=False)

        def block(part: slice) -> Floats:
            return floats(weights[part].T @ self._fill(rows[part], slice(None))).T

        n, p = self.X.shape
        return reduce(np.add, map_blocks(block, (len(rows), n), p, "Evaluating f"))

    def times(self, x: Array) -> Array:
        """K @ x. From one call to the next few entries of x change, so start from the last."""
        before, product = self._last
        (changed,) = (x != before).nonzero()
        if len(changed) == 0:
            return product
        (used,) = x.nonzero()
        shrunk = self.numbers.is_float and before @ before > 16 * (x @ x)  # would keep its error
        if len(changed) >= len(used) or shrunk:
            product = self.combine(used, x[used])
        else:
            product = product + self.combine(changed, x[changed] - before[changed])
        self._last = x.copy(), product
        return product

    def keep(self, rows: Indices) -> None:
        """Compute and store these rows, as far as they are new and there is room."""
        new = rows[self._slot[rows] < 0]
        if not self.numbers.is_float:
            limits.EXACT_CELLS.check((self._filled + len(new)) * len(self.X))
        new = new[: len(self._rows) - self._filled]
        if len(new):
            start, end = self._filled, self._filled + len(new)
            self._compute(self._rows[start:end], new, slice(None))
            self._slot[new], self._filled = np.arange(start, end), end

    def _compute(self, out: Array, rows: Indices, columns: Indices | slice) -> None:
        def block(part: slice) -> None:
            out[part] = self._fill(rows[part], columns)

        features = self.X.shape[1]
        list(map_blocks(block, out.shape, features, "Computing the Gram matrix", self._threaded))
