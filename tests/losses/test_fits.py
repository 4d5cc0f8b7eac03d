import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

import svm_qp as svm
from svm_qp.losses import finish, simplex
from tests.counting import calls_to

LOSSES = ["hinge", "logistic", "exponential", "squared"]


@pytest.fixture(scope="module")
def heart():
    return svm.datasets.heart()


def wide():
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 300)) * 10.0 ** random.integers(-2, 3, 300)
    return X, np.where(X[:, 0] > 0, 1, -1)


def assert_same(fit, peer, tolerance):
    np.testing.assert_allclose(fit.beta, peer.coef_.ravel(), atol=tolerance)
    np.testing.assert_allclose(fit.beta0, peer.intercept_, atol=tolerance)
    assert np.array_equal(fit.nonzero, np.flatnonzero(peer.coef_))


@pytest.mark.parametrize("data", [lambda: load_breast_cancer(return_X_y=True), wide])
def test_logistic_ridge_agrees_with_scikit_learn(data):
    X, y = data()
    fit = svm.solve_loss(X, y, loss="logistic", lam=2)
    peer = LogisticRegression(C=1 / (2 * 2), solver="newton-cholesky", tol=1e-13).fit(X, y)
    assert_same(fit, peer, 1e-8)
    np.testing.assert_allclose(fit.probability(X), peer.predict_proba(X)[:, 1], atol=1e-8)
    assert np.array_equal(fit.predict(X), peer.predict(X))


def test_logistic_lasso_agrees_with_scikit_learn(heart):
    peer = LogisticRegression(
        C=1 / 10, l1_ratio=1, solver="saga", tol=1e-11, max_iter=5000, random_state=0
    )
    assert_same(
        svm.solve_loss(*heart, loss="logistic", penalty="lasso", lam=10), peer.fit(*heart), 1e-7
    )


@pytest.mark.parametrize("data", [lambda: load_diabetes(return_X_y=True, scaled=False), wide])
@pytest.mark.parametrize("intercept", [True, False])
def test_ridge_and_lasso_regression_agree_with_scikit_learn(data, intercept):
    X, y = data()
    lam, options = 10 * np.abs(y).max(), {"loss": "squared", "intercept": intercept}
    ridge = Ridge(alpha=lam, fit_intercept=intercept, solver="svd")
    lasso = Lasso(lam / (2 * len(y)), fit_intercept=intercept, tol=1e-14, max_iter=10**6)
    assert_same(svm.solve_loss(X, y, lam=lam, **options), ridge.fit(X, y), 1e-8)
    assert_same(svm.solve_loss(X, y, penalty="lasso", lam=lam, **options), lasso.fit(X, y), 1e-7)


@pytest.mark.parametrize("loss, kink", list(zip(LOSSES, [2, 1, 2, 4], strict=True)))
def test_a_zero_is_decided_by_optimality_not_by_size(loss, kink):
    """For the points ∓1 the loss's slope at β = 0 is −kink."""
    tiny = Fraction(1, 10**25)
    at, under = (
        svm.solve_loss([-1, 1], [-1, 1], loss=loss, penalty="lasso", lam=lam)
        for lam in (kink + tiny * (loss == "hinge"), kink - tiny)
    )
    assert at.beta[0] == 0 < under.beta[0]


def test_the_lasso_by_hand():
    fit = svm.solve_loss([-1, 0, 1], [1, 2, 6], loss="squared", penalty="lasso", lam=3)
    assert (fit.exact.beta, fit.exact.beta0) == ((Fraction(7, 4),), 3)
    assert "7/4" in repr(pickle.loads(pickle.dumps(fit)))
    assert fit.predict([4]) == 10


def test_wide_data_without_a_penalty_has_a_second_exact_minimiser():
    X = np.array([[1, 3, 7, 2], [5, 0, 11, 3], [2, 9, 4, 17]])
    exact = svm.solve_loss(X, [1, 2, 6], loss="squared", penalty=None).exact
    assert exact.another != (exact.beta0, *exact.beta)
    assert (X @ exact.another[1:] + exact.another[0]).tolist() == [1, 2, 6]


@pytest.mark.parametrize("loss", LOSSES)
def test_constant_features_leave_only_the_intercept(loss):
    fit = svm.solve_loss([[3, 1]] * 3, [1, 1, -1], loss=loss, penalty=None)
    known = {"hinge": 1, "logistic": np.log(2), "exponential": np.log(2) / 2, "squared": 1 / 3}
    assert (fit.beta0, fit.unique) == (pytest.approx(known[loss]), False)


def test_hinge_and_ridge_keeps_the_interval_of_intercepts():
    fit = svm.solve_loss([-1, 1], [-1, 1], lam=2)
    assert (fit.beta0, fit.beta0_interval, fit.unique) == (0, (-0.5, 0.5), False)
    assert "not unique" in repr(fit)


@pytest.mark.parametrize("loss", ["logistic", "exponential"])
def test_separation_is_decided_exactly(loss):
    def fit(gap):
        return svm.solve_loss([-1, 0, gap, 1], [-1, -1, 1, 1], loss=loss, penalty=None)

    for gap, kind in (("1e-30", "complete"), (0, "quasi-complete")):
        with pytest.raises(svm.NoMinimiserError) as caught:
            fit(gap)
        assert pickle.loads(pickle.dumps(caught.value)).separation == kind
    # The slope is 0 where gap·u = 2·exp(−β), for the slope u of the loss at 0.
    expected = np.log((4 if loss == "logistic" else 2) * 1e30)
    assert fit("-1e-30").beta[0] == pytest.approx(expected, rel=1e-9)


def test_one_rare_feature_separates_a_large_data_set(heart):
    X, y = heart
    rare = np.arange(len(y)) == 7
    with pytest.raises(svm.NoMinimiserError, match="quasi-complete") as caught:
        svm.solve_loss(np.column_stack([X, rare]), y, loss="logistic", lam=0)
    assert np.array_equal(caught.value.on_boundary, np.flatnonzero(~rare))


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_check_accepts_the_minimiser_and_nothing_near_it(heart, loss, penalty):
    options = {"loss": loss, "penalty": penalty, "lam": 20}
    fit = svm.solve_loss(*heart, **options)
    assert svm.check_loss(*heart, fit.beta, fit.beta0, **options).passed
    assert not svm.check_loss(*heart, fit.beta * 1.001, fit.beta0, **options).passed
    assert not svm.check_loss(*heart, fit.beta, fit.beta0 + 0.001, **options).passed
    near_zeros = svm.check_loss(*heart, fit.beta + 1e-12, fit.beta0, **options)
    assert near_zeros.passed if penalty == "ridge" else "stationarity in β" in near_zeros.failed


@pytest.mark.parametrize("solver", ["CLARABEL", "OSQP"])
def test_any_solver_gives_the_same_fit(solver):
    X, y = wide()
    native, guessed = (
        svm.solve_loss(X, y, penalty="lasso", solver=name) for name in ("native", solver)
    )
    np.testing.assert_allclose(guessed.beta, native.beta, rtol=1e-9)


def test_a_wrong_minimum_is_never_returned(heart, monkeypatch):
    honest = finish.smooth_minimum

    def off(*args):
        found = honest(*args)
        found.coefficients[1] += found.numbers.number(1e-6)
        return found

    monkeypatch.setattr(finish, "smooth_minimum", off)
    with pytest.raises(svm.CertificationError):
        svm.solve_loss(*heart, loss="squared")


def test_the_literal_problem_is_reachable(heart):
    options = {"loss": "exponential", "penalty": "lasso", "lam": 3}
    literal = svm.formulate("loss-penalty", *heart, **options)
    value = literal.problem.solve("CLARABEL")
    assert value == pytest.approx(svm.solve_loss(*heart, **options).objective, rel=1e-6)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"loss": "huber"}, "Use one of hinge"),
        ({"penalty": "l1"}, "Use one of ridge"),
        ({"lam": -1}, "0 or more"),
        ({"penalty": None, "lam": 1}, "nothing to weigh"),
        ({"C": 1}, r"1/\(2λ\)"),
        ({"loss": "logistic", "solver": "OSQP"}, "quadratic programs only"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(svm.InputError, match=message):
        svm.solve_loss([-1, 1], [-1, 1], **options)


@pytest.mark.parametrize("columns", [110, 600])
def test_a_large_hinge_with_the_lasso_takes_few_pivots(columns, monkeypatch):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(120, columns)), random.choice([-1, 1], 120)
    vertices = calls_to(monkeypatch, simplex, "Vertex")
    fit = svm.solve_loss(X, y, loss="hinge", penalty="lasso", lam=2)
    assert len(vertices) < 20
    # Its dual: max Σu subject to |Σuyx| ≤ λ, Σuy = 0 and 0 ≤ u ≤ 1.
    sums = np.vstack([X.T * y, -X.T * y])
    dual = linprog(-np.ones(120), sums, np.full(len(sums), 2), [y], [0], (0, 1))
    assert fit.objective == pytest.approx(-dual.fun, rel=1e-8)


def test_printing_a_rational_fit_solves_nothing(monkeypatch):
    fit = svm.solve_loss([-1, 0, 1], [1, 2, 6], loss="squared", penalty="lasso", lam=3)
    solves = calls_to(monkeypatch, finish, "smooth_minimum")
    assert "7/4" in str(fit)
    assert solves == []


def test_the_proof_that_a_minimiser_exists_is_the_fit(monkeypatch):
    X, y = load_breast_cancer(return_X_y=True)
    solves = calls_to(monkeypatch, finish, "smooth_minimum")
    fit = svm.solve_loss(X[:, :2], y, loss="logistic", penalty=None)
    assert len(solves) == 1
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13).fit(X[:, :2], y)
    assert_same(fit, peer, 1e-8)
