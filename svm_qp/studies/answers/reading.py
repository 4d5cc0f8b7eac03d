"""Numbers, vectors, sets and words, given as Python values or typed as text.

What could be meant in two ways is refused, so that no one is marked on a guess.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np

from svm_qp.data import limits
from svm_qp.data.errors import InputError
from svm_qp.data.numbers import to_fraction
from svm_qp.studies.answers.expression import evaluate
from svm_qp.studies.answers.interval import Interval

_LABEL = re.compile(r"^\\?[^\W\d][\w*^{}]{0,12} ?[=≈:]|^[≈~]")
_TRANSPOSE = re.compile(r"(?<=[)\]])(\^?[TtᵀT⊤']|\^\{?\\top\}?)$")
_BRACKETED = re.compile(r"(?:np\.)?(?:array|c)?[(\[{<⟨](.*)[)\]}>⟩]", re.DOTALL)
_SCALED = re.compile(r"([^,;]{0,40}?)[*·]? ?[(\[]([^()\[\]]*[,;][^()\[\]]*)[)\]] ?(/[^,;]+)?")
_DATE = re.compile(
    r"\d{1,4}([/.-])\d\d?\1\d{1,4}([ T][\d:]+)?|0\d/\d\d?|\d\d?/0\d"
    r"|\d\d?(-|\. )(?!exp)[^\W\d]{3}|[^\W\d]{3}-\d\d"
)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NOTHING = {"none", "∅", "empty", "{}", "[]", "()"}
_YES_NO = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


class UnreadableError(InputError):
    """An answer that cannot be judged, which is not the same as a wrong one."""


@contextmanager
def _reading(answer: Any, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        shown = repr(answer)[:60] if isinstance(answer, str | float) else "The answer"
        reason = str(error).rstrip(".")
        raise UnreadableError(f"{shown} cannot be read as {kind}: {reason}.") from None


def read_number(answer: Any) -> Interval:
    with _reading(answer, "a number"):
        if isinstance(answer, list | tuple | np.ndarray) and len(_items(answer)) == 1:
            return _number(_items(answer)[0])
        if isinstance(answer, str) and re.fullmatch(r"\([0-9.,]+\)", answer.strip()):
            raise InputError("in a spreadsheet, brackets can mean a negative number")
        if not isinstance(answer, str):
            return _number(answer)
        first, *others = map(_number, re.split("[=≈]", _tidy(answer)))  # as in √2/4 ≈ 0.354
        if not all(first & other for other in others):
            raise InputError("its sides differ")
        return first


def read_vector(answer: Any, size: int) -> list[Interval]:
    """A list, or text such as (1, -1/2), [1 -0.5], 1; -0,5 or (2, -1)/2."""
    with _reading(answer, f"a list of {size} number{'s' * (size != 1)}"):
        if not isinstance(answer, str):
            return [_number(item) for item in _sized(_items(answer), size)]
        text = _TRANSPOSE.sub("", _tidy(answer))
        if size == 1:
            return [_number(text)]
        if scaled := _SCALED.fullmatch(text):
            before, text, after = scaled.groups("")
            if before or after:
                unit = "1" if before.strip() in ("", "-", "−") else ""
                factor = evaluate(f"({before}{unit}){after}")
                return [factor * entry.as_meant() for entry in _entries(text, size)]
        return _entries(text, size)


def read_set(answer: Any) -> frozenset[int]:
    """Whole numbers, such as {1, 3}, 1 3, "x1 and x3" or "none"."""
    with _reading(answer, "a set of observation numbers"):
        if not isinstance(answer, str):
            items = [to_fraction(item, "an entry") for item in _items(answer) if _no_mask(item)]
            if any(item.denominator != 1 for item in items):
                raise InputError("it holds a number that is not whole")
            return frozenset(map(int, items))
        text = _tidy(answer).lower()
        if text in _NOTHING:
            return frozenset()
        text = re.sub(r"\b(observations?|obs\.?|points?|and|x_?(?=[0-9]))|[#&,;]", " ", text)
        words = _unbracketed(text.strip()).split()
        if not words or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
            raise InputError("write them as 1, 3, 4, or write none")
        return frozenset(map(int, words))


def read_word(answer: Any, meanings: Mapping[str, Any]) -> Any:
    """The meaning of one of the given words, in any case."""
    with _reading(answer, "a choice"):
        return _word(_tidy(str(answer)), meanings)


def read_words(answer: Any, meanings: Mapping[str, Any], size: int) -> list[Any]:
    with _reading(answer, f"a list of {size} words"):
        if not isinstance(answer, str):
            return [_word(str(item), meanings) for item in _sized(_items(answer), size)]
        text = _unbracketed(_tidy(answer))
        words = re.split("[,;]", text) if re.search("[,;]", text) else text.split()
        return [_word(word, meanings) for word in _sized(words, size)]


def read_yes_no(answer: Any) -> bool:
    return read_word(answer, _YES_NO)


def _tidy(text: str) -> str:
    """Without a label such as "β =", dollar signs or a final full stop."""
    limits.ANSWER_LENGTH.check(len(text))
    text = " ".join(text.translate(_FULL_WIDTH).split()).strip("$").lstrip("'").removesuffix(".")
    if _DATE.fullmatch(text):
        raise InputError("it is a date, which is what a spreadsheet makes of a fraction like 1/2")
    return _LABEL.sub("", text).strip()


def _number(answer: Any) -> Interval:
    is_symbolic = getattr(answer, "is_number", None) is True  # SymPy's sqrt(2), read as it prints
    if isinstance(answer, bool) or not (is_symbolic or isinstance(answer, str | Real | Decimal)):
        raise InputError(f"{type(answer).__name__} is no kind of number")
    if isinstance(answer, Rational):
        exact = to_fraction(answer, "it")
        return evaluate(str(exact)) if isinstance(answer, Integral) else Interval.exactly(exact)
    text = str(answer).strip()
    if isinstance(answer, Real) and abs(float(answer)) >= 100:
        text = text.removesuffix(".0")  # Python's 311.0 claims no four digits
    if re.fullmatch("[0-9.,]+ ?%", text):
        return _number(text[:-1]) / 100
    if re.fullmatch("[+−-]?[1-9][0-9]{0,2},[0-9]{3}", text):
        raise InputError("its comma can mark decimals or thousands")
    return evaluate(re.sub("^([+−-]?[0-9]+),([0-9]+)$", r"\1.\2", text))


def _entries(text: str, size: int) -> list[Interval]:
    """Cut at the separator that gives `size` entries. Commas that do not are decimal commas."""
    text = _unbracketed(text).strip().rstrip(",;")
    ways: list[Callable[[], Sequence[str]]] = [
        lambda: text.split(";"),
        lambda: text.split(", "),
        lambda: text.split(","),
        text.split,
    ]
    for cut in ways:
        if len(cut()) == size:
            with suppress(InputError):
                return [_number(entry) for entry in cut()]
    likeliest = next((cut() for cut in ways if len(cut()) > 1), [text])
    return [_number(entry) for entry in _sized(likeliest, size)]


def _unbracketed(text: str) -> str:
    """Drop brackets that enclose all of the text, which those in (1/2), (1/3) do not."""
    while match := _BRACKETED.fullmatch(text):
        depths = np.cumsum([(char == "(") - (char == ")") for char in match[1]])
        if depths.min(initial=0) < 0 or len(text) - len(text.lstrip("([{<⟨")) > 4:
            break
        text = match[1]
    return text


def _items(answer: Any) -> list[Any]:
    if isinstance(answer, set | frozenset | range):
        return list(answer)
    try:
        return list(np.asarray(answer, dtype=None if hasattr(answer, "dtype") else object).flat)
    except ValueError:
        raise InputError("it is not a flat list") from None


def _sized(items: Sequence[Any], size: int) -> Sequence[Any]:
    if len(items) != size:
        raise InputError(f"it has {len(items)}")
    return items


def _no_mask(item: Any) -> bool:
    if isinstance(item, bool | np.bool_):
        raise InputError("it holds True or False")
    return True


def _word(text: str, meanings: Mapping[str, Any]) -> Any:
    word = text.strip(" '\"").casefold().replace("−", "-")
    if word not in meanings:
        raise InputError(f"{text.strip()[:20]!r} is none of {', '.join(meanings)}")
    return meanings[word]


def written(value: Any) -> str:
    """A key as a student would type it, so that the readers above take it back."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, frozenset):
        return "{" + ", ".join(map(str, sorted(value))) + "}" if value else "none"
    if isinstance(value, list | tuple):
        return "(" + ", ".join(map(written, value)) + ")"
    if isinstance(value, float) or (isinstance(value, Fraction) and value.denominator > 10**6):
        return f"{float(value) + 0.0:.6g}"
    return str(value)
