"""Square blocks of a Gram matrix, computed or copied in pieces that fit the processor's cache."""

import numpy as np

from svm_qp.data.arithmetic import Filler
from svm_qp.data.numbers import Array, Indices
from svm_qp.data.parallel import map_blocks
from svm_qp.data.points import row_blocks


def symmetric_block(
    fill: Filler, rows: Indices, features: int, threaded: bool, dtype: np.dtype | type = float
) -> Array:
    """The block on these rows and the same columns. Its upper half is copied from the lower."""
    block = np.empty((len(rows), len(rows)), dtype)

    def strip(part: slice) -> None:
        block[part, : part.stop] = values = fill(rows[part], rows[: part.stop])
        block[: part.start, part] = values[:, : part.start].T

    # Strips must be low, or else most of the block lies in the squares along its diagonal.
    height = max(len(rows) // 6, 60)
    map_blocks(strip, block.shape, features, "Computing the Gram matrix", threaded, height)
    return block


def sub_block(matrix: Array, rows: Indices, columns: Indices) -> Array:
    """A copy of matrix[rows][:, columns], several times as fast as indexing gives it."""
    width = matrix.shape[1]
    if len(rows) * width <= 50_000:
        return matrix.take(rows, axis=0).take(columns, axis=1)
    if 8 * len(columns) < width:
        return matrix.take(rows[:, None] * width + columns)
    block = np.empty((len(rows), len(columns)), matrix.dtype)
    for part in row_blocks(len(rows), width, "Building a block"):
        # With any other mode, `take` copies its output once more.
        matrix.take(rows[part], axis=0).take(columns, axis=1, out=block[part], mode="wrap")
    return block
