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
from svm_qp.solving.solution import as_solution
from svm_qp.solving.start import solve_at, solve_changed, solve_near
from svm_qp.solving.threads import suitable_threads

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
        dual, cost = self.dual.without(row), FLOATS.number(self.problem.cost)

        def attempt() -> Answer:
            if self.latest is None:
                self.latest = solve_at(self.dual, cost, self.dual.gather(alpha) * dual.y)
            return solve_changed(dual, cost, self.latest)

        return _decide(dual.problem, attempt, self.problem.data.points[[row]])[0][0]


def _decide(
    problem: SvmProblem, attempt: Callable[[], Answer], points: Points
) -> tuple[Floats, Answer | None]:
    """In floats if they are certified and leave no sign in doubt, else by the full method."""
    answer = None
    try:
        with np.errstate(all="ignore"), suitable_threads(problem):
            answer = attempt()
            if answer.certificate() is not None:
                values, rounding = answer.classifier().estimate(points)
                if (np.abs(values) > _NEAR_THE_BOUNDARY + 1000 * rounding).all():
                    return values, answer
    except ArithmeticError:
        answer = None
    guess = None if answer is None else answer.as_guess()
    return as_solution(finish(problem, guess)).decision_function(points), answer
