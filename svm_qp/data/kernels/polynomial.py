"""The linear kernel and its powers, whose features can be written out."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from svm_qp.data import limits, monomials, tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, Filler
from svm_qp.data.document import tex_number
from svm_qp.data.errors import InputError, KernelError
from svm_qp.data.kernels.base import Kernel, squared_norms
from svm_qp.data.kernels.gamma import as_typed, read_gamma
from svm_qp.data.monomials import Monomial
from svm_qp.data.numbers import Array, Floats, Number, show, to_fraction, to_positive
from svm_qp.data.points import Points, row_blocks


@dataclass(frozen=True)
class Linear(Kernel):
    """K(x, z) = xᵀz.

    >>> import svm_qp as svm
    >>> svm.Linear()([1, 2], [3, 4])
    11.0
    """

    name = "linear"
    is_linear = True

    def matrix(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Array:
        return numbers.dot(X, Z.T)

    def features(self, X: Array, numbers: Arithmetic) -> tuple[Array, Array] | None:
        n, p = X.shape
        return (X, numbers.array(np.ones(p, dtype=int))) if 2 * p <= n or p <= 3 else None

    def as_polynomial(self) -> "Polynomial":
        return Polynomial(1, 1, 0)

    def sizes(self, X: Floats) -> Floats:
        return np.sqrt(squared_norms(X))

    def check(self, points: Points) -> None:
        """Any points will do: tall data need no Gram matrix."""

    def tex(self, with_sigma: bool = False) -> str:
        return r"x^\top z"

    def __str__(self) -> str:
        return "linear kernel"


@dataclass(frozen=True, init=False)
class Polynomial(Kernel):
    """K(x, z) = (coef0 + gamma·xᵀz)^degree.

    >>> import svm_qp as svm
    >>> svm.Polynomial(degree=2)([1, 2], [3, 4])
    144.0
    """

    name = "poly"
    settings = ("gamma", "degree", "coef0")

    degree: int
    gamma: Fraction
    coef0: Fraction

    def __init__(self, degree: Number = 2, gamma: Number = 1, coef0: Number = 1) -> None:
        power, constant = to_positive(degree, "The degree"), to_fraction(coef0, "coef0")
        if power.denominator != 1:
            raise InputError(f"The degree must be a whole number, not {degree}.")
        limits.DEGREE.check(int(power))
        if constant < 0:
            raise KernelError(
                f"coef0 = {coef0} gives no kernel: some of its Gram matrices are not "
                "semidefinite. Use 0 or more."
            )
        self.__dict__.update(degree=int(power), gamma=read_gamma(gamma), coef0=constant)

    def matrix(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Array:
        base = numbers.dot(X * numbers.number(self.gamma), Z.T)
        base += numbers.number(self.coef0)
        return self._power(base) if numbers.is_float else base**self.degree

    def in_single_precision(self, X: Floats) -> Filler | None:
        """Only while the entries are moderate, since the margin is 1 however large they are."""
        if not 0.01 <= self.sizes(X).max() <= 100:
            return None
        scaled, coef0 = (X * math.sqrt(self.gamma)).astype(np.float32), np.float32(self.coef0)
        return lambda rows, columns: self._power(scaled[rows] @ scaled[columns].T + coef0)

    def _power(self, base: Floats) -> Floats:
        power = base * base if self.degree > 1 else base
        for _ in range(self.degree - 2):  # NumPy's ** is many times slower on a negative base
            power *= base
        return power

    def as_polynomial(self) -> "Polynomial":
        return self

    def terms(self, p: int) -> tuple[tuple[Monomial, ...], tuple[Fraction, ...]]:
        """The monomials of the multinomial expansion in p coordinates, and their weights.

        With powers k₁, …, kₚ that sum to k, the weight is d!/((d − k)!·k₁!⋯kₚ!)·coef0ᵈ⁻ᵏγᵏ.
        """
        d = self.degree
        terms = monomials.all_monomials(p, range(0 if self.coef0 else d, d + 1))
        by_degree = [math.perm(d, k) * self.coef0 ** (d - k) * self.gamma**k for k in range(d + 1)]
        repeats = (math.prod(map(math.factorial, Counter(term).values())) for term in terms)
        return terms, tuple(by_degree[len(t)] / r for t, r in zip(terms, repeats, strict=True))

    def features(self, X: Array, numbers: Arithmetic) -> tuple[Array, Array] | None:
        n, p = X.shape
        if math.comb(p + self.degree, p) > min(tolerances.EXPLICIT_FEATURES, n // 2):
            return None
        terms, weights = self.terms(p)
        return monomials.evaluate(terms, X), numbers.array(weights)

    def combine(self, X: Array, Z: Array, weights: Array, numbers: Arithmetic = FLOATS) -> Array:
        expansion = self.features(Z, numbers) if len(Z) else None
        if expansion is None:
            return super().combine(X, Z, weights, numbers)
        return self.evaluate(numbers.dot(weights, expansion[0]) * expansion[1], X, numbers)

    def evaluate(self, normal: Array, X: Array, numbers: Arithmetic = FLOATS) -> Array:
        """The polynomial with these coefficients on `terms`, at each row of X."""
        terms = self.terms(X.shape[1])[0]
        parts = row_blocks(len(X), len(terms), "Evaluating f")
        return np.concatenate([numbers.dot(monomials.evaluate(terms, X[k]), normal) for k in parts])

    def sizes(self, X: Floats) -> Floats:
        base = float(self.coef0) + float(self.gamma) * squared_norms(X)
        return np.sqrt(self.degree) * base ** (self.degree / 2)

    def check(self, points: Points) -> None:
        super().check(points)
        with np.errstate(over="ignore"):
            if self.sizes(points.floats).max() > 1e125:
                raise InputError(
                    f"The {self} passes 1e250 on these data. Standardize them, or lower γ or "
                    "the degree."
                )

    def tex(self, with_sigma: bool = False) -> str:
        product = ("" if self.gamma == 1 else tex_number(self.gamma)) + r"x^\top z"
        base = f"{tex_number(self.coef0)} + {product}" if self.coef0 else product
        return rf"\left({base}\right)^{{{self.degree}}}"

    def __str__(self) -> str:
        factor = "γ" if self.needs_training_rows else show(self.gamma)
        product = "xᵀz" if self.gamma == 1 else f"{factor}·xᵀz"
        base = f"{show(self.coef0)} + {product}" if self.coef0 else product
        note = " with γ = scale" if self.needs_training_rows else ""
        return f"polynomial kernel ({base})^{self.degree}{note}"

    def __repr__(self) -> str:
        gamma, coef0 = as_typed(self.gamma), as_typed(self.coef0)
        return f"Polynomial(degree={self.degree}, gamma={gamma}, coef0={coef0})"
