"""All optimal α: whether there is only one, the one of least norm, and each αᵢ's range.

β is unique, so two optimal α differ only on the margin points, and there only in ways that leave
Σaᵢφ(xᵢ) and Σaᵢ as they are. That makes the optimal α a polytope (Burges and Crisp,
"Uniqueness of the SVM solution", 1999).
"""

from dataclasses import replace

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, floats
from svm_qp.data.numbers import Array, Indices
from svm_qp.data.progress import track
from svm_qp.solving.active_set.pivoting import Optimum, minimize
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.guesses.proximal_newton import newton_guess


class OptimalSet:
    """The polytope, in the signed multipliers of the points `on_margin`."""

    def __init__(self, program: Program, x: Array, on_margin: Indices) -> None:
        self.numbers, self.x = program.numbers, x[on_margin]
        columns = program.columns[on_margin]
        if program.gram is not None:
            gram, large = program.gram, self.numbers.is_float and len(on_margin) > 100
            table = gram.thin_factor(on_margin, len(on_margin)) if large else None
            columns = np.hstack([columns, gram.block(on_margin) if table is None else table])
        columns = _column_basis(columns, self.numbers)
        self.is_point = columns.shape[1] == len(on_margin)
        self.program = Program(
            self.numbers,
            self.numbers.zeros(len(on_margin)),
            program.box[on_margin],
            columns,
            self.numbers.dot(self.x, columns),
            np.abs(floats(columns)).max(axis=0, initial=0),
        )

    def is_unique(self) -> bool:
        """Unique if the variables inside the box are independent and none can leave a bound.

        In floats, False may mean only "not shown", which `Bounds` then reports as not determined.
        """
        box, columns = self.program.box, self.program.columns
        if self.is_point:
            return True
        inside = columns[box.interior(self.x)]
        if len(inside) > columns.shape[1]:
            return False
        if len(inside) and len(self.numbers.extend_basis(inside, inside[:0])) < len(inside):
            return False
        if self.numbers.is_float:
            return False  # floats could not establish the rest, and its program can stall them
        inward = box.can_rise(self.x).astype(int) - box.can_fall(self.x)
        farthest = self._lowest(self.numbers.array(-inward))
        noise = (
            tolerances.NOISE_ERRORS
            * self.numbers.eps**tolerances.POLYTOPE_NOISE_POWER
            * np.abs(floats(self.x)).max()
        )
        return not self.numbers.exceeds(abs(farthest - self.x), noise).any()

    def least_norm(self, weights: Array) -> Optimum:
        """The minimiser of Σaᵢ²/wᵢ, which treats a weight of 2 like a repeated point."""
        program = replace(self.program, diagonal=1 / weights)
        start = _on_the_likely_face(program, self.x) if program.size > 12 else None
        # At a degenerate vertex, floats can go from basis to basis almost without end.
        most = tolerances.MANY_PIVOTS + 4 * program.size if self.numbers.is_float else np.inf
        return minimize(program, self.x if start is None else start, most)

    def ranges(self) -> tuple[Array, Array]:
        """The least and greatest value of each variable: two linear programs apiece."""
        box, least, most = self.program.box, self.x.copy(), self.x.copy()
        for i in track(range(0 if self.is_point else len(self.x)), "Bounding each α"):
            for sign in (1, -1):
                if (box.can_fall(least) if sign > 0 else box.can_rise(most))[i]:
                    direction = self.numbers.zeros(len(self.x))
                    direction[i] = self.numbers.number(sign)
                    vertex = self._lowest(direction)
                    least, most = np.minimum(least, vertex), np.maximum(most, vertex)
        return least, most

    def _lowest(self, direction: Array) -> Array:
        return minimize(replace(self.program, linear=direction), self.x).snapped()


def _column_basis(columns: Array, numbers: Arithmetic) -> Array:
    """Independent columns with the same span; in floats, orthonormal ones."""
    if not numbers.is_float:
        return columns[:, numbers.extend_basis(columns.T, columns.T[:0])]
    sizes = np.abs(columns).max(axis=0, initial=0)
    vectors, values, _ = np.linalg.svd(columns / np.where(sizes, sizes, 1), full_matrices=False)
    return vectors[:, values > tolerances.POLYTOPE_RANK_CUT * values.max(initial=0)]


def _on_the_likely_face(program: Program, feasible: Array) -> Array | None:
    """A feasible start that saves a pivot for each variable, if floats can find one."""
    numbers, box = program.numbers, program.box
    columns = _column_basis(floats(program.columns), FLOATS)
    rounded = Program(
        FLOATS,
        np.zeros(program.size),
        replace(box, lower=floats(box.lower), upper=floats(box.upper)),
        columns,
        floats(feasible) @ columns,
        np.ones(columns.shape[1]),
        diagonal=floats(program.diagonal),
    )
    near = newton_guess(rounded, np.zeros(program.size), np.zeros(columns.shape[1]), sigma=1e9)
    x = box.nearest(near, numbers)
    # The least change to the variables inside the box that meets the equalities.
    inside = np.flatnonzero(box.interior(x))
    rows = program.columns[inside]
    used = numbers.extend_basis(rows.T, rows.T[:0]) if rows.size else inside[:0]
    if len(used):
        rows, unmet = rows[:, used], (program.target - numbers.dot(x, program.columns))[used]
        x[inside] += numbers.dot(rows, numbers.factor(numbers.dot(rows.T, rows))(unmet))
    off = np.append(box.clip(x) - x, program.target - numbers.dot(x, program.columns))
    noise = numbers.eps**tolerances.POLYTOPE_NOISE_POWER * np.abs(floats(x)).max()
    return None if numbers.exceeds(abs(off), noise).any() else box.clip(x)
