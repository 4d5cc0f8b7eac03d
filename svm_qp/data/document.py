"""Content without a format. Results and worked steps describe themselves in these blocks.

A plain `str` is always literal text, which every renderer escapes, so a user's words are safe
there. Only `Math` and `Equation` hold TeX, and never a user's words.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Protocol, TypeAlias

from svm_qp.data.errors import InputError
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

    @property
    def tex(self) -> str:
        """The lines as one formula."""
        body = " \\\\\n".join(self.lines)
        if "&" in body and not (len(self.lines) == 1 and "\\begin" in body):
            return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"
        return f"\\begin{{gathered}}\n{body}\n\\end{{gathered}}" if len(self.lines) > 1 else body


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


class Described(Protocol):
    def describe(self) -> Sequence[Block]: ...


Content: TypeAlias = Described | Sequence[Block]

# Control characters, marks that turn the direction of writing, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def blocks_of(content: Content) -> Sequence[Block]:
    blocks = content.describe() if hasattr(content, "describe") else content
    if not isinstance(blocks, list | tuple) or not all(isinstance(b, Block) for b in blocks):
        raise InputError(
            f"A {type(content).__name__} cannot be shown as a document. Give a result, such as "
            "fit or fit.worked(), or a list of blocks."
        )
    return blocks


def spans_of(text: Text) -> Sequence[Span]:
    return (text,) if isinstance(text, Span) else text


def literal(span: str | Strong) -> str:
    """The span's words on one line, with anything that could steer a terminal spelled out."""
    words = re.sub(r"[\t\n\r\u2028\u2029]+", " ", span if isinstance(span, str) else span.text)
    return _UNPRINTABLE.sub(lambda sign: ascii(sign[0])[1:-1], words)


def prose(template: str) -> list[Span]:
    """Our own sentence, with its mathematics between dollars. Never a user's words."""
    return [Math(part) if i % 2 else part for i, part in enumerate(template.split("$")) if part]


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
