"""Many fits to the same points, each certified, sharing one Gram matrix and a warm start."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.numbers import Floats
from svm_qp.data.points import Points
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.kernel_sums import GramTable
from svm_qp.solving.answer import Answer
from svm_qp.solving.as_solution import as_solution
from svm_qp.solving.at_cost import solve_at, solve_changed, solve_near
from svm_qp.solving.bounds import Bounds
from svm_qp.solving.dual import Dual
from svm_qp.solving.finish import finish
from svm_qp.solving.threads import suitable_threads

_ACROSS_CELLS = 10_000_000


class _Targets(NamedTuple):
    """The points at which f is wanted, and if known their kernel values with the dual's points."""

    points: Points
    kernel_values: Floats | None
    accuracy: float = np.inf
    """How closely f is wanted, besides its sign."""

    def decisions(self, answer: Answer) -> Floats:
        if self.kernel_values is None:
            return answer.classifier().in_floats(self.points)
        return self.kernel_values @ answer.x + answer.beta0


def decisions_along(
    problem: SvmProblem, costs: Sequence[Fraction], points: Points, accuracy: float = np.inf
) -> Iterator[Floats]:
    """f on new points at each cost, with a sure sign and to this accuracy. The costs must rise."""
    base, across, latest = Dual(problem, FLOATS, len(costs)), None, None
    if isinstance(base.shared, GramTable) and len(points) * len(base.X) <= _ACROSS_CELLS:
        across = problem.kernel.matrix(points.floats, base.X)
    targets = _Targets(points, across, accuracy)
    for cost in costs:
        if latest is None or not _is_final(latest):
            dual = base.at_cost(cost)
            start = solve_at if latest is None else partial(solve_near, nearby=latest)
            values, latest = _decide(dual.problem, partial(start, dual, float(cost)), targets)
        yield values


def _is_final(answer: Answer) -> bool:
    """With no slack and no α at its cap, the same α is optimal at every higher cost."""
    return not answer.slack.any() and bool((answer.inside | (answer.x == 0)).all())


def decisions_without(problem: SvmProblem, alpha: Floats, rows: Sequence[int]) -> Iterator[float]:
    """f at each of these observations when it is left out of the fit that has this α."""
    base, cost, whole = Dual(problem, FLOATS, len(rows)), FLOATS.number(problem.cost), None
    with suppress(ArithmeticError), np.errstate(all="ignore"):
        whole = solve_at(base, cost, base.gather(alpha) * base.y)
    table = base.shared
    for row in rows:
        dual = base.without(row)
        attempt = (
            partial(solve_changed, dual, cost, whole) if whole else partial(solve_at, dual, cost)
        )
        across = table.values[base.group[[row]]] if isinstance(table, GramTable) else None
        targets = _Targets(problem.data.points[[row]], across)
        yield _decide(dual.problem, attempt, targets)[0][0]


def _decide(
    problem: SvmProblem, attempt: Callable[[], Answer], targets: _Targets
) -> tuple[Floats, Answer | None]:
    """In floats if they are certified and leave no sign in doubt, else by the full method.

    Only f is wanted, so α's uniqueness is not looked into. The answer is None if not certified.
    """
    guess, certified = None, None
    with (
        suppress(ArithmeticError),
        np.errstate(all="ignore"),
        suitable_threads(problem.data.X.shape),
    ):
        answer = attempt()
        guess = answer.as_guess()
        if answer.certificate() is not None:
            certified, values = answer, targets.decisions(answer)
            sizes = np.abs(values)
            clear = sizes.min() > tolerances.NEAR_THE_BOUNDARY * (1 + sizes.max())
            allowed = min(sizes.min(), targets.accuracy)
            if clear and (not answer.is_doubtful or Bounds(answer).has_f_within(allowed)):
                return values, certified
    return as_solution(finish(problem, guess)).decision_function(targets.points), certified
