"""Stretches of the path with no ties, in floats: one linear system each, and no pivots.

Most breakpoints move one point, so the places along the next stretch are known. They give the
signed multipliers a and f − y as straight lines in the cost, as in `balls.py`. Here the errors are
estimated as for any float answer, by solving again with noise on the right side. A stretch is
accepted only if every KKT condition clearly holds along it. Otherwise `Stretch` takes over.
"""

from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, RATIONALS, SingularError
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.pivoting import random_probes
from svm_qp.solving.dual import Dual
from svm_qp.solving.path.leg import INSIDE, ON, Leg, conditions, error_at_start

_UPDATES_BETWEEN_FRESH_SUMS = 32


class PlainPath:
    """Arrays have one entry for each variable of `dual`, which is in floats with a Gram matrix.

    A line is two rows: its value at the start, and its change for each unit of cost travelled.
    """

    def __init__(self, dual: Dual, gram: Gram) -> None:
        self.dual, self.gram, self.program = dual, gram, dual.program(1.0)
        self._caps, self._from_caps, self._updates = np.zeros(len(dual.y)), np.zeros(len(dual.y)), 0

    def leg(self, places: Array, cost: Any, direction: int) -> tuple[Leg, Array, Floats] | None:
        """The leg from `cost` with these places, the likely next places, and a at its end.

        None unless it is clear to six digits. Places are given and returned for each observation.
        """
        dual, places, start = self.dual, places[self.dual.first], float(cost)
        margin, travel = np.flatnonzero(places == ON), np.array([start, direction])
        self._hold_at_caps(places == INSIDE)
        try:
            x, scores, residuals, x_errors, errors = self._lines(margin, travel)
        except SingularError:
            return None
        caps = np.outer(travel, dual.weights[margin])
        lines, points, targets = conditions(dual, places, margin, x[:, margin], residuals, caps)
        off = points[: len(points) - 2 * len(margin)]
        bounds = tolerances.BOUND_ERRORS * np.hstack([errors[:, off], x_errors, x_errors])
        if (found := _first_event(lines, bounds, start)) is None:
            return None
        length, length_error, blocking = found
        end, inside = start + direction * length, dual.weights * (places == INSIDE)
        squared_norm, slack = x[0] @ scores, -(inside * dual.y) @ residuals[0]
        norm_rounding = FLOATS.eps * np.sum((self.gram.sizes * x[0]) ** 2)
        at_start = error_at_start(squared_norm, norm_rounding, slack, inside * errors[0])
        error = max(at_start, length_error / end)
        if not (end > 0 and squared_norm > 0 and error <= tolerances.SIX_DIGITS):
            return None
        alpha, following = dual.alpha(self.program.box.clip(x[0] / start) * start), places.copy()
        following[points[blocking]] = targets[blocking]
        exact_end, everywhere = RATIONALS.number(end), places[dual.group]
        leg = Leg(cost, exact_end, alpha, squared_norm, max(slack, 0), everywhere, error)
        return leg, following[dual.group], x[0] + length * x[1]

    def _hold_at_caps(self, inside: Array) -> None:
        """Keep what the points inside the margin add to f, for each unit of cost."""
        caps = np.where(inside, self.dual.weights * self.dual.y, 0)
        self._updates += 1
        if self._updates % _UPDATES_BETWEEN_FRESH_SUMS == 0 or not inside.any():
            self._caps, self._from_caps = np.zeros_like(caps), np.zeros_like(caps)
        if len(changed := np.flatnonzero(caps != self._caps)):
            self._from_caps += self.gram.combine(changed, (caps - self._caps)[changed])
        self._caps = caps

    def _lines(self, margin: Indices, travel: Floats) -> tuple[Floats, ...]:
        """a, then K·a at the start, f − y, and the estimated errors of the margin's a and of f."""
        program, gram, m = self.program, self.gram, len(margin)
        if m == 0:
            raise SingularError
        ones, size = program.columns, m + len(program.target)
        matrix = np.zeros((size, size))
        matrix[:m, :m], matrix[:m, m:], matrix[m:, :m] = gram.block(margin), 1, 1
        solve = FLOATS.factor(matrix)

        x, scores = np.outer(travel, self._caps), np.outer(travel, self._from_caps)
        fixed = np.array([program.linear, np.zeros(program.size)])
        solved = solve(-np.hstack([(fixed + scores)[:, margin], x @ ones]).T)
        x[:, margin], intercepts = solved[:m].T, solved[m:].sum(axis=0)[:, None]
        scores += gram.combine(margin, solved[:m]).T
        residuals = fixed + scores + intercepts

        lengths = np.linalg.norm(x * gram.sizes, axis=1, keepdims=True)
        local = FLOATS.eps * (abs(fixed) + abs(intercepts) + gram.sizes * lengths)
        noise = np.hstack([local[:, margin], FLOATS.eps * lengths * ones[0]])
        probes = random_probes(2 * size).reshape(size, 2, 3) * noise.T[:, :, None]
        probes[:, :, 0] += np.hstack([residuals[:, margin], x @ ones]).T
        moved = solve(probes.reshape(size, 6))
        response = gram.combine(margin, moved[:m]) + moved[m:].sum(axis=0)
        x_errors = FLOATS.eps * (
            abs(x[:, margin]) + np.outer(abs(travel), self.dual.weights[margin])
        )
        return x, scores[0], residuals, x_errors + _largest(moved[:m]), local + _largest(response)


def _largest(probes: Floats) -> Floats:
    """Of the three probes for the value, and of the three for the rate."""
    return np.abs(probes.T.reshape(2, 3, -1), order="C").max(axis=1)


def _first_event(lines: Floats, bounds: Floats, cost: float) -> tuple[float, float, Indices] | None:
    """How far off the first line reaches 0, a bound on its error, and which lines do so there.

    None unless every line is clearly positive until then.
    """
    (heights, slopes), (low, steepest), (high, gentlest) = lines, lines - bounds, lines + bounds
    # A point that has just moved starts at 0, as nearly as the cost is known.
    rising = low + steepest * (tolerances.SIX_DIGITS * cost) > 0
    if not np.where(steepest > 0, rising, low > 0).all():
        return None
    (falling,) = np.nonzero(steepest < 0)
    lengths = np.where(slopes[falling] < 0, heights[falling] / -slopes[falling], np.inf)
    if len(falling) == 0 or not gentlest[first := falling[lengths.argmin()]] < 0:
        return None
    length, tie = lengths.min(), FLOATS.eps**tolerances.PATH_TIE_POWER * cost
    soonest, latest = (low[falling] / -steepest[falling]).min(), high[first] / -gentlest[first]
    if length <= 2 * tolerances.SIX_DIGITS * cost:  # the rising ones may not be positive yet
        return None
    return length, max(length - soonest, latest - length), falling[lengths <= length + tie]
