"""Seeded problems that are degenerate on purpose."""

import os

import numpy as np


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
