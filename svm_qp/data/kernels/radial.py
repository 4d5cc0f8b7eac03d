"""The radial kernel. Its numerics are in `gaussians.py`."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, Filler
from svm_qp.data.document import tex_number
from svm_qp.data.errors import InputError
from svm_qp.data.kernels import gaussians
from svm_qp.data.kernels.base import Kernel, squared_norms
from svm_qp.data.kernels.gamma import as_typed, read_gamma, show_gamma
from svm_qp.data.numbers import Array, Floats, Number, to_positive
from svm_qp.data.points import Points
from svm_qp.data.radicals import tex_root

_HALVED_ROWS = 400


@dataclass(frozen=True, init=False)
class Radial(Kernel):
    """K(x, z) = exp(−gamma·‖x − z‖²). Give `gamma`, or `sigma` for γ = 1/(2σ²).

    >>> import svm_qp as svm
    >>> round(svm.Radial(gamma=0.5)([0, 0], [1, 1]), 4)
    0.3679
    """

    name = "rbf"
    settings = ("gamma", "sigma")
    is_strictly_definite = True
    is_transcendental = True

    gamma: Fraction

    def __init__(self, gamma: Number | None = None, *, sigma: Number | None = None) -> None:
        if sigma is None:
            self.__dict__["gamma"] = read_gamma(1 if gamma is None else gamma)
        elif gamma is None:
            self.__dict__["gamma"] = 1 / (2 * to_positive(sigma, "σ") ** 2)
        else:
            raise InputError("Give gamma or sigma, not both: γ = 1/(2σ²).")

    def matrix(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Array:
        return numbers.from_block(self.between(X, Z, numbers)(slice(None), slice(None)))

    def between(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Filler:
        return gaussians.gaussian_blocks(X, Z, self.gamma, numbers)

    def diagonal(self, X: Floats) -> Floats:
        return np.ones(len(X))

    def in_single_precision(self, X: Floats) -> Filler | None:
        return gaussians.single_precision_blocks(X, self.gamma)

    def fast_sum(self, X: Floats, Z: Floats, weights: Floats) -> Floats | None:
        return gaussians.gauss_transform(X, Z, weights, self.gamma)

    def gram_times(self, X: Array, weights: Array, numbers: Arithmetic = FLOATS) -> Array:
        """Exponentials are slow, so each pair of rows with weight gets one and not two."""
        used, unused = np.flatnonzero(weights), np.flatnonzero(weights == 0)
        if not numbers.is_float or X.shape[1] <= 2 or len(used) < _HALVED_ROWS:
            return super().gram_times(X, weights, numbers)
        order, total = np.concatenate([used, unused]), np.empty(len(X))
        points = X[order]
        fill = self.between(points, points)
        total[order] = gaussians.symmetric_product(fill, len(X), weights[used], X.shape[1])
        return total

    def sizes(self, X: Floats) -> Floats:
        spread = float(self.gamma) * squared_norms(X - X.mean(axis=0))
        offset = np.sqrt(float(self.gamma) * squared_norms(X))
        return np.sqrt(1 + np.minimum(spread, tolerances.EXPANDED_DISTANCE) + offset)

    def is_rational(self, points: Points) -> bool:
        return False

    def tex(self, with_sigma: bool = False) -> str:
        distance = r"\lVert x - z \rVert^2"
        if not with_sigma:
            return rf"\exp(-\gamma {distance}), \quad \gamma = {tex_number(self.gamma)}"
        sigma = tex_root(1 / (2 * self.gamma))
        return rf"\exp\left(-\frac{{{distance}}}{{2\sigma^2}}\right), \quad \sigma = {sigma}"

    def __str__(self) -> str:
        return f"radial kernel with γ = {show_gamma(self.gamma)}"

    def __repr__(self) -> str:
        return f"Radial(gamma={as_typed(self.gamma)})"
