"""An independent judge of answers, in plain Fractions and mpmath. It shares no code with svm_qp."""

from fractions import Fraction

import mpmath
import numpy as np
from scipy.optimize import linprog

import svm_qp as svm


def typed(values):
    return np.vectorize(lambda value: Fraction(str(value)), otypes=[object])(np.asarray(values))


def exact_gram(X, kernel):
    inner = typed(X) @ typed(X).T
    if isinstance(kernel, svm.Polynomial):
        return (kernel.coef0 + kernel.gamma * inner) ** kernel.degree
    return inner


def prove_optimal(exact, X, y, kernel=None, weights=None, intercept=True, squared_slack=False):
    """Feasible on both sides with no duality gap, which by weak duality is a proof."""
    alpha, y = np.array(exact.alpha), np.array(y, dtype=object)
    weights = typed(np.ones(len(y), dtype=int) if weights is None else weights)
    pull = exact_gram(X, kernel) @ (alpha * y)
    norm, cost = pull @ (alpha * y), exact.cost

    def primal(beta0):
        slack = np.maximum(1 - y * (pull + beta0), 0)
        if cost is None:
            return None if slack.any() else norm / 2
        return norm / 2 + cost * (weights @ slack ** (1 + squared_slack))

    assert (alpha >= 0).all()
    assert (alpha @ y if intercept else exact.beta0) == 0
    dual = alpha.sum() - norm / 2
    if squared_slack:
        assert not alpha[weights == 0].any()
        dual -= sum(a * a / (4 * cost * w) for a, w in zip(alpha, weights, strict=True) if w)
    elif cost is not None:
        assert (alpha <= cost * weights).all()
    low, high = exact.beta0_interval
    assert primal(low) == primal(high) == dual == exact.objective
    assert exact.beta0 == (low + high) / 2
    if intercept:
        nudge = Fraction(1, 10**200)
        assert primal(low - nudge) != dual and primal(high + nudge) != dual
    assert exact.squared_norm == norm
    assert list(exact.functional_margins) == list(y * (pull + exact.beta0))
    assert exact.budget == weights @ np.array(exact.slack) ** (1 + squared_slack)
    if exact.beta is not None:
        assert list(exact.beta) == list((alpha * y) @ typed(X))


def prove_inseparable(error, X, y, kernel=None, intercept=True):
    weights, y = np.array(error.weights), np.array(y, dtype=object)
    assert (weights >= 0).all()
    assert not (exact_gram(X, kernel) @ (weights * y)).any()
    if intercept:
        assert weights[y > 0].sum() == weights[y < 0].sum() == 1
    else:
        assert weights.sum() == 1


def alpha_ranges_by_lp(fit, X, y, kernel=None):
    """Over all feasible α with the same β and the same Σα. Only for small, well-scaled data."""
    signed = np.array(exact_gram(X, kernel), dtype=float) * y
    rows = np.vstack([signed, y, np.ones(len(y))])
    bounds = (0, fit.cost)

    def lowest(direction):
        return linprog(direction, A_eq=rows, b_eq=rows @ fit.alpha, bounds=bounds).fun

    return np.array([[lowest(unit), -lowest(-unit)] for unit in np.eye(len(y))])


def least_total_slack(X, y):
    n, p = X.shape
    margins = np.column_stack([X * y[:, None], y, np.eye(n)])
    bounds = [(None, None)] * (p + 1) + [(0, None)] * n
    return linprog([0] * (p + 1) + [1] * n, A_ub=-margins, b_ub=-np.ones(n), bounds=bounds).fun


def check_radial(fit, X, y, gamma):
    """Solve for the free α to 100 digits, and see that every KKT sign is right. No repeats."""
    with mpmath.workdps(100):
        X, cap = typed(X), mpmath.inf if fit.cost is None else mpmath.mpf(str(fit.cost))
        real = np.frompyfunc(lambda q: mpmath.mpf(q.numerator) / q.denominator, 1, 1)
        distances = ((X[:, None] - X[None]) ** 2).sum(axis=2)
        gram = np.frompyfunc(mpmath.exp, 1, 1)(real(-typed(gamma) * distances))
        capped = fit.alpha == float(cap)
        free = np.flatnonzero((fit.alpha > 0) & ~capped)
        signed = np.array([cap * s if c else 0 for c, s in zip(capped, y.tolist(), strict=True)])
        signed, beta0 = signed.astype(object), mpmath.mpf(fit.beta0)
        if len(free):
            system = np.ones((len(free) + 1,) * 2, dtype=object)
            system[:-1, :-1], system[-1, -1] = gram[np.ix_(free, free)], 0
            right = [*(y[free].tolist() - gram[free] @ signed), -signed.sum()]
            *signed[free], beta0 = mpmath.lu_solve(system.tolist(), right)
        alpha, margins = signed * y.tolist(), (gram @ signed + beta0) * y.tolist()
        blur = 1e-40 if len(free) else 1e-15
        assert abs(signed.sum()) < 1e-60 * alpha.sum()
        assert all(0 <= a <= cap for a in alpha)
        assert all(margins[fit.alpha == 0] >= 1 - blur) and all(margins[capped] <= 1 + blur)
        wanted = alpha.astype(float)
        np.testing.assert_allclose(fit.alpha, wanted, rtol=0, atol=1e-9 * wanted.max())
        np.testing.assert_allclose(fit.beta0, float(beta0), rtol=1e-9, atol=1e-9)
