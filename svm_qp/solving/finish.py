"""Finish and certify: pivot from a guess to the optimum, in the cheapest arithmetic that serves."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.allowance import allowance, expect, extend
from svm_qp.data.arithmetic import (
    FLOATS,
    HIGH_PRECISION,
    HIGHEST_PRECISION,
    RATIONALS,
    Arithmetic,
    floats,
)
from svm_qp.data.errors import CertificationError
from svm_qp.data.numbers import Array
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.conditions import KktReport
from svm_qp.solving.active_set.pivoting import UnboundedError
from svm_qp.solving.answer import Answer, Guess
from svm_qp.solving.at_cost import second_guess, solve_at
from svm_qp.solving.budget import (
    BudgetTooFineError,
    InvalidBudgetError,
    budget_error,
    spend_budget,
    work_of_pivots,
)
from svm_qp.solving.dual import Dual
from svm_qp.solving.guesses.high_cost import OverlapError
from svm_qp.solving.precision import arithmetics, first_certified
from svm_qp.solving.remedy import with_remedy
from svm_qp.solving.separation import refuse_a_point_with_both_labels, refuse_if_proved

_WORK_FOR_A_GRAM_ENTRY = 12
"""In a finer arithmetic it is computed twice: for the answer, and afresh for the certificate."""


@dataclass(frozen=True, eq=False)
class Certified:
    answer: Answer
    certificate: KktReport
    settled: bool
    """False if the problem was too large to decide its close calls in a finer arithmetic."""


def ladder(problem: SvmProblem) -> list[Arithmetic]:
    """The arithmetics to try, cheapest first."""
    data, kernel = problem.data, problem.kernel
    is_rational = kernel.is_rational(data.points)
    finer: list[Arithmetic] = []
    if kernel.is_transcendental:
        finer = [HIGH_PRECISION, HIGHEST_PRECISION]
    elif is_rational:
        # Fractions grow with the size of a linear system, so a dense one goes faster rounded.
        few_unknowns = kernel.is_linear or kernel.features(data.X[:400], FLOATS) is not None
        finer = [RATIONALS] if few_unknowns else [HIGH_PRECISION, RATIONALS]
    return arithmetics(data.points, is_rational, finer)


def finish(
    problem: SvmProblem, guess: Guess | None = None, steps: list[Arithmetic] | None = None
) -> Certified:
    """The certified optimum, from any guess or none. A poor one costs time, never correctness."""
    if problem.is_hard and problem.kernel.is_strictly_definite:
        refuse_a_point_with_both_labels(problem)
    try:
        return _Attempts(problem, guess, steps or ladder(problem)).certified()
    except CertificationError as error:
        if steps is not None:
            raise
        if (another := second_guess(problem)) is not None:
            with suppress(CertificationError):
                return _Attempts(problem, another, ladder(problem)).certified()
        raise with_remedy(error, problem, _in_floats) from None


def _in_floats(problem: SvmProblem) -> Answer:
    return finish(problem, steps=[FLOATS]).answer


@dataclass
class _Attempts:
    """One problem on its way up the ladder, and what each arithmetic leaves for the next.

    Attributes:
        unsettled: The first answer that was passed over for a doubt. It stands if no other does.
        rejected: The float answer from a Gram matrix, if it failed the check.
        forecast: The work that a finer arithmetic will need for its pivots.
        setup: Its work on the support vectors' rows of the Gram matrix, allowed on top.
        is_rough: Whether the guess is too far off to be worth starting from in fractions.
    """

    problem: SvmProblem
    guess: Guess | None
    steps: list[Arithmetic]
    unsettled: Answer | None = None
    rejected: Answer | None = None
    forecast: float = 0
    setup: float = 0
    is_rough: bool = False

    def certified(self) -> Certified:
        """Fractions alone are what the user asked for, or quick, so they need no allowance."""
        remedy = "Standardize the features, give a smaller cost or use fewer rows."
        try:
            with allowance(None if self.steps == [RATIONALS] else limits.FINER_WORK):
                return first_certified(self.solve_in, self.steps, self.problem.data.points, remedy)
        except CertificationError:
            if self.unsettled is not None and (found := _certify(self.unsettled, settled=False)):
                return found
            if self.rejected is not None and (found := _certify_refined(self.rejected)):
                return found
            raise

    def solve_in(self, numbers: Arithmetic) -> Certified | None:
        expect(self.forecast)
        extend(self.setup)
        if numbers is RATIONALS and self.is_rough:
            self._improve_guess()
        dual, last = Dual(self.problem, numbers), numbers is self.steps[-1]
        self.is_rough = numbers.is_float
        try:
            answer = optimum_from(dual, self.guess)
        except UnboundedError as error:
            if self.problem.kernel.is_strictly_definite:
                self.forecast = work_of_pivots(dual, len(dual.y), len(np.flatnonzero(error.ray)))
            elif self.problem.is_hard:
                refuse_if_proved(dual, error.ray)
            return None
        except OverlapError as error:
            self.forecast = error.work
            return None
        except BudgetTooFineError as error:
            self._pass_on(error.answer, 0)
            self.guess, self.is_rough = error.guess, numbers.is_float
            self.forecast = 0 if error.answer.program.gram is None else error.work
            return None
        except InvalidBudgetError as error:
            if error.answer is None or _is_final(error.answer, last):
                raise budget_error(dual, error.least) from None
            self._pass_on(error.answer, 0)
            return None
        settled = _is_settled(answer)
        if settled or last or not is_affordable(answer):
            if (found := _certify(answer, settled)) is not None:
                return found
            if numbers.is_float and answer.program.gram is not None:
                self.rejected = answer
        elif self.unsettled is None:
            self.unsettled = answer
        self._pass_on(answer, _violators(answer))
        return None

    def _pass_on(self, answer: Answer, pivots: float) -> None:
        self.guess = answer.as_guess()
        self.is_rough = self.is_rough and (pivots > 0 or answer.is_inaccurate)
        if answer.program.gram is not None:
            self.forecast = work_of_pivots(answer.dual, pivots, len(answer.optimum.face.free))
            self.setup = _WORK_FOR_A_GRAM_ENTRY * len(answer.x) * len(answer.support)

    def _improve_guess(self) -> None:
        """Fractions grow to thousands of digits, so take most of the pivots in high precision."""
        for numbers in (HIGH_PRECISION, HIGHEST_PRECISION):
            with suppress(ArithmeticError, InvalidBudgetError):
                answer = optimum_from(Dual(self.problem, numbers), self.guess)
                self.guess = answer.as_guess()
                if not answer.is_inaccurate:
                    return


def _certify(answer: Answer, settled: bool) -> Certified | None:
    with suppress(ArithmeticError), np.errstate(all="ignore"):
        answer.choose_least_norm()
        if (certificate := answer.certificate()) is not None:
            return Certified(answer, certificate, settled)
    return None


def _certify_refined(answer: Answer) -> Certified | None:
    """Where floats miss the check narrowly after one Newton step, a second often meets it."""
    with suppress(ArithmeticError, InvalidBudgetError), np.errstate(all="ignore"):
        if answer.certificate(tolerances.NOISE_ERRORS * tolerances.CERTIFIED) is not None:
            return _certify(optimum_from(answer.dual, answer.as_guess()), settled=False)
    return None


def _is_final(answer: Answer, last: bool) -> bool:
    """Whether this answer's total slack may be reported as the least that there is."""
    if not last and is_affordable(answer):
        return False
    dual = answer.dual.at_cost(RATIONALS.export(RATIONALS.number(answer.cost)))
    return Answer(dual, answer.optimum, answer.cost).certificate() is not None


def _violators(answer: Answer) -> int:
    """How many held variables break their condition by more than rounding. Each takes a pivot."""
    rounding, _ = answer.program.rounding(answer.x, answer.optimum.multipliers)
    clear = answer.violators & (np.abs(floats(answer.residual)) > rounding)
    return int(np.count_nonzero(np.delete(clear, answer.optimum.face.free)))


def is_affordable(answer: Answer) -> bool:
    """Whether solving again in a finer arithmetic would take about a second at most."""
    return _is_small(answer, answer.problem.data.n * _width(answer))


def is_within_reach(answer: Answer) -> bool:
    """Whether it has not been tried, yet takes only seconds. That is worth it for a lost value."""
    multiplications = max(len(answer.x) * _width(answer), answer.problem.data.X.size)
    return _is_small(answer, multiplications) and not is_affordable(answer)


def _is_small(answer: Answer, multiplications: int) -> bool:
    few_unknowns = len(answer.on_margin) <= tolerances.SETTLING_MARGIN_POINTS
    return few_unknowns and multiplications <= tolerances.SETTLING_MULTIPLICATIONS


def _width(answer: Answer) -> int:
    """How many multiplications give f at one point."""
    return answer.program.features if answer.program.gram is None else len(answer.support)


def _is_settled(answer: Answer) -> bool:
    # A tie to 50 digits is accepted where it cannot be proved, between exponentials, or where
    # the proof needs a large dense system in fractions.
    large = len(answer.on_margin) > tolerances.PROVABLE_TIE_POINTS
    unprovable = answer.problem.kernel.is_transcendental or large
    if unprovable and answer.numbers.name == HIGH_PRECISION.name:
        return not answer.is_inaccurate
    return not answer.is_doubtful


def optimum_from(dual: Dual, guess: Guess | None) -> Answer:
    """An optimum in the dual's arithmetic, before α is chosen and the answer certified."""
    problem, numbers = dual.problem, dual.numbers
    near: Array | None = None if guess is None else np.bincount(dual.group, guess.alpha) * dual.y
    if problem.budget is None:
        return solve_at(dual, problem.cost and numbers.number(problem.cost), near)
    if guess is None or not guess.cost:
        return spend_budget(solve_at(dual, numbers.number(dual.natural_cost)))
    return spend_budget(solve_at(dual, numbers.number(guess.cost), near))
