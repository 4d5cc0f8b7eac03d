"""Vectors, matrices, sums and lists of observations, as people write them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from svm_qp.data.document import tex_number
from svm_qp.data.numbers import is_short, show


def are_short(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Fraction | int) and is_short(Fraction(value)) for value in values)


def tex_equals(*values: Any) -> str:
    """The sign to put before these numbers: = where they print exactly, else ≈."""
    exact = all(
        (not isinstance(value, float) and Fraction(show(value)) == value) or value == 0
        for value in values
    )
    return "=" if exact else r"\approx"


def tex_factor(value: Any) -> str:
    """A number as a factor of a product: in brackets if negative."""
    return rf"\left({tex_number(value)}\right)" if value < 0 else tex_number(value)


def tex_vector(values: Iterable[Any]) -> str:
    """(1, −2), or the bare number where there is only one."""
    entries = [tex_number(value) for value in values]
    return entries[0] if len(entries) == 1 else rf"\left({', '.join(entries)}\right)"


def tex_matrix(rows: Iterable[Iterable[Any]]) -> str:
    body = r" \\ ".join(" & ".join(map(tex_entry, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def tex_entry(value: Any) -> str:
    """A number for a table or matrix, where a fraction on one line stays legible."""
    text = show(value)
    return text if "/" in text else tex_number(value)


def tex_terms(terms: Iterable[tuple[Any, str]]) -> list[str]:
    """Each coefficient times its symbol, with its sign and without zeros: ["2x", "- y", "+ 1"]."""
    written: list[str] = []
    for coefficient, symbol in terms:
        if coefficient:
            size = "" if abs(coefficient) == 1 and symbol else tex_number(abs(coefficient))
            sign = "- " if coefficient < 0 else "+ " if written else ""
            written.append(f"{sign}{size}{symbol}")
    return written or ["0"]


def tex_sum(terms: Iterable[tuple[Any, str]]) -> str:
    return " ".join(tex_terms(terms))


def count_from_one(indices: Sequence[int] | Any, most: int = 20) -> str:
    """Observations for people: indices 0, 2 and 3 are "1, 3 and 4"."""
    names = [str(index + 1) for index in indices[:most]]
    if len(indices) > most:
        names.append(f"{len(indices) - most:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "none"


def observations(indices: Sequence[int] | Any) -> str:
    return f"observation{'' if len(indices) == 1 else 's'} {count_from_one(indices)}"
