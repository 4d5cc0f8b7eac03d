"""Mehrotra's predictor-corrector method (1992), for a quadratic program over a box.

It takes a few dozen steps however nearly singular the Hessian is, where other methods crawl.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from svm_qp.data.numbers import Floats

Step = tuple[Floats, float]
"""A change in the variables, and one in the intercept."""
KktSolver = Callable[[Floats, float | None], Step]
"""(right, total) ↦ the d and b with M·d + b = right and Σd = total. With no total, b is 0."""

_SIGNS = np.array([[1.0], [-1.0]])
_SHARE_OF_THE_WAY = 0.995


class Point(NamedTuple):
    """An iterate, or a step from one.

    Attributes:
        room: How far each variable is from its lower and from its upper bound, in two rows.
        multipliers: Those bounds' multipliers. At the optimum each product with the room is 0.
        rest: Whatever else moves with them, and may have either sign.
    """

    room: Floats
    multipliers: Floats
    rest: Floats

    @property
    def gap(self) -> float:
        return float(np.vdot(self.room, self.multipliers)) / self.room.size

    def moved(self, step: "Point") -> "Point":
        """By the whole step, or nearly as far as room and multipliers stay positive."""
        shrinking = -min((step.room / self.room).min(), (step.multipliers / self.multipliers).min())
        length = _SHARE_OF_THE_WAY / max(shrinking, _SHARE_OF_THE_WAY)
        return Point(*[now + length * change for now, change in zip(self, step, strict=True)])


NewtonStep = Callable[[Floats], Point]
"""Changes in room × multipliers ↦ the step that makes them, and meets the other conditions."""


def iterates(point: Point, newton_at: Callable[[Point], NewtonStep], most: int) -> Iterator[Point]:
    """The predictor aims at a gap of 0. How near it gets tells the corrector where to aim."""
    yield point
    for _ in range(most):
        step_for, products, gap = newton_at(point), point.room * point.multipliers, point.gap
        trial = step_for(-products)
        target = gap * (point.moved(trial).gap / gap) ** 3
        point = point.moved(step_for(target - products - trial.room * trial.multipliers))
        yield point


def interior_point(
    gradient_at: Callable[[Floats], Floats],
    solver_with: Callable[[Floats], KktSolver],
    bounds: tuple[Floats, Floats],
    total: float | None,
    size: float,
) -> Step:
    """The minimum with Σx = total, on the bounds that hold there, and the multiplier of that sum.

    `solver_with(D)` solves with M = H + D, for the Hessian H and the diagonal D of each variable's
    multiplier/room at its two bounds. The search starts near x = 0, and `size` is how large a
    typical variable is.
    """
    lower, upper = np.maximum(bounds[0], -1e3 * size), np.minimum(bounds[1], 1e3 * size)
    inset = np.minimum(upper - lower, size) / 10
    x = np.minimum(np.maximum(0, lower + inset), upper - inset)
    gradient, room = gradient_at(x), np.array([x - lower, upper - x])
    multipliers = np.maximum(_SIGNS * gradient, 0) + np.abs(gradient).mean() * inset / room

    def newton_at(point: Point) -> NewtonStep:
        """`rest` is the Lagrangian's gradient without the bounds' terms, and then the intercept."""
        ratios = point.multipliers / point.room
        diagonal = ratios[0] + ratios[1]
        solve = solver_with(diagonal)
        missing = None if total is None else total - (lower + point.room[0]).sum()

        def step_for(changes: Floats) -> Point:
            rates = changes / point.room
            aimed = point.multipliers + rates
            right = aimed[0] - aimed[1] - point.rest[:-1]
            change, shift = solve(right, missing)
            room_rate, rest = _SIGNS * change, np.append(right - diagonal * change, shift)
            return Point(room_rate, rates - ratios * room_rate, rest)

        return step_for

    for point in iterates(Point(room, multipliers, np.append(gradient, 0)), newton_at, 50):
        if not point.gap > 1e-13 * size:
            break
    at_lower, at_upper = point.room / size < 100 * point.multipliers
    x = np.where(at_lower, lower, np.where(at_upper, upper, lower + point.room[0]))
    return x, float(point.rest[-1])
