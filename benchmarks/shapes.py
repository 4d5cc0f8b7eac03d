"""Seeded two-class data of five shapes, standardized, with labels ±1."""

from collections.abc import Callable

import numpy as np
from sklearn import datasets

import svm_qp as svm
from svm_qp.data.numbers import Array, Floats

FIRST_SEED = 1000
"""No setting of the solver was chosen on seeds from here on."""


def _classification(n: int, p: int, seed: int) -> tuple[Floats, Array]:
    return datasets.make_classification(n, p, n_informative=p // 2, random_state=seed)


def _moons(n: int, p: int, seed: int) -> tuple[Floats, Array]:
    return datasets.make_moons(n, noise=0.3, random_state=seed)


def _circles(n: int, p: int, seed: int) -> tuple[Floats, Array]:
    return datasets.make_circles(n, noise=0.15, factor=0.5, random_state=seed)


def _correlated(n: int, p: int, seed: int) -> tuple[Floats, Array]:
    """Columns i and j have correlation 0.8^|i − j|, and the boundary is a noisy plane."""
    rng, lags = np.random.default_rng(seed), np.abs(np.arange(p)[:, None] - np.arange(p))
    X = rng.multivariate_normal(np.zeros(p), 0.8**lags, n, method="cholesky")
    score = X @ rng.normal(size=p)
    return X, score / score.std() + 0.5 * rng.normal(size=n) > 0.3


def _rare_class(n: int, p: int, seed: int) -> tuple[Floats, Array]:
    """A tenth of the rows, which overlap the rest. Then f is nearly constant on most of them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    score = X[:, 0] + 1.5 * rng.normal(size=n)
    return X, score > np.quantile(score, 0.9)


SHAPES: dict[str, Callable[[int, int, int], tuple[Floats, Array]]] = {
    "`make_classification`": _classification,
    "moons": _moons,
    "circles": _circles,
    "correlated": _correlated,
    "rare class": _rare_class,
}
CLASSIFICATION, MOONS, CIRCLES, CORRELATED, RARE_CLASS = SHAPES


def draw(shape: str, n: int, p: int, seed: int) -> tuple[Floats, Floats]:
    X, labels = SHAPES[shape](n, p, FIRST_SEED + seed)
    return svm.standardize(X), np.where(labels, 1.0, -1.0)
