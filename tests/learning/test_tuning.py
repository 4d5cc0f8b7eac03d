import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_qp as svm

X, y = svm.datasets.heart(standardize=False)
COSTS = [10, 0.03, 1]


def errors_by_sklearn(model, grid, X, y, folds):
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=folds, refit=False)
    return 1 - search.fit(X, y).cv_results_["mean_test_score"]


@pytest.mark.parametrize("weights", [None, "balanced"])
def test_linear_errors_are_those_of_a_scaling_pipeline(weights):
    folds = StratifiedKFold(4, shuffle=True, random_state=1)
    found = svm.cross_validate(X, y, costs=COSTS, folds=folds, standardize=True, weights=weights)
    model = SVC(kernel="linear", tol=1e-8, class_weight=weights)
    assert found.errors[0] == pytest.approx(
        errors_by_sklearn(model, {"svc__C": COSTS}, X, y, folds)
    )


def test_a_grid_of_gammas_and_the_refit():
    gammas = [0.1, 0.001]
    found = svm.cross_validate(X, y, costs=COSTS, gammas=gammas, standardize=True)
    grid = {"svc__C": COSTS, "svc__gamma": gammas}
    wanted = errors_by_sklearn(SVC(tol=1e-8), grid, X, y, found.folds).reshape(3, 2).T
    assert found.errors == pytest.approx(wanted)
    assert found.best_error == pytest.approx(wanted.min())
    best = SVC(C=found.best_cost, gamma=found.best_gamma, tol=1e-8).fit(svm.standardize(X), y)
    ours = pickle.loads(pickle.dumps(found)).fit.decision_function(found.scaler(X))
    assert ours == pytest.approx(best.decision_function(svm.standardize(X)), abs=1e-5)
    assert str(found).startswith(f"The least error is {wanted.min():.4f}")


def test_three_classes():
    X, y = load_iris(return_X_y=True)
    found = svm.cross_validate(X, y, costs=[1, 5], standardize=True)
    model = SVC(kernel="linear", tol=1e-8)
    assert found.errors[0] == pytest.approx(
        errors_by_sklearn(model, {"svc__C": [1, 5]}, X, y, found.folds)
    )


def test_folds_are_stratified_and_seeded():
    first, again, other = (svm.cross_validate(X, y, costs=[1], seed=s).folds for s in (3, 3, 4))
    assert sorted(np.concatenate([test for _, test in first])) == list(range(297))
    assert {int((y[test] == y[0]).sum()) for _, test in first} == {160 // 5}
    assert np.array_equal(first[0][1], again[0][1])
    assert not np.array_equal(first[0][1], other[0][1])


def test_a_budget_out_of_range_is_marked_and_never_chosen():
    # Each fold trains on two points a side, so a budget of 4 or more gives β = 0.
    found = svm.cross_validate(
        [-3, -2, -1, 1, 2, 3], [0, 0, 0, 1, 1, 1], budgets=[4, 0, 1], folds=3
    )
    assert np.isnan(found.errors[0]).tolist() == [True, False, False]
    assert "not valid" in str(found)
    assert found.best_budget in (0, 1)


def test_a_held_out_point_on_the_boundary_gets_the_chapters_rule():
    # Trained on 0.1 and 0.3, f(0.2) is exactly 0, which predicts the −1 class.
    folds = [([0, 1], [2])]
    assert svm.cross_validate([0.1, 0.3, 0.2], [0, 1, 0], costs=[1000], folds=folds).best_error == 0
    assert svm.cross_validate([0.1, 0.3, 0.2], [0, 1, 1], costs=[1000], folds=folds).best_error == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 138}, "more than the 137 members"),
        ({"folds": 1}, "at least 2"),
        ({"folds": [0, 1]}, "2 labels"),
        ({"folds": [(range(200), range(199, 297))]}, "tests on rows that it trains on"),
        ({"folds": [([0, 1], [999])]}, "row indices"),
        ({"costs": []}, "empty"),
        ({"costs": [1, -1]}, "greater than 0"),
        ({"costs": [1], "budgets": [1]}, "not both"),
        ({"gammas": [1], "kernel": svm.Linear()}, "no γ"),
        ({"budgets": [1]}, "No budget"),
        ({"C": [1]}, "two meanings"),
        ({"y": np.linspace(0, 1, 297)}, "continuous"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(svm.InputError, match=message):
        svm.cross_validate(**{"X": X, "y": y} | options)


def test_a_grid_of_degrees_and_gammas_agrees_with_a_grid_search():
    X, y = svm.datasets.nonlinear(60)
    tuned = svm.cross_validate(X, y, costs=[1], degrees=[3, 1, 2], gammas=[0.5, 0.1])
    grid = {"degree": [3, 1, 2], "gamma": [0.5, 0.1]}
    search = GridSearchCV(SVC(kernel="poly", coef0=1, tol=1e-9), grid, cv=tuned.folds).fit(X, y)
    np.testing.assert_allclose(tuned.errors[:, 0], 1 - search.cv_results_["mean_test_score"])
    assert tuned.fit.kernel == svm.Polynomial(tuned.best_degree, tuned.best_gamma)


def test_of_equally_good_degrees_the_lowest_is_best():
    X, y = [-4, -3, -2, 2, 3, 4], [0, 0, 0, 1, 1, 1]
    tuned = svm.cross_validate(X, y, costs=[1], degrees=[3, 1], folds=3)
    assert not tuned.errors.any() and tuned.best_degree == 1
    with pytest.raises(svm.InputError, match="has no degree"):
        svm.cross_validate(X, y, degrees=[2], kernel=svm.Radial("scale"), folds=3)


@pytest.mark.parametrize("scheme", ["ovo", "ova"])
@pytest.mark.parametrize("held", [1, 10**7])
def test_a_radial_grid_for_four_classes_agrees_with_scikit_learn(monkeypatch, scheme, held):
    monkeypatch.setattr("svm_qp.learning.multiclass._HELD_DECISIONS", held)
    X, y = make_blobs(160, centers=4, cluster_std=2.5, random_state=1)
    folds, costs = StratifiedKFold(4), [10, 0.5, 2]
    ours = svm.cross_validate(X, y, costs=costs, gammas=[0.1], folds=folds, multiclass=scheme)
    for cost, error in zip(costs, ours.errors[0], strict=True):
        model = SVC(C=cost, gamma=0.1, tol=1e-8, break_ties=True)
        model = model if scheme == "ovo" else OneVsRestClassifier(model)
        assert error == pytest.approx(1 - cross_val_score(model, X, y, cv=folds).mean())


def test_a_tie_between_classes_in_a_grid_goes_to_the_earliest():
    """A rotation by 90° swaps the classes round, so all four f agree at the centre."""
    arm = np.random.default_rng(0).normal([2, 0], 0.6, size=(12, 2))
    X = np.vstack([arm, arm[:, ::-1] * [-1, 1], -arm, arm[:, ::-1] * [1, -1], [[0, 0]]])
    y, split = np.append(np.repeat(range(4), 12), 0), (range(48), [48])
    tuned = svm.cross_validate(X, y, costs=[1, 1e4], gammas=[0.1], folds=[split], multiclass="ova")
    assert tuned.errors.tolist() == [[0, 0]]
