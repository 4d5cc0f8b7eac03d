"""A sum of hinges with explicit features, by interior points.

Each Newton step solves one system of the size of β, however many rows there are (Ferris and
Munson, "Interior-point methods for massive support vector machines", 2002).
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from svm_qp.data.arithmetic import FLOATS, SingularError
from svm_qp.data.numbers import Array, Floats
from svm_qp.data.progress import track
from svm_qp.solving.active_set.cholesky import cholesky
from svm_qp.solving.guesses.interior_point import NewtonStep, Point, iterates

_MOST_STEPS, _STEPS_BEFORE_A_RESTART = 100, 30
_FIRST_SLACK = 100.0
"""At a high cost f is large away from the boundary, and a start that is too small crawls."""
_NEARLY_THERE, _ROUGH_GAP, _SMALL_GAP, _TINY_GAP = 1e-4, 1e-5, 1e-13, 1e-20


def has_converged(point: Point) -> bool:
    return _relative_gap(point) < _ROUGH_GAP


def at_bounds(point: Point) -> tuple[Array, Array]:
    """Flags for α = 0 and for α at its cap: it is nearer there than its point is to the margin."""
    at_zero, at_cap = point.room / point.room[0].max() < point.multipliers
    return at_zero, at_cap & ~at_zero


def _relative_gap(point: Point) -> float:
    return point.gap / point.room[0].max()


class HingeProblem(NamedTuple):
    """min ½‖β‖² + cost·Σwξ subject to Zβ ≥ t − ξ and ξ ≥ 0, or else with Σwξ = budget.

    Only the first `features` entries of β are penalised. For an SVM the rows of Z are
    yᵢ(φ(xᵢ), 1), and each target tᵢ is 1. In a `Point`, the room is α and μ = cost·w − α, the
    multipliers are the surplus Zβ − t + ξ and ξ, and the rest is β and then the cost. Carrying β as
    an unknown keeps the digits that Σαᵢzᵢ would lose.
    """

    Z: Floats
    features: int
    weights: Floats
    targets: Floats | float = 1
    budget: float | None = None

    def spend_budget(self, cost: float, highest: float) -> Point:
        """The cost rises slowly. If it has far to go, start anew from between here and the top."""
        low = self.solve(cost, _STEPS_BEFORE_A_RESTART)
        if has_converged(low) and low.rest[-1] <= highest:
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
                is_climbing = point.rest[-1] > cost and _relative_gap(point) > _NEARLY_THERE
                if (is_climbing and count >= patience) or self._is_finished(point):
                    break
        return point

    def _is_finished(self, point: Point) -> bool:
        """With more points on the margin than unknowns, some are only very near it."""
        if (gap := _relative_gap(point)) > _SMALL_GAP:
            return False
        on_margin = np.count_nonzero(~np.logical_or(*at_bounds(point)))
        return on_margin <= self.Z.shape[1] or not gap > _TINY_GAP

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
            Z @ beta - self.targets + slack - surplus,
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
