"""Feature columns as one matrix: numbers as they are, categories one-hot."""

import numpy as np

from svm_qp.data import limits
from svm_qp.data.files.columns import list_places
from svm_qp.data.files.contents import Contents, as_labels, as_numbers
from svm_qp.data.files.spelling import Spelling
from svm_qp.data.numbers import Array
from svm_qp.data.points import Points, as_points, check_shape
from svm_qp.data.progress import track


def encode_features(
    features: list[Contents], rows: Array | slice, spelling: Spelling
) -> tuple[Points, list[str]]:
    """The chosen rows, with a 0/1 column for every value of a category; and a note on those."""
    parts, names, encoded = [], [], []
    for number, feature in enumerate(track(features, "Reading the columns"), start=1):
        column = feature.column[rows]
        name = column.name or f"x{number}"
        if feature.is_numeric and not feature.categorical:
            parts.append(as_numbers(column, spelling))
            names.append(name)
            continue
        values, codes = np.unique(as_labels(column, spelling), return_inverse=True)
        check_shape(len(codes), len(parts) + len(values))
        parts += [codes == code for code in range(len(values))]
        names += [f"{name}={value}" for value in values]
        encoded.append(f"{name} ({len(values):,} value{'s' * (len(values) > 1)})")
    if any(part.dtype == object for part in parts):
        limits.EXACT_CELLS.check(len(parts) * len(parts[0]))
    named = encoded or any(feature.column.name for feature in features)
    points = as_points(np.array(parts).T, names=names if named else None)
    return points, [f"One-hot encoded: {list_places('column', encoded)}."] if encoded else []
