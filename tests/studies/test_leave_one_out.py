from fractions import Fraction

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.svm import SVC

import svm_qp as svm
from tests.random_problems import grid_points, seeds


@pytest.mark.parametrize("seed", seeds(40))
def test_the_shortcuts_agree_with_refitting_every_time(seed):
    rng = np.random.default_rng(seed)
    X, y = grid_points(rng, 12)
    y[2:4] = 1, -1
    options = {
        "cost": rng.choice([0.01, 0.1, 1, 100]),
        "kernel": [None, svm.Polynomial(2), svm.Radial(0.5)][seed % 3],
        "weights": [1, 1, 1, 1, *rng.integers(0, 3, 8)] if seed % 4 == 0 else None,
        "intercept": seed % 7 > 0,
        "squared_slack": seed % 5 == 0,
    }

    def is_wrong(row):
        weights = options["weights"] and np.delete(options["weights"], row)
        others = options | {"weights": weights, "solver": "native"}
        fit = svm.solve(np.delete(X, row, axis=0), np.delete(y, row), **others)
        return fit.predict([X[row]])[0] != y[row]

    assert list(svm.leave_one_out(X, y, **options).mistakes) == list(filter(is_wrong, range(12)))


def test_the_hard_margin_on_a_line():
    # Without 1, the boundary moves from 0 to 2; without −1, only to −1/2.
    found = svm.leave_one_out([-2, -1, 1, 5], [-1, -1, 1, 1])
    assert (list(found.mistakes), found.error, found.bound) == ([2], Fraction(1, 4), Fraction(1, 2))


def test_the_only_member_of_a_class_is_a_mistake():
    assert list(svm.leave_one_out([0, 5, 6], [0, 1, 1], cost=1).mistakes) == [0]


def test_heart_agrees_with_libsvm():
    X, y = (part[:120] for part in svm.datasets.heart())
    right = cross_val_score(SVC(gamma=0.05, tol=1e-8), X, y, cv=LeaveOneOut())
    found = svm.leave_one_out(X, y, cost=1, kernel=svm.Radial(0.05))
    assert list(found.mistakes) == list(np.flatnonzero(right == 0))
