"""What must hold on small integer grids, whoever makes the guess."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import svm_qp as svm
from tests import oracle
from tests.known import BY_ID, solve_case
from tests.random_problems import grid_points, seeds

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
costs = st.sampled_from([None, Fraction(1, 20), Fraction(1, 2), Fraction(3)])


@st.composite
def grids(draw):
    rows = draw(st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=2, max_size=9))
    signs = draw(st.lists(st.sampled_from([-1, 1]), min_size=len(rows), max_size=len(rows)))
    return np.array(rows, dtype=object), np.array([1, -1, *signs[2:]])


def proved(X, y, cost):
    try:
        exact = svm.solve(X, y, cost=cost).exact
    except svm.NotSeparableError as error:
        oracle.prove_inseparable(error, X, y)
        return None
    oracle.prove_optimal(exact, X, y)
    return exact


@quick
@given(grids(), costs, st.randoms())
def test_reordering_and_swapping_labels(grid, cost, random):
    X, y = grid
    order = random.sample(range(len(y)), len(y))
    before, after = proved(X, y, cost), proved(X[order], -y[order], cost)
    assert (before is None) == (after is None)
    if before:
        assert after.alpha == tuple(before.alpha[i] for i in order)
        assert (after.beta, after.beta0) == (tuple(-b for b in before.beta), -before.beta0)
        assert after.alpha_unique == before.alpha_unique


@quick
@given(grids(), costs, st.integers(-6, 6), st.sampled_from([0, 10**6]))
def test_shifting_and_scaling(grid, cost, power, shift):
    (X, y), scale = grid, Fraction(10) ** power
    before, after = proved(X, y, cost), proved(X * scale + shift, y, cost and cost / scale**2)
    assert (before is None) == (after is None)
    if before:
        assert after.alpha == tuple(alpha / scale**2 for alpha in before.alpha)
        assert after.functional_margins == before.functional_margins


@pytest.mark.parametrize("seed", seeds(30))
def test_ranges_and_uniqueness_agree_with_linear_programs(seed):
    X, y = grid_points(np.random.default_rng(seed), 9, reach=1 + seed % 2)
    kernel = svm.Polynomial(2) if seed % 3 == 0 else None
    fit = svm.solve(X, y, cost=[0.25, 1, 8][seed % 3], kernel=kernel, solver="native")
    wanted = oracle.alpha_ranges_by_lp(fit, X, y, kernel)
    assert fit.alpha_ranges().astype(float) == pytest.approx(wanted, abs=1e-6)
    assert fit.alpha_unique == np.allclose(wanted[:, 0], wanted[:, 1], atol=1e-6)


@pytest.mark.parametrize("seed", seeds(20))
def test_the_valid_budgets_and_their_costs(seed):
    X, y = grid_points(np.random.default_rng(seed), 10)
    with pytest.raises(svm.BudgetError) as caught:
        svm.solve(X, y, budget=-1)
    least, most = caught.value.least, caught.value.most
    assert float(least) == pytest.approx(oracle.least_total_slack(X, y), abs=1e-7)
    assert most == 2 * min((y > 0).sum(), (y < 0).sum())
    # The total slack at a round cost is often that of a whole range of costs.
    levels = [svm.solve(X, y, cost=cost, solver="native").exact.budget for cost in (0.3, 1)]
    for budget in {least, (least + most) / 2, *levels} if least < most else ():
        fit = svm.solve(X, y, budget=budget)
        low, high = fit.cost_range()

        def spent(cost):
            return svm.solve(X, y, cost=cost, solver="native").exact.budget

        assert low == fit.exact.cost
        assert spent(low * Fraction(999_999, 10**6)) > spent(low) == budget
        assert (high == np.inf) == (budget == least)
        assert high == np.inf or budget == spent(high) > spent(high * Fraction(1_000_001, 10**6))


def test_islr_9_3_has_four_candidates_and_two_certain_support_vectors():
    fit = solve_case(BY_ID["islr-9-3"])
    wanted = oracle.alpha_ranges_by_lp(fit, fit.data.X, fit.data.y)
    assert fit.alpha_ranges().astype(float) == pytest.approx(wanted, abs=1e-7)
    assert fit.support_roles() == (
        *("never", "always", "sometimes", "never", "sometimes", "always", "never"),
    )


def test_a_weight_of_two_is_a_repeated_point():
    X, y = grid_points(np.random.default_rng(5), 8)
    weighted = svm.solve(X, y, cost=1, weights=[2] + [1] * 7).exact
    repeated = svm.solve(np.vstack([X, X[0]]), [*y, y[0]], cost=1).exact
    assert (weighted.beta, weighted.beta0) == (repeated.beta, repeated.beta0)
    assert weighted.alpha[0] == repeated.alpha[0] + repeated.alpha[-1]


def test_the_least_budget_in_the_message_is_valid():
    X, y = svm.datasets.overlapping()
    with pytest.raises(svm.BudgetError) as caught:
        svm.solve(X, y, budget=0)
    shown = str(caught.value).split("at least ")[1].split()[0]
    assert svm.solve(X, y, budget=shown).budget == pytest.approx(oracle.least_total_slack(X, y))


def test_a_budget_whose_cost_is_far_beyond_floats():
    # So close together, the radial kernel is 1 − γ(x − z)² to 11 digits, which is linear.
    X, y = [-3e-6, -1e-6, 2e-6, 3e-6], [-1, -1, 1, 1]
    fit = svm.solve(X, y, budget=1, kernel=svm.Radial(0.5))
    assert fit.decision_function(X) == pytest.approx(svm.solve(X, y, budget=1).decision_function(X))
    assert fit.cost_range()[0] == pytest.approx(fit.cost)
