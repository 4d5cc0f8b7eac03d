from fractions import Fraction

import numpy as np
import pytest

import svm_qp as svm
from tests.known import BINARY, case_id, solve_case


def assert_matches(fit, expect):
    for name, known in expect.items():
        found = getattr(fit, name)
        if name in ("alpha_unique", "support"):
            assert np.array_equal(found, known), name
            continue
        texts = np.ravel(known).astype(str)
        wanted = np.array([float(Fraction(text)) for text in texts])
        size = np.abs(wanted).max() or 1
        np.testing.assert_allclose(np.ravel(found), wanted, rtol=1e-9, atol=1e-12 * size)
        rational = fit.exact is not None and getattr(fit.exact, name) is not None
        for text, value in zip(texts, np.ravel(getattr(fit.exact, name)) if rational else []):
            if "." not in text and "e" not in text:
                assert value == Fraction(text), name


@pytest.mark.parametrize("case", BINARY, ids=case_id)
def test_every_known_case_is_right(case):
    expect = {name: value for name, value in case["expect"].items() if name != "separable"}
    if case["expect"].get("separable") is False:
        with pytest.raises(svm.NotSeparableError):
            solve_case(case)
    else:
        assert_matches(solve_case(case), expect)
