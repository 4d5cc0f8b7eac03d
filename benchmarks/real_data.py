"""One fit at cost 1 on real data, beside SVC with tol = 1e-9. The radial γ is 1/p."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits

import svm_qp as svm
from benchmarks import peers
from benchmarks.row import Row, Side


def breast_cancer(scaled: bool) -> tuple[Any, Any]:
    X, y = load_breast_cancer(return_X_y=True)
    return svm.standardize(X) if scaled else X, y


def digits() -> tuple[Any, Any]:
    X, y = load_digits(return_X_y=True)
    return X / 16, y % 2


def from_file(path: Path) -> tuple[Any, Any]:
    table = svm.read_data(path, drop_incomplete=True)
    return table.points.floats.copy(), table.y


def prepare(load: Callable[[], Any], kind: str, seed: int) -> tuple[Side, Mapping[str, Side]]:
    X, labels = load()
    y = np.where(labels == labels[0], 1.0, -1.0)
    kernel = svm.Linear() if kind == "linear" else svm.Radial(1 / X.shape[1])
    return peers.ours(X, y, 1, kernel), {"SVC": peers.libsvm(X, y, 1, kernel, tol=1e-9)}


def rows_for(loaders: Mapping[str, Callable[[], Any]]) -> list[Row]:
    return [
        Row(f"{name}, {kind}", None, partial(prepare, load, kind), seeds=1)
        for name, load in loaders.items()
        for kind in ("linear", "radial")
    ]


def rows_for_files(paths: Sequence[Path]) -> list[Row]:
    return rows_for({path.name: partial(from_file, path) for path in paths})


ROWS = rows_for(
    {
        "Heart": svm.datasets.heart,
        "Breast cancer, raw": partial(breast_cancer, False),
        "Breast cancer, standardized": partial(breast_cancer, True),
        "Digits, odd or even": digits,
    }
)
