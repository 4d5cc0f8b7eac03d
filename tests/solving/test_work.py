"""How much work a fit takes, counted and not timed."""

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons

import svm_qp as svm
from svm_qp.solving.active_set import pivoting
from svm_qp.solving.guesses.subproblem import Subproblem
from tests.solving.test_bounds import large_problem


@pytest.fixture
def pivots(monkeypatch):
    counted, original = [], pivoting._face_minimum

    def counting(face, start):
        counted.append(len(face.free))
        assert len(counted) < 5000, "the pivots do not end"
        return original(face, start)

    monkeypatch.setattr(pivoting, "_face_minimum", counting)
    return counted


@pytest.mark.parametrize("weights", [None, {0: 0.7, 1: 1.3}])
def test_a_radial_fit_takes_one_pass_of_exponentials_in_float64(monkeypatch, weights):
    X, y = make_classification(3000, 10, n_informative=5, random_state=0)
    sizes, original = [], np.exp

    def counting(values, **options):
        sizes.append(values.size if values.dtype == np.float64 else 0)
        return original(values, **options)

    monkeypatch.setattr(np, "exp", counting)
    fit = svm.solve(svm.standardize(X), y, cost=1, kernel=svm.Radial(0.1), weights=weights)
    assert 0.5 <= sum(sizes) / (3000 * len(fit.support)) <= 1.1


@pytest.mark.parametrize("cost", [1, 100, 10_000])
@pytest.mark.parametrize("gamma", [0.5, 5])
def test_the_guess_leaves_few_pivots_in_the_plane(pivots, gamma, cost):
    X, y = make_moons(3000, noise=0.3, random_state=0)
    svm.solve(svm.standardize(X), y, cost=cost, kernel=svm.Radial(gamma))
    assert len(pivots) <= 20


def test_the_guess_leaves_few_pivots_in_a_grid_in_the_plane(pivots):
    X, y = make_moons(301, noise=0.3, random_state=0)
    svm.cross_validate(X, y, costs=np.logspace(-1, 2, 20), kernel=svm.Radial(1), folds=5)
    assert len(pivots) <= 1.5 * 20 * 5


def test_the_guess_leaves_few_pivots_when_a_point_is_left_out(pivots):
    found = svm.leave_one_out(*svm.datasets.heart(), cost=1)
    assert len(pivots) <= 1.5 * len(found.at_risk)


@pytest.mark.parametrize("cost", [0.01, 0.1])
def test_the_guess_leaves_few_pivots_with_a_narrow_kernel_at_a_low_cost(pivots, cost):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 20))
    svm.solve(X, X[:, 0] + 0.6 * rng.normal(size=1500) > 0, cost=cost, kernel=svm.Radial(1))
    assert len(pivots) <= 20


def test_working_sets_stay_small_where_a_rare_class_makes_f_flat(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 3))
    y = X[:, 0] + 3 * rng.normal(size=6000) > 4
    sizes, original = [], Subproblem.__init__

    def counting(self, program, rows, *rest):
        sizes.append(len(rows))
        original(self, program, rows, *rest)

    monkeypatch.setattr(Subproblem, "__init__", counting)
    svm.solve(X, y, cost=1, kernel=svm.Radial(0.3))
    assert sum(size**3 for size in sizes) <= 3000**3


@pytest.mark.parametrize("cost", [0.1, 10])
def test_the_guess_leaves_few_pivots_where_a_rare_class_makes_f_flat(pivots, cost):
    rng = np.random.default_rng(0)
    svm.solve(
        rng.normal(size=(2000, 2)), rng.random(2000) < 0.05, cost=cost, kernel=svm.Radial(0.1)
    )
    assert len(pivots) <= 100


@pytest.mark.parametrize("cost", [0.01, 100])
def test_the_guess_leaves_few_pivots_where_thousands_of_points_tie(pivots, cost):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 50))
    svm.solve((X > 0.5) * 1.0, X[:, :3].sum(axis=1) + rng.normal(size=20_000) > 0, cost=cost)
    assert len(pivots) <= 100


def test_an_alpha_that_the_pivots_give_up_on_is_not_determined(monkeypatch):
    X, y, options = large_problem(331)
    monkeypatch.setattr(
        "svm_qp.solving.uniqueness.minimize",
        lambda program, start, most: pivoting.minimize(program, start, most_pivots=3),
    )
    assert "alpha" in svm.solve(X, y, **options).undetermined
