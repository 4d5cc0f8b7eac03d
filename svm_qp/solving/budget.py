"""The budget problem: find the cost at which the total slack equals the budget.

The total slack falls with the cost, along straight lines. So take Newton steps inside a bracket,
until the line at hand reaches the budget within its own stretch. This is the safeguarded
Newton method (Press et al., Numerical Recipes, section 9.4).
"""

from collections.abc import Callable
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import floats
from svm_qp.data.errors import BudgetError
from svm_qp.data.numbers import is_short, show
from svm_qp.data.progress import track
from svm_qp.solving.answer import Answer, Guess
from svm_qp.solving.at_cost import solve_at, solve_near
from svm_qp.solving.dual import Dual
from svm_qp.solving.guesses.high_cost import Estimate, budget_guess
from svm_qp.solving.path.stretch import Stretch
from svm_qp.solving.repeats import with_both_labels

_PIVOTS_FOR_A_UNIT_OF_SLACK = 10
_HIGH_COST = 3000
"""Past this multiple of the natural cost, one fit takes about as long as `budget_guess`."""


class InvalidBudgetError(Exception):
    """`least` is the total slack that no cost removes, found at `answer` or else by theory."""

    def __init__(self, least: Any, answer: Answer | None = None) -> None:
        self.least, self.answer = least, answer


class BudgetTooFineError(ArithmeticError):
    """Rounding ended the search. From `guess`, a finer arithmetic will need about this `work`."""

    def __init__(self, answer: Answer, budget: Any, nearer: Estimate | None = None) -> None:
        dual, on_margin = answer.dual, len(answer.on_margin)
        violators = int(np.count_nonzero(answer.slack))
        x, cost, total_slack, on_margin, violators = nearer or Estimate(
            floats(answer.x), float(answer.cost), float(answer.total_slack), on_margin, violators
        )
        # Without a budget to aim for, nothing tells how much slack can still go.
        excess = max(total_slack - float(budget), 0) if budget >= 0 else 0
        units = excess / np.mean(floats(dual.point_weights))
        # As the cost rises further, violators take the places of the points on the margin.
        exchanges = min(2 * on_margin, violators) * min(units, 1)
        pivots = _PIVOTS_FOR_A_UNIT_OF_SLACK * units + exchanges
        self.answer, self.work = answer, work_of_pivots(dual, pivots, on_margin)
        self.guess = Guess(floats(dual.alpha(x)), cost)


def spend_budget(answer: Answer) -> Answer:
    """The optimum at the least cost whose total slack is the budget, starting from any optimum."""
    dual, numbers = answer.dual, answer.numbers
    budget = numbers.number(dual.problem.budget)
    too_large = budget >= most_budget(dual)
    if dual.problem.kernel.is_strictly_definite:
        # This f can take any values, so only a point that has both labels needs slack.
        pairs = dual.weights[dual.group[with_both_labels(dual.problem.data)]]
        least = 2 * sum(map(min, pairs), numbers.number(0))
        if too_large or budget < least:
            raise InvalidBudgetError(least)
    # To tell the valid range, look for a budget that cannot be met.
    return _search(answer, numbers.number(-1) if too_large else budget)


def _search(answer: Answer, budget: Any) -> Answer:
    dual, numbers = answer.dual, answer.numbers
    low, high, below = numbers.number(0), None, answer
    may_leap = numbers.is_float and budget > 0
    for step in track(count(), "Matching the budget"):
        excess = answer.total_slack - budget
        noise = tolerances.NOISE_ERRORS * np.sum(
            floats(dual.weights) * (answer.slack > 0) * answer.error
        )
        over = bool(numbers.exceeds(excess, noise))
        if over and answer.total_slack == 0:
            raise InvalidBudgetError(answer.total_slack, answer)
        highest = _highest_reliable_cost(answer)
        if over and highest < 2 * float(answer.cost):
            break
        stretch = Stretch(answer, 1 if over else -1)
        end = stretch.end
        root = answer.cost + excess / stretch.fall if stretch.fall > 0 else None
        if root is not None and root > 0:
            spent = not numbers.exceeds(abs(excess), noise)
            if spent or _reaches(stretch, abs(excess), noise):
                found = answer if spent else solve_at(dual, root, stretch.x_at(root))
                found.cost_in_doubt = noise > tolerances.NOISE_ERRORS * tolerances.ACCURATE * float(
                    stretch.fall * root
                )
                found.slack_slope = float(stretch.fall)
                return found
        if end is None and dual.problem.kernel.is_strictly_definite:
            break  # the budget is valid in theory, so it is rounding that hides the next event
        if end is None:
            raise InvalidBudgetError(answer.total_slack, answer)
        if numbers.eps and (step > 300 or not 0 <= float(end) < 1e250):
            break
        low, high = (end, high) if over else (low, end)
        below = answer if over else below
        if numbers.is_float and high is not None and high < low / 2:
            answer = below  # the two ends contradict each other, so rounding has taken over
            break
        spent_at_end = not numbers.exceeds(abs(excess) - stretch.length * stretch.fall, noise)
        # A flat line has no root, so in two steps of three go on to its end.
        if spent_at_end or (root is None and step % 3 < 2 and end > 0):
            answer = solve_at(dual, end, stretch.x_at(end))
            continue
        if high is None:
            cost = _higher_cost(answer, low, root, step)
        else:
            cost = _cost_between(low, high, root if step % 4 < 3 else None, numbers.number)
        if may_leap and high is None and cost > _HIGH_COST * dual.natural_cost:
            may_leap = False
            if (nearer := _leap(answer, budget, cost)) is not None:
                answer = nearer
                continue
        nearer = solve_near(dual, min(cost, highest) if numbers.is_float and over else cost, answer)
        if over and nearer.total_slack > 2 * answer.total_slack:
            break  # it cannot rise with the cost, so rounding has taken over
        answer = nearer
    raise BudgetTooFineError(answer, budget)


def _leap(answer: Answer, budget: float, cost: float) -> Answer | None:
    """The float optimum at the cost that interior points find, if they apply."""
    estimate = budget_guess(answer.program, answer.dual.weights, budget, 30 * cost)
    if estimate is None or estimate.cost <= answer.cost:
        return None
    if estimate.cost > _cost_with_rounding(answer, tolerances.FLOAT_BREAKDOWN):
        raise BudgetTooFineError(answer, budget, estimate)  # pivots in floats would only spoil it
    return solve_at(answer.dual, estimate.cost, estimate.x)


def _highest_reliable_cost(answer: Answer) -> float:
    if not answer.numbers.is_float or answer.program.gram is None:
        return np.inf
    # On more rows the active-set method leaves small gradients alone, and so goes wrong sooner.
    is_large = len(answer.x) > tolerances.GRADIENT_FLOOR_ROWS
    return _cost_with_rounding(answer, tolerances.FLOAT_BREAKDOWN if is_large else 1)


def _cost_with_rounding(answer: Answer, allowed: float) -> float:
    """The α at their caps grow with the cost, and so does the rounding in a Gram matrix's f."""
    rounding, _ = answer.program.rounding(answer.x, answer.optimum.multipliers)
    return answer.cost * allowed / rounding.max()


def _reaches(stretch: Stretch, excess: Any, noise: float) -> bool:
    """Going down, the very end does not count: smaller costs may have the same total slack."""
    if stretch.length is None:
        return True
    spare = stretch.length * stretch.fall - excess
    exceeds = stretch.numbers.exceeds
    return bool(exceeds(spare, noise) if stretch.direction < 0 else not exceeds(-spare, noise))


def _higher_cost(answer: Answer, low: Any, root: Any, step: int) -> Any:
    """Far from its end the slack falls about linearly in log cost, so extrapolate in that."""
    growth = np.exp(min(float(root or 0) / float(low) - 1, 7))
    if answer.numbers.is_float or answer.program.gram is None:
        growth = max(growth, 4)
    else:  # a step then takes slow pivots in proportion to its length, so do not overshoot
        growth = 4 if root is None else np.clip(growth, 1 + 0.001 * 2 ** min(step, 11), 4)
    return answer.numbers.number(float(low) * float(growth))


def _cost_between(low: Any, high: Any, root: Any, number: Callable[[Any], Any]) -> Any:
    """A cost strictly inside the bracket, as a short fraction where floats can find one."""
    middle = float(high) / 8 if low == 0 else float(low) ** 0.5 * float(high) ** 0.5
    for cost in (number(float(root or 0)), number(middle)):
        if low < cost < high:
            return cost
    return (low + high) / 2


def work_of_pivots(dual: Dual, pivots: float, free: float) -> float:
    """A pivot passes about four times over the free variables' rows of the Gram matrix."""
    return 4 * pivots * free * len(dual.y)


def most_budget(dual: Dual) -> Any:
    """The total slack of the best constant f. From this budget on, β = 0."""
    if not dual.problem.intercept:
        return dual.weights.sum()
    return 2 * min(dual.weights[dual.y > 0].sum(), dual.weights[dual.y < 0].sum())


def budget_error(dual: Dual, least: Any) -> BudgetError:
    export, budget = dual.numbers.export, dual.problem.budget
    least, most = export(least), export(most_budget(dual))
    if least >= most:
        message = (
            "No budget is valid for these data: no hyperplane has less total slack than a "
            f"constant f, which has {show(most)}. Try a nonlinear kernel."
        )
    else:
        cause = (
            "is enough for β = 0, so the margin is unbounded"
            if budget >= most
            else "is less than the total slack of every hyperplane"
        )
        message = (
            f"A budget of {show(budget, 10)} {cause}. For these data the budget must be at least "
            f"{_rounded_up(least)} and less than {show(most, 10)}."
        )
    return BudgetError(message, least=least, most=most)


def _rounded_up(least: Any) -> str:
    """So that the budget which the message shows is itself valid."""
    exact = Fraction(least)
    if is_short(exact):
        return str(exact)
    return str(Context(prec=10, rounding=ROUND_CEILING).divide(exact.numerator, exact.denominator))
