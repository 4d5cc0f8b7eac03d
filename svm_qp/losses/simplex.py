"""The simplex method for  minimise Σ max(0, tᵢ − aᵢᵀb) + Σ lassoⱼ·|bⱼ|,  in floats or rationals.

At a vertex, as many rows are tight (aᵢᵀb = tᵢ) as columns are active (bⱼ free to be nonzero).
It is optimal if there are weights uᵢ in [0, 1], 1 on the violated rows and 0 on those with room to
spare, whose correlations Σuᵢaᵢ are ±lassoⱼ on the active columns and no larger on the rest.

A pivot passes several kinks at once, as in Barrodale and Roberts, "An improved algorithm for
discrete l₁ linear approximation" (1973).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, SingularError, floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.progress import track
from svm_qp.solving.guesses.hinge_problem import HingeProblem, has_converged

_PERTURBATION = 1e-7
_STALLS_BEFORE_BLAND = 30
_MANY_UNKNOWNS, _MOST_ROUNDS = 100, 10


@dataclass(frozen=True, eq=False)
class Hinges:
    numbers: Arithmetic
    rows: Array
    targets: Array
    lasso: Array

    @cached_property
    def sizes(self) -> Floats:
        return np.abs(floats(self.rows)).max(axis=0)


@dataclass(frozen=True, eq=False)
class Basis:
    """`violated` and `signs` remember the side that a row or column counts as, even at a tie."""

    tight: Indices
    active: Indices
    violated: Array
    signs: Array

    @classmethod
    def of(cls, hinges: Hinges, tight: Any = (), active: Any = ()) -> "Basis":
        n, k = hinges.rows.shape
        indices = np.array(tight, dtype=np.intp), np.array(active, dtype=np.intp)
        return cls(*indices, np.zeros(n, dtype=bool), np.ones(k, dtype=int))


class Vertex:
    def __init__(self, hinges: Hinges, basis: Basis) -> None:
        self.hinges, numbers, rows = hinges, hinges.numbers, hinges.rows
        tight, active = basis.tight, basis.active
        self.block = rows[np.ix_(tight, active)]
        self.solve = numbers.factor(self.block) if len(tight) else np.copy
        self.b = numbers.zeros(rows.shape[1])
        self.b[active] = self.solve(hinges.targets[tight])
        self.shortfall = hinges.targets - numbers.dot(rows, self.b)

        shares = hinges.sizes * np.abs(floats(self.b))
        noise = tolerances.SIMPLEX_NOISE * numbers.eps * (1 + shares.sum())
        clear = numbers.exceeds(abs(self.shortfall), noise)
        violated = np.where(clear, self.shortfall > 0, basis.violated)
        violated[tight] = False
        clear = numbers.exceeds(abs(self.b), noise)
        signs = np.where(clear, np.where(self.b > 0, 1, -1), basis.signs)
        self.basis = Basis(tight, active, violated, signs)

        self.weights = np.where(violated, numbers.number(1), numbers.number(0))
        self.correlations = numbers.dot(self.weights, rows)
        if len(tight):
            wanted = (hinges.lasso * signs - self.correlations)[active]
            self.weights[tight] = numbers.factor(self.block.T)(wanted)
            self.correlations = self.correlations + numbers.dot(self.weights[tight], rows[tight])

    @property
    def is_free_of_loss(self) -> bool:
        """Whether every row meets its target, up to the noise that the method ignores."""
        violated = self.shortfall[self.basis.violated]
        return not self.hinges.numbers.exceeds(
            violated, tolerances.SIMPLEX_NO_LOSS * self.hinges.numbers.eps
        ).any()

    def best_edge(self, bland: bool) -> tuple[int, Any] | None:
        """What to release, counting rows and then columns, and how fast the objective falls."""
        hinges, tight = self.hinges, np.sort(self.basis.tight)
        numbers, on_tight = hinges.numbers, self.weights[tight]
        gains = np.concatenate(
            [np.maximum(-on_tight, on_tight - 1), abs(self.correlations) - hinges.lasso]
        )
        gains[len(tight) + self.basis.active] = numbers.number(0)
        sizes = np.concatenate([np.ones(len(tight)), hinges.sizes])
        noise = tolerances.SIMPLEX_NOISE * numbers.eps * np.abs(floats(self.weights)).sum() * sizes
        violators = np.flatnonzero(numbers.exceeds(gains, noise))
        if len(violators) == 0:
            return None
        best = violators[0 if bland else floats(gains[violators]).argmax()]
        released = tight[best] if best < len(tight) else len(hinges.rows) + best - len(tight)
        return released, gains[best]

    def pivot(self, released: int, gain: Any, bland: bool) -> tuple[Basis, bool]:
        """Go along an edge, past kinks, while the objective falls. Also: whether b moved."""
        hinges, numbers, n = self.hinges, self.hinges.numbers, len(self.hinges.rows)
        step, basis = self._edge(released)
        rate = numbers.dot(hinges.rows, step)
        noise = tolerances.SIMPLEX_NOISE * numbers.eps * (hinges.sizes @ np.abs(floats(step)))
        closing = numbers.exceeds(np.where(basis.violated, rate, -rate), noise)
        closing[basis.tight] = False
        rows = np.flatnonzero(closing)
        columns = np.flatnonzero(numbers.exceeds(-basis.signs * step, noise) & (hinges.lasso > 0))
        kinks = np.concatenate([rows, n + columns])
        if len(kinks) == 0:
            raise SingularError
        lengths = np.concatenate(
            [self.shortfall[rows] / rate[rows], -self.b[columns] / step[columns]]
        )
        jumps = np.concatenate([abs(rate[rows]), 2 * hinges.lasso[columns] * abs(step[columns])])
        order = np.argsort(lengths, kind="stable" if bland else None)
        last = 0 if bland else int(np.count_nonzero(np.cumsum(jumps[order[:-1]]) < gain))
        passed, stop = kinks[order[:last]], kinks[order[last]]
        basis.violated[passed[passed < n]] ^= True
        basis.signs[passed[passed >= n] - n] *= -1
        moved = bool(lengths[order[last]] > 0)
        if stop < n:
            return replace(basis, tight=np.append(basis.tight, stop)), moved
        return replace(basis, active=basis.active[basis.active != stop - n]), moved

    def _edge(self, released: int) -> tuple[Array, Basis]:
        """The direction that keeps the other tight rows tight, and the basis along it."""
        numbers, rows = self.hinges.numbers, self.hinges.rows
        tight, active = self.basis.tight, self.basis.active
        violated, signs = self.basis.violated.copy(), self.basis.signs.copy()
        step = numbers.zeros(rows.shape[1])
        if released < len(rows):
            violated[released] = self.weights[released] > 1
            change = (tight == released) * (-1 if violated[released] else 1)
            step[active] = self.solve(numbers.array(change))
            return step, Basis(tight[tight != released], active, violated, signs)
        column = released - len(rows)
        signs[column] = sign = 1 if self.correlations[column] > 0 else -1
        step[active], step[column] = self.solve(-sign * rows[tight, column]), numbers.number(sign)
        return step, Basis(tight, np.append(active, column), violated, signs)


def lowest_vertex(hinges: Hinges, near: Floats | None = None) -> Vertex:
    """Guess in floats with the targets perturbed, so that no ties slow it, and then finish."""
    shifts = _PERTURBATION * np.random.default_rng(0).uniform(size=len(hinges.rows))
    rough = Hinges(
        FLOATS, floats(hinges.rows), floats(hinges.targets) - shifts, floats(hinges.lasso)
    )
    try:
        near = _interior_guess(rough) if near is None else near
        return _descend(hinges, _descend(rough, _basis_near(rough, near)).basis)
    except ArithmeticError:
        return _descend(hinges, Basis.of(hinges))


def _interior_guess(hinges: Hinges) -> Floats | None:
    """With hundreds of active columns, the simplex method alone takes thousands of slow pivots.

    At most n columns are active, so wide data are solved on those that correlate most.
    """
    (n, k), lasso = hinges.rows.shape, hinges.lasso
    if min(n, k) < _MANY_UNKNOWNS or (not lasso.any() and n < 2 * k):  # the rows may all be met
        return None
    b, weights, kept = np.zeros(k), np.ones(n), np.zeros(k, dtype=bool)
    for _ in range(_MOST_ROUNDS):
        ratios = np.where(lasso > 0, abs(weights @ hinges.rows) / np.where(lasso, lasso, 1), np.inf)
        if kept.any() and ratios[~kept].max(initial=0) <= 1:
            break
        kept = np.isin(np.arange(k), np.argsort(-ratios, kind="stable")[: 2 * n])
        # Each |bⱼ| is the sum of two hinges at 0.
        axes, prices = np.eye(kept.sum())[lasso[kept] > 0], lasso[kept & (lasso > 0)]
        rows = np.vstack([hinges.rows[:, kept], axes, -axes])
        targets = np.append(hinges.targets, np.zeros(2 * len(axes)))
        hinge_weights = np.concatenate([np.ones(n), prices, prices])
        point = HingeProblem(rows, 0, hinge_weights, targets).solve(1)
        if not has_converged(point):
            return None
        b, weights = np.zeros(k), point.room[0, :n]
        b[kept] = point.rest[:-1]
    return b


def _descend(hinges: Hinges, basis: Basis) -> Vertex:
    """Bland's rule takes over while b stands still, which rules out cycling in rationals."""
    stalls = 0
    for pivots in track(count(), "Pivoting to the least hinge loss"):
        vertex, bland = Vertex(hinges, basis), stalls > _STALLS_BEFORE_BLAND
        edge = vertex.best_edge(bland)
        if edge is None:
            break
        if hinges.numbers.is_float and pivots > 200 * min(hinges.rows.shape) + 200:
            raise OverflowError
        basis, moved = vertex.pivot(*edge, bland)
        stalls = 0 if moved else stalls + 1
    return vertex


def _basis_near(hinges: Hinges, near: Floats | None) -> Basis:
    """Any nonsingular block will do as a start. This is the one that a rough b points to."""
    if near is None:
        return Basis.of(hinges)
    active = np.flatnonzero(np.abs(near) > 1e-6 * np.abs(near).max())
    tight = np.flatnonzero(np.abs(hinges.targets - hinges.rows @ near) < 1e-4)
    block = hinges.rows[np.ix_(tight, active)]
    if not block.any():
        return Basis.of(hinges)
    rows = FLOATS.extend_basis(block, block[:0])
    columns = FLOATS.extend_basis(block[rows].T, block[rows].T[:0])
    return Basis.of(hinges, tight[rows[: len(columns)]], active[columns])
