"""Requests that once ran for minutes. Work is counted, so none of these tests needs a clock."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import mpmath
import numpy as np
import pytest
from flint import fmpq
from sklearn.datasets import make_circles

import svm_qp as svm
from svm_qp.data import limits
from svm_qp.data.arithmetic import HIGH_PRECISION
from svm_qp.solving.active_set import pivoting
from tests.counting import calls_to
from tests.random_problems import seeds

RADIAL = svm.Radial(1)


def noisy_square(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 2))
    return X, X.sum(axis=1) + 0.2 * rng.normal(size=rows) > 1


def allow(monkeypatch, name, work):
    monkeypatch.setattr(limits, name, replace(getattr(limits, name), most=work))


def test_a_flat_fit_that_one_guess_fails_on_is_answered_from_another():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 1))
    y = np.where(X[:, 0] + 0.1 * rng.normal(size=800) > 1.2, 1, -1)
    fit = svm.solve(X, y, cost=1e4, kernel=svm.Radial(100)).as_computed
    # Weak duality: the optimum lies between these two, which are computed from α and β₀ alone.
    scores = np.exp(-100 * (X - X.T) ** 2) @ (fit.alpha * y)
    half_norm = fit.alpha * y @ scores / 2
    primal = half_norm + 1e4 * np.maximum(1 - y * (scores + fit.beta0), 0).sum()
    assert primal == pytest.approx(fit.objective, rel=1e-7)
    assert fit.alpha.sum() - half_norm == pytest.approx(fit.objective, rel=1e-7)


@pytest.mark.parametrize("seed", seeds(2))
def test_a_hopeless_hard_margin_names_a_cost_that_works(seed):
    X, y = noisy_square(1000, seed)
    with pytest.raises(svm.CertificationError, match="hard margin exists") as caught:
        svm.solve(X, y, kernel=RADIAL)
    cost = caught.value.cost
    assert f"A cost of {cost:g} works" in str(caught.value)
    assert svm.solve(X, y, kernel=RADIAL, cost=cost).certificate.passed


@pytest.mark.parametrize("budget", [0, 50])
def test_a_hopeless_budget_names_one_that_works(budget):
    """Distinct points can be separated, so no budget is too small: this is no BudgetError."""
    X, y = noisy_square(1000)
    with pytest.raises(svm.CertificationError, match="budget is valid") as caught:
        svm.solve(X, y, kernel=RADIAL, budget=budget)
    assert f"A budget of {caught.value.budget:g} works" in str(caught.value)
    assert svm.solve(X, y, kernel=RADIAL, budget=caught.value.budget).certificate.passed


def total_slack_on_the_face(X, y, fit):
    """In mpmath, from the fit's places alone. Fails unless they meet the KKT conditions."""
    with mpmath.workdps(50):
        points, signs = np.vectorize(lambda x: mpmath.mpf(str(x)))(X), np.where(y, 1, -1)
        on, inside = np.flatnonzero(fit.functional_margins == 1), np.flatnonzero(fit.slack > 0)
        squares = ((points[:, None] - points[np.append(on, inside)]) ** 2).sum(axis=2)
        K_on, K_inside = np.hsplit(np.vectorize(mpmath.exp)(-squares), [len(on)])
        caps = signs[inside] * mpmath.mpf(fit.cost)
        matrix = np.block([[K_on[on], np.ones((len(on), 1))], [np.ones(len(on)), 0]])
        right = [*(signs[on] - K_inside[on] @ caps), -caps.sum()]
        *a, beta0 = mpmath.lu_solve(matrix.tolist(), right)
        margins = signs * (K_on @ a + K_inside @ caps + beta0)
        assert all(0 < alpha < fit.cost for alpha in signs[on] * a)
        assert (margins[inside] < 1).all()
        assert (np.delete(margins, np.append(on, inside)) > 1).all()
        return float((1 - margins[inside]).sum())


@pytest.mark.parametrize("budget", [45, 35, 20])
def test_a_budget_that_needs_a_huge_cost_takes_few_pivots(budget, monkeypatch):
    X, y = noisy_square(200)
    faces = calls_to(monkeypatch, pivoting, "_face_minimum")
    fit = svm.solve(X, y, kernel=RADIAL, budget=budget)
    assert fit.cost > 1e6
    assert len(faces) < 40
    assert total_slack_on_the_face(X, y, fit) == pytest.approx(budget, rel=1e-10)


@pytest.mark.parametrize("budget", [None, 250, 50])
def test_what_is_hopeless_is_refused_with_few_pivots_and_none_in_high_precision(
    budget, monkeypatch
):
    faces = calls_to(monkeypatch, pivoting, "_face_minimum")
    with pytest.raises(svm.CertificationError):
        svm.solve(*noisy_square(1000), kernel=RADIAL, budget=budget)
    assert len(faces) < 200
    assert all(face.numbers.is_float for face, *_ in faces)


def test_a_hard_margin_with_hundreds_of_points_on_it_is_found():
    rng = np.random.default_rng(1)
    y = np.arange(600) % 2
    X = rng.normal(size=(600, 3)) + y[:, None] * 0.87
    fit = svm.solve(X, y, kernel=svm.Radial(0.28))
    assert len(fit.support) > 150
    assert (fit.predict(X) == y).all()


def test_floats_reach_a_cost_of_1e5_on_too_many_points_for_high_precision():
    X, y = make_circles(4000, noise=0.2, factor=0.5, random_state=1)
    fit = svm.solve(X, y, kernel=RADIAL, cost=1e5)
    assert (fit.arithmetic, fit.settled) == ("float64", False)
    assert np.mean(fit.predict(X) == y) > 0.85


def test_high_precision_exponentials_survive_points_far_from_the_origin():
    """Their exponents are differences of terms near 1e60."""
    points = np.array([[fmpq(10**30)], [fmpq(10**30) + fmpq(1, 3)], [fmpq(0)]])
    matrix = RADIAL.matrix(points, points, HIGH_PRECISION)
    with mpmath.workdps(80):
        found = mpmath.mpf(int(matrix[0, 1].p)) / int(matrix[0, 1].q)
        assert abs(found - mpmath.exp(mpmath.mpf(-1) / 9)) < HIGH_PRECISION.eps
    assert matrix[0, 2] == 0


def three_noisy_bands(rows):
    rng = np.random.default_rng(0)
    X = rng.random((rows, 2))
    return X, np.digitize(X.sum(axis=1) + 0.2 * rng.normal(size=rows), [0.7, 1.3])


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_the_advice_for_several_classes_works_for_every_machine(multiclass, monkeypatch):
    """Against the rest, the middle band needs a budget that makes f constant for the others."""
    allow(monkeypatch, "FINER_WORK", 0)
    solve = partial(svm.solve_multiclass, *three_noisy_bands(450), multiclass=multiclass)
    with pytest.raises(svm.CertificationError, match=r"^Class 0") as caught:
        solve(kernel=RADIAL, budget=1)
    cost, budget = caught.value.cost, caught.value.budget
    assert f"cost of {cost:g}" in str(caught.value)
    assert ("A budget of" in str(caught.value)) == (budget is not None) == (multiclass == "ovo")
    solve(kernel=RADIAL, cost=cost)
    if budget is not None:
        solve(kernel=RADIAL, budget=budget)


def test_the_advice_for_a_grid_works_in_every_fold_and_on_all_the_rows(monkeypatch):
    allow(monkeypatch, "FINER_WORK", 0)
    X, y = noisy_square(300)
    with pytest.raises(svm.CertificationError) as caught:
        svm.cross_validate(X, y, kernel=RADIAL, budgets=[1], folds=2)
    assert f"A budget of {caught.value.budget:g} works" in str(caught.value)
    tuned = svm.cross_validate(X, y, kernel=RADIAL, budgets=[caught.value.budget], folds=2)
    assert np.mean(tuned.predict(X) == y) > 0.7


def test_the_advice_for_leaving_one_out_is_a_cost(monkeypatch):
    allow(monkeypatch, "FINER_WORK", 0)
    X, y = noisy_square(150)
    with pytest.raises(svm.CertificationError, match="A cost of") as caught:
        svm.leave_one_out(X, y, kernel=RADIAL, budget=1)
    assert caught.value.budget is None
    assert svm.leave_one_out(X, y, kernel=RADIAL, cost=caught.value.cost).error < 0.3


def test_a_hard_margin_beyond_floats_is_still_found_on_few_points():
    X, y = noisy_square(100)
    fit = svm.solve(X, y, kernel=RADIAL)
    assert fit.arithmetic == "high precision"
    assert (fit.predict(X) == y).all()


def test_a_budget_of_zero_near_the_end_of_floats_is_the_hard_margin():
    rng = np.random.default_rng(0)
    y = np.arange(250) % 2
    X = rng.normal(size=(250, 2)) + y[:, None]
    spent, hard = (svm.solve(X, y, kernel=RADIAL, budget=budget) for budget in (0, None))
    assert spent.margin == pytest.approx(hard.margin, rel=1e-9)


def test_the_allowance_stops_work_that_was_not_forecast(monkeypatch):
    allow(monkeypatch, "FINER_WORK", 10_000)
    monkeypatch.setattr("svm_qp.solving.finish.expect", lambda work: None)
    monkeypatch.setattr("svm_qp.solving.guesses.high_cost.is_allowed", lambda work: True)
    with pytest.raises(svm.CertificationError, match=r"too slow\. A cost of"):
        svm.solve(*noisy_square(200), kernel=RADIAL)


def test_a_float_answer_stands_if_its_doubts_take_too_long_to_settle(monkeypatch):
    X, y = np.tile([[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]], (8, 1)), [0, 0, 0, 1, 1, 1] * 8
    assert svm.solve(X, y).arithmetic == "rational"
    allow(monkeypatch, "FINER_WORK", 0)
    fit = svm.solve(X, y)
    assert (fit.arithmetic, fit.margin) == ("float64", pytest.approx(0.5))
    assert fit.exact.squared_norm == Fraction(4)


def test_a_badly_scaled_cubic_needs_few_pivots_in_fractions():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4))
    y = X.sum(axis=1) + 2 * rng.normal(size=80) > 0
    fit = svm.solve(X * [1e-3, 1, 1e3, 1e5], y, kernel=svm.Polynomial(3), cost=1, solver="native")
    assert (fit.arithmetic, fit.certificate.gap) == ("rational", 0)


def test_a_path_past_its_allowance_names_a_max_cost_that_works(monkeypatch):
    X, y = noisy_square(150)
    allow(monkeypatch, "PATH_WORK", 100_000)
    with pytest.raises(svm.CertificationError, match="With max_cost=") as caught:
        svm.path(X, y, kernel=RADIAL)
    path = svm.path(X, y, kernel=RADIAL, max_cost=caught.value.cost)
    assert len(path.breakpoints) > 50
    assert not np.isnan(path.breakpoints).any()
