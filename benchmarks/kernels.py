"""Radial and polynomial kernels, with γ = 0.1 unless a row says otherwise."""

from collections.abc import Mapping
from functools import partial

import svm_qp as svm
from benchmarks import peers
from benchmarks.classroom import radial_dual_by_hand
from benchmarks.row import Row, Side

KERNELS: dict[str, svm.Kernel] = {
    "Radial": svm.Radial(0.1),
    "Radial with γ = 1": svm.Radial(1),
    "Cubic": svm.Polynomial(3, 0.1),
}


def beside_cvxpy(seed: int) -> tuple[Side, Mapping[str, Side]]:
    (X, y), kernel = peers.gaussian(1000, 10, seed), KERNELS["Radial"]
    peer = Side(
        partial(radial_dual_by_hand, X, y, cost=1, gamma=0.1),
        lambda found: peers.duality_gap(X, y, 1, kernel, found.alpha, float(found.beta0)),
    )
    return peers.ours(X, y, 1, kernel), {"CVXPY": peer}


def beside_svc(
    name: str, n: int, p: int, cost: float, seed: int
) -> tuple[Side, Mapping[str, Side]]:
    (X, y), kernel = peers.gaussian(n, p, seed), KERNELS[name]
    return peers.ours(X, y, cost, kernel), {"SVC": peers.libsvm(X, y, cost, kernel, tol=1e-9)}


def predicting(seed: int) -> tuple[Side, Mapping[str, Side]]:
    X, y = peers.gaussian(102_000, 10, seed)
    fit = svm.solve(X[:2000], y[:2000], cost=1, kernel=KERNELS["Radial"])
    model = peers.libsvm_model(fit.kernel).fit(X[:2000], y[:2000])
    return Side(partial(fit.predict, X[2000:])), {"SVC": Side(partial(model.predict, X[2000:]))}


ROWS = [
    Row("Radial, 1,000 × 10, cost 1", 15, beside_cvxpy),
    *(
        Row(
            f"{name}, {n:,} × {p}, cost {cost}",
            1,
            partial(beside_svc, name, n, p, cost),
            seeds=1 if n * cost > 200_000 else 3,
        )
        for name in KERNELS
        for n, p in ((2000, 2), (2000, 10), (10_000, 10))
        for cost in (1, 100)
    ),
    Row("Radial `predict`, 100,000 points", 3, predicting),
]
