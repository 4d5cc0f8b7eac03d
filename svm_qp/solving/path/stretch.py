"""How the optimum moves with the cost: along a straight line, until some point changes place.

See Hastie, Rosset, Tibshirani and Zhu, "The entire regularization path for the support vector
machine" (2004).
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.optimality.intercept import intercept_shifts
from svm_qp.solving.active_set.pivoting import Optimum, minimize, random_probes
from svm_qp.solving.active_set.program import Box
from svm_qp.solving.answer import Answer


class Stretch:
    """The stretch that starts at an optimum, towards greater (+1) or smaller (−1) cost.

    Off the margin, each a keeps to its bound. On it, the rates minimise ½‖Σȧᵢφ(xᵢ)‖² subject to
    Σȧᵢ = 0 and to staying in the moving box. Solving that as a program, rather than as a linear
    system, is what makes ties, repeats and singular Gram matrices need no special care.

    Rates are per unit of cost travelled.
    """

    def __init__(self, answer: Answer, direction: int) -> None:
        self.answer, self.direction, self.numbers = answer, direction, answer.numbers
        box, unit = answer.program.box, answer.dual.box(answer.numbers.number(1))
        at_lower, at_upper = ~box.can_fall(answer.x), ~box.can_rise(answer.x)
        self._cone = Box(unit.lower * direction, unit.upper * direction, at_lower, at_upper)
        self._residual, self._on = self._margin_points()
        self._find_rates()

    def _margin_points(self) -> tuple[Array, Indices]:
        answer = self.answer
        residual, on = answer.residual.copy(), answer.on_margin
        if len(on) == 0 and answer.problem.intercept:
            # β₀ is free in an interval. Follow its upper end, which holds some point on the margin.
            can_fall = np.flatnonzero(~self._cone.has_lower)
            residual -= residual[can_fall].max()
            on = can_fall[
                ~self.numbers.exceeds(
                    -residual[can_fall], tolerances.NOISE_ERRORS * np.max(answer.error)
                )
            ]
        residual[on] = self.numbers.number(0)
        return residual, on

    def _find_rates(self) -> None:
        answer, numbers, cone, on = self.answer, self.numbers, self._cone, self._on
        # Scaling every a with the cost is always feasible.
        scaled = answer.x * self.direction / answer.cost
        start = np.where(cone.has_lower, cone.lower, np.where(cone.has_upper, cone.upper, scaled))
        if self.direction > 0 and not answer.slack.any():
            start = numbers.zeros(len(start))  # the hard margin: a higher cap changes nothing
        moving = replace(answer.program, linear=numbers.zeros(len(start)), box=cone)
        noise: Any = 0.0
        rate, self._rate_noise, best = start.copy(), 0.0, None
        if len(on):
            best = minimize(moving.restricted(on, start), start[on])
            rate[on], multipliers = best.snapped(), best.multipliers
            noise, self._rate_noise = np.max(best.gradient_error), np.max(best.x_error, initial=0)
        else:  # so there is no intercept, and every column is a feature
            multipliers = numbers.dot(rate, moving.columns) / moving.softness
        if numbers.eps:
            local, sums = moving.rounding(abs(rate) + abs(start), multipliers)
            noise += local
            if moving.features:  # the held variables' sums were rounded too, and may cancel
                errors = (
                    sums / floats(moving.softness)
                    if best is None
                    else _multiplier_noise(best, sums)
                )
                noise += moving.column_sizes @ errors
            self._rate_noise += numbers.eps * np.abs(floats(start)).max()
        change = moving.gradient(rate, multipliers)
        self.x_rate, self._f_rate_noise = rate, noise
        self.f_rate = np.where(
            numbers.exceeds(abs(change), tolerances.NOISE_ERRORS * noise), change, numbers.number(0)
        )

    @cached_property
    def fall(self) -> Any:
        """How fast the total slack falls as the cost rises. It equals ‖dβ/dcost‖²."""
        return self.x_rate @ self.f_rate

    @cached_property
    def _events(self) -> tuple[Array, Floats]:
        """How far off each point's next event is, and the estimated error of that."""
        answer, cone, change, box = self.answer, self._cone, self.f_rate, self.answer.program.box
        closing = (answer.dual.weights > 0) & np.where(cone.has_lower, change < 0, change > 0)
        closing[self._on] = False
        x_error = np.max(answer.optimum.x_error, initial=0)
        kinds = [(-self._residual, change, closing, answer.error, self._f_rate_noise)]
        for room, speed in (
            (box.upper - answer.x, self.x_rate - cone.upper),
            (answer.x - box.lower, cone.lower - self.x_rate),
        ):
            closing = self._is_positive(speed) & (room > 0)
            kinds.append((room, speed, closing, x_error, self._rate_noise))
        lengths, errors = [], []
        for room, speed, closing, room_error, speed_error in kinds:
            lengths.append(room[closing] / speed[closing])
            if self.numbers.eps:
                n = len(closing)
                error = np.broadcast_to(room_error, n)[closing]
                error = error + np.broadcast_to(speed_error, n)[closing] * abs(floats(lengths[-1]))
                errors.append(error / np.abs(floats(speed[closing])))
        return np.concatenate(lengths), np.concatenate([[], *errors])

    @cached_property
    def length(self) -> Any:
        """Until a point reaches the margin, an a its bound or the cost 0. None if never."""
        ends = np.concatenate([self._events[0], [self.answer.cost] if self.direction < 0 else []])
        return ends.min() if len(ends) else None

    @property
    def end_error(self) -> float:
        """A bound on the error of `end`: the largest of any event that might be the first."""
        if not self.numbers.eps or self.length is None:
            return 0
        lengths, bounds = floats(self._events[0]), tolerances.BOUND_ERRORS * self._events[1]
        return bounds[lengths - bounds <= float(self.length)].max(initial=0)

    @property
    def end(self) -> Any:
        return None if self.length is None else self.answer.cost + self.direction * self.length

    def x_at(self, cost: Any) -> Array:
        return self.answer.x + self.x_rate * abs(cost - self.answer.cost)

    @property
    def places(self) -> Array:
        """Along the stretch, each point's position in `Place`: outside, on or inside the margin."""
        answer, cone = self.answer, self._cone
        half = answer.cost if self.length is None else self.length / 2
        residual = self._residual + self.f_rate * half
        can_fall = ~cone.has_lower | self._is_positive(self.x_rate - cone.lower)
        can_rise = ~cone.has_upper | self._is_positive(cone.upper - self.x_rate)
        if answer.problem.intercept and not (can_rise & can_fall).any():
            least, most = intercept_shifts(residual, can_rise, can_fall)
            if self.numbers.exceeds(most - least, tolerances.NOISE_ERRORS * np.max(answer.error)):
                residual += (least + most) / 2
        beyond = residual * answer.dual.y
        return np.where(answer.dual.weights > 0, (beyond <= 0).astype(np.int8) + (beyond < 0), 0)

    def _is_positive(self, speed: Array) -> Array:
        return self.numbers.exceeds(speed, tolerances.NOISE_ERRORS * self._rate_noise)


def _multiplier_noise(optimum: Optimum, noise: Floats) -> Floats:
    """About how far noise of this size in the multipliers' equation moves the multipliers."""
    numbers, face = optimum.program.numbers, optimum.face
    probes = random_probes(len(noise)) * noise[:, None]
    _, moved = face.solve(numbers.zeros(len(face.free), 3), numbers.array(probes))
    return np.abs(floats(moved)).max(axis=1)
