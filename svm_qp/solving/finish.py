"""Finish and certify: pivot from a guess to the optimum, in the cheapest arithmetic that will do."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import (
    FLOATS,
    HIGH_PRECISION,
    HIGHEST_PRECISION,
    RATIONALS,
    Arithmetic,
    floats,
)
from svm_qp.data.errors import CertificationError, LimitError, NotSeparableError
from svm_qp.data.kernels import Linear, Radial
from svm_qp.data.numbers import Array, Floats
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.kkt import KktReport
from svm_qp.solving.answer import Answer, Guess
from svm_qp.solving.budget import LeastSlack, budget_error, least_budget, most_budget, spend_budget
from svm_qp.solving.dual import Dual
from svm_qp.solving.pivoting import UnboundedError, minimize
from svm_qp.solving.separation import not_separable
from svm_qp.solving.start import fast_guess

_ALWAYS_EXACT_CELLS = 64
_WORTH_SETTLING = 100_000
"""Up to this many exact multiplications a pivot, a doubt is settled in a finer arithmetic."""


@dataclass(frozen=True, eq=False)
class Certified:
    answer: Answer
    certificate: KktReport


def ladder(problem: SvmProblem) -> list[Arithmetic]:
    """The arithmetics to try, cheapest first."""
    data, kernel = problem.data, problem.kernel
    if isinstance(kernel, Radial):
        return [FLOATS, HIGH_PRECISION, HIGHEST_PRECISION]
    if not kernel.is_rational(data.points):
        return [FLOATS]
    if data.X.size <= _ALWAYS_EXACT_CELLS:
        return [RATIONALS]
    return (
        [FLOATS, RATIONALS] if isinstance(kernel, Linear) else [FLOATS, HIGH_PRECISION, RATIONALS]
    )


def finish(
    problem: SvmProblem, guess: Guess | None = None, steps: list[Arithmetic] | None = None
) -> Certified:
    """The certified optimum. Any guess will do, or none: it changes only the time taken."""
    steps = steps or ladder(problem)
    for numbers in steps:
        last = numbers is steps[-1]
        try:
            with np.errstate(all="ignore"):
                answer = _optimum(Dual(problem, numbers), guess, last)
                guess = Guess(
                    floats(answer.dual.alpha(answer.x)), answer.cost and float(answer.cost)
                )
                if not last and _needs_a_finer_look(answer) and _is_affordable(answer):
                    continue
                answer.choose_least_norm()
                certificate = answer.certificate()
        except _Undecided as undecided:
            guess = undecided.guess or guess
        except ArithmeticError:
            continue
        except LimitError as error:
            if numbers is steps[0]:
                raise
            raise _uncertified(f" Finer arithmetic would be too slow: {error}") from None
        else:
            if certificate is not None:
                return Certified(answer, certificate)
    raise _uncertified("")


class _Undecided(Exception):  # noqa: N818
    """Rounded arithmetic found no solution, which it cannot prove."""

    def __init__(self, guess: Guess | None = None) -> None:
        self.guess = guess


def _uncertified(detail: str) -> CertificationError:
    return CertificationError(
        "Rounding is too large here to certify an answer, so none is given. Standardize the "
        f"features, lower the cost or use fewer rows.{detail}"
    )


def _needs_a_finer_look(answer: Answer) -> bool:
    # A radial kernel's ties can never be proved, so in high precision they are accepted.
    if isinstance(answer.problem.kernel, Radial) and not answer.numbers.is_float:
        return answer.is_inaccurate
    return answer.is_doubtful


def _is_affordable(answer: Answer) -> bool:
    program = answer.program
    width = program.features if program.gram is None else len(answer.support)
    return program.size * width <= _WORTH_SETTLING and len(answer.optimum.face.free) <= 150


def solve_at(dual: Dual, cost: Any, near: Array | None) -> Answer:
    """The optimum at one cost, starting from signed multipliers near it if there are any."""
    program = dual.program(cost)
    if near is None:
        near = fast_guess(dual, cost)
    return Answer(dual, minimize(program, dual.feasible(near, program.box)), cost)


def _optimum(dual: Dual, guess: Guess | None, last: bool) -> Answer:
    problem, numbers = dual.problem, dual.numbers
    near = None
    if guess is not None:
        near = np.bincount(dual.group, guess.alpha) * dual.y
    if problem.budget is not None:
        return _within_budget(dual, near, guess and guess.cost, last)
    if problem.is_hard:
        _refuse_a_point_with_both_labels(dual)
    try:
        return solve_at(dual, problem.cost and numbers.number(problem.cost), near)
    except UnboundedError as error:
        if not problem.is_hard or isinstance(problem.kernel, Radial):
            raise
        ray = numbers.zeros(problem.data.n)
        ray[dual.first] = abs(error.ray)
    if not numbers.eps or last:
        raise not_separable(problem, np.frompyfunc(numbers.export, 1, 1)(ray))
    # The ray involves few points. If those alone are inseparable, exactly, then so are all.
    rows = np.union1d(np.flatnonzero(ray), [problem.data.y.argmin(), problem.data.y.argmax()])
    try:
        finish(problem[rows], Guess(floats(ray[rows])), [RATIONALS])
    except NotSeparableError as error:
        weights = np.zeros(problem.data.n, dtype=object)
        weights[rows] = error.weights
        raise not_separable(problem, weights) from None
    raise _Undecided


def _refuse_a_point_with_both_labels(dual: Dual) -> None:
    """That is the only way for a radial kernel to fail to separate."""
    data = dual.problem.data
    if isinstance(dual.problem.kernel, Radial):
        cells = data.X if data.points.typed is None else data.points.typed
        seen: dict[tuple[Any, ...], int] = {}
        for row in dual.first:
            twin = seen.setdefault(tuple(cells[row]), row)
            if twin != row:
                ray = np.zeros(data.n, dtype=object)
                ray[[twin, row]] = RATIONALS.export(1)
                raise not_separable(dual.problem, ray)


def _within_budget(dual: Dual, near: Array | None, cost: float | None, last: bool) -> Answer:
    numbers = dual.numbers
    budget, most = numbers.number(dual.problem.budget), most_budget(dual)

    def at(cost: Any, near: Array | None) -> Answer:
        return solve_at(dual, cost, near if not numbers.is_float or len(dual.y) < 200 else None)

    start = solve_at(dual, numbers.number(cost or 1), near if cost else None)
    try:
        radial = isinstance(dual.problem.kernel, Radial)
        if 0 <= budget < most and not (radial and budget < least_budget(dual, None)):
            return spend_budget(at, start, budget)
        least = least_budget(dual, lambda budget: spend_budget(at, start, budget))
    except LeastSlack as limit:
        if not last and _is_affordable(limit.answer):
            answer = limit.answer
            raise _Undecided(Guess(floats(dual.alpha(answer.x)), float(answer.cost))) from None
        least = limit.answer.total_slack
    raise budget_error(dual, least)
