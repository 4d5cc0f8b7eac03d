"""Single fits with a kernel, beside SVC at its default tolerance and, unless named, its γ = 1/p."""

from collections.abc import Mapping
from functools import partial

import svm_qp as svm
from benchmarks import peers
from benchmarks.row import Row, Side
from benchmarks.shapes import CIRCLES, CLASSIFICATION, CORRELATED, MOONS, RARE_CLASS, draw

RADIAL_DATA = [
    (MOONS, 2000, 2),
    (CLASSIFICATION, 2000, 20),
    (CORRELATED, 5000, 6),
    (CLASSIFICATION, 8000, 12),
    (CORRELATED, 10_000, 30),
    (CIRCLES, 20_000, 2),
    (CLASSIFICATION, 20_000, 50),
]


def beside_svc(
    kernel: svm.Kernel, shape: str, n: int, p: int, cost: float, seed: int
) -> tuple[Side, Mapping[str, Side]]:
    X, y = draw(shape, n, p, seed)
    return peers.ours(X, y, cost, kernel), {"SVC": peers.libsvm(X, y, cost, kernel)}


def predicting(seed: int) -> tuple[Side, Mapping[str, Side]]:
    X, y = draw(CLASSIFICATION, 102_000, 10, seed)
    fit = svm.solve(X[:2000], y[:2000], cost=1, kernel=svm.Radial(0.1))
    model = peers.libsvm_model(fit.kernel).fit(X[:2000], y[:2000])
    return Side(partial(fit.predict, X[2000:])), {"SVC": Side(partial(model.predict, X[2000:]))}


ROWS = [
    *(
        Row(
            f"Radial, {shape}, {n:,} × {p}, cost {cost}",
            2,
            partial(beside_svc, svm.Radial(1 / p), shape, n, p, cost),
            seeds=3 if n < 10_000 else 1,
        )
        for shape, n, p in RADIAL_DATA
        for cost in (1, 100)
    ),
    *(
        Row(
            f"Radial, γ = {gamma}, {RARE_CLASS}, 3,000 × 2, cost 1",
            2,
            partial(beside_svc, svm.Radial(gamma), RARE_CLASS, 3000, 2, 1),
        )
        for gamma in (0.5, 2.5)
    ),
    Row(
        f"Cubic, {CLASSIFICATION}, 5,000 × 10, cost 1",
        2,
        partial(beside_svc, svm.Polynomial(3, 0.1), CLASSIFICATION, 5000, 10, 1),
    ),
    Row("Radial `predict`, 100,000 × 10", 2, predicting, seeds=1),
]
