"""Cross-validation on 5 folds × 20 costs from 0.001 to 100, and leave-one-out."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, LeaveOneOut, StratifiedKFold, cross_val_score

import svm_qp as svm
from benchmarks import peers
from benchmarks.row import Row, Side

COSTS = np.logspace(-3, 2, 20)
GAMMAS = np.logspace(-3, 0, 5)
KERNELS: dict[str, svm.Kernel] = {"linear": svm.Linear(), "radial": svm.Radial(0.1)}


def grid(kind: str, n: int, gammas: Any, seed: int) -> tuple[Side, Mapping[str, Side]]:
    """Neither side refits the best setting."""
    X, y = svm.datasets.heart() if seed == 2 and n == 300 else peers.gaussian(n, 10, seed)
    folds, kernel = StratifiedKFold(5, shuffle=True, random_state=seed), KERNELS[kind]
    settings = {"C": COSTS} | ({} if gammas is None else {"gamma": gammas})
    search = GridSearchCV(peers.libsvm_model(kernel), settings, cv=folds, refit=False)
    ours = partial(svm.cross_validate, X, y, costs=COSTS, gammas=gammas, kernel=kernel, folds=folds)
    return Side(ours), {"GridSearchCV": Side(partial(search.fit, X, y))}


def leaving_one_out(kind: str, seed: int) -> tuple[Side, Mapping[str, Side]]:
    (X, y), kernel = svm.datasets.heart(), KERNELS[kind]
    peer = partial(cross_val_score, peers.libsvm_model(kernel), X, y, cv=LeaveOneOut())
    ours = partial(svm.leave_one_out, X, y, cost=1, kernel=kernel)
    return Side(ours), {"cross_val_score": Side(peer)}


ROWS = [
    Row("Linear, n = 300", 4, partial(grid, "linear", 300, None)),
    Row("Linear, n = 1,500", 10, partial(grid, "linear", 1500, None)),
    Row("Radial, n = 300", 2, partial(grid, "radial", 300, None)),
    Row("Radial, n = 1,500", 2, partial(grid, "radial", 1500, None)),
    Row("Radial, 5 values of γ, n = 300", 2, partial(grid, "radial", 300, GAMMAS)),
    Row("Radial, 5 values of γ, n = 1,500", 2, partial(grid, "radial", 1500, GAMMAS), seeds=1),
    *(Row(f"Leave-one-out, Heart, {k}", 5, partial(leaving_one_out, k), seeds=1) for k in KERNELS),
]
