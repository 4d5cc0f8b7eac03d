"""Seeded problems that are degenerate on purpose."""

import os
from fractions import Fraction

import numpy as np

import svm_qp as svm


def seeds(default):
    """SVM_QP_SEEDS turns a quick test into a long sweep."""
    return range(int(os.environ.get("SVM_QP_SEEDS", default)))


def grid_points(rng, rows, columns=2, reach=3):
    """Small integers, so that repeats, ties and collinear points are common."""
    X = rng.integers(-reach, reach + 1, (rows, columns))
    noise = rng.choice([0, 0.7, 3]) * rng.normal(size=rows)
    y = np.where(X @ rng.normal(size=columns) + noise > rng.choice([0, 1.5]), 1, -1)
    y[:2] = 1, -1
    return X, y


def awkward_points(rng):
    """Grid or Gaussian points, often scaled by up to 1e±6, shifted by 1e6 or made collinear."""
    rows, columns = rng.choice([4, 8, 15, 30, 50]) + rng.integers(-2, 3), rng.integers(1, 5)
    X, y = grid_points(rng, rows, columns, reach=rng.choice([1, 3, 500]))
    X = X.astype(object) * Fraction(1)
    match rng.integers(8):
        case 0:
            X = X * Fraction(10) ** int(rng.integers(-6, 7))
        case 1:
            X = X * [Fraction(10) ** int(power) for power in rng.integers(-6, 7, columns)]
        case 2:
            X = X / 100 + 10**6
        case 3:
            X = np.column_stack([X, X.sum(axis=1), [7] * rows])
        case 4:
            X = X + rng.integers(-1, 2, X.shape) * Fraction(1, 10 ** int(rng.integers(5, 13)))
        case 5:
            X = X + rng.normal(size=X.shape)
    return X.astype(float), y


def awkward_options(rng, rows):
    options = {"intercept": rng.random() > 0.15}
    if rng.random() < 0.25:
        options["kernel"] = svm.Polynomial(int(rng.integers(2, 4)), coef0=int(rng.integers(2)))
    kind = rng.choice(["hard", "cost", "budget", "squared"], p=[0.2, 0.5, 0.2, 0.1])
    if kind == "budget":
        options["budget"] = int(rng.integers(rows + 1)) / 2
    elif kind != "hard":
        options["cost"] = rng.choice([1e-8, 1e-3, 0.1, 0.25, 1, 1, 10, 1e3, 1e8])
        options["squared_slack"] = bool(kind == "squared")
    if kind != "hard" and rng.random() < 0.2:
        options["weights"] = [1, 2, *rng.choice([0, 0.1, 0.2, 0.3, 1, 5], rows - 2).tolist()]
    return options
