"""Telling class labels from a column that was taken for them by mistake."""

from numbers import Real
from typing import Any

import numpy as np

from svm_qp.data.errors import InputError
from svm_qp.data.labels import list_labels
from svm_qp.data.numbers import Indices


def refuse_measurements(classes: tuple[Any, ...], codes: Indices) -> None:
    """Refuse labels that are a quantity or a name of each row, and no classes."""
    count, has_loners = len(classes), np.bincount(codes).min() == 1
    numeric = all(isinstance(label, Real) for label in classes)
    fractional = numeric and any(label % 1 for label in classes)
    mostly_distinct = count > max(5, len(codes) / 2)
    scattered = has_loners and count > (2 if fractional else 20)
    if mostly_distinct or (numeric and scattered) or (fractional and count > 10):
        kind = "a continuous quantity" if numeric else "names of the rows"
        raise InputError(
            f"The labels take {count:,} values in {len(codes):,} rows ({list_labels(classes)}), "
            f"so they look like {kind}, not classes. Choose another label column, or group the "
            "values into classes."
        )
