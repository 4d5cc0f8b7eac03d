"""`svm_qp.self_check`: an exercise in a notebook that marks itself and keeps its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data.document import Block, Paragraph, Strong
from svm_qp.data.errors import SvmError
from svm_qp.data.numbers import to_fraction
from svm_qp.data.result import Result
from svm_qp.studies.answers.reading import read_set, read_vector, read_yes_no
from svm_qp.studies.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class SelfCheck(Result):
    correct: bool | None
    """None while there is no answer that can be judged."""
    feedback: str

    def describe(self) -> Sequence[Block]:
        headline = {
            True: Strong("Correct.", "good"),
            False: Strong("Not yet.", "bad"),
            None: Strong("No answer to check.", "warning"),
        }[self.correct]
        return [Paragraph([headline, f" {self.feedback}".rstrip()])]


def self_check(answer: Any, expected: Any, hint: str = "") -> SelfCheck:
    """Compare a student's answer with what the notebook computed. A wrong one gets the hint.

    Args:
        answer: `...` or None until the student has one. Numbers may be text such as "sqrt(2)/4",
            or decimals rounded to three or more significant digits.
        expected: A number, a list of numbers, a set of whole numbers, True or False, or a word.
            Where many answers are right: a function of the answer, returning a bool or `Verdict`.
    """
    if _is_blank(answer):
        return SelfCheck(None, "Put yours in place of the three dots and run the cell again.")
    try:
        outcome = expected(answer) if callable(expected) else _matches(answer, expected)
    except (SvmError, TypeError, ValueError) as error:
        return SelfCheck(None, str(error))
    if outcome:
        return SelfCheck(True, "")
    findings = outcome.findings if isinstance(outcome, Verdict) else ()
    remarks = [
        f"{finding.field}: {finding.feedback}" for finding in findings if not finding.correct
    ]
    return SelfCheck(False, " ".join(remarks + [f"Hint: {hint}"] * bool(hint)))


def _is_blank(answer: Any) -> bool:
    if isinstance(answer, dict):
        return any(map(_is_blank, answer.values()))
    if isinstance(answer, list | tuple):
        return any(map(_is_blank, answer))
    return answer is None or answer is ...


def _matches(answer: Any, expected: Any) -> bool:
    if isinstance(expected, bool | np.bool_):
        return read_yes_no(answer) == expected
    if isinstance(expected, str):
        return str(answer).strip().casefold() == expected.casefold()
    if isinstance(expected, set | frozenset):
        return read_set(answer) == expected
    values = np.ravel(expected).tolist()
    given = read_vector(answer, len(values))
    # A solver's ½ may be 0.49999998, which a student's exact ½ must still match.
    rounding = max(map(abs, map(to_fraction, values))) / 10**6
    return all(
        number.as_meant().low - rounding <= to_fraction(value) <= number.as_meant().high + rounding
        for number, value in zip(given, values, strict=True)
    )
