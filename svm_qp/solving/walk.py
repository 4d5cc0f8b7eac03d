"""Walking the solution path from one cost down to 0 and up to infinity, a stretch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import RATIONALS, Arithmetic, floats
from svm_qp.data.errors import CertificationError, LimitError
from svm_qp.data.kernels import Linear
from svm_qp.data.numbers import Array, Floats, show
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.answer import Answer
from svm_qp.solving.dual import Dual
from svm_qp.solving.finish import ladder
from svm_qp.solving.start import solve_at
from svm_qp.solving.stretch import follow


@dataclass(frozen=True, eq=False)
class Leg:
    """A certified optimum, and the places that hold from there to the next."""

    cost: Any
    alpha: Floats
    squared_norm: float
    budget: Any
    end: Any
    """The next cost in the walk's direction: 0 or infinity on the last leg."""
    places: Array


def walk(problem: SvmProblem, direction: int, highest: Any = None) -> Iterator[Leg]:
    """The legs in one direction. Both directions start from the same cost."""
    steps = _arithmetics(problem)
    dual = Dual(problem, steps.pop(0))
    # Not a round number, which small integer data would often have as a breakpoint.
    cost: Any = RATIONALS.number(min(dual.natural_cost, float(highest or np.inf)))
    cost, near = cost * 1009 / 1013, None
    while True:
        numbers = dual.numbers
        try:
            answer = _certified(dual, numbers.number(cost), near, bool(steps))
            stretch = follow(answer, direction)
        except (ArithmeticError, LimitError):
            if not steps:
                raise CertificationError(
                    f"Past a cost of {show(float(cost), 3)} rounding is too large to certify the "
                    "path. Stop before that with max_cost=, or standardize the features."
                ) from None
            dual, near = Dual(problem, steps.pop(0)), None if near is None else floats(near)
            continue
        here, blur = answer.cost, numbers.eps**0.6
        end = np.inf if stretch.length is None else here + direction * stretch.length
        if direction < 0 and not numbers.exceeds(end, blur * float(here)):
            end = numbers.number(0)
        if stretch.length is None or numbers.exceeds(stretch.length, blur * float(here)):
            yield Leg(
                numbers.export(here),
                floats(dual.alpha(answer.x)),
                float(answer.squared_norm),
                numbers.export(answer.total_slack),
                end if stretch.length is None else numbers.export(end),
                stretch.places[dual.group],
            )
        else:  # only rounding kept this point from its event: step over it
            end = here * (1 + direction * numbers.number(blur))
        if (
            stretch.length is None
            or end == 0
            or (direction > 0 and float(end) > (highest or np.inf))
        ):
            return
        cost = numbers.rounded(np.array([end]))[0]
        near = answer.x + stretch.x_rate * abs(cost - here)


def _certified(dual: Dual, cost: Any, near: Array | None, may_refine: bool) -> Answer:
    with np.errstate(all="ignore"):
        answer = solve_at(dual, cost, near)
        # On small data, do not let rounding decide the order of two close events.
        rough = len(dual.y) <= 60 and answer.squared_norm > 0 and answer.is_inaccurate
        if (rough and may_refine) or answer.certificate() is None:
            raise ArithmeticError
    return answer


def _arithmetics(problem: SvmProblem) -> list[Arithmetic]:
    steps, data = ladder(problem), problem.data
    most_rows = 120 if isinstance(problem.kernel, Linear) else 50
    small = data.n <= most_rows and data.X.size <= 600
    return [RATIONALS] if small and RATIONALS in steps else steps
