from fractions import Fraction

import numpy as np
import pytest

import svm_qp as svm


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (2**0.5 / 4, ["sqrt(2)/4", 0.354, 2**0.5 / 4], [0.35, 0.355, "1/2"]),
        (0.1 + 0.2, ["3/10", Fraction(3, 10)], ["1/3"]),
        (120, [120, "120"], [121, 100]),
        (np.array([1e-17, -0.5]), [[0, "-1/2"], "(0, -0.5)"], [[0, 0.5], [-0.5, 0]]),
        ({1, 3}, [{3, 1}, [1, 3], "1 and 3"], [{1}, {1, 2, 3}]),
        (np.False_, [False, "no"], [True, "yes"]),
        ("radial", [" Radial"], ["linear"]),
        (lambda value: value > 2, [3], [2]),
    ],
)
def test_right_answers_pass_and_wrong_ones_get_only_the_hint(expected, right, wrong):
    assert all(svm.self_check(answer, expected).correct for answer in right)
    for answer in wrong:
        assert repr(svm.self_check(answer, expected, "Think.")).strip() == "Not yet. Hint: Think."


@pytest.mark.parametrize("answer", [..., None, [1, ...], {"beta": ...}, "words", [1, 2, 3]])
def test_a_missing_or_unreadable_answer_is_neither_right_nor_wrong(answer):
    assert svm.self_check(answer, [1, 2]).correct is None


def test_a_verdict_passes_on_its_feedback():
    X, y = svm.datasets.two_points()
    result = svm.self_check({"margin": 2}, lambda answer: svm.check_answer(X, y, answer))
    assert result.correct is False and "Likely slip" in result.feedback
