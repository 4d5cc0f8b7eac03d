"""A fast floating-point guess for a `Program`: proximal steps, each solved by Newton's method.

Adding ‖x − centre‖²/2σ rounds off the corner of the hinge over a band around the margin. The primal
problem is then smooth, and Newton's method solves a system only in the points inside that band.
Each round narrows the band. Nothing here has to be right: the answer is finished and certified.
"""

from dataclasses import dataclass, replace

import numpy as np

from svm_qp.data.arithmetic import SingularError
from svm_qp.data.numbers import Floats
from svm_qp.data.progress import track
from svm_qp.solving.face import Face
from svm_qp.solving.program import Program


@dataclass
class Iterate:
    """The dual point `x`, and the primal function K·coefficients + [Φ A]·multipliers."""

    x: Floats
    coefficients: Floats
    multipliers: Floats


def guess(program: Program, start: Iterate, sigma: float) -> Iterate:
    point, before = start, None
    lower, upper = program.box.as_floats()
    for _ in track(range(24), "Approaching the optimum"):
        try:
            point = _proximal_step(program, point, sigma, lower, upper)
        except SingularError:
            break
        pattern = (point.x > lower).astype(np.int8) + (point.x >= upper)
        few = program.gram is not None or program.diagonal is not None
        few = few or np.count_nonzero(pattern == 1) <= len(program.target)
        if few and before is not None and np.array_equal(pattern, before):
            break
        before, sigma = pattern, sigma * 5
    return point


def _proximal_step(
    program: Program, point: Iterate, sigma: float, lower: Floats, upper: Floats
) -> Iterate:
    gram, columns, soft = program.gram, program.columns, program.softness
    curvature = np.full(program.size, 1 / sigma)
    if program.diagonal is not None:
        curvature += program.diagonal
    smoothed = replace(program, diagonal=curvature)
    coefficients, multipliers = point.coefficients, point.multipliers
    pull = np.zeros(program.size) if gram is None else gram.times(coefficients)
    wish = (point.x / sigma - program.linear - pull - columns @ multipliers) / curvature
    x = np.clip(wish, lower, upper)
    for _ in range(30):
        free = np.flatnonzero(x == wish)
        damping = (1 if len(free) < len(soft) - program.features else 1e-10) / curvature[0]
        face = Face(smoothed, free, soft + (1 - soft) * damping)
        unmet = program.target + soft * multipliers
        stale = np.zeros(program.size) if gram is None else gram.times(x) - pull
        step, change = face.solve(-stale[free], unmet - x @ columns)
        slope, bend = unmet @ change, (soft * change) @ change
        direction = np.zeros(program.size)
        moved = face.response(step, change) + stale
        if gram is not None:
            direction = x - coefficients
            direction[free] += step
            push = moved - columns @ change
            slope, bend = slope + direction @ pull, bend + direction @ push
        drift = moved / curvature
        length, new = _line_search(wish, drift, moved, slope, bend, lower, upper, x)
        wish = wish - length * drift
        multipliers = multipliers + length * change
        if gram is not None:
            coefficients, pull = coefficients + length * direction, pull + length * push
        x = new
        if length == 1 and np.array_equal(np.flatnonzero(x == wish), free):
            break
        if length == 0:
            break
    return Iterate(x, coefficients, multipliers)


def _line_search(wish, drift, moved, slope, bend, lower, upper, x):
    def derivative(t):
        x = np.minimum(np.maximum(wish - t * drift, lower), upper)
        return slope + t * bend - moved @ x, x

    first = slope - moved @ x
    if not first < 0:
        return 0, x
    a, fa, b = 0.0, first, 1.0
    fb, x = derivative(1)
    if fb <= -0.1 * first:
        return 1, x
    for _ in range(30):
        t = a - fa * (b - a) / (fb - fa)
        ft, x = derivative(t)
        if abs(ft) <= -0.1 * first:
            break
        if ft > 0:
            b, fb, fa = t, ft, fa / 2
        else:
            a, fa, fb = t, ft, fb / 2
    return t, x
