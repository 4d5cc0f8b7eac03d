"""Turning a certified answer into the `Solution` that a user gets."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import RATIONALS, floats
from svm_qp.data.errors import InputError
from svm_qp.data.numbers import Array
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.solution import ExactSolution, Solution
from svm_qp.solving.answer import Answer, Guess
from svm_qp.solving.finish import Certified, finish
from svm_qp.solving.start import solve_at
from svm_qp.solving.stretch import follow

NATIVE = "native"


def as_solution(
    found: Certified, formulation: str = "kernel-dual", solver: str = NATIVE
) -> Solution:
    answer = found.answer
    numbers = answer.numbers
    fields = _fields(answer, floats, float)
    exact = _exact(answer) if not numbers.eps else None
    return Solution(
        answer.problem,
        **fields,
        support=np.flatnonzero(answer.dual.alpha(answer.x) > 0),
        place_codes=answer.place_codes[answer.dual.group],
        certificate=found.certificate,
        arithmetic=numbers.name,
        settled=found.settled,
        formulation=formulation,
        solver=solver,
        classifier=answer.classifier(),
        follow_up=_FollowUp(answer.problem, Guess(fields["alpha"], fields["cost"]), exact),
    )


def _fields(
    answer: Answer, array: Callable[[Array], Any], number: Callable[[Any], Any]
) -> dict[str, Any]:
    """What `Solution` and `ExactSolution` have in common."""
    group, beta0, half_width = answer.dual.group, answer.beta0, answer.half_width
    budget = answer.problem.budget
    return {
        "beta": None if answer.beta is None else array(answer.beta),
        "beta0": number(beta0),
        "beta0_interval": (number(beta0 - half_width), number(beta0 + half_width)),
        "alpha": array(answer.dual.alpha(answer.x)),
        "alpha_unique": answer.alpha_unique,
        "slack": array(answer.slack[group]),
        "functional_margins": array(answer.beyond[group] + 1),
        "squared_norm": number(answer.squared_norm),
        "objective": number(answer.objective),
        "cost": None if answer.cost is None else number(answer.cost),
        "budget": number(answer.total_slack if budget is None else budget),
    }


def _exact(answer: Answer) -> ExactSolution:
    export = RATIONALS.export
    return ExactSolution(**_fields(answer, lambda values: tuple(map(export, values)), export))


@dataclass(frozen=True, eq=False)
class _FollowUp:
    """Keeps only the optimal α, from which finishing again takes no pivot."""

    problem: SvmProblem
    guess: Guess
    known: ExactSolution | None

    @property
    def _is_rational(self) -> bool:
        return self.problem.kernel.is_rational(self.problem.data.points)

    def exact(self) -> ExactSolution | None:
        if self.known is None and self._is_rational:
            return _exact(finish(self.problem, self.guess, [RATIONALS]).answer)
        return self.known

    def _answer(self) -> Answer:
        small = self._is_rational and self.problem.data.X.size <= 400
        return finish(self.problem, self.guess, [RATIONALS] if small else None).answer

    def alpha_ranges(self) -> Array:
        answer = self._answer()
        return answer.numbers.export_all(np.column_stack(answer.alpha_ranges()))

    def cost_range(self) -> tuple[Any, Any]:
        if self.problem.squared_slack:
            raise InputError("With squared slack every cost gives its own β, so there is no range.")
        if self.problem.is_hard:
            at_no_slack = self.problem.with_budget(RATIONALS.export(0))
            guess = Guess(self.guess.alpha, 2 * self.guess.alpha.max())
            return _FollowUp(at_no_slack, guess, None).cost_range()
        answer = self._answer()
        return _end_of_plateau(answer, -1), _end_of_plateau(answer, 1)


def _end_of_plateau(answer: Answer, direction: int) -> Any:
    """Follow the path for as long as β stands still."""
    for _ in count():
        stretch = follow(answer, direction)
        if stretch.fall > 0:
            break
        if stretch.length is None:
            return np.inf
        cost = answer.cost + direction * stretch.length
        if not answer.numbers.exceeds(cost, answer.numbers.eps**0.7 * float(answer.cost)):
            return answer.numbers.export(0)
        answer = solve_at(answer.dual, cost, answer.x + stretch.x_rate * stretch.length)
    return answer.numbers.export(answer.cost)
