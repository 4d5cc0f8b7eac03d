"""The primal active-set method: from any feasible point, pivot to the optimum of a `Program`.

The free variables always form a face on which the objective has exactly one minimum. Each round
goes to that minimum, or as far as the box allows, and then frees the held variable that violates
its KKT condition most. In rationals every comparison is exact, and Bland's rule rules out cycling.

See Nocedal and Wright, Numerical Optimization, section 16.5, and for the SVM, Scheinberg (2006).
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.arithmetic import SingularError, floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.progress import track
from svm_qp.solving.active_set.face import Face
from svm_qp.solving.active_set.program import Box, Program


class UnboundedError(ArithmeticError):
    """The objective falls for ever along `ray`."""

    def __init__(self, ray: Array) -> None:
        self.ray = ray


@dataclass(eq=False)
class Optimum:
    """The minimum on a face, with estimates of its rounding errors (all 0 in rationals).

    `gave_up` tells that the pivots ended here although some variable still violates its condition.
    """

    face: Face
    x: Array
    multipliers: Array
    gradient: Array
    floor: float = 0
    gave_up: bool = False

    @property
    def program(self) -> Program:
        return self.face.program

    @cached_property
    def _error_samples(self) -> tuple[Floats, Array, Array]:
        """The gradient's own rounding, and how x and λ move under three samples of such noise.

        The first sample also holds the residual. See Kenney and Laub (1994).
        """
        program, numbers, free = self.program, self.program.numbers, self.face.free
        local, sums = program.rounding(self.x, self.multipliers)
        right = random_probes(len(free) + len(sums)) * np.append(local[free], sums)[:, None]
        right[:, 0] += floats(
            np.append(-self.gradient[free], program.unmet(self.x, self.multipliers))
        )
        top, bottom = numbers.array(right[: len(free)]), numbers.array(right[len(free) :])
        return local, *self.face.solve(top, bottom)

    @cached_property
    def x_error(self) -> Any:
        """The estimated rounding error of each free variable."""
        if not self.program.numbers.eps:
            return 0.0
        own = self.program.numbers.eps * np.abs(floats(self.x[self.face.free]))
        return own + _largest(self._error_samples[1])

    @cached_property
    def x_noise(self) -> Any:
        """The largest change in x to ignore. On a nearly singular face it is under `x_error`."""
        eps, gram, free = self.program.numbers.eps, self.program.gram, self.face.free
        if not eps:
            return 0.0
        scale = np.abs(floats(self.x)).max()
        if gram is not None and len(free) > 1:  # the change must not show in K·x either
            scale = np.minimum(scale, gram.sizes[free] ** -2)
        return np.minimum(
            tolerances.NOISE_ERRORS * self.x_error, eps**tolerances.NEGLIGIBLE_CHANGE_POWER * scale
        )

    @cached_property
    def multiplier_error(self) -> Floats:
        exact = not self.program.numbers.eps
        return np.zeros(len(self.multipliers)) if exact else _largest(self._error_samples[2])

    @cached_property
    def gradient_error(self) -> Any:
        if not self.program.numbers.eps:
            return 0.0
        local, x, multipliers = self._error_samples
        return (
            local
            + _largest(self.face.response(x, multipliers, local.min() / 4))
            + self.floor / tolerances.NOISE_ERRORS
        )

    @property
    def squared_norm_error(self) -> float:
        """How far the errors in x move xᵀKx, to first order."""
        gram = self.program.gram
        if gram is None or not self.program.numbers.eps:
            return 0.0
        return 2 * np.abs(floats(gram.times(self.x)[self.face.free] @ self._error_samples[1])).max()

    def snapped(self) -> Array:
        """x, with each free variable that only rounding keeps off a bound put on it."""
        numbers, free, x = self.program.numbers, self.face.free, self.x.copy()
        if numbers.eps and len(free):
            box = self.program.box[free]
            for bound, exists in ((box.lower, box.has_lower), (box.upper, box.has_upper)):
                near = exists & ~numbers.exceeds(abs(x[free] - bound), self.x_noise)
                x[free[near]] = bound[near]
        return x


_RANDOM = np.random.default_rng(0).standard_normal((1009, 3))


def random_probes(count: int) -> Floats:
    """Three columns of standard normal noise, the same in every run."""
    return _RANDOM[:count] if count <= len(_RANDOM) else np.resize(_RANDOM, (count, 3))


def _largest(probes: Array) -> Floats:
    sizes = np.abs(floats(probes))
    return np.maximum(np.maximum(sizes[:, 0], sizes[:, 1]), sizes[:, 2])


def minimize(program: Program, start: Array, most_pivots: float = np.inf) -> Optimum:
    """The optimum, or UnboundedError. It gives up after `most_pivots`, or if rounding cycles."""
    x, box, work = start.copy(), program.box, 0
    face = _first_face(program, x)
    may_floor = (
        program.numbers.is_float
        and program.gram is not None
        and program.size > tolerances.GRADIENT_FLOOR_ROWS
    )
    singular = (
        may_floor
        and np.count_nonzero(box.interior(x)) > len(face.free) + tolerances.DEPENDENT_FREE_VARIABLES
    )
    if singular:  # so that a guess which is good enough stays as it is
        face = Face(program, face.free[:1])
    seen: set[int] = set()
    bland = False
    for pivots in track(count(), "Pivoting to the optimum"):
        point, free = _face_minimum(face, x), face.free
        point.floor = (
            tolerances.GRADIENT_FLOOR
            if singular or (may_floor and pivots > tolerances.MANY_PIVOTS)
            else 0
        )
        check_errors = bland or pivots > tolerances.MANY_PIVOTS
        if not program.numbers.is_float:
            work += program.size * (len(program.target) + len(free) * (program.gram is not None))
            limits.EXACT_WORK.check(work)
        blocker = _advance(point, x, check_errors)
        if blocker is not None:
            face = Face(program, free[free != blocker], before=face)
            continue
        rising, falling = box.can_rise(x), box.can_fall(x)
        state = hash((np.sort(free).tobytes(), rising.tobytes(), falling.tobytes()))
        if pivots >= most_pivots or (bland and state in seen):
            point.gave_up = _entering(point, rising, falling, bland, check_errors) is not None
            break
        if state in seen:
            seen, bland = set(), True
        seen.add(state)
        entering = _entering(point, rising, falling, bland, check_errors)
        if entering is None:
            break
        face = Face(program, _release(point, x, entering), before=face)
    return point


def _advance(point: Optimum, x: Array, check_errors: bool) -> int | None:
    """Move x to the face's minimum, or else as far as the variable that is returned allows."""
    program, free = point.program, point.face.free
    goal = point.x[free]
    inside = program.box[free].clip(goal)
    # If the equalities alone fix the free variables, only rounding can have moved them.
    outside = (inside != goal) & (len(free) > program.equalities.shape[1])
    if outside.any():
        overshoot = abs(inside - goal)
        clear = (
            program.numbers.is_float
            and not check_errors
            and overshoot > tolerances.CLEARLY_NONZERO * abs(x).max()
        )
        if not np.array_equal(clear, outside):
            outside = program.numbers.exceeds(overshoot, point.x_noise)
    if not outside.any():
        x[free] = point.x[free] = inside
        return None
    step = goal - x[free]
    length, blocker = _longest_step(program.box, x, free[outside], step[outside])
    _move(program, x, free, step, length, blocker)
    return blocker


def _first_face(program: Program, x: Array) -> Face:
    """As many variables strictly inside the box as leave one minimum, and enough for Aᵀx = t."""
    numbers, box, equalities = program.numbers, program.box, program.equalities
    free = np.flatnonzero(box.interior(x))
    if program.diagonal is None and len(free):
        if program.gram is None:
            free = free[:: 1 + len(free) // (8 * len(program.target) + 50)]
            rows = program.columns[free]
            free = free[numbers.extend_basis(rows, rows[:0])]
        else:
            with suppress(SingularError):
                return Face(program, free, definite=True)
            free = program.gram.independent(free, equalities[free])
    single = equalities.shape[1] == 1
    if equalities.shape[1] and not (single and equalities[free].any()):
        movable = np.flatnonzero(box.can_rise(x) | box.can_fall(x))
        if single:
            extra = np.flatnonzero(equalities[movable, 0])[:1]
        else:
            extra = numbers.extend_basis(equalities[movable], equalities[free])
        free = np.append(free, movable[extra])
    return Face(program, free)


def _face_minimum(face: Face, start: Array) -> Optimum:
    program, free, numbers = face.program, face.free, face.numbers
    x, multipliers = start.copy(), numbers.zeros(len(program.target))
    # Newton's step is exact on a quadratic. Dividing by a small diagonal loses digits, though,
    # which a second step wins back.
    for _ in range(2 if numbers.is_float and program.diagonal is not None else 1):
        unmet = program.unmet(x, multipliers)
        step, change = face.solve(-face.gradient(x, multipliers), unmet)
        x[free] = numbers.rounded(x[free] + step)
        multipliers = multipliers + change
    gradient = program.gradient(x, multipliers)
    if numbers.is_float and not np.isfinite(gradient).all():
        raise OverflowError
    return Optimum(face, x, multipliers, gradient)


def _entering(
    point: Optimum, rising: Array, falling: Array, bland: bool, check_errors: bool
) -> int | None:
    """The held variable whose move lowers the objective fastest, or under Bland the first."""
    gradient, numbers = point.gradient, point.program.numbers
    violators = np.where(gradient < 0, rising, falling & (gradient > 0))
    violators[point.face.free] = False
    (candidates,) = violators.nonzero()
    sizes = np.abs(floats(gradient[candidates]))
    if (
        len(candidates)
        and numbers.eps
        and (check_errors or bland or sizes.max() < tolerances.CLEARLY_NONZERO)
    ):
        significant = sizes > tolerances.NOISE_ERRORS * point.gradient_error[candidates]
        candidates, sizes = candidates[significant], sizes[significant]
    return int(candidates[0 if bland else sizes.argmax()]) if len(candidates) else None


def _release(point: Optimum, x: Array, entering: int) -> Indices:
    """Move `entering` downhill while the free variables stay optimal. Returns the new free set."""
    program, free, numbers = point.program, point.face.free, point.program.numbers
    moving, sign = np.append(free, entering), 1 if point.gradient[entering] < 0 else -1
    block = None if program.gram is None else program.gram.block(moving)
    coupling = numbers.zeros(len(free)) if block is None else block[-1, :-1]
    free_step, multipliers = point.face.solve(-sign * coupling, -sign * program.columns[entering])
    step = np.append(free_step, numbers.number(sign))

    curvature, noise = (program.softness * multipliers * multipliers).sum(), 0.0
    if block is not None:
        curvature += step @ numbers.dot(block, step)
    if program.diagonal is not None:
        curvature += (program.diagonal[moving] * step * step).sum()
    elif numbers.eps:
        lengths = np.abs(floats(step))
        feature_error = (
            tolerances.NOISE_ERRORS
            * numbers.eps
            * program.column_sizes[: program.features]
            * lengths.sum()
        )
        noise = feature_error @ (feature_error / floats(program.softness[: program.features]))
        if program.gram is not None:
            noise += numbers.eps * np.sum((program.gram.sizes[moving] * lengths) ** 2)

    # A component that is zero but for rounding must not block the step.
    significant = numbers.exceeds(
        abs(step), numbers.eps**tolerances.NEGLIGIBLE_STEP_POWER * np.abs(floats(step)).max()
    )
    length, blocker = _longest_step(program.box, x, moving[significant], step[significant])
    if numbers.exceeds(curvature, noise):
        unclipped = abs(point.gradient[entering]) / curvature
        if blocker is None or unclipped < length:
            length, blocker = unclipped, None
    elif blocker is None:
        ray = numbers.zeros(program.size)
        ray[moving[significant]] = step[significant]
        raise UnboundedError(ray)
    _move(program, x, moving, step, length, blocker)
    return moving[moving != blocker]


def _longest_step(box: Box, x: Array, rows: Indices, step: Array) -> tuple[Any, int | None]:
    """How far x[rows] can go along a step with no zeros, and the first variable to stop it."""
    upward = step > 0
    limited = np.where(upward, box.has_upper[rows], box.has_lower[rows])
    if not limited.any():
        return None, None
    room = np.where(upward, box.upper[rows], box.lower[rows]) - x[rows]
    lengths = room[limited] / step[limited]
    shortest = lengths.min()
    return shortest, int(rows[limited][lengths == shortest].min())


def _move(
    program: Program, x: Array, rows: Indices, step: Array, length: Any, blocker: int | None
) -> None:
    box = program.box
    x[rows] = box[rows].clip(program.numbers.rounded(x[rows] + step * length))
    if blocker is not None:  # exactly on its bound, whatever the rounding
        x[blocker] = (box.upper if step[rows == blocker][0] > 0 else box.lower)[blocker]
