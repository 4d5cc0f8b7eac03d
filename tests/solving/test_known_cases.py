from fractions import Fraction

import numpy as np
import pytest

import svm_qp as svm
from svm_qp.data.problem import pose
from svm_qp.solving.literal.catalogue import CLASSIFIERS, SOLVERS, can_take, is_installed, misfit
from tests.known import BINARY, TEXTBOOK, VARIANTS, case_id, options_of, solve_case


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
        exact = np.ravel(getattr(fit.exact, name)) if rational else []
        for text, value in zip(texts, exact, strict=False):
            if "." not in text and "e" not in text:
                assert value == Fraction(text), name


def routes(case, **changes):
    """Every formulation that fits, with every solver that can take it."""
    problem = pose(case["X"], case["y"], **options_of(case) | changes)
    return [
        {"formulation": name, "solver": solver, **changes}
        for name in CLASSIFIERS
        for solver in SOLVERS
        if not misfit(name, problem) and can_take(solver, name) and is_installed(solver)
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", BINARY, ids=case_id)
def test_every_known_case_is_right_whoever_guesses(case, capfd):
    expect = {name: value for name, value in case["expect"].items() if name != "separable"}
    alphas = []
    for route in [{}, {"solver": "native"}, *routes(case)]:
        if case["expect"].get("separable") is False:
            with pytest.raises(svm.NotSeparableError):
                solve_case(case, **route)
        else:
            fit = solve_case(case, **route)
            assert_matches(fit, expect)
            alphas.append(fit.alpha)
    for alpha in alphas[1:]:  # also where α is not unique
        np.testing.assert_allclose(alpha, alphas[0], rtol=0, atol=1e-9 * alphas[0].max())
    assert capfd.readouterr() == ("", "")


WITH_A_BUDGET = [
    case
    for case in BINARY
    if case["C"] and "loss" not in case and case.get("kind") != "beta-zero"
    if case["kernel"]["name"] != "rbf"
]


@pytest.mark.parametrize("case", WITH_A_BUDGET, ids=case_id)
def test_the_matching_budget_gives_the_same_classifier(case):
    budget = solve_case(case, solver="native").exact.budget
    expect = {name: case["expect"][name] for name in case["expect"].keys() & {"beta", "margin"}}
    for route in routes(case, cost=None, budget=budget):
        fit = solve_case(case, **route)
        assert_matches(fit, expect)
        objective = fit.squared_norm / 2 + float(Fraction(case["C"]) * budget)
        assert objective == pytest.approx(float(Fraction(case["expect"]["objective"])), rel=1e-9)


@pytest.mark.parametrize(
    "case",
    [case for case in TEXTBOOK + VARIANTS if len(case["y"]) < 8 and case in BINARY],
    ids=case_id,
)
def test_on_small_course_problems_the_chosen_solver_makes_the_guess(case):
    for route in routes(case):
        fit = solve_case(case, **route)
        assert {"formulation": fit.formulation, "solver": fit.solver} == route
