"""One-versus-one on scikit-learn's classroom data, standardized, at cost 1."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.svm import SVC

import svm_qp as svm
from benchmarks.row import Row, Side


def one_versus_one(
    load: Callable[..., Any], kind: str, seed: int
) -> tuple[Side, Mapping[str, Side]]:
    X, y = load(return_X_y=True)
    X, gamma = svm.standardize(X), 1 / X.shape[1]
    kernel = svm.Radial(gamma) if kind == "rbf" else svm.Linear()
    ours = Side(
        lambda: svm.solve_multiclass(X, y, cost=1, kernel=kernel),
        lambda fits: max(fit.certificate.gap for fit in fits.solutions),
    )
    return ours, {"SVC": Side(lambda: SVC(kernel=kind, gamma=gamma, tol=1e-9).fit(X, y))}


ROWS: list[Row] = [
    Row(f"One-versus-one, {name}, {kind}", None, partial(one_versus_one, load, kind), seeds=1)
    for name, load in {"iris": load_iris, "wine": load_wine, "digits": load_digits}.items()
    for kind in ("linear", "rbf")
]
