"""Stretches of the path in ball arithmetic, where each number carries a bound on its error.

Once each point's place is known, one linear system gives the signed multipliers a and f − y as
straight lines in the cost. Each KKT condition is then a line that must not be negative, and the
stretch ends where the first of them reaches 0. That point changes place, and so on (Hastie, Rosset,
Tibshirani and Zhu, "The entire regularization path for the support vector machine", 2004).

This needs a sound linear system. Where the balls cannot prove a stretch, `Stretch` takes over.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_mat

from svm_qp.data import limits, tolerances
from svm_qp.data.allowance import spend
from svm_qp.data.arithmetic import RATIONALS, HighPrecision, floats, working_precision
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.solving.dual import Dual
from svm_qp.solving.path.leg import INSIDE, ON, OUTSIDE, Leg, conditions


def work_of_a_stretch(places: Array) -> float:
    """The ratio test, the product with the margin's rows of K, and their linear system."""
    on_margin = int(np.count_nonzero(places == ON))
    return len(places) * (8 + on_margin / 8) + on_margin**3 / 30


class BallPath:
    """Keeps the sums and rows that change by one point from each stretch to the next.

    Arrays have one entry for each variable of `dual`, which is in floats.
    """

    def __init__(self, dual: Dual, bits: int) -> None:
        self.dual, self.bits, problem, n = dual, bits, dual.problem, len(dual.y)
        numbers = HighPrecision(eps=2.0**-bits)
        X = numbers.array(problem.data.points[dual.first])
        self._fill = problem.kernel.between(X, X, numbers)
        self._row = lru_cache(limits.EXACT_CELLS.most // n)(self._computed_row)
        weights = RATIONALS.zeros(n)
        np.add.at(weights, dual.group, RATIONALS.array(problem.weight_column)[:, 0])
        self._weights, self._y = weights, dual.y.astype(object)
        self._places = np.full(n, OUTSIDE)
        self._from_inside = _to_balls(np.zeros(n, dtype=object))
        """What the points inside the margin add to f, for each unit of cost."""
        self._margin: list[int] = []
        self._margin_rows = arb_mat(0, n)
        """The rows of K for `_margin`, and then spare ones."""

    def leg(self, places: Array, cost: Any, direction: int) -> tuple[Leg, Array] | None:
        """The leg from `cost` with these places, and the likely next places. None if not proved.

        Places are given and returned for each observation.
        """
        places = places[self.dual.first]
        spend(work_of_a_stretch(places) * self.bits / tolerances.PATH_BALL_BITS)
        with working_precision(self.bits):
            self._move_to(places)
            try:
                return self._prove(cost, direction)
            except ZeroDivisionError:
                return None

    def x_at(self, cost: Any) -> Floats:
        """The signed multipliers along the latest stretch."""
        x = np.where(self._places == INSIDE, self.dual.weights * self.dual.y * float(cost), 0)
        with working_precision(self.bits):
            x[self._margin] = floats(self._a[0] + self._a[1] * arb(cost))
        return x

    def _computed_row(self, point: int) -> Array:
        return _to_balls(self._fill(np.array([point]), slice(None))[0], 2.0**-self.bits)

    def _move_to(self, places: Array) -> None:
        for point in np.flatnonzero(places != self._places).tolist():
            before, after = self._places[point], places[point]
            if INSIDE in (before, after):
                cap = self._weights[point] * self._y[point]
                self._from_inside += self._row(point) * arb(cap if after == INSIDE else -cap)
            if before == ON:
                slot, last = self._margin.index(point), self._margin.pop()
                if last != point:
                    self._margin[slot] = last
                    self._store_row(slot)
            if after == ON:
                self._margin.append(point)
                self._store_row(len(self._margin) - 1)
        if not (places == INSIDE).any():  # exactly, so that the hard margin is seen to stand still
            self._from_inside[:] = arb(0)
        self._places = places

    def _store_row(self, slot: int) -> None:
        rows, n = self._margin_rows, len(self._y)
        if slot == rows.nrows():
            rows = self._margin_rows = arb_mat(slot + 8, n, rows.entries() + [arb(0)] * (8 * n))
        for column, entry in enumerate(self._row(self._margin[slot]).tolist()):
            rows[slot, column] = entry

    def _lines(self) -> tuple[Array, Array]:
        """a on the margin and f − y everywhere. Row 0 is the value at cost 0, row 1 the slope."""
        margin, y, inside = self._margin, self._y, self._places == INSIDE
        matrix = [self._row(point)[margin].tolist() for point in margin]
        right = [[y[point], -self._from_inside[point]] for point in margin]
        if self.dual.problem.intercept:
            matrix = [[*row, 1] for row in matrix] + [[1] * len(margin) + [0]]
            right.append([0, -(self._weights[inside] * y[inside]).sum()])
        solved = np.empty((2, 0), dtype=object)
        if matrix:
            solved = _unpack(arb_mat(matrix).solve(arb_mat(right), algorithm="lu")).T
        a, padded = solved[:, : len(margin)], np.zeros((2, self._margin_rows.nrows()), dtype=object)
        padded[:, : len(margin)] = a
        residuals = _unpack(arb_mat(*padded.shape, padded.ravel().tolist()) * self._margin_rows)
        residuals[0] -= y
        residuals[1] += self._from_inside
        return a, residuals + solved[:, -1:] if self.dual.problem.intercept else residuals

    def _prove(self, cost: Any, direction: int) -> tuple[Leg, Array] | None:
        self._a, residuals = self._lines()
        margin = np.array(self._margin, dtype=np.intp)
        caps = np.outer([0, 1], self._weights[margin])
        lines, points, targets = conditions(
            self.dual, self._places, margin, self._a, residuals, caps
        )
        if (found := _end_of_stretch(lines, arb(cost), direction)) is None:
            return None
        end, blocking = found
        following = self._places.copy()
        following[points[blocking]] = targets[blocking]
        return self._leg(cost, end, residuals), following[self.dual.group]

    def _leg(self, cost: Any, end: Any, residuals: Array) -> Leg:
        dual, at, inside = self.dual, arb(cost), self._places == INSIDE
        on_margin = (self._a[0] + self._a[1] * at) * self._y[self._margin]
        caps = self._weights[inside]
        slack = -(caps * self._y[inside]) @ (residuals[0, inside] + residuals[1, inside] * at)
        # At an optimum ‖β‖² = Σα − cost·Σξ.
        squared_norm = arb(on_margin.sum() + at * (caps.sum() - slack))
        return Leg(
            cost,
            end,
            dual.alpha(self.x_at(cost)),
            float(squared_norm) if squared_norm > 0 else 0,
            max(float(slack), 0),
            self._places[dual.group],
        )


def _end_of_stretch(lines: Array, cost: arb, direction: int) -> tuple[Any, Indices] | None:
    """How far from `cost` no line is negative, and which reach 0 there. None if that is unclear.

    The end is a fraction, or None for infinity.
    """
    heights, slopes = lines
    rising, falling = slopes > 0, slopes < 0
    sloped, flat = np.flatnonzero(rising | falling), ~(rising | falling)
    balls = -heights[sloped] / slopes[sloped]
    roots, start, ahead = floats(balls), float(cost), (falling if direction > 0 else rising)[sloped]
    tie = tolerances.PATH_SAME_COST
    if max(map(arb.rad, balls / (abs(balls) + cost)), default=0) > tie**2:
        return None
    # The start may come from floats, and so lie just short of its breakpoint.
    if ((roots[~ahead] - start) * direction > tolerances.SIX_DIGITS * start).any():
        return None
    candidates = np.flatnonzero(ahead if direction > 0 else ahead & (balls > 0))
    if len(candidates) == 0:
        end, blocking = (None if direction > 0 else RATIONALS.number(0)), candidates
    else:
        first = candidates[(roots[candidates] * direction).argmin()]
        if (roots[first] - start) * direction <= tie * start:
            return None
        end = balls[first].mid().fmpq()
        blocking = sloped[candidates[abs(roots[candidates] - roots[first]) <= tie * roots[first]]]
    # A line with no clear slope must be clearly positive at both ends.
    heights, slopes = heights[flat], slopes[flat]
    at_end = np.where(slopes == 0, heights, 0) if end is None else heights + slopes * arb(end)
    holds = (heights + slopes * cost > 0) & (at_end > 0)
    return (end, blocking) if holds.all() else None


def _to_balls(values: Array, radius: float = 0) -> Array:
    return np.array([arb(value, radius) for value in values.tolist()], dtype=object)


def _unpack(matrix: arb_mat) -> Array:
    return np.fromiter(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())
