"""Content without a format. Results and worked steps describe themselves in these blocks.

A plain `str` is always literal text, which every renderer escapes, so a user's words are safe
there. Only `Math` and `Equation` hold TeX, and never a user's words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from svm_qp.data.numbers import show


@dataclass(frozen=True)
class Math:
    """Inline TeX."""

    tex: str


@dataclass(frozen=True)
class Strong:
    """Emphasised text. A `tone` colours a verdict where the format has colour."""

    text: str
    tone: Literal["good", "warning", "bad"] | None = None


Span: TypeAlias = str | Math | Strong
Text: TypeAlias = Span | Sequence[Span]


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Equation:
    """Displayed TeX, one short line each. A `&` marks where the lines align."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Table:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Figure:
    """What `svm_qp.plot(subject, **options)` draws."""

    subject: Any
    caption: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)


Block: TypeAlias = Heading | Paragraph | Bullets | Equation | Table | Figure


def tex_number(value: Any, digits: int = 6) -> str:
    """`numbers.show` in TeX."""
    text = show(value, digits)
    if "/" in text:
        fraction = Fraction(value)
        sign = "-" if fraction < 0 else ""
        return rf"{sign}\frac{{{abs(fraction.numerator)}}}{{{fraction.denominator}}}"
    if "e" in text:
        mantissa, exponent = text.split("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}"
    return text.replace("inf", r"\infty")
