"""K @ a in floats: the one sum that takes a pass over every row and every support vector.

The finishing step and the certificate both need it, so they share the work. What they share is
made from a kernel and points alone and never changes, and the certificate checks that those are
its own. So no fault in the solver can reach it.
"""

from collections.abc import Callable

import numpy as np

from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.kernels import Kernel
from svm_qp.data.kernels.blocks import symmetric_block
from svm_qp.data.numbers import Array, Floats, Indices


class KernelSum:
    """Σⱼ weightⱼ·K(xᵢ, xⱼ) at each of the points X, for a single fit."""

    def __init__(self, kernel: Kernel, X: Floats, sizes: Floats, weights: Floats) -> None:
        self.kernel, self.X, self.sizes = kernel, _frozen(X.copy()), sizes
        self.weights = _frozen(weights.copy())
        self.values = _frozen(kernel.gram_times(self.X, self.weights))

    def at(self, weights: Floats) -> Floats:
        """The sum for other weights. Only the terms that differ are computed."""
        same = np.abs(weights - self.weights) <= 4 * FLOATS.eps * np.abs(weights)
        return updated(self.values, self.weights, np.where(same, self.weights, weights), self._sum)

    def _sum(self, rows: Indices, weights: Floats) -> Floats:
        return self.kernel.gram_times(self.X, np.bincount(rows, weights, len(self.X)))


class GramTable:
    """All of K(X, X), for a batch of fits to the same points."""

    def __init__(self, kernel: Kernel, X: Floats, sizes: Floats) -> None:
        self.kernel, self.X, self.sizes = kernel, _frozen(X.copy()), sizes
        fill, rows = kernel.between(self.X, self.X), np.arange(len(X))
        self.values = _frozen(symmetric_block(fill, rows, X.shape[1], kernel.is_built_in))

    def at(self, weights: Floats) -> Floats:
        return self.values @ weights


def _frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array


def updated(
    product: Array, before: Array, after: Array, combine: Callable[[Indices, Array], Array]
) -> Array:
    """K @ after from `product` = K @ before, where combine(rows, v) is K[:, rows] @ v."""
    (changed,) = (after != before).nonzero()
    if len(changed) == 0:
        return product
    (used,) = after.nonzero()
    # A much larger sum would leave its rounding error behind.
    shrunk = after.dtype != object and before @ before > 16 * (after @ after)
    if len(changed) >= len(used) or shrunk:
        return combine(used, after[used])
    return product + combine(changed, after[changed] - before[changed])
