"""Many fits to the same points, each certified, sharing one Gram matrix and a warm start."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.numbers import Floats
from svm_qp.data.points import Points
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.answer import Answer
from svm_qp.solving.dual import Dual
from svm_qp.solving.finish import finish
from svm_qp.solving.start import solve_at, solve_near

_NEAR_THE_BOUNDARY = 1e-6


class Refitter:
    """Only f is wanted here, so α's uniqueness is never looked into."""

    def __init__(self, problem: SvmProblem) -> None:
        self.problem, self.dual = problem, Dual(problem, FLOATS)
        self.latest: Answer | None = None

    def decide_at(self, cost: Fraction, points: Points) -> Floats:
        """f on new points at this cost. Go through the costs in rising order."""
        dual, latest = self.dual.at_cost(cost), self.latest
        values, self.latest = _decide(
            dual.problem,
            lambda: (
                solve_near(dual, float(cost), latest) if latest else solve_at(dual, float(cost))
            ),
            points,
        )
        return values

    def decide_without(self, row: int, alpha: Floats) -> float:
        """f at one observation when it is left out of the fit that had this α."""
        dual, near = self.dual.without(row), self.dual.gather(alpha) * self.dual.y
        cost, point = FLOATS.number(self.problem.cost), self.problem.data.points[[row]]
        return _decide(dual.problem, lambda: solve_at(dual, cost, near), point)[0][0]


def _decide(
    problem: SvmProblem, attempt: Callable[[], Answer], points: Points
) -> tuple[Floats, Answer | None]:
    """In floats if they are certified and leave no sign in doubt, else by the full method."""
    answer = None
    try:
        with np.errstate(all="ignore"):
            answer = attempt()
            if answer.certificate() is not None:
                values, rounding = answer.classifier().estimate(points)
                if (np.abs(values) > _NEAR_THE_BOUNDARY + 1000 * rounding).all():
                    return values, answer
    except ArithmeticError:
        answer = None
    return finish(problem, answer and answer.as_guess()).answer.classifier()(points), answer
