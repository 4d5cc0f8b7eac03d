import pickle
from fractions import Fraction
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import svm_qp as svm
from svm_qp.data import tolerances
from svm_qp.solving.path import walk
from svm_qp.solving.path.plain import PlainPath
from tests.counting import calls_to
from tests.known import BINARY, case_id, options_of
from tests.random_problems import grid_points, seeds

SOFT = [case for case in BINARY if case["C"] is not None and "loss" not in case]


def three_places(fit):
    return [svm.Place.INSIDE if place == "misclassified" else place for place in fit.places]


def assert_path_is_right(X, y, **options):
    """Hold the path's own α, and its events, against separate solves."""
    path = svm.path(X, y, **options)
    solve = lambda cost: svm.solve(X, y, cost=cost, solver="native", **options)  # noqa: E731
    first, last = (path.breakpoints[0], path.breakpoints[-1]) if path.breakpoints else (1, 1)
    edges = [first / 1000, *path.breakpoints, last * 1000]
    middles = [float(low + high) / 2 for low, high in pairwise(edges)]
    stride = 1 + len(middles) // 12
    for k in range(0, len(path.breakpoints), stride):
        before, after = three_places(solve(middles[k])), three_places(solve(middles[k + 1]))
        moved = [(i, a, b) for i, (a, b) in enumerate(zip(before, after, strict=True)) if a != b]
        events = [(e.point, e.before, e.after) for e in path.events if e.cost == edges[k + 1]]
        assert events == moved
    gram = path.problem.kernel.gram(X)
    for cost in (middles[1:-1] + [float(cost) for cost in path.breakpoints])[::stride]:
        fit, found = solve(cost), path.at(cost=cost)
        np.testing.assert_allclose(found.alpha, fit.alpha, rtol=0, atol=1e-9 * fit.alpha.max())
        assert found.beta0 == pytest.approx(fit.beta0, rel=1e-9, abs=1e-9)
        # The straight line between knots is itself optimal, with no finishing.
        alpha = np.array([np.interp(cost, path.costs, column) for column in path.alphas.T])
        assert alpha.sum() == pytest.approx(fit.alpha.sum(), rel=1e-9)
        drift = gram @ ((alpha - fit.alpha) * fit.data.y)
        assert np.abs(drift).max() <= 1e-9 * np.abs(gram).max() * alpha.sum()


@pytest.mark.parametrize("case", SOFT, ids=case_id)
def test_path_agrees_with_solve_on_the_known_cases(case):
    options = options_of(case)
    del options["cost"], options["squared_slack"]
    assert_path_is_right(case["X"], case["y"], **options)


@pytest.mark.parametrize("seed", range(20))
def test_repeats_ties_and_unbalanced_classes_need_no_option(seed):
    X, y = grid_points(np.random.default_rng(seed), rows=10 if seed < 18 else 150)
    assert_path_is_right(X, y, kernel=[svm.Linear(), svm.Polynomial(2)][seed % 2])


@pytest.mark.parametrize("seed", seeds(4))
def test_stretches_without_pivots_agree_with_those_in_ball_arithmetic(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(70, 2)).round([1, 8][seed % 2])
    y, weights = X[:, 0] + rng.normal(size=70) > 0, rng.integers(0, 4, 70) + rng.random(70).round()
    options = [{}, {"intercept": False}, {"weights": weights}, {"weights": "balanced"}][seed % 4]
    follow = partial(svm.path, X, y, kernel=svm.Radial(1), max_cost=1000, **options)
    programs = calls_to(monkeypatch, walk, "Stretch")
    path = follow()
    assert len(programs) < len(path.breakpoints) / 2

    monkeypatch.setattr(PlainPath, "leg", lambda *arguments: None)
    # So that floats never do.
    monkeypatch.setattr(walk, "_error_at_start", lambda at: 1e-6 if at.numbers.is_float else 0)
    proved = follow()
    moves = [[(e.point, e.before, e.after) for e in each.events] for each in (path, proved)]
    assert moves[0] == moves[1]
    np.testing.assert_allclose(path.breakpoints, proved.breakpoints, rtol=tolerances.SIX_DIGITS)
    np.testing.assert_allclose(path.budgets, proved.budgets, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(path.margins, proved.margins, rtol=1e-6)


def test_two_points_reach_the_margin_at_half():
    # β = 2·cost until it reaches 1.
    path = svm.path([-1, 1], [-1, 1])
    assert path.breakpoints == (Fraction(1, 2),)
    assert [(event.point, event.after) for event in path.events] == [(0, "on"), (1, "on")]
    assert path.at(cost="1/4").exact.beta0_interval == (Fraction(-1, 2), Fraction(1, 2))
    assert pickle.loads(pickle.dumps(path)).at(budget="3/2").margin == 4
    assert "1 breakpoint " in str(path)


def test_max_cost_stops_the_events_but_not_the_answers():
    X, y = grid_points(np.random.default_rng(3), rows=14)
    whole = svm.path(X, y)
    stop = whole.breakpoints[len(whole.breakpoints) // 2] * Fraction(1001, 1000)
    part = svm.path(X, y, max_cost=stop)
    assert part.breakpoints == tuple(cost for cost in whole.breakpoints if cost <= stop)
    assert part.at(cost=1000).exact == svm.solve(X, y, cost=1000).exact


@pytest.mark.parametrize(
    ("options", "message"), [({}, "either"), ({"C": 1}, "two meanings"), ({"cost": 0}, "than 0")]
)
def test_bad_questions_are_refused(options, message):
    with pytest.raises(svm.InputError, match=message):
        svm.path([-1, 1], [-1, 1]).at(**options)


@pytest.mark.parametrize("seed", seeds(12))
def test_the_path_in_floats_has_the_exact_events(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, y = grid_points(rng, rng.integers(25, 40), 3, reach=rng.choice([1, 3, 1000]))
    options = {"intercept": seed % 5 > 0, "kernel": svm.Polynomial(2) if seed % 4 == 0 else None}
    exact = svm.path(X / 4, y, **options)
    monkeypatch.setattr(tolerances, "PATH_FINE_ROWS", 0)
    rounded = svm.path(X / 4, y, **options)
    assert all(isinstance(cost, Fraction) for cost in exact.breakpoints)
    assert all(isinstance(cost, float) for cost in rounded.breakpoints)
    assert rounded.breakpoints == pytest.approx(exact.breakpoints, rel=1e-8)
    moves = [[(e.point, e.before, e.after) for e in path.events] for path in (rounded, exact)]
    assert moves[0] == moves[1]


def noisy_square(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 2))
    return X, X.sum(axis=1) + 0.2 * rng.normal(size=rows) > 1


@pytest.mark.parametrize("seed", seeds(2))
def test_a_radial_path_has_six_right_digits_in_every_row_order(seed):
    X, y = noisy_square(90, seed)
    rng = np.random.default_rng(seed)
    options = {"kernel": svm.Radial(1), "intercept": seed % 2 == 0}
    path, order = svm.path(X, y, **options), rng.permutation(len(y))
    shuffled = svm.path(X[order], y[order], **options)
    assert shuffled.breakpoints == pytest.approx(path.breakpoints, rel=1e-7)
    # The highest costs are far beyond floats. Separate solves must straddle each event there.
    for cost in path.breakpoints[-40::8]:
        before, after = (
            three_places(svm.solve(X, y, cost=cost * share, solver="native", **options))
            for share in (1 - 1e-7, 1 + 1e-7)
        )
        moved = [(i, a, b) for i, (a, b) in enumerate(zip(before, after, strict=True)) if a != b]
        assert moved == [(e.point, e.before, e.after) for e in path.events if e.cost == cost]
    knot = len(path.costs) - 10
    fit = svm.solve(X, y, cost=path.costs[knot], solver="native", **options)
    assert (path.margins[knot], path.budgets[knot]) == pytest.approx((fit.margin, fit.budget), 1e-7)
    np.testing.assert_allclose(path.alphas[knot], fit.alpha, atol=1e-7 * fit.alpha.max())


@pytest.mark.parametrize("seed", seeds(6))
def test_the_path_in_balls_has_the_exact_events(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, y = grid_points(rng, 25, 3, reach=[3, 1000][seed % 2])
    options = {"intercept": seed % 3 > 0, "weights": rng.integers(seed % 2, 3, len(y))}
    exact = svm.path(X, y, **options)
    monkeypatch.setattr(tolerances, "PATH_FINE_ROWS", 0)
    monkeypatch.setattr(tolerances, "BOUND_ERRORS", 1e30)  # floats are never trusted
    rounded = svm.path(X, y, **options)
    assert rounded.breakpoints == pytest.approx(exact.breakpoints, rel=1e-9)
    moves = [[(e.point, e.before, e.after) for e in path.events] for path in (rounded, exact)]
    assert moves[0] == moves[1]


def test_a_breakpoint_that_floats_leave_open_is_given_as_a_range():
    X, y = noisy_square(90, 0)
    in_floats = lambda a, b: np.exp(-((a - b) ** 2).sum())  # noqa: E731
    true, rough = (svm.path(X, y, kernel=k, max_cost=1e6) for k in (svm.Radial(1), in_floats))
    is_open = np.isnan(rough.breakpoints)
    assert is_open.any()
    assert f"leaves {is_open.sum()} breakpoints open" in " ".join(str(rough).split())
    costs, (least, most) = np.array(true.breakpoints), rough.bounds.T
    assert np.array(rough.breakpoints)[~is_open] == pytest.approx(costs[~is_open], rel=5e-7)
    assert ((least <= costs) & (costs <= most))[is_open].all()
