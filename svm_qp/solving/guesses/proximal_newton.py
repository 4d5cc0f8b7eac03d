"""A fast guess for a float `Program` with no Gram matrix: proximal steps, by Newton's method.

Adding ‖x − centre‖²/2σ rounds off the corner of the hinge over a band around the margin. The
problem in the multipliers (β, β₀) is then smooth, and its Hessian involves only the points inside
that band. Each round narrows the band. Nothing here has to be right: the answer is finished and
certified afterwards.

This is the semismooth Newton augmented Lagrangian method of Li, Sun and Toh (2018).
"""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from svm_qp.data.numbers import Floats, Indices
from svm_qp.data.points import row_blocks
from svm_qp.data.progress import track
from svm_qp.solving.active_set.program import Box, Program

_NARROWING = 6
_SMALLEST_WORKING_SET = 1500


def cold_start(
    program: Program, intercept: float, cost: float | None
) -> tuple[Floats, Floats, float]:
    """The x, multipliers and σ to start from when nothing is known."""
    multipliers, features = np.zeros(len(program.target)), slice(program.features)
    multipliers[program.features :] = intercept
    sample = program.columns[:: 1 + program.size // 100, features]
    typical = np.mean(sample**2 @ (1 / program.softness[features])) or 1
    return np.zeros(program.size), multipliers, min(cost or np.inf, 10 / typical)


def newton_guess(
    program: Program, x: Floats, multipliers: Floats, sigma: float, floor: float = 0
) -> Floats:
    """The x of the last of `newton_rounds`."""
    return deque(newton_rounds(program, x, multipliers, sigma, floor), maxlen=1).pop()[0]


def newton_rounds(
    program: Program, x: Floats, multipliers: Floats, sigma: float, floor: float = 0
) -> Iterator[tuple[Floats, Floats, float]]:
    """x, the multipliers and σ after each round.

    Stops once a round leaves every variable in its place, or the gradient is under `floor`.
    """
    lower, upper = program.box.limits
    before, inside, last_move = None, program.size, 0.0
    for _ in track(range(30), "Approaching the optimum"):
        centre = x
        x, multipliers = _round(program, centre, multipliers, sigma, inside)
        yield x, multipliers, sigma
        places = (x > lower).astype(np.int8) + (x >= upper)
        inside, move = int(np.count_nonzero(places == 1)), np.abs(x - centre).max()
        same = before is not None and np.array_equal(places, before)
        if same and inside <= len(multipliers):
            return
        # The band need not get thin: when β = 0 a whole class lies on the margin.
        converged = program.diagonal is not None or move <= min(1e-9 * np.abs(x).max(), last_move)
        # move/σ is the gradient inside the band. Once that is only rounding, σ would magnify it.
        if move <= 1e-10 * sigma and inside > len(multipliers):
            floor = max(floor, 200 * program.rounding(x, multipliers)[0][places == 1].max())
        if (same and converged) or move <= floor * sigma:
            yield *_proximal_step(program, x, multipliers, sigma, allowed_changes=0), sigma
            return
        before, sigma, last_move = places, sigma * _NARROWING, move * (before is not None)


def _round(
    program: Program, x: Floats, multipliers: Floats, sigma: float, inside: int
) -> tuple[Floats, Floats]:
    """Points far from the margin stay put, so a round can leave them out."""
    smallest = _SMALLEST_WORKING_SET if program.features <= 30 else 300
    keep = max(smallest, 3 * inside, 4 * program.features)
    if 2 * keep >= program.size:
        return _proximal_step(program, x, multipliers, sigma)
    violation = program.box.violation(x, program.gradient(x, multipliers))
    keep = min(max(keep, 3 * int(np.count_nonzero(violation > 0))), program.size - 1)
    rows, x = np.sort(np.argpartition(-violation, keep)[:keep]), x.copy()
    x[rows], multipliers = _proximal_step(program.restricted(rows, x), x[rows], multipliers, sigma)
    return x, multipliers


def _proximal_step(
    program: Program,
    centre: Floats,
    multipliers: Floats,
    sigma: float,
    allowed_changes: float = 0.1,
) -> tuple[Floats, Floats]:
    """For given multipliers the best x is an unconstrained minimum, clipped to the box.

    Stops after a full step that moves at most the share `allowed_changes` of the band in or out.
    """
    from scipy.linalg.lapack import dgesv

    columns, softness = program.columns, program.softness
    step_size: Any = sigma if program.diagonal is None else 1 / (1 / sigma + program.diagonal)
    unclipped = (centre / sigma - program.linear - columns @ multipliers) * step_size
    x = program.box.clip(unclipped)
    free = x == unclipped
    # With too few points in the band, an equality's multiplier has no curvature of its own.
    ridge, needed = (softness == 0) * np.min(step_size), len(softness) - program.features
    for _ in range(50):
        (rows,) = free.nonzero()
        hessian = _curvature(columns, rows, step_size)
        hessian.flat[:: len(softness) + 1] += softness + ridge * (
            1 if len(rows) < needed else 1e-10
        )
        right_side = program.target + softness * multipliers
        residual = x @ columns - right_side
        _, _, step, failed = dgesv(hessian.T, residual, overwrite_a=True)
        if failed:
            break
        first_slope, gradient_rate = -residual @ step, columns @ step
        is_rounding = step @ step <= 1e-26 * (multipliers @ multipliers)
        if is_rounding or not first_slope < 0:
            break
        line = _Line(
            program.box,
            unclipped,
            gradient_rate * step_size,
            gradient_rate,
            right_side @ step,
            (softness * step) @ step,
        )
        length, x = _line_search(line, first_slope)
        unclipped, multipliers = (
            unclipped - length * line.unclipped_rate,
            multipliers + length * step,
        )
        free, before = x == unclipped, free
        if length == 1 and np.count_nonzero(free != before) <= allowed_changes * len(rows):
            break
    return x, multipliers


def _curvature(columns: Floats, rows: Indices, step_size: Any) -> Floats:
    """Σ step_sizeᵢ·cᵢcᵢᵀ over the rows, a block at a time so that no large copy is made."""
    width = columns.shape[1]
    total = np.zeros((width, width))
    for part in row_blocks(len(rows), min(width, 64), "Forming the Hessian"):
        block = columns.take(rows[part], axis=0)
        if isinstance(step_size, np.ndarray):
            block *= np.sqrt(step_size[rows[part], None])
        total += block.T @ block
    return total if isinstance(step_size, np.ndarray) else total * step_size


class _Line(NamedTuple):
    """The smoothed problem along one Newton step."""

    box: Box
    unclipped: Floats
    unclipped_rate: Floats
    gradient_rate: Floats
    start: Any
    curvature: Any

    def slope_at(self, length: float) -> tuple[float, Floats]:
        x = self.box.clip(self.unclipped - length * self.unclipped_rate)
        return self.start + length * self.curvature - self.gradient_rate @ x, x


def _line_search(line: _Line, first_slope: float) -> tuple[float, Floats]:
    """A step in (0, 1] where the rising slope is nearly 0, by the Illinois method."""
    enough = -0.1 * first_slope
    short, short_slope, long, length = 0.0, first_slope, 1.0, 1.0
    long_slope, x = line.slope_at(length)
    for _ in range(40 if long_slope > enough else 0):
        length = short - short_slope * (long - short) / (long_slope - short_slope)
        slope, x = line.slope_at(length)
        if abs(slope) <= enough:
            break
        if slope > 0:
            long, long_slope, short_slope = length, slope, short_slope / 2
        else:
            short, short_slope, long_slope = length, slope, long_slope / 2
    return length, x
