"""The rows of a Gram matrix, computed when they are first needed and kept for their next use."""

from functools import reduce

import numpy as np

from svm_qp.data import limits
from svm_qp.data.arithmetic import Arithmetic, Filler, floats
from svm_qp.data.kernels.blocks import sub_block
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.parallel import map_blocks
from svm_qp.data.points import row_blocks


class KeptRows:
    """As many rows as fit in `table`, whose memory is taken only as it fills.

    Past `roomy` rows, those that were used longest ago make way for new ones, unless the rows in
    use need the room. Most of the old ones belong to variables that have reached a bound.
    """

    def __init__(
        self,
        table: Array,
        numbers: Arithmetic,
        fill: Filler,
        features: int,
        threaded: bool,
        roomy: int,
    ) -> None:
        self.table, self.numbers, self.width = table, numbers, table.shape[1]
        self._fill, self._features, self._threaded, self._roomy = fill, features, threaded, roomy
        self._slots, self._filled = np.full(self.width, -1), 0
        self._last_used, self._uses = np.zeros(self.width, dtype=int), 0

    @classmethod
    def whole(cls, matrix: Array, numbers: Arithmetic) -> "KeptRows":
        """Every row of a matrix that is at hand."""
        kept = cls(matrix, numbers, lambda rows, columns: matrix[rows][:, columns], 0, False, 0)
        kept._slots, kept._filled = np.arange(len(matrix)), len(matrix)
        return kept

    def has(self, rows: Indices) -> Array:
        return self._slots[rows] >= 0

    def block(self, rows: Indices) -> Array | None:
        """The square block on these rows, or None if they do not all fit."""
        fits = self._keep(rows)
        return sub_block(self.table, self._slots[rows], rows) if fits else None

    def combine(self, rows: Indices, weights: Array) -> Array:
        """K[:, rows] @ weights, for a vector or a matrix of weights."""
        weights = weights.astype(self.table.dtype, copy=False)
        if self._keep(rows):
            return self._from_table(self._slots[rows], weights)
        kept = self.has(rows)
        total = self._from_table(self._slots[rows[kept]], weights[kept])
        return total + self._afresh(rows[~kept], weights[~kept])

    def _from_table(self, slots: Indices, weights: Array) -> Array:
        if self.numbers.is_float and 6 * len(slots) > self._filled:
            # Reading every kept row in order beats copying out a sixth of them.
            padded = np.zeros((self._filled, *weights.shape[1:]), weights.dtype)
            padded[slots] = weights
            return floats(padded.T @ self.table[: self._filled]).T
        total = self.numbers.zeros(*weights.shape[1:], self.width)
        for part in row_blocks(len(slots), self.width, "Multiplying by the Gram matrix"):
            total += self.numbers.dot(weights[part].T, self.table[slots[part]])
        return total.T

    def _afresh(self, rows: Indices, weights: Floats) -> Floats:
        def block(part: slice) -> Floats:
            return floats(weights[part].T @ self._fill(rows[part], slice(None))).T

        shape = len(rows), self.width
        return reduce(np.add, map_blocks(block, shape, self._features, "Evaluating f"))

    def _keep(self, rows: Indices) -> bool:
        """Compute and store the new ones among these rows. False if there is no room for all."""
        if self._filled == self.width:
            return True
        self._uses += 1
        self._last_used[rows] = self._uses
        new = rows[~self.has(rows)]
        if len(new) == 0:
            return True
        if not self.numbers.is_float:
            limits.EXACT_CELLS.check((self._filled + len(new)) * self.width)
        slots = self._free_slots(len(new), len(rows))
        stored, shape = new[: len(slots)], (len(slots), self.width)

        def store(part: slice) -> None:
            self.table[slots[part]] = self._fill(stored[part], slice(None))

        map_blocks(store, shape, self._features, "Computing the Gram matrix", self._threaded)
        self._slots[stored], self._filled = slots, int(slots.max(initial=self._filled - 1)) + 1
        return len(stored) == len(new)

    def _free_slots(self, wanted: int, in_use: int) -> Indices:
        size = min(len(self.table), max(self._roomy, 3 * in_use // 2))
        fresh = np.arange(self._filled, min(self._filled + wanted, size))
        if len(fresh) == wanted:
            return fresh
        idle = np.flatnonzero((self._slots >= 0) & (self._last_used < self._uses))
        oldest = idle[np.argsort(self._last_used[idle], kind="stable")[: wanted - len(fresh)]]
        slots, self._slots[oldest] = np.append(fresh, self._slots[oldest]), -1
        return slots
