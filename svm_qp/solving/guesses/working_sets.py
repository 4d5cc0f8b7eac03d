"""A fast guess for the dual with a Gram matrix: improve a few hundred variables at a time.

Each round takes the free variables and the worst violators of the KKT conditions (Joachims, 1999).
Far from the optimum that small problem is solved roughly, and near it exactly. Nothing here has to
be right: the answer is finished and certified afterwards.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svm_qp.data.arithmetic import SingularError
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.progress import track
from svm_qp.optimality.intercept import intercept_shifts
from svm_qp.solving.active_set.cholesky import cholesky
from svm_qp.solving.active_set.gram import SINGLE, Gram
from svm_qp.solving.active_set.pivoting import Optimum
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.guesses.interior_point import Step
from svm_qp.solving.guesses.subproblem import Subproblem, rms

_SINGLE_PRECISION_ROWS = 500
_LEAST_NEWCOMERS = 150
_CHEAP_PIVOT_ROWS = 200
"""With fewer free variables, the last violator or two are best left to the finishing step."""
_ITERATIVE_ROWS = 700
_INTERIOR_POINT_ROWS, _MOST_KEPT_FREE = 1200, 1600
_SINGLE_PIVOT_ROWS = 50
"""With no more free variables and violators than this, it is quickest to swap one at a time."""


class _Round(NamedTuple):
    """What a round knows about the point that it starts from."""

    is_near: bool = False
    few_at_cap: bool = False
    noise: float = 0


@dataclass(eq=False)
class Search:
    """A point on its way to the optimum, and what has been learnt about the Gram matrix.

    Attributes:
        intercept: The multiplier of Σx = 0, if the program has that equality.
        settled: Whether x is the optimum of the latest working set.
        is_smooth: Whether the blocks are so nearly singular that only interior points do well.
        is_flat: Whether many dependent points are free, as when f ≈ ±1 across a whole class.
        is_persevering: Whether quick rounds have failed, so that each is now solved exactly.
        iterating: Whether conjugate gradients converge quickly. None until they have been tried.
    """

    program: Program
    gram: Gram
    x: Floats
    intercept: float
    settled: bool = False
    is_smooth: bool = False
    iterating: bool | None = None
    is_flat: bool = False
    is_persevering: bool = False
    rho_factor: float = 1
    failed_pivots: int = 0
    next_rank_check: int = 150

    def converge(self) -> bool:
        """Improve x until hardly any variable violates its KKT condition, in float32 if that pays.

        False if that fails, as it does where hundreds of dependent points lie on the margin.
        """
        if not self.is_smooth and self.gram.is_narrow:
            self.gram.tabulate()
        may_be_rough = self.program.size > _SINGLE_PRECISION_ROWS and not self.is_smooth
        if may_be_rough and (single := self.gram.single) is not None:
            if self._rounds(replace(self.program, numbers=SINGLE, gram=single)):
                return True
            self.settled = False
        return not self.is_flat and self._rounds(self.program)

    def persevere(self) -> None:
        """After `converge` has failed: go on in float64, and solve each working set exactly.

        Where f is flat, rough steps leave thousands of variables free that need not be. Starting
        again from 0 is then quicker, since exact steps free only those that they must.
        """
        program = self.program
        if program.diagonal is None and program.box.interior(self.x).sum() > _MOST_KEPT_FREE:
            self.x = np.zeros(program.size)
        self.is_smooth = self.is_persevering = True
        self.settled, self.next_rank_check = False, program.size
        self._rounds(program)

    def settle_the_margin(self, estimate: Floats) -> None:
        """Solve for just the points that an estimate of the gradient puts near the margin."""
        program, violation = self.program, self.program.box.violation(self.x, estimate)
        count = 3 * int(np.count_nonzero(violation > 0)) // 2 + 40
        if count > _INTERIOR_POINT_ROWS:
            return
        rows, self.is_smooth = _worst(violation, violation > -np.inf, count), True
        gradient = program.linear[rows] + self.gram.between(rows, self.x) + self.intercept
        if program.diagonal is not None:
            gradient += program.diagonal[rows] * self.x[rows]
        self._improve(Subproblem(program, rows, self.x, gradient), _Round())

    def _rounds(self, program: Program) -> bool:
        x, (lower, upper), near_misses = self.x, program.box.limits, 0
        violators_before = 0
        is_single = program.numbers is SINGLE
        most = (50 + program.size // 200) * (3 if self.is_persevering else 1)
        for count in track(range(most), "Approaching the optimum"):
            multipliers = np.full(len(program.target), self.intercept)
            gradient, noise = program.gradient(x, multipliers), program.rounding(x, multipliers)[0]
            rising, falling = x < upper, x > lower
            (free,) = (rising & falling).nonzero()
            if len(multipliers) and (len(free) == 0 or (count == 0 and not self.settled)):
                gradient = self._with_best_intercept(gradient, rising, falling, free)
            held = rising ^ falling
            violation = np.where(rising, -gradient, gradient) * held
            violators = int(np.count_nonzero(violation > noise * (1 if is_single else 10)))
            # Clipping can leave no violators and yet a sum far from 0, which takes many pivots.
            is_balanced = not len(multipliers) or abs(x.sum()) <= abs(x).max() / 2
            self.settled = is_balanced and (self.settled or violators == len(free) == 0)
            is_stuck = (is_balanced and violators <= 2) or (
                self.settled and violators == violators_before
            )
            near_misses += is_stuck and (self.settled or len(free) < _CHEAP_PIVOT_ROWS)
            violators_before = violators
            tolerated = 2 if len(free) < _CHEAP_PIVOT_ROWS else 0
            if near_misses > 3 or (self.settled and violators <= tolerated):
                close_calls = int(np.count_nonzero(held & (abs(gradient) < noise)))
                return not is_single or (self.settled and close_calls < 5)
            self.is_flat = self._looks_flat(free, gradient)
            if self.is_flat:
                return False
            is_narrow = self.iterating is not False and not self.is_smooth and self.gram.is_narrow
            most_violators = max(len(free) // 5 + 5, _SINGLE_PIVOT_ROWS - len(free))
            is_near = (is_narrow and count > 0) or violators <= most_violators
            if is_narrow:  # nearly every point will be a support vector
                rows, self.iterating = np.flatnonzero(rising | falling), True
            else:
                wanted = self._how_many_newcomers(len(free), violators, is_near)
                if self.is_persevering:
                    violation = _scattered(violation, seed=count)
                # As many that can rise as can fall, so that Σx = 0 lets them move.
                sides = [_worst(violation, held & side, wanted // 2) for side in (rising, falling)]
                rows = np.concatenate([free, *sides])
            few_at_cap = int(np.count_nonzero(x)) < 1.25 * len(free)
            state = _Round(is_near, few_at_cap, float(noise[0]))
            if not self._improve(Subproblem(program, rows, x, gradient[rows]), state):
                return is_near and not is_single and violators <= _SINGLE_PIVOT_ROWS
        return False

    def _with_best_intercept(
        self, gradient: Floats, rising: Array, falling: Array, free: Indices
    ) -> Floats:
        """An intercept that is left over from another problem would make false violators."""
        if len(free):
            shift = -gradient[free].mean()
        elif rising.any() and falling.any():
            shift = sum(intercept_shifts(gradient, rising, falling)) / 2
        else:
            shift = 0
        self.intercept += shift
        return gradient + shift

    def _how_many_newcomers(self, free: int, violators: int, is_near: bool) -> int:
        if self.is_persevering:
            return min(2 * _LEAST_NEWCOMERS, 3 * violators + 100)
        growth = 3 * free // 5 if self.iterating else free // 3
        # Near the end, take those that may become violators too, so that this round is the last.
        wanted = 3 * violators if is_near else 4 * violators // 3
        return min(max(_LEAST_NEWCOMERS, self.program.size // 25, growth), wanted + 8)

    def _improve(self, part: Subproblem, state: _Round) -> bool:
        """False if rounding has broken the step."""
        try:
            step, change = self._step(part, state)
        except SingularError:
            return False
        if not np.isfinite(step).all():
            return False
        self.x[part.rows], self.intercept = part.after(step), self.intercept + change
        return True

    def _step(self, part: Subproblem, state: _Round) -> Step:
        """Chooses the method by what has worked so far."""
        size, (is_near, few_at_cap, noise) = len(part.rows), state
        worth_iterating = self.iterating or (self.iterating is None and (few_at_cap or is_near))
        if worth_iterating and size > _ITERATIVE_ROWS and not self.is_smooth:
            residual = rms(part.projected)
            accuracy = max(noise / 3, residual / 1e7) if is_near else residual / 4
            # That many steps take about as long as the Cholesky factors that they replace.
            found = part.pivot_inexactly(accuracy, size // (5 if is_near else 12))
            self.iterating, self.settled = found is not None, is_near
            if found is not None:
                return found
        self.settled = True
        if part.unsettled <= _SINGLE_PIVOT_ROWS and (found := part.pivot_singly(noise / 3)):
            return found
        if is_near and (found := part.pivot_in_blocks()) is not None:
            return found
        self.failed_pivots += is_near
        self.is_smooth |= (
            self.failed_pivots > 2 or (is_near and size > 400)
        ) and part.hessian.dtype == float
        if self.is_smooth and size <= _INTERIOR_POINT_ROWS:
            return part.by_interior_points()
        self.settled = False
        found, self.rho_factor = part.admm(self.rho_factor)
        return found

    def _looks_flat(self, free: Indices, gradient: Floats) -> bool:
        """Looks at the free variables' Gram matrix each time that their number has tripled."""
        if len(free) <= self.next_rank_check or self.iterating or self.program.diagonal is not None:
            return False
        if np.count_nonzero(abs(gradient) < 0.02) < self.program.size / 5:
            return False
        self.next_rank_check = 3 * len(free)
        try:
            cholesky(self.gram.block(free[:: 1 + len(free) // 400], keep=False), least_pivot=1e-6)
        except SingularError:
            return True
        return False


def after_a_small_change(program: Program, before: Optimum) -> Floats:
    """From the optimum of nearly the same program: solve for the points nearest to its margin."""
    x, multipliers = program.box.clip(before.x), before.multipliers.copy()
    violation, features = program.box.violation(x, before.gradient), slice(program.features)
    rows = _worst(violation, violation > -np.inf, 2 * len(before.face.free) + 25)
    multipliers[features] = x @ program.columns[:, features] / program.softness[features]
    part = Subproblem(program, rows, x, program.gradient(x, multipliers, rows))
    if (found := part.pivot_singly(accuracy=0)) is not None:
        x[rows] = part.after(found[0])
    return x


def _scattered(violation: Floats, seed: int) -> Floats:
    """The violators in a nearly random order. The worst lie together, and would mend one spot."""
    chance = np.random.default_rng(seed).random(len(violation)) ** 30
    return np.where(violation > 0, violation * chance, violation)


def _worst(violation: Floats, among: Array, count: int) -> Indices:
    (rows,) = among.nonzero()
    return rows if len(rows) <= count else rows[violation[rows].argpartition(-count)[-count:]]
