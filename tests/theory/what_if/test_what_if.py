import pickle
from fractions import Fraction

import numpy as np
import pytest

import svm_qp as svm
from svm_qp.theory.what_if import essential
from tests.counting import calls_to
from tests.known import BY_ID, solve_case
from tests.random_problems import awkward_options, grid_points, seeds

SEEDS = seeds(24)


@pytest.fixture(scope="module")
def line():
    return svm.solve([1, 2, -1], ["yes", "yes", "no"])


def test_moving_a_point_into_the_margin(line):
    result = svm.what_if(line, move={1: "1/2"})
    assert (result.outcome, result.after.exact.beta) == ("changed", (Fraction(4, 3),))
    assert result.place_changes == {0: ("on", "outside"), 1: ("outside", "on")}
    assert "4/3" in repr(pickle.loads(pickle.dumps(result)))


def test_a_change_below_float_precision_is_still_a_change(line):
    assert svm.what_if(line, move={0: "0.99999999999999999999"}).changed
    assert not svm.what_if(line, move={1: "1.00000000000000000001"}).changed


def test_observations_keep_their_numbers(line):
    result = svm.what_if(line, remove=0, add=([3], "no"))
    assert (result.outcome, result.after, result.changed) == ("inseparable", None, True)
    assert "it is observation 2 in class 'yes'" in result.reason
    assert "3/4·(obs. 4)" in repr(result)


def test_no_classifier_is_left(line):
    assert svm.what_if(line, remove=-1).outcome == "one class"
    assert svm.what_if(line, remove=[0, 1, 2]).outcome == "one class"
    assert svm.what_if(line, remove=2, add=[(0, "no")]).after.exact.beta == (2,)
    on_a_budget = svm.solve([1, 2, -1, -2], [1, 1, -1, -1], budget=3)
    assert svm.what_if(on_a_budget, remove=0).outcome == "invalid budget"


def test_a_point_with_no_alpha_can_bound_the_intercept():
    fit = svm.solve([-1, 1, 5], [-1, 1, 1], cost="1/10")
    assert fit.alpha[2] == 0
    result = svm.what_if(fit, remove=2)
    assert (result.beta_changed, result.beta0_changed) == (False, True)
    assert 2 in svm.essential_points(fit).essential


def test_an_added_point_takes_its_class_weight():
    X, y, options = [0, 1, 3], [-1, -1, 1], {"cost": "1/10", "weights": {1: 5}}
    after = svm.what_if(svm.solve(X, y, **options), add=([2], 1)).after
    assert after.exact == svm.solve([*X, 2], [*y, 1], **options).exact


def test_the_seven_points_of_islr():
    points = svm.essential_points(solve_case(BY_ID["islr-9-3"]))
    assert (points.essential.tolist(), points.removable.tolist()) == ([1, 5], [2, 4])
    assert "Essential: observations 2 and 6" in repr(points)


def test_with_the_radial_kernel_only_a_twin_can_stand_in():
    fit = svm.solve([0, 0, 1, 30], [1, 1, -1, 1], kernel=svm.Radial(1))
    assert svm.essential_points(fit).essential.tolist() == [2, 3]


@pytest.mark.parametrize("seed", SEEDS)
def test_essential_points_agree_with_removing_every_point(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(-2, 3, size=(8, 2)), np.append([1, 1, -1, -1], random.choice([-1, 1], 4))
    kernel = [svm.Linear(), svm.Polynomial(2), svm.Linear()][seed % 3]
    options = {"cost": random.choice(["1/50", "1/2", "100"]), "kernel": kernel, "solver": "native"}

    def classifier(rows):
        f = svm.decision_polynomial(svm.solve(X[rows], y[rows], **options))
        return f.terms, f.beta0_interval

    whole = classifier(np.arange(8))
    expected = [row for row in range(8) if classifier(np.arange(8) != row) != whole]
    assert svm.essential_points(svm.solve(X, y, **options)).essential.tolist() == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_the_shortcuts_to_essential_points_hold_in_every_variant(seed):
    random = np.random.default_rng(seed)
    X, y = grid_points(random, 10, reach=1 + seed % 2)
    try:
        fit = svm.solve(X, y, solver="native", **awkward_options(random, 10))
    except svm.NoSolutionError:
        fit = svm.solve(X, y, solver="native", cost=1, kernel=svm.Radial())
    expected = [row for row in range(10) if svm.what_if(fit, remove=row).changed]
    assert svm.essential_points(fit).essential.tolist() == expected


@pytest.mark.parametrize("cost", [None, 3, 300])
def test_copies_on_the_margin_need_no_refits(cost, monkeypatch):
    random = np.random.default_rng(0)
    rows = random.integers(0, 14, 24)
    X, y = random.normal(size=(14, 2))[rows], random.choice([-1, 1], 14)[rows]
    fit = svm.solve(X, y, cost=cost, kernel=svm.Radial(1), solver="native")
    expected = [row for row in range(24) if svm.what_if(fit, remove=row).changed]
    refits = calls_to(monkeypatch, essential, "refit")
    assert svm.essential_points(fit).essential.tolist() == expected
    assert refits == []


@pytest.mark.parametrize("seed", SEEDS)
def test_the_shortcuts_hold_where_places_have_both_labels(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 2, (14, 2)), np.append([1, 1, -1, -1], random.choice([-1, 1], 10))
    weights = [None, random.integers(1, 8, 14)][seed % 2]
    options = {"cost": random.choice([0.3, 2, 70]), "weights": weights, "solver": "native"}
    fit = svm.solve(X, y, kernel=[svm.Radial(1), svm.Radial(1), svm.Linear()][seed % 3], **options)
    expected = [row for row in range(14) if svm.what_if(fit, remove=row).changed]
    assert svm.essential_points(fit).essential.tolist() == expected


@pytest.mark.parametrize("X", [[1, 1, 1, 1], [5, -1, -1, -2]])
def test_the_only_member_of_a_class_is_essential_even_with_no_intercept(X):
    fit = svm.solve(X, [1, -1, -1, -1], cost=1, intercept=False)
    assert 0 in svm.essential_points(fit).essential


@pytest.mark.parametrize("distance", [5, 8])
def test_a_change_that_floats_hide_is_a_change(distance):
    """With k = exp(−distance²), the point at 0 has the coefficient 1 before and 1/(1 − k) after."""
    X, y = [0, 0, 0, distance], [1, 1, -1, -1]
    fit = svm.solve(X, y, cost=1, kernel=svm.Radial(1), intercept=False)
    assert svm.what_if(fit, remove=2).outcome == "changed"


def test_rounding_in_high_precision_is_no_change():
    """Three copies share an α of 2/3, which two can carry under their cap of 2/3 each."""
    X = [[3, 3], [3, 3], [-2, -2], [-3, 3], [-3, 3], [3, 3], [-2, -2], [-2, -2]]
    fit = svm.solve(X, [1, 1, 1, -1, -1, 1, 1, -1], budget=2, kernel=svm.Radial(5))
    assert svm.what_if(fit, remove=0).outcome == "unchanged"


@pytest.mark.parametrize(
    "edit, message",
    [
        ({}, "Nothing is changed"),
        ({"remove": 3}, "from 0 to 2"),
        ({"remove": [True, False, False]}, "not an index"),
        ({"move": [0, 1]}, "maps an index"),
        ({"move": {0: [1, 2]}}, "2 coordinates"),
        ({"move": {0: 1}, "remove": 0}, "both moved and removed"),
        ({"add": ([1], "maybe")}, "the labels are"),
        ({"add": [[1]]}, "a point and its label"),
        ({"add": (["x"], "no")}, "not a finite number"),
    ],
)
def test_bad_edits_are_refused(line, edit, message):
    with pytest.raises(svm.InputError, match=message):
        svm.what_if(line, **edit)
