"""A Gram matrix that is never formed whole."""

from functools import cached_property

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, Filler, floats
from svm_qp.data.kernels import Kernel
from svm_qp.data.kernels.blocks import symmetric_block
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.parallel import map_blocks
from svm_qp.optimality.kernel_sums import GramTable, KernelSum, updated
from svm_qp.solving.active_set.kept_rows import KeptRows

_ALWAYS_KEPT_ROWS = 1600
_WIDE_FOR_PRODUCTS, _WIDE_FOR_EXPONENTIALS = 40, 100
_KEPT_BYTES, _ROOMY_SINGLE_BYTES = 500_000_000, 20_000_000
_NARROW_ROWS, _FEW_NEIGHBOURS = 1200, 11
_SMALL_ROWS = 500
SINGLE = Arithmetic(eps=2.0**-23)
"""Vectors in float64, from a Gram matrix that has only float32's digits."""


class Gram:
    """Only points with α ≠ 0 need their row, and most points never have that.

    After a good guess one product K @ x is all that it takes, so the first keeps nothing. From
    then on rows are kept while there is room. The exception is a large matrix of a polynomial in
    few columns, whose entries take no longer to compute than to fetch.

    Attributes:
        shared: That first product, or the table of the whole matrix, for the certificate to share.
    """

    awaits_first_pass = False
    shared: KernelSum | GramTable | None = None

    def __init__(
        self,
        kernel: Kernel,
        X: Array,
        sizes: Floats,
        numbers: Arithmetic,
        whole: Array | None = None,
    ) -> None:
        """`whole` is the matrix itself, if that is at hand."""
        self.kernel, self.X, self.sizes, self.numbers = kernel, X, sizes, numbers
        n, p = X.shape
        self._is_quick, self._whole = numbers.is_float and kernel.is_built_in, whole
        wide = p > (_WIDE_FOR_EXPONENTIALS if kernel.is_transcendental else _WIDE_FOR_PRODUCTS)
        self._keeps_all = n <= _ALWAYS_KEPT_ROWS or wide or not self._is_quick or whole is not None
        self._last = numbers.zeros(n), numbers.zeros(n)
        self.awaits_first_pass = self._is_quick and numbers is not SINGLE and whole is None

    def tabulate(self) -> None:
        """Compute the whole matrix now, if it fits. That pays when most of it will be needed."""
        if self._whole is None and self.numbers is FLOATS and 8 * len(self.X) ** 2 <= _KEPT_BYTES:
            self.shared = GramTable(self.kernel, self.X, self.sizes)
            self._whole, self._keeps_all, self.awaits_first_pass = self.shared.values, True, False
            for stale in ("_kept", "single"):
                vars(self).pop(stale, None)

    @cached_property
    def _kept(self) -> KeptRows:
        (n, p), is_single = self.X.shape, self.numbers is SINGLE
        dtype = np.dtype(np.float32) if is_single else self.X.dtype
        capacity = n if self._keeps_all else 0
        if self.kernel.is_transcendental:
            capacity = max(capacity, _KEPT_BYTES // (n * dtype.itemsize))
        if not self.numbers.is_float:
            capacity = limits.EXACT_CELLS.most // n
        # In float32, fresh memory soon costs more than computing a row again.
        is_thrifty = is_single and not self._keeps_all
        roomy = _ROOMY_SINGLE_BYTES // (n * dtype.itemsize) if is_thrifty else capacity
        if self._whole is None:
            table = np.empty((min(n, capacity), n), dtype)
            return KeptRows(table, self.numbers, self._fill, p, self._is_quick, roomy)
        return KeptRows.whole(self._whole, self.numbers)

    @cached_property
    def _fill(self) -> Filler:
        return self.kernel.between(self.X, self.X, self.numbers)

    @cached_property
    def single(self) -> "Gram | None":
        """A cheaper copy in float32, if the kernel has one."""
        fill = self.kernel.in_single_precision(self.X) if self.numbers.is_float else None
        if fill is None:
            return None
        whole = None
        if self._whole is not None:  # raised a little, since subnormal floats slow every product
            whole = np.add(self._whole, 1e-13, out=np.empty(self._whole.shape, np.float32))
        single = Gram(self.kernel, self.X, self.sizes, SINGLE, whole)
        single._fill = fill
        return single

    @cached_property
    def is_narrow(self) -> bool:
        """Whether there are many points, each with few neighbours and none almost on top of it."""
        if len(self.X) <= _NARROW_ROWS:
            return False
        rows = np.arange(0, len(self.X), 1 + len(self.X) // 24)
        sample, itself = np.abs((self.single or self)._fill(rows, slice(None))), range(len(rows))
        own, sample[itself, rows] = sample[itself, rows], 0
        neighbours, nearest = sample.sum(axis=1) / own, sample.max(axis=1) / own
        return bool(neighbours.mean() < _FEW_NEIGHBOURS and nearest.max() < 0.9)

    def rank_of_a_sample(self, count: int, tolerance: float) -> int:
        """The numerical rank of the block on `count` evenly spaced rows."""
        from scipy.linalg.lapack import dpstrf

        rows = np.arange(count) * len(self.X) // count
        block = floats(self._fill(rows, rows))
        return int(dpstrf(block.T, tol=tolerance * block.diagonal().max(), lower=True)[2])

    def restricted(self, rows: Indices) -> "Gram":
        """The matrix of these points alone."""
        return Gram(self.kernel, self.X[rows], self.sizes[rows], self.numbers, self.block(rows))

    def block(self, rows: Indices, keep: bool = True) -> Array:
        """A fresh copy of the square block on these rows and the same columns.

        Without `keep`, whole rows are not computed for its sake where that takes much longer.
        """
        if self._whole is not None and np.array_equal(rows, np.arange(len(self.X))):
            return self._whole.copy()
        keep = (keep or self._keeps_all) and not self.awaits_first_pass
        block = self._kept.block(rows) if keep else None
        if block is None:
            dtype = np.float32 if self.numbers is SINGLE else self.X.dtype
            block = symmetric_block(self._fill, rows, self.X.shape[1], self._is_quick, dtype)
        return self.numbers.from_block(block)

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
        X = floats(self.X[rows])
        fill = self.kernel.in_single_precision(X) if self.numbers is SINGLE else None
        dtype = np.dtype(np.float32 if fill else np.float64)
        fill = fill or self.kernel.between(X, X)
        factor: Array = np.empty((min(most, len(rows)) + 1, len(rows)), dtype)
        unexplained: Array = self.kernel.diagonal(X).astype(dtype)
        rounding: Array = (tolerance * self.sizes[rows] ** 2).astype(dtype)
        for rank, column in enumerate(factor):
            pivot = int((unexplained * (unexplained > rounding)).argmax())
            if unexplained[pivot] <= rounding[pivot]:
                return factor[:rank].T
            known = factor[:rank]
            row = fill(slice(pivot, pivot + 1), slice(None))[0] - known[:, pivot] @ known
            np.multiply(row, unexplained[pivot] ** -0.5, out=column)
            unexplained -= column * column
            unexplained[pivot] = 0
        return None

    def times(self, x: Array) -> Array:
        """K @ x. From one call to the next few entries of x change, so start from the last."""
        if self._whole is not None and self.numbers is FLOATS and len(x) <= _SMALL_ROWS:
            return self._whole @ x
        if self.awaits_first_pass and x.any():
            self.shared = KernelSum(self.kernel, self.X, self.sizes, x)
            product = self.shared.values
        else:
            before, product = self._last
            product = updated(product, before, x, self.combine)
        self._last, self.awaits_first_pass = (x.copy(), product), False
        return product

    def between(self, rows: Indices, x: Floats) -> Floats:
        """K[rows] @ x, for a few rows alone."""
        if self._whole is not None:
            return self._whole[rows] @ x
        (used,) = x.nonzero()

        def block(part: slice) -> Floats:
            return self._fill(rows[part], used) @ x[used]

        shape, features = (len(rows), len(used)), self.X.shape[1]
        sums = map_blocks(block, shape, features, "Evaluating f", self._is_quick)
        return np.concatenate([np.zeros(0), *sums])

    def combine(self, rows: Indices, weights: Array) -> Array:
        """K[:, rows] @ weights, for a vector or a matrix of weights."""
        if not self._keeps_all and self.numbers is FLOATS and weights.ndim == 1:
            kept = self._kept.has(rows)
            rest = self.kernel.fast_sum(self.X, self.X[rows[~kept]], weights[~kept])
            if rest is not None:
                return rest + self._kept.combine(rows[kept], weights[kept])
        return self._kept.combine(rows, weights)

    def combine_roughly(self, rows: Indices, weights: Array, allowed: float) -> Array:
        """`combine` to within about `allowed`, for which float32 will often do."""
        if not self._kept.has(rows).all() and self.single is not None and weights.any():
            lengths = np.linalg.norm(weights.T * self.sizes[rows], axis=-1)
            if SINGLE.eps * self.sizes.max() * lengths.max() <= allowed:
                scale = np.abs(weights).max()  # the weights can be too small for float32
                return self.single.combine(rows, weights / scale) * scale
        return self.combine(rows, weights)
