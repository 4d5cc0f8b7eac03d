"""All optimal α: whether there is only one, the one of least norm, and each αᵢ's range.

β is unique, so two optimal α differ only on the margin points, and there only in ways that leave
Σaᵢφ(xᵢ) and Σaᵢ as they are. That makes the optimal α a polytope.
"""

from dataclasses import replace

import numpy as np

from svm_qp.data.arithmetic import FLOATS, floats
from svm_qp.data.numbers import Array, Indices
from svm_qp.data.progress import track
from svm_qp.solving.newton import newton_guess
from svm_qp.solving.pivoting import NOISE, minimize
from svm_qp.solving.program import Box, Program


class OptimalSet:
    """The polytope, in the signed multipliers of the points `on_margin`."""

    def __init__(self, program: Program, x: Array, on_margin: Indices) -> None:
        self.numbers, self.x = program.numbers, x[on_margin]
        columns = program.columns[on_margin]
        if program.gram is not None:
            gram, large = program.gram, self.numbers.is_float and len(on_margin) > 100
            table = gram.thin_factor(on_margin, len(on_margin)) if large else gram.block(on_margin)
            columns = np.hstack([columns, table])
        columns = self._basis(columns)
        self.is_point = columns.shape[1] == len(on_margin)
        self.program = Program(
            self.numbers,
            self.numbers.zeros(len(on_margin)),
            program.box[on_margin],
            columns,
            self.numbers.dot(self.x, columns),
            np.abs(floats(columns)).max(axis=0, initial=0),
        )

    def _basis(self, columns: Array) -> Array:
        if not self.numbers.is_float:
            return columns[:, self.numbers.extend_basis(columns.T, columns.T[:0])]
        sizes = np.abs(columns).max(axis=0, initial=0)
        vectors, values, _ = np.linalg.svd(columns / np.where(sizes, sizes, 1), full_matrices=False)
        return vectors[:, values > 1e-11 * values.max(initial=0)]

    def is_unique(self) -> bool:
        """Unique if the variables inside the box are independent and none can leave a bound."""
        box, columns = self.program.box, self.program.columns
        if self.is_point:
            return True
        inside = columns[box.interior(self.x)]
        if len(inside) > columns.shape[1]:
            return False
        if len(inside) and len(self.numbers.extend_basis(inside, inside[:0])) < len(inside):
            return False
        inward = box.can_rise(self.x).astype(int) - box.can_fall(self.x)
        farthest = self._lowest(self.numbers.array(-inward))
        noise = NOISE * self.numbers.eps**0.75 * np.abs(floats(self.x)).max()
        return not self.numbers.exceeds(abs(farthest - self.x), noise).any()

    def least_norm(self, weights: Array) -> Array:
        """The minimiser of Σaᵢ²/wᵢ, which treats a weight of 2 like a repeated point."""
        program = replace(self.program, diagonal=1 / weights)
        point = minimize(program, self._start_near_least_norm(program))
        return point.snapped()

    def _start_near_least_norm(self, program: Program) -> Array:
        """A feasible point on the face that Newton's method points to, or else the one we have."""
        if program.size <= 12 or len(program.target) == 0:
            return self.x
        numbers, box = self.numbers, program.box
        rough = OptimalSet.__new__(OptimalSet)
        rough.numbers = FLOATS
        columns = rough._basis(floats(program.columns))
        lower, upper = box.limits
        in_floats = Program(
            FLOATS,
            np.zeros(program.size),
            Box(floats(box.lower), floats(box.upper), box.has_lower, box.has_upper),
            columns,
            floats(self.x) @ columns,
            np.ones(columns.shape[1]),
            diagonal=floats(program.diagonal),
        )
        zero = np.zeros(program.size)
        near = newton_guess(in_floats, zero, np.zeros(columns.shape[1]), 1e9)
        # Lean towards the known feasible point, so that a tiny correction stays in the box.
        x = np.where(
            near <= lower, box.lower, np.where(near >= upper, box.upper, numbers.array(near))
        )
        inside = np.flatnonzero(box.interior(x))
        rows = program.columns[inside]
        used = numbers.extend_basis(rows.T, rows.T[:0]) if len(inside) else inside
        if len(used):
            rows = rows[:, used]
            unmet = (program.target - numbers.dot(x, program.columns))[used]
            x[inside] += numbers.dot(rows, numbers.factor(numbers.dot(rows.T, rows))(unmet))
        noise = numbers.eps**0.75 * np.abs(floats(x)).max()
        off = np.append(abs(box.clip(x) - x), abs(program.target - numbers.dot(x, program.columns)))
        return self.x if numbers.exceeds(off, noise).any() else box.clip(x)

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
