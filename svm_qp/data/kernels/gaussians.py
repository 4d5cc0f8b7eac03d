"""The numerics of exp(−γ‖x − z‖²): a block of its values, and a weighted sum of many."""

import math
from fractions import Fraction

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, Filler
from svm_qp.data.kernels.base import squared_norms
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.parallel import map_blocks

# Of the trapezoidal rule in `gauss_transform`. Each of the two loses under 2e-17 of a term.
_NODE_SPACING, _NODES_PAST_THE_DATA = 0.25, 13
_MOST_NODES = 250
# Smaller values are raised to these, because subnormal floats would slow every later product.
_LEAST_EXPONENT, _LEAST_SINGLE_EXPONENT = -200, -30


def gaussian_blocks(X: Array, Z: Array, gamma: Fraction, numbers: Arithmetic = FLOATS) -> Filler:
    """Blocks of K(X, Z), to the full precision of the arithmetic."""
    left, right = _exponent_factors(X, Z, gamma, numbers)
    if numbers.is_float and _spread(left, right, gamma) > tolerances.EXPANDED_DISTANCE:
        return lambda rows, columns: _from_differences(X[rows], Z[columns], gamma)
    return numbers.exponentials(left, right)


def single_precision_blocks(X: Floats, gamma: Fraction) -> Filler | None:
    """Blocks of K(X, X) in float32, five times as fast. None if few digits would be left."""
    scaled = (X - X.mean(axis=0)) * math.sqrt(gamma)  # now within float32's range
    left, right = _exponent_factors(scaled, scaled, Fraction(1), FLOATS)
    spread = _spread(left, right, Fraction(1))
    if spread > tolerances.EXPANDED_DISTANCE:
        return None
    left, right = left.astype(np.float32), right.T.astype(np.float32, order="C")

    def fill(rows: Indices | slice, columns: Indices | slice) -> Array:
        exponent = left[rows] @ right[columns].T
        if 2 * spread > -_LEAST_SINGLE_EXPONENT:
            exponent[exponent < _LEAST_SINGLE_EXPONENT] = _LEAST_SINGLE_EXPONENT
        return np.exp(exponent, out=exponent)

    return fill


def _exponent_factors(
    X: Array, Z: Array, gamma: Fraction, numbers: Arithmetic
) -> tuple[Array, Array]:
    """−γ‖x − z‖² = (x, ‖x‖², 1)·(2γz, −γ, −γ‖z‖²), so one product fills a block."""
    scale, centre = numbers.number(gamma), Z.mean(axis=0) if numbers.is_float else 0

    def extended(points: Array) -> Array:
        table = np.empty((len(points), points.shape[1] + 2), points.dtype)
        moved = np.subtract(points, centre, out=table[:, :-2])
        table[:, -2], table[:, -1] = squared_norms(moved), 1
        return table

    left = extended(X)
    z = left if Z is X else extended(Z)
    right = z * (2 * scale)
    right[:, -2], right[:, -1] = -scale, z[:, -2] * -scale
    return left, right.T


def _spread(left: Floats, right: Floats, gamma: Fraction) -> float:
    """The greatest γ‖x‖², measured from the centre."""
    return max(float(gamma) * left[:, -2].max(), -right[-1].min())


def _from_differences(X: Floats, Z: Floats, gamma: Fraction) -> Floats:
    from scipy.spatial.distance import cdist

    exponent = cdist(X, Z, "sqeuclidean")
    exponent *= -float(gamma)
    return np.exp(exponent, out=np.zeros_like(exponent), where=exponent > -300)  # the rest are 0


def symmetric_product(fill: Filler, size: int, weights: Floats, features: int) -> Floats:
    """K[:, :k] @ weights, for k weights. Of its first k rows, only the lower half is computed."""
    k = len(weights)

    def strip(part: slice) -> tuple[Floats, Floats]:
        block, weighted = fill(part, slice(min(part.stop, k))), weights[part]
        above = weighted @ block[: len(weighted), : part.start] if len(weighted) else weighted
        return block @ weights[: part.stop], above

    strips = map_blocks(strip, (size, k), features, "Evaluating f")
    total = np.concatenate([below for below, _ in strips])
    for _, above in strips:
        total[: len(above)] += above
    return total


def gauss_transform(X: Floats, Z: Floats, weights: Floats, gamma: Fraction) -> Floats | None:
    """Σⱼ weightⱼ·K(xᵢ, zⱼ) in time that grows as the rows of X plus, not times, those of Z.

    In one coordinate, and in units where γ = 1,

        exp(−(x − z)²) = 2/√π ∫ exp(−2(x − t)²)·exp(−2(z − t)²) dt.

    The trapezoidal rule with spacing h misses this by a relative 2·exp(−π²/4h²), which is far
    under rounding. So we spread the weights onto a grid of t, and read the sum off that grid at
    each x. This is a fast Gauss transform (compare Greengard and Strain, 1991).

    None unless that is faster than the plain sum, which needs many points on a line or in a plane.
    """
    saving = len(X) * len(Z) / (len(X) + len(Z))
    if X.shape[1] > 2 or saving < 6 * _NODES_PAST_THE_DATA:
        return None
    points = np.zeros((2, len(X) + len(Z)))
    points[: X.shape[1]] = (np.vstack([X, Z]) - Z.mean(axis=0)).T * math.sqrt(gamma)
    first = np.floor(points.min(axis=1) / _NODE_SPACING) - _NODES_PAST_THE_DATA
    last = np.ceil(points.max(axis=1) / _NODE_SPACING) + _NODES_PAST_THE_DATA
    if (last - first).max() > _MOST_NODES or 1.3 * (last - first).sum() > saving:
        return None
    nodes = [np.arange(a, b + 1) * _NODE_SPACING for a, b in zip(first, last, strict=True)]
    targets, sources = points[:, : len(X)], points[:, len(X) :]

    def bells(some: Floats) -> list[Floats]:
        exponents = [-2 * (t[:, None] - x) ** 2 for t, x in zip(nodes, some, strict=True)]
        return [np.exp(np.maximum(e, _LEAST_EXPONENT, out=e), out=e) for e in exponents]

    def onto_grid(part: slice) -> Floats:
        across, up = bells(sources[:, part])
        return (across * weights[part]) @ up.T

    def off_grid(part: slice) -> Floats:
        across, up = bells(targets[:, part])
        return np.einsum("ij,ij->j", across, grid @ up)

    width = 2 * sum(map(len, nodes))
    grid = sum(map_blocks(onto_grid, (len(Z), width), 2, "Evaluating f"))
    sums = np.concatenate(map_blocks(off_grid, (len(X), width), 2, "Evaluating f"))
    return sums * (4 * _NODE_SPACING**2 / math.pi)
