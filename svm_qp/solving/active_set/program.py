"""The one quadratic program behind the dual, the least-norm α, α's ranges and the path."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import Arithmetic, floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.solving.active_set.gram import Gram


@dataclass(frozen=True, eq=False)
class Box:
    """lower ≤ x ≤ upper. Fractions have no infinity, so masks say which bounds exist."""

    lower: Array
    upper: Array
    has_lower: Array
    has_upper: Array

    def __getitem__(self, rows: Any) -> "Box":
        return Box(self.lower[rows], self.upper[rows], self.has_lower[rows], self.has_upper[rows])

    def can_rise(self, x: Array) -> Array:
        return ~self.has_upper | (x < self.upper)

    def can_fall(self, x: Array) -> Array:
        return ~self.has_lower | (x > self.lower)

    def interior(self, x: Array) -> Array:
        return self.can_rise(x) & self.can_fall(x)

    def violation(self, x: Floats, gradient: Floats) -> Floats:
        """The KKT violation of each variable on a bound. It is inf if free and −inf if fixed."""
        rising, falling = self.can_rise(x), self.can_fall(x)
        return np.where(
            rising, np.where(falling, np.inf, -gradient), np.where(falling, gradient, -np.inf)
        )

    def clip(self, x: Array) -> Array:
        if x.dtype != object:
            return np.minimum(np.maximum(x, self.limits[0]), self.limits[1])
        return np.where(self.can_rise(x), np.where(self.can_fall(x), x, self.lower), self.upper)

    def nearest(self, guess: Array, numbers: Arithmetic) -> Array:
        """The point of the box nearest to a guess, which may be in a coarser arithmetic."""
        is_long = not numbers.is_float and guess.dtype == float and len(guess) > 200
        x = _binary_fractions(guess, numbers) if is_long else numbers.array(guess).copy()
        if guess.dtype != x.dtype:  # what sits on a bound in floats is meant to sit on it exactly
            for bound in (self.lower, self.upper):
                on_it = np.abs(guess - floats(bound)) <= tolerances.ON_A_BOUND * np.abs(
                    floats(bound)
                )
                x[on_it] = bound[on_it]
        return self.clip(x)

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """The bounds in floats, with infinities."""
        return (
            np.where(self.has_lower, floats(self.lower), -np.inf),
            np.where(self.has_upper, floats(self.upper), np.inf),
        )


def _length(vector: Floats) -> float:
    return math.sqrt(vector.dot(vector))


def _binary_fractions(values: Floats, numbers: Arithmetic) -> Array:
    """Multiples of one power of two. Finding each float's simplest fraction is far slower."""
    exponent = int(np.frexp(np.abs(values).max())[1]) - 62
    multiples = np.rint(np.ldexp(values, -exponent)).astype(np.int64)
    return numbers.array(multiples) * numbers.number(Fraction(2) ** exponent)


@dataclass(frozen=True, eq=False)
class Program:
    """minimise  ½xᵀKx + ½Σ dᵢxᵢ² + ½‖Φᵀx − t₁‖² + gᵀx  subject to  Aᵀx = t₂  and the box.

    `columns` is [Φ A], whose first `features` columns are Φ, and `target` is (t₁, t₂). Each column
    has a multiplier. For the linear kernel they are β and β₀, and carrying β as an unknown keeps
    digits that the Gram matrix ΦΦᵀ would lose.
    """

    numbers: Arithmetic
    linear: Array
    box: Box
    columns: Array
    target: Array
    column_sizes: Floats
    """How large each column was before centring, which is what sets its rounding error."""
    features: int = 0
    gram: Gram | None = None
    diagonal: Array | None = None
    feature_weights: Array | None = None
    """The cₖ in ‖v‖² = Σcₖvₖ², or None for all ones. They keep √2 out of a polynomial's Φ."""

    @property
    def size(self) -> int:
        return len(self.linear)

    @property
    def equalities(self) -> Array:
        return self.columns[:, self.features :]

    @cached_property
    def softness(self) -> Array:
        """The diagonal R in [Φ A]ᵀx − Rλ = target: 1/cₖ for a feature, 0 for an equality."""
        softness, weights = self.numbers.zeros(len(self.target)), self.feature_weights
        softness[: self.features] = self.numbers.number(1) if weights is None else 1 / weights
        return softness

    def gradient(self, x: Array, multipliers: Array, rows: Any = slice(None)) -> Array:
        """The Lagrangian's gradient. At an optimum it is 0 inside the box, and inward on it."""
        gradient = self.linear[rows] + self.numbers.dot(self.columns[rows], multipliers)
        if self.gram is not None:
            gradient += self.gram.times(x)[rows]
        if self.diagonal is not None:
            gradient += self.diagonal[rows] * x[rows]
        return gradient

    def block(self, rows: Indices, keep: bool = True) -> Array:
        """A fresh copy of K + diag(d) on these rows and the same columns."""
        k = len(rows)
        block = self.numbers.zeros(k, k) if self.gram is None else self.gram.block(rows, keep)
        if self.diagonal is not None:
            block.flat[:: k + 1] += self.diagonal[rows]
        return block

    def unmet(self, x: Array, multipliers: Array) -> Array:
        """The residual of [Φ A]ᵀx − Rλ = target."""
        return self.target + self.softness * multipliers - self.numbers.dot(x, self.columns)

    def rounding(self, x: Array, multipliers: Array) -> tuple[Floats, Floats]:
        """About how far rounding moves each entry of the gradient, and of [Φ A]ᵀx."""
        eps, x = self.numbers.eps, floats(x)
        size = np.abs(floats(self.linear)) + self.column_sizes @ np.abs(floats(multipliers))
        if self.gram is not None:
            size += self.gram.sizes * _length(self.gram.sizes * x)
        if self.diagonal is not None:
            size += np.abs(floats(self.diagonal) * x)
        sums = self.column_sizes * _length(x) + np.abs(floats(self.target))
        return eps * size, eps * sums

    def restricted(self, rows: Indices, x: Array) -> "Program":
        """The program in these variables alone, with the others held where `x` has them."""
        held = x.copy()
        held[rows] = self.numbers.number(0)
        linear = self.linear if self.gram is None else self.linear + self.gram.times(held)
        return replace(
            self,
            linear=linear[rows],
            box=self.box[rows],
            columns=self.columns[rows],
            target=self.target - self.numbers.dot(held, self.columns),
            gram=None if self.gram is None else self.gram.restricted(rows),
            diagonal=None if self.diagonal is None else self.diagonal[rows],
        )
