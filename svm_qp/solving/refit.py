"""Many fits to the same points, each certified, sharing one Gram matrix and a warm start."""

from fractions import Fraction

import numpy as np

from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.numbers import Floats
from svm_qp.data.points import Points
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.answer import Answer
from svm_qp.solving.dual import Dual
from svm_qp.solving.finish import finish, solve_at
from svm_qp.solving.start import fast_guess

_NEAR_THE_BOUNDARY = 1e-6


class Refitter:
    """Only f is wanted here, so α's uniqueness is never looked into."""

    def __init__(self, problem: SvmProblem) -> None:
        self.problem, self.dual = problem, Dual(problem, FLOATS)
        self.latest: Answer | None = None

    def decide_at(self, cost: Fraction, points: Points) -> Floats:
        """f on new points at this cost. Go through the costs in rising order."""
        dual = self.dual.at_cost(cost)
        near = fast_guess(dual, float(cost), self.latest)
        values, self.latest = _decide(dual, near, points)
        return values

    def decide_without(self, row: int, alpha: Floats) -> float:
        """f at one observation when it is left out of the fit that had this α."""
        near = self.dual.gather(alpha) * self.dual.y
        return _decide(self.dual.without(row), near, self.problem.data.points[[row]])[0][0]


def _decide(dual: Dual, near: Floats, points: Points) -> tuple[Floats, Answer | None]:
    """In floats if they are certified and leave no sign in doubt, else by the full method."""
    problem, answer = dual.problem, None
    try:
        with np.errstate(all="ignore"):
            answer = solve_at(dual, problem.cost and float(problem.cost), near)
            if answer.certificate() is not None:
                values, rounding = answer.classifier().estimate(points)
                if (np.abs(values) > _NEAR_THE_BOUNDARY + 1000 * rounding).all():
                    return values, answer
    except ArithmeticError:
        answer = None
    return finish(problem, answer and answer.as_guess()).answer.classifier()(points), answer
