"""A support vector problem as a `Program` in the signed multipliers aᵢ = αᵢyᵢ:

    minimise ½aᵀKa − yᵀa   subject to   Σaᵢ = 0,   0 ≤ yᵢaᵢ ≤ cost·wᵢ.

Its gradient is f(xᵢ) − yᵢ. Squared slack drops the upper bound and adds 1/(2·cost·wᵢ) to Kᵢᵢ.
"""

from copy import copy
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.arithmetic import RATIONALS, Arithmetic, floats
from svm_qp.data.numbers import Array
from svm_qp.data.points import Points
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.kernel_sums import GramTable, KernelSum
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.program import Box, Program
from svm_qp.solving.repeats import group_repeats, sorted_groups

_MANY_FITS, _TABLE_ROWS, _SINGLE_FIT_TABLE_ROWS = 5, 3_000, 500


class Dual:
    """Repeated observations become one variable with their total weight.

    `fits` is how many problems will share this one's Gram matrix.
    """

    def __init__(self, problem: SvmProblem, numbers: Arithmetic, fits: int = 1) -> None:
        self.problem, self.numbers, data = problem, numbers, problem.data
        is_sorted = (
            numbers.is_float
            and data.n in tolerances.SORTED_ROWS
            and data.X.size <= tolerances.SORTED_CELLS
        )
        grouping = sorted_groups if is_sorted else group_repeats
        self.first, self.group = grouping(data.points, data.y)
        self.regrouped = is_sorted or len(self.first) < data.n
        points = data.points[self.first] if self.regrouped else data.points
        self.X, self.y = numbers.array(points), data.y[self.first]
        self.point_weights = numbers.array(problem.weight_column)[:, 0]
        self.weights = self.gather(self.point_weights)
        # At a tiny cost f is nearly the heavier class's sign. Measuring from there saves digits.
        self.base_intercept = (
            int(np.sign(floats(self.weights) @ self.y)) if problem.intercept else 0
        )
        self.centre, self._program = self._hard_margin(points, fits)

    def _hard_margin(self, points: Points, fits: int) -> tuple[Array, Program]:
        """With explicit features where they are few, and else with the Gram matrix."""
        numbers, kernel, intercept = self.numbers, self.problem.kernel, self.problem.intercept
        n, linear = len(self.y), kernel.is_linear
        table, feature_weights = kernel.features(self.X, numbers) or (self.X, None)
        features = 0 if feature_weights is None else table.shape[1]
        # With an intercept, moving the features changes only β₀. Centred, they keep more digits.
        centred = (features or linear) and intercept and numbers.is_float
        centre = np.ones(n) @ table / n if centred else numbers.zeros(table.shape[1])
        columns = numbers.zeros(n, features + intercept)
        columns[:, features:] = numbers.number(1)
        gram, sizes = None, np.ones(columns.shape[1])
        if features:
            np.subtract(table, centre, out=columns[:, :features])
            if numbers.eps:
                uncentred = self.problem.data.points if linear else Points(floats(table))
                sizes[:features] = uncentred.column_sizes
        else:
            limits.KERNEL_ROWS.check(n)
            rounding = kernel.sizes(points.floats) if numbers.eps else np.zeros(n)
            # Centring lengthens a point that was near the origin, and its rounding with it.
            gram = Gram(kernel, self.X - centre, rounding + np.linalg.norm(floats(centre)), numbers)
            if not linear and n <= (_TABLE_ROWS if fits >= _MANY_FITS else _SINGLE_FIT_TABLE_ROWS):
                gram.tabulate()
        linear_term, target = (
            numbers.array(self.base_intercept - self.y),
            numbers.zeros(columns.shape[1]),
        )
        program = Program(
            numbers, linear_term, self.box(None), columns, target, sizes, features, gram
        )
        return centre, replace(program, feature_weights=feature_weights)

    @property
    def shared(self) -> KernelSum | GramTable | None:
        """The work on the kernel that a certificate can share."""
        return None if self._program.gram is None else self._program.gram.shared

    @property
    def natural_cost(self) -> float:
        """A power of ten near 1/K(x, x), the scale on which α lives."""
        sample = self.problem.data.X[self.first[:: 1 + len(self.first) // 200]]
        if self.problem.kernel.is_linear and self.problem.intercept:
            sample = sample - sample[0]
        size = np.mean(self.problem.kernel.sizes(sample) ** 2) * np.mean(floats(self.weights))
        return float(f"1e{-round(np.log10(size or 1))}")

    @property
    def is_repeated(self) -> Array:
        """Flags for the variables that several observations of positive weight share."""
        return np.bincount(self.group, weights=self.point_weights > 0) > 1

    def box(self, cost: Any) -> Box:
        zero, positive = self.numbers.number(0), self.y > 0
        capped = cost is not None and not self.problem.squared_slack
        cap = self.weights * (cost if capped else zero)
        closed = (self.weights == 0) | capped
        lower, upper = np.where(positive, zero, -cap), np.where(positive, cap, zero)
        return Box(lower, upper, positive | closed, ~positive | closed)

    def program(self, cost: Any) -> Program:
        """At a cost in our arithmetic, or with None the hard margin."""
        if cost is not None and not cost > 0:
            raise ArithmeticError("rounding has swallowed the cost")
        diagonal = None
        if self.problem.squared_slack:
            diagonal = 1 / (np.where(self.weights > 0, self.weights, 1) * (2 * cost))
        return replace(self._program, box=self.box(cost), diagonal=diagonal)

    def at_cost(self, cost: Fraction) -> "Dual":
        """The same dual for the problem at another cost. The two share their Gram matrix."""
        other = copy(self)
        other.problem = self.problem.with_cost(cost)
        return other

    def without(self, row: int) -> "Dual":
        """The same dual with one observation's weight at 0. The two share their Gram matrix."""
        other, column = copy(self), self.problem.weight_column
        kept = (np.arange(len(column)) != row)[:, None]
        weights = Points(
            column.floats * kept, None if column.typed is None else column.typed * kept
        )
        other.problem = replace(self.problem, weights=weights)
        other.point_weights = self.numbers.array(weights)[:, 0]
        other.weights = self.gather(other.point_weights)
        return other

    def gather(self, values: Array) -> Array:
        """Sum one value an observation into one value a variable."""
        if not self.regrouped:
            return values
        totals = self.numbers.zeros(len(self.first))
        np.add.at(totals, self.group, values)
        return totals

    def alpha(self, x: Array) -> Array:
        """Each observation's α: repeats share theirs in proportion to their weights."""
        if not self.regrouped:
            return abs(x)
        share = abs(x) / np.where(self.weights > 0, self.weights, 1)
        return share[self.group] * self.point_weights

    def caps_balance(self, at_cap: Array) -> bool:
        """Whether Σa is exactly 0 with these variables at their caps and all the others at 0."""
        rows, weights = at_cap[self.group], self.problem.weights
        signs = self.problem.data.y[rows]
        return (signs if weights is None else RATIONALS.array(weights)[rows, 0] * signs).sum() == 0

    def feasible(self, near: Array, box: Box) -> Array:
        """A point of the box with Σa = 0, made by shrinking the heavier class of a guess."""
        x = box.nearest(near, self.numbers)
        inside = box.interior(x)
        if self.problem.intercept and self.numbers.is_float and inside.any():
            # Prefer to stay on the same face: spread the excess over the variables inside the box.
            sizes = abs(x) * inside
            x = box.clip(x - sizes * (x.sum() / sizes.sum()))
        excess = x.sum()
        noise = self.numbers.eps * np.linalg.norm(x) if self.numbers.is_float else 0
        if not self.problem.intercept or abs(excess) <= noise:
            return x
        sign = 1 if excess > 0 else -1
        heavy = np.flatnonzero(x * sign > 0)
        heavy = heavy[np.lexsort((-np.abs(floats(x[heavy])), ~inside[heavy]))]
        left = np.cumsum(abs(x[heavy])) - abs(excess)
        last = min(int(np.count_nonzero(left < 0)), len(heavy) - 1)
        x[heavy[:last]] = self.numbers.number(0)
        x[heavy[last]] = left[last] * sign
        return box.clip(x)
