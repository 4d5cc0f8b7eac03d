"""How the optimum moves with the cost: along a straight line, until some point changes place."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import floats
from svm_qp.data.numbers import Array
from svm_qp.optimality.intercept import intercept_shifts
from svm_qp.solving.answer import Answer
from svm_qp.solving.pivoting import NOISE, minimize
from svm_qp.solving.program import Box


@dataclass(frozen=True, eq=False)
class Stretch:
    """Rates per unit of cost travelled, valid for `length` units (None for ever)."""

    direction: int
    x_rate: Array
    residual_rate: Array
    fall: Any
    """How fast the total slack falls as the cost rises. It equals ‖dβ/dcost‖²."""
    length: Any
    places: Array
    """Along the stretch, each point's position in `Place`: outside, on or inside the margin."""


def follow(answer: Answer, direction: int) -> Stretch:
    """The stretch that starts at this optimum, towards greater (+1) or smaller (−1) cost.

    Off the margin, each a keeps to its bound. On it, the rates minimise ½‖Σȧᵢφ(xᵢ)‖² subject to
    Σȧᵢ = 0 and to staying in the moving box. Solving that as a program, rather than as a linear
    system, is what makes ties, repeats and singular Gram matrices need no special care.
    """
    numbers, program, x, on = answer.numbers, answer.program, answer.x, answer.on_margin
    box, unit, zero = program.box, answer.dual.box(answer.numbers.number(1)), numbers.number(0)
    at_lower, at_upper = ~box.can_fall(x), ~box.can_rise(x)
    lower_rate, upper_rate = unit.lower * direction, unit.upper * direction
    # Scaling every a with the cost is always feasible.
    rate = np.where(
        at_lower, lower_rate, np.where(at_upper, upper_rate, x * direction / answer.cost)
    )
    if direction > 0 and not answer.slack.any():
        rate = numbers.zeros(program.size)  # the hard margin: a higher cap changes nothing
    cone = Box(lower_rate, upper_rate, at_lower, at_upper)
    moving = replace(program, linear=numbers.zeros(program.size), box=cone)
    multipliers = numbers.zeros(len(program.target))
    soft = slice(program.features)
    multipliers[soft] = numbers.dot(rate, program.columns[:, soft]) / program.softness[soft]
    residual, noise, rate_noise = answer.residual.copy(), 0.0, 0.0
    if len(on) == 0 and answer.problem.intercept:
        # β₀ is free in an interval. Follow its upper end, which some point holds on the margin.
        can_fall = np.flatnonzero(~at_lower)
        residual = residual - residual[can_fall].max()
        on = can_fall[~numbers.exceeds(-residual[can_fall], NOISE * np.max(answer.error))]
    start = rate.copy()
    if len(on):
        best = minimize(moving.restricted(on, rate), rate[on])
        rate[on], multipliers = best.snapped(), best.multipliers
        noise, rate_noise = np.max(best.gradient_error), np.max(best.x_error, initial=0)
    change = moving.gradient(rate, multipliers)
    if numbers.eps:
        local, sums = moving.rounding(abs(rate) + abs(start), multipliers)
        blur = program.column_sizes[soft] @ (sums[soft] / floats(program.softness[soft]))
        noise = NOISE * (noise + local + blur * (len(on) == 0))
        rate_noise = NOISE * (rate_noise + numbers.eps * np.abs(floats(start)).max())
    change = np.where(numbers.exceeds(abs(change), noise), change, zero)

    off = answer.dual.weights > 0
    off[on] = False
    closing = off & np.where(at_lower, change < 0, change > 0)
    lengths = [-residual[closing] / change[closing]]
    for room, speed in ((box.upper - x, rate - upper_rate), (x - box.lower, lower_rate - rate)):
        closing = numbers.exceeds(speed, rate_noise) & (room > 0)
        lengths.append(room[closing] / speed[closing])
    if direction < 0:
        lengths.append([answer.cost])
    ends = np.concatenate(lengths)
    length = ends.min() if len(ends) else None

    half = answer.cost if length is None else length / 2
    residual[on] = zero
    halfway = residual + change * half
    stays_lower, stays_upper = (
        at & ~numbers.exceeds(abs(rate - edge), rate_noise)
        for at, edge in ((at_lower, lower_rate), (at_upper, upper_rate))
    )
    if answer.problem.intercept and (stays_lower | stays_upper).all():
        least, most = intercept_shifts(halfway, ~stays_upper, ~stays_lower)
        if numbers.exceeds(most - least, NOISE * np.max(answer.error)):
            halfway = halfway + (least + most) / 2
    beyond = halfway * answer.dual.y
    places = np.where(answer.dual.weights > 0, (beyond <= 0).astype(np.int8) + (beyond < 0), 0)
    return Stretch(direction, rate, change, rate @ change, length, places)
