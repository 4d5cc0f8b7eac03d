"""Walking the solution path from one cost down to 0 and up to infinity, a stretch at a time.

Each stretch is found in the cheapest arithmetic that gives its end to six digits. Once the
allowance for finer ones is spent, the walk goes on in floats, and each leg carries its error.
"""

from contextlib import suppress
from decimal import ROUND_FLOOR, Context
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.allowance import allowance, expect
from svm_qp.data.arithmetic import FLOATS, RATIONALS, Arithmetic, floats
from svm_qp.data.errors import CertificationError, LimitError
from svm_qp.data.numbers import Array
from svm_qp.data.problem import SvmProblem
from svm_qp.data.progress import track
from svm_qp.solving.answer import Answer
from svm_qp.solving.at_cost import solve_at
from svm_qp.solving.dual import Dual
from svm_qp.solving.finish import ladder
from svm_qp.solving.path.balls import BallPath, work_of_a_stretch
from svm_qp.solving.path.leg import INSIDE, Leg, error_at_start
from svm_qp.solving.path.plain import PlainPath
from svm_qp.solving.path.stretch import Stretch

_EVENTS_FOR_A_VIOLATOR = 10
"""About how many events lie ahead for each point inside the margin, once floats have given out."""
_MOST_ROUGH_LEGS = 20
"""After so many in a row, a leg with fewer than four correct digits ends the walk."""


def path_arithmetics(problem: SvmProblem) -> list[Arithmetic]:
    """Fractions alone on small rational data, whose breakpoints are then exact."""
    steps, data = ladder(problem), problem.data
    most_rows = tolerances.PATH_FINE_ROWS * (2 if problem.kernel.is_linear else 1)
    small = data.n <= most_rows and data.X.size <= tolerances.QUICKLY_EXACT_CELLS
    return [RATIONALS] if small and RATIONALS in steps else steps


def walk(problem: SvmProblem, direction: int, highest: float) -> list[Leg]:
    """The legs in one direction, in the order walked. Both directions start from the same cost."""
    walker, legs = _Walker(problem, direction, highest), list[Leg]()
    limit = None if walker.steps == [RATIONALS] else limits.PATH_WORK
    with allowance(limit), np.errstate(all="ignore"):
        for _ in track(count(), "Following the path"):
            if (leg := walker.next_leg()) is None:
                raise _lost(legs if direction > 0 else [], walker.cost)
            legs.append(leg)
            if leg.end is None or leg.end == 0 or (direction > 0 and float(leg.end) > highest):
                break
    return legs


class _Walker:
    """Stands at one cost, with what the last leg suggests about the next."""

    def __init__(self, problem: SvmProblem, direction: int, highest: float) -> None:
        self.problem, self.direction, self.highest = problem, direction, highest
        self.steps, self._dual = path_arithmetics(problem), cache(partial(Dual, problem))
        self._balls, self._bits = cache(BallPath), tolerances.PATH_BALL_BITS
        natural = self._dual(self.steps[0]).natural_cost
        # Not a round number, which small integer data would often have as a breakpoint.
        self.cost = RATIONALS.number(min(natural, highest)) * 1009 / 1013
        self._near: tuple[Dual, Array] | None = None
        """A guess at the signed multipliers at `cost`."""
        self._places: Array | None = None
        """The likely places ahead, after a leg that needed no pivots."""
        self._plain = None
        if self.steps[0].is_float and (gram := self._dual(FLOATS).program(None).gram) is not None:
            self._plain = PlainPath(self._dual(FLOATS), gram)
        self._failures = self._skipped = 0
        """How often in a row floats were too rough, and how many legs ago they were tried."""

    def next_leg(self) -> Leg | None:
        likely, self._places = self._places, None
        try:
            leg = None
            # Floats get another try after 1, 3, 7, … legs.
            if likely is not None and self._skipped + 1 < 2**self._failures:
                self._skipped += 1
                leg, likely = self._continue_in_balls(likely), None
            elif likely is not None:
                leg = self._plainly(likely)
            leg = leg or self._solve_afresh(likely)
        except LimitError:
            if len(self.steps) == 1:
                return None
            self.steps, self._places = self.steps[:1], None
            leg = self._solve_afresh(None)
        if leg is None or (
            leg.error > tolerances.FLOAT_BREAKDOWN and self._failures > _MOST_ROUGH_LEGS
        ):
            return None
        self.cost = leg.end
        return leg

    def _solve_afresh(self, likely: Array | None) -> Leg | None:
        """Up the ladder. Past floats, the balls first try any places that are known."""
        leg, near = None, None
        for numbers in self.steps:
            found = None
            with suppress(ArithmeticError):
                found, near = self._in(numbers)
            accurate = found is not None and found.error <= tolerances.SIX_DIGITS
            leg = found or leg
            if numbers.is_float:
                self._failures, self._skipped = 0 if accurate else self._failures + 1, 0
            if len(self.steps) == 1 or (accurate and numbers.is_float):
                break
            if likely is not None and (proved := self._continue_in_balls(likely)):
                return proved
            if found is not None:
                # Where f is nearly constant, floats put a whole class on the margin by mistake.
                expect(10 * work_of_a_stretch(found.places[self._dual(FLOATS).first]))
                if proved := self._in_balls(found.places, self._bits):
                    return proved
            if accurate:
                break
            likely = None
        self._near = near
        if leg is not None and self._failures == 0:
            leg = self._plainly(leg.places) or leg  # which also tells the places ahead
        return leg

    def _plainly(self, places: Array) -> Leg | None:
        found = self._plain and self._plain.leg(places, self.cost, self.direction)
        if not found:
            return None
        leg, self._places, x = found
        self._near, self._failures, self._skipped = (self._dual(FLOATS), x), 0, 0
        return leg

    def _continue_in_balls(self, places: Array) -> Leg | None:
        """With the places that the last leg in balls foresaw, and more bits if they are needed."""
        distinct = places[self._dual(FLOATS).first]
        is_definite = self.problem.kernel.is_strictly_definite
        if is_definite and self._failures > 3 and self.highest == np.inf:
            events = _EVENTS_FOR_A_VIOLATOR * int(np.count_nonzero(distinct == INSIDE))
            expect(events * work_of_a_stretch(distinct))
        leg = self._in_balls(places, self._bits)
        more = 3 * tolerances.PATH_BALL_BITS
        if (
            leg is None
            and is_definite
            and self._bits < more
            and (leg := self._in_balls(places, more))
        ):
            self._bits = more
        return leg

    def _in_balls(self, places: Array, bits: int) -> Leg | None:
        balls = self._balls(self._dual(FLOATS), bits)
        if (found := balls.leg(places, self.cost, self.direction)) is None:
            return None
        leg, self._places = found
        self._near = balls.dual, balls.x_at(leg.end or leg.cost)
        return leg

    def _in(self, numbers: Arithmetic) -> tuple[Leg, tuple[Dual, Array]]:
        """The leg by the active-set method, and the guess for the next."""
        dual, tie = self._dual(numbers), numbers.eps**tolerances.PATH_TIE_POWER
        here, near = numbers.rounded(np.array([numbers.number(self.cost)]))[0], self._guess(dual)
        while True:
            answer = solve_at(dual, here, near)
            if answer.certificate(tolerances.PATH_RESIDUAL) is None:
                raise ArithmeticError("the KKT check failed")
            stretch = Stretch(answer, self.direction)
            if stretch.length is None or numbers.exceeds(stretch.length, tie * float(here)):
                break
            # Only rounding kept a point from its event: step over it.
            here = here * (1 + self.direction * numbers.number(tie))
            near = stretch.x_at(here)
        end = stretch.end
        if self.direction < 0 and not numbers.exceeds(end, tie * float(here)):
            end = numbers.number(0)
        leg = Leg(
            self.cost,
            None if end is None else RATIONALS.number(end),
            floats(dual.alpha(answer.x)),
            float(answer.squared_norm),
            float(answer.total_slack),
            stretch.places[dual.group],
            max(_error_at_start(answer), stretch.end_error / float(end or here)),
        )
        return leg, (dual, stretch.x_at(end or here))

    def _guess(self, dual: Dual) -> Array | None:
        """Duals in different arithmetics may order their variables differently."""
        if self._near is None:
            return None
        source, x = self._near
        return x if source is dual else floats(x)[source.group[dual.first]]


def _error_at_start(answer: Answer) -> float:
    slack_errors = floats(answer.dual.weights) * (answer.slack > 0) * answer.error
    norm, slack = float(answer.squared_norm), float(answer.total_slack)
    return error_at_start(norm, answer.norm_rounding, slack, slack_errors)


def _lost(legs: list[Leg], cost: Any) -> CertificationError:
    """The walk up to a `max_cost` is the start of this one, so it gets at least as far."""
    message = f"Near a cost of {float(cost):.3g} rounding is too large to follow the path."
    if not legs:
        remedy = "Standardize the features, use fewer rows, or solve at single costs."
        return CertificationError(f"{message} {remedy}")
    first_rough = next((leg for leg in legs if leg.error > tolerances.SIX_DIGITS), legs[-1])
    reached = float(Context(2, ROUND_FLOOR).create_decimal(float(first_rough.cost)))
    return CertificationError(f"{message} With max_cost={reached:g} it works.", cost=reached)
