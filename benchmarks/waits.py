"""Requests that floats find hard. Each should end within five times what SVC takes at C = 1e5.

An error that names a cost or budget which works counts as an end.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import svm_qp as svm
from benchmarks import peers
from benchmarks.row import Row, Side
from benchmarks.shapes import CIRCLES, MOONS, draw
from svm_qp.data.numbers import Floats

RADIAL = svm.Radial(1)
Request = Callable[[Floats, Floats], object]


def budget(share: float) -> Request:
    """This share of the total slack at cost 1. That fit takes a few milliseconds."""

    def request(X: Floats, y: Floats) -> object:
        spent = svm.solve(X, y, cost=1, kernel=RADIAL).budget
        return svm.solve(X, y, budget=round(share * spent), kernel=RADIAL)

    return request


def beside_svc(request: Request, shape: str, n: int, seed: int) -> tuple[Side, Mapping[str, Side]]:
    X, y = draw(shape, n, 2, seed)

    def ours() -> None:
        with suppress(svm.CertificationError):
            request(X, y)

    return Side(ours), {
        "SVC at C = 1e5": Side(partial(peers.libsvm_model(RADIAL, C=1e5).fit, X, y))
    }


REQUESTS: list[tuple[str, Request, str, int]] = [
    ("hard margin", partial(svm.solve, kernel=RADIAL), MOONS, 1000),
    ("cost 1e6", partial(svm.solve, cost=1e6, kernel=RADIAL), CIRCLES, 1000),
    ("budget 60% of cost 1's", budget(0.6), MOONS, 1000),
    ("budget 10% of cost 1's", budget(0.1), MOONS, 1000),
    ("`path` to cost 1e5", partial(svm.path, max_cost=1e5, kernel=RADIAL), MOONS, 1000),
    ("`verify` at cost 1e6", partial(svm.verify, cost=1e6, kernel=RADIAL), MOONS, 300),
]
ROWS = [
    Row(
        f"Radial {name}, {shape}, {n:,} × 2", 1 / 5, partial(beside_svc, request, shape, n), seeds=1
    )
    for name, request, shape, n in REQUESTS
]
