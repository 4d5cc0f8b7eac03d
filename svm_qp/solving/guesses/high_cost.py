"""A guess for very high costs: an interior-point method on a thin factor of the Gram matrix.

With K ≈ ΦΦᵀ the problem is a linear SVM, and each Newton step solves one system of the size of the
rank (Fine and Scheinberg, 2001). A few dozen steps do at any cost, where pivots take thousands. A
budget needs no search, since the cost is just the multiplier of one more constraint. Nothing here
has to be right: the answer is finished and certified afterwards.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from svm_qp.data.allowance import is_allowed
from svm_qp.data.arithmetic import FLOATS, SingularError
from svm_qp.data.numbers import Floats
from svm_qp.data.progress import track
from svm_qp.solving.active_set.cholesky import cholesky
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.guesses.interior_point import NewtonStep, Point, iterates

_MOST_STEPS, _STEPS_BEFORE_A_RESTART = 100, 30
_FIRST_SLACK = 100.0
"""At a high cost f is large away from the boundary, and a start that is too small crawls."""
_SMALL_GAP, _ROUGH_GAP, _NEARLY_THERE = 1e-13, 1e-7, 1e-4
_ALWAYS_THIN, _MOST_RANK = 400, 1500
_FINEST_FACTOR, _FACTOR_ERROR_IN_F = 1e-15, 1e-5
_ROUNDING_AT_THE_HIGHEST_COST = 1e-3


class Estimate(NamedTuple):
    """Near the optimum at `cost`: the signed multipliers, and how many points lie where."""

    x: Floats
    cost: float
    total_slack: float
    on_margin: int
    violators: int


class OverlapError(ArithmeticError):
    """At the highest cost that floats allow, slack is left, and removing it will take `work`."""

    def __init__(self, work: float) -> None:
        self.work = work


def high_cost_guess(program: Program) -> Floats | None:
    """Signed multipliers for a float program. None where the method does not apply.

    Raises OverlapError for a hard margin that exists in theory but is far beyond reach.
    """
    gram, (lower, upper) = program.gram, program.box.limits
    if gram is None or program.diagonal is not None:
        return None
    caps = upper - lower
    if np.isinf(caps).any():
        return _hard_margin_guess(program, gram)
    found = _estimate(program, gram, caps, _FACTOR_ERROR_IN_F / (caps.max() * _largest_entry(gram)))
    return None if found is None else found.x


def budget_guess(program: Program, weights: Floats, budget: float, cost: float) -> Estimate | None:
    """The optimum for a positive budget, from a rough `cost`. The float program may be at any.

    If the budget needs more than the highest cost that floats allow, it is the optimum there.
    None where the method does not apply.
    """
    if program.gram is None:
        return None
    cost = min(cost, _highest_cost(program.gram) / weights.max())
    return _estimate(program, program.gram, weights * cost, 0, cost, budget)


def _hard_margin_guess(program: Program, gram: Gram) -> Floats | None:
    """The optimum at the highest cost that floats allow, if no slack is left there."""
    if not gram.kernel.is_strictly_definite:
        return None  # perhaps inseparable, which pivoting finds soonest
    cost = _highest_cost(gram)
    if (found := _estimate(program, gram, np.full(program.size, cost), 0, cost)) is None:
        return None
    # A finer arithmetic would take a pivot for each, and each at least one pass over these rows.
    if not is_allowed(work := found.violators * found.on_margin * program.size):
        raise OverlapError(work)
    return None if found.violators else found.x


def _largest_entry(gram: Gram) -> float:
    return gram.kernel.diagonal(gram.X).max()


def _highest_cost(gram: Gram) -> float:
    return _ROUNDING_AT_THE_HIGHEST_COST / (FLOATS.eps * _largest_entry(gram))


def _estimate(
    program: Program,
    gram: Gram,
    caps: Floats,
    tolerance: float,
    cost: float = 1,
    budget: float | None = None,
) -> Estimate | None:
    (rows,) = caps.nonzero()
    most = min(max(_ALWAYS_THIN, len(rows) // 2), _MOST_RANK)
    table = gram.thin_factor(rows, most, max(tolerance, _FINEST_FACTOR))
    if table is None:
        return None
    y = np.where(program.box.limits[1][rows] > 0, 1, -1)
    signed = np.hstack([table, program.columns[rows]]) * y[:, None]
    problem = _LinearProblem(signed, table.shape[1], caps[rows] / cost, budget)
    highest = max(cost, _highest_cost(gram) / problem.weights.max())
    point = problem.spend_budget(cost, highest) if budget else problem.solve(cost)
    if not _relative_gap(point) < _ROUGH_GAP:
        return None
    cost, largest, x = point.rest[-1], point.room[0].max(), np.zeros(program.size)
    # α goes onto a bound wherever it is nearer to that than its point is to the margin.
    at_zero, at_cap = point.room / largest < point.multipliers
    x[rows] = y * np.select([at_zero, at_cap], [0, cost * problem.weights], point.room[0])
    on_margin, violators = int(np.sum(~at_zero & ~at_cap)), int(np.sum(~at_zero & at_cap))
    return Estimate(x, cost, problem.total_slack(point), on_margin, violators)


def _relative_gap(point: Point) -> float:
    return point.gap / point.room[0].max()


class _LinearProblem(NamedTuple):
    """min ½‖β‖² + cost·Σwξ subject to Zβ ≥ 1 − ξ and ξ ≥ 0, or else with Σwξ = budget.

    The rows of Z are yᵢ(φ(xᵢ), 1), so β ends with β₀. In a `Point`, the room is α and
    μ = cost·w − α, the multipliers are the surplus Zβ − 1 + ξ and ξ, and the rest is β and the
    cost. Carrying β as an unknown keeps the digits that Σαᵢzᵢ would lose.
    """

    Z: Floats
    features: int
    weights: Floats
    budget: float | None

    def spend_budget(self, cost: float, highest: float) -> Point:
        """The cost rises slowly. If it has far to go, start anew from between here and the top."""
        low = self.solve(cost, _STEPS_BEFORE_A_RESTART)
        if _relative_gap(low) < _ROUGH_GAP and low.rest[-1] <= highest:
            return low
        high = self._replace(budget=None).solve(highest)
        spare = [self.budget - self.total_slack(point) for point in (low, high)]
        if spare[1] <= 0:
            return high
        log_cost = np.interp(0, spare, np.log([low.rest[-1], highest]))
        return self.solve(min(np.exp(log_cost), highest))

    def total_slack(self, point: Point) -> Any:
        return self.weights @ point.multipliers[1]

    def solve(self, cost: float, patience: int = _MOST_STEPS) -> Point:
        """The last iterate. With a budget, the cost only starts at `cost`."""
        halves, beta = np.tile(cost * self.weights / 2, (2, 1)), np.zeros(self.Z.shape[1])
        point = Point(halves, np.full(halves.shape, _FIRST_SLACK), np.append(beta, cost))
        steps = iterates(point, self.newton_at, _MOST_STEPS)
        with suppress(SingularError):
            for count, point in enumerate(track(steps, "Approaching the optimum")):
                gap = _relative_gap(point)
                if not gap > _SMALL_GAP or (count >= patience and gap > _NEARLY_THERE):
                    break
        return point

    def newton_at(self, point: Point) -> NewtonStep:
        """The linearized KKT conditions, reduced to one system in β."""
        Z, weights, (alpha, mu), (surplus, slack) = self.Z, self.weights, *point[:2]
        beta, cost, penalised = (
            point.rest[:-1],
            point.rest[-1],
            np.arange(Z.shape[1]) < self.features,
        )
        curvatures = 1 / (surplus / alpha + slack / mu)
        scaled = Z * np.sqrt(curvatures)[:, None]
        matrix = scaled.T @ scaled
        # A few roundings on the diagonal keep it definite.
        np.fill_diagonal(matrix, matrix.diagonal() * (1 + 4 * FLOATS.eps) + penalised)
        solve = cholesky(matrix)

        def step(changes: Floats, residuals: tuple[Any, Any, Floats], rise: float) -> Point:
            stationarity, margins, caps = residuals
            wanted = changes[0] / alpha - (changes[1] + slack * caps) / mu - margins
            beta_step = solve((curvatures * wanted) @ Z - stationarity)
            alpha_step = curvatures * (wanted - Z @ beta_step)
            room = np.array([alpha_step, -caps - alpha_step])
            multipliers = (changes - point.multipliers * room) / point.room
            return Point(room, multipliers, np.append(beta_step, rise))

        residuals = (
            np.where(penalised, beta, 0) - alpha @ Z,
            Z @ beta - 1 + slack - surplus,
            alpha + mu - cost * weights,
        )
        if (budget := self.budget) is None:
            return lambda changes: step(changes, residuals, 0)
        per_cost = step(np.zeros_like(point.room), (0, 0, -weights), 1)

        def spending_the_budget(changes: Floats) -> Point:
            fixed = step(changes, residuals, 0)
            excess = weights @ (slack + fixed.multipliers[1]) - budget
            rise = -excess / (weights @ per_cost.multipliers[1])
            return Point(*(part + rise * rate for part, rate in zip(fixed, per_cost, strict=True)))

        return spending_the_budget
