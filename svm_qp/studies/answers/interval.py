"""A written number stands for all the values that round to it: 0.354 is [0.3535, 0.3545]."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from svm_qp.data.numbers import rational_root, to_fraction

_LEAST_DIGITS = 3
"""Shorter decimals count as padded with zeros, because Python and spreadsheets drop those."""
_MOST_DIGITS, _SOLVER_DIGITS = 7, 5
"""A longer decimal was pasted from a solver, whose last digits are not held against anyone."""


@dataclass(frozen=True)
class Interval:
    """low ≤ value ≤ high, where `value` is the number as written."""

    value: Fraction
    low: Fraction
    high: Fraction
    whole: bool = False
    """Written as a bare integer, and so probably meant exactly."""

    @classmethod
    def exactly(cls, value: Any) -> "Interval":
        exact = Fraction(value)
        return cls(exact, exact, exact)

    @classmethod
    def between(cls, *ends: Fraction) -> "Interval":
        return cls((min(ends) + max(ends)) / 2, min(ends), max(ends))

    @classmethod
    def around(cls, value: Fraction, error: Fraction) -> "Interval":
        return cls(value, value - error, value + error)

    @classmethod
    def rounded_to(cls, text: str) -> "Interval":
        """What an unsigned decimal may have been before it was rounded."""
        value, whole = to_fraction(text), text.isdigit()
        if not value:
            return cls(value, value, value, whole)
        decimal = Decimal(text)
        written = len(text.strip("0")) if whole else len(decimal.as_tuple().digits)
        if written > _MOST_DIGITS and not whole:
            written = max(_SOLVER_DIGITS, min(decimal.adjusted() + 2, written))
        decade = Fraction(10) ** decimal.adjusted()
        reach = 5 * decade / 10 ** max(written, _LEAST_DIGITS)
        # Just under a power of ten the third digit is finer: 0.997 does not round to 1.00.
        low = max(value - reach, decade * Fraction(9995, 10000))
        return cls(value, low, value + reach, whole)

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    def as_meant(self) -> "Interval":
        """Inside a formula nobody has rounded a whole number, such as the 3 in 1/3."""
        return Interval.exactly(self.value) if self.whole else self

    def __contains__(self, value: Any) -> bool:
        return self.low <= value <= self.high

    def __and__(self, other: "Interval | None") -> "Interval | None":
        """The values in both, or None."""
        if other is None or self.high < other.low or other.high < self.low:
            return None
        return Interval.between(max(self.low, other.low), min(self.high, other.high))

    def __neg__(self) -> "Interval":
        return Interval(-self.value, -self.high, -self.low, self.whole)

    def __add__(self, other: Any) -> "Interval":
        other = _as_interval(other)
        return Interval(self.value + other.value, self.low + other.low, self.high + other.high)

    def __mul__(self, other: Any) -> "Interval":
        other = _as_interval(other)
        if self.is_exact and other.is_exact:
            return Interval.exactly(self.value * other.value)
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(self.value * other.value, min(ends), max(ends))

    def __truediv__(self, other: Any) -> "Interval":
        other = _as_interval(other)
        if 0 in other:
            raise ZeroDivisionError
        return self * Interval(1 / other.value, 1 / other.high, 1 / other.low)

    def sqrt(self) -> "Interval":
        """Exact for the square of a fraction, else good to 30 digits."""
        return Interval(_root(self.value, 0), _root(self.low, -1), _root(self.high, 1))

    def exp(self) -> "Interval":
        value, low, high = (Fraction(math.exp(x)) for x in (self.value, self.low, self.high))
        return Interval(value, low - low / 10**12, high + high / 10**12)


def _as_interval(value: Any) -> Interval:
    return value if isinstance(value, Interval) else Interval.exactly(value)


def _root(square: Fraction, lean: int) -> Fraction:
    exact = rational_root(square)
    if exact is not None:
        return exact
    top = math.isqrt(square.numerator * square.denominator * 10**60)
    return Fraction(top + lean, square.denominator * 10**30)
