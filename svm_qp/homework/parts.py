"""The lettered parts of an exercise. Observations count from 1 here, as they do on a handout."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from svm_qp.studies.answers import reading
from svm_qp.studies.answers.interval import Interval
from svm_qp.studies.answers.reading import written
from svm_qp.studies.verdict import Finding


@dataclass(frozen=True)
class Part:
    """A part named after a field of `check_answer`, and so judged by optimality."""

    name: str
    question: str
    """Our own words, with mathematics between dollars."""
    key: str
    """A right answer, as a student would type it."""


@dataclass(frozen=True)
class FixedPart(Part):
    """A part with only one right answer."""

    read: Callable[[Any], Any]
    rule: str
    """What a wrong answer goes against."""
    slips: Mapping[str, Any] = field(default_factory=dict)
    """Each known slip, with the answer that it leads to."""

    def judge(self, given: Any) -> Finding:
        if _same(given, self.read(self.key)):
            return Finding(self.name, True, "Correct.")
        found = [slip for slip, to in self.slips.items() if _same(given, self.read(written(to)))]
        return Finding(self.name, False, self.rule, "; or ".join(found) or None)


def fixed(
    name: str, question: str, key: Any, rule: str, slips: Mapping[str, Any] | None = None
) -> FixedPart:
    """The key's type sets the answer's: yes or no, a set of observations, a vector or a number."""
    read: Callable[[Any], Any] = reading.read_number
    if isinstance(key, bool):
        read = reading.read_yes_no
    elif isinstance(key, frozenset):
        read = reading.read_set
    elif isinstance(key, list | tuple):
        read = partial(reading.read_vector, size=len(key))
    return FixedPart(name, question, written(key), read, rule, slips or {})


def choice(name: str, question: str, key: str, words: Sequence[str], rule: str) -> FixedPart:
    meanings = {word.casefold(): word for word in words}
    return FixedPart(name, question, key, partial(reading.read_word, meanings=meanings), rule)


def from_one(indices: Any) -> frozenset[int]:
    return frozenset(int(i) + 1 for i in indices)


def _same(given: Any, key: Any) -> bool:
    if isinstance(key, list):
        return all(map(_same, given, key))
    if isinstance(key, Interval):
        return (given & key.as_meant()) is not None
    return given == key
