"""Products of features, each held as the positions of its factors: (0, 0, 2) is x₁²x₃."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np

from svm_qp.data import limits
from svm_qp.data.errors import InputError
from svm_qp.data.numbers import Array
from svm_qp.data.progress import track

Monomial: TypeAlias = tuple[int, ...]


def all_monomials(features: int, degrees: range) -> tuple[Monomial, ...]:
    """Lowest degree first. They are counted before they are listed."""
    limits.MONOMIALS.check(sum(math.comb(features + degree - 1, degree) for degree in degrees))
    return tuple(
        monomial
        for degree in degrees
        for monomial in combinations_with_replacement(range(features), degree)
    )


def evaluate(monomials: Sequence[Monomial], X: Array) -> Array:
    """A column for each monomial, in the kind of number that X holds."""
    limits.CELLS.check(len(X) * len(monomials))
    table = np.empty((len(monomials), len(X)), dtype=X.dtype)
    known: dict[Monomial, Array] = {}
    with np.errstate(over="ignore", invalid="ignore"):
        for row, monomial in zip(track(table, "Multiplying the features"), monomials, strict=True):
            shorter = known.get(monomial[:-1])
            row[:] = (
                X[:, monomial].prod(axis=1) if shorter is None else shorter * X[:, monomial[-1]]
            )
            if monomial:
                known[monomial] = row
    if X.dtype.kind == "f" and not np.isfinite(table).all():
        raise InputError("The powers of these data overflow. Standardize them or lower the degree.")
    return np.ascontiguousarray(table.T)


def name(monomial: Monomial, names: Sequence[str] | None = None) -> str:
    """Plain text, such as x1^2*x3."""
    factors = [
        (names[j] if names else f"x{j + 1}") + (f"^{power}" if power > 1 else "")
        for j, power in Counter(monomial).items()
    ]
    return "*".join(factors) or "1"


def tex(monomial: Monomial) -> str:
    """Empty for the constant."""
    return " ".join(
        f"x_{{{j + 1}}}" + (f"^{{{power}}}" if power > 1 else "")
        for j, power in Counter(monomial).items()
    )


def symbolic(monomials: Iterable[Monomial]) -> list[Any]:
    """SymPy products of the symbols x1, x2, …"""
    import sympy

    return [sympy.Mul(*(sympy.Symbol(f"x{j + 1}") for j in monomial)) for monomial in monomials]
