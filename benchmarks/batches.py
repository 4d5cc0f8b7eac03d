"""Many small fits: 5 folds × 20 costs from 0.001 to 100, leave-one-out, several classes, a path."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, LeaveOneOut, StratifiedKFold, cross_val_score

import svm_qp as svm
from benchmarks import peers
from benchmarks.row import Row, Side
from benchmarks.shapes import CIRCLES, CLASSIFICATION, CORRELATED, MOONS, draw

COSTS = np.logspace(-3, 2, 20)
LINEAR, RADIAL = svm.Linear(), svm.Radial(0.1)


def grid(kernel: svm.Kernel, n: int, p: int, seed: int) -> tuple[Side, Mapping[str, Side]]:
    """Neither side refits the best setting."""
    shapes = (MOONS, CIRCLES) if p == 2 else (CLASSIFICATION, CORRELATED)
    X, y = draw(shapes[seed % 2], n, p, seed)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    search = GridSearchCV(peers.libsvm_model(kernel), {"C": COSTS}, cv=folds, refit=False)
    ours = partial(svm.cross_validate, X, y, costs=COSTS, kernel=kernel, folds=folds)
    return Side(ours), {"GridSearchCV": Side(partial(search.fit, X, y))}


def leaving_one_out(kernel: svm.Kernel, seed: int) -> tuple[Side, Mapping[str, Side]]:
    X, y = svm.datasets.heart()
    peer = partial(cross_val_score, peers.libsvm_model(kernel), X, y, cv=LeaveOneOut())
    ours = partial(svm.leave_one_out, X, y, cost=1, kernel=kernel)
    return Side(ours), {"cross_val_score": Side(peer)}


def digits(seed: int) -> tuple[Side, Mapping[str, Side]]:
    X, y = load_digits(return_X_y=True)
    X, kernel = svm.standardize(X), svm.Radial(1 / X.shape[1])
    ours = Side(
        partial(svm.solve_multiclass, X, y, cost=1, kernel=kernel),
        lambda fits: max(fit.certificate.gap for fit in fits.solutions),
    )
    return ours, {"SVC": Side(partial(peers.libsvm_model(kernel).fit, X, y))}


def whole_path(seed: int) -> tuple[Side, Mapping[str, Side]]:
    return Side(partial(svm.path, *draw(MOONS, 200, 2, seed), kernel=svm.Radial(1))), {}


ROWS = [
    Row("Linear grid, 300 × 10", 4, partial(grid, LINEAR, 300, 10)),
    *(
        Row(f"Radial grid, {n:,} × {p}", target, partial(grid, svm.Radial(1 / p), n, p))
        for n, target in ((300, 2), (1500, 4))
        for p in (2, 10)
    ),
    Row("Leave-one-out on Heart, linear", 5, partial(leaving_one_out, LINEAR), seeds=1),
    Row("Leave-one-out on Heart, radial", 5, partial(leaving_one_out, RADIAL), seeds=1),
    Row("One-versus-one on digits, radial", 1, digits, seeds=1),
    Row("Radial `path`, moons, 200 × 2", None, whole_path, seeds=1),
]
