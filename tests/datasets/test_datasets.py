import pickle
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import linprog

import svm_qp as svm
from svm_qp import datasets


def is_separable(X, y):
    """By a linear program, which shares nothing with our solver."""
    rows = -np.sign(y)[:, None] * np.column_stack([X, np.ones(len(X))])
    return linprog(np.zeros(rows.shape[1]), rows, -np.ones(len(X)), bounds=(None, None)).success


def test_heart_is_the_chapters_data():
    X, y = datasets.heart(standardize=False)
    names = datasets.load("heart").feature_names
    assert X.shape == (297, 18)
    assert Counter(y) == {"No": 160, "Yes": 137}
    first = dict(zip(names, X[0], strict=True))
    assert (first["Age"], first["Chol"], first["Oldpeak"], first["Thal=fixed"]) == (63, 233, 2.3, 1)


def test_heart_is_standardized_by_default_and_says_so():
    raw, (X, _) = datasets.heart(standardize=False)[0], datasets.heart()
    np.testing.assert_allclose(X, (raw - raw.mean(axis=0)) / raw.std(axis=0), atol=1e-14)
    account = repr(pickle.loads(pickle.dumps(datasets.load("heart"))))
    assert all(word in account for word in ("standardized", "one-hot", "Janosi"))


def test_changing_the_returned_arrays_does_not_change_the_data():
    X, y = datasets.heart()
    X[:], y[:] = 0, "?"
    X, y = datasets.heart()
    assert X.any() and y[0] == "No"


@pytest.mark.parametrize("seed", range(12))
def test_each_set_is_what_it_claims(seed):
    assert is_separable(*datasets.separable(seed=seed))
    assert not is_separable(*datasets.overlapping(6, seed))
    assert not is_separable(*datasets.nonlinear(seed=seed))
    X, y = datasets.rings(seed=seed)
    assert is_separable((X**2).sum(axis=1, keepdims=True), y) and not is_separable(X, y)
    X, y = datasets.three_classes(seed=seed)
    assert all(is_separable(X, np.where(y == label, 1, -1)) for label in (1, 2, 3))
    X, y = datasets.sensitive(seed=seed)
    margins = [svm.solve(X[:n], y[:n], solver="native").margin for n in (21, 20)]
    assert margins[0] < margins[1] / 4


def test_a_seed_fixes_the_points():
    assert np.array_equal(datasets.rings(seed=1)[0], datasets.rings(seed=1)[0])
    assert not np.array_equal(datasets.rings(seed=1)[0], datasets.rings(seed=2)[0])


@pytest.mark.parametrize("name", datasets.NAMES)
def test_names_load_what_the_functions_give(name):
    assert np.array_equal(datasets.load(name).X, getattr(datasets, name.replace("-", "_"))()[0])


@pytest.mark.parametrize("options", [{"n": 1}, {"n": 2.5}, {"seed": -1}, {"n": 10**9}])
def test_bad_sizes_and_seeds(options):
    with pytest.raises(svm.InputError):
        datasets.separable(**options)
