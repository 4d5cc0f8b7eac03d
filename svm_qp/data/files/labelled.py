"""Observations with their labels, and an account of how they were read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_qp.data.document import Block, Paragraph
from svm_qp.data.errors import InputError
from svm_qp.data.labels import encode_labels, find_label, list_labels
from svm_qp.data.numbers import Array
from svm_qp.data.points import Points
from svm_qp.data.result import Result
from svm_qp.data.scaling import Scaler


@dataclass(frozen=True, eq=False, repr=False)
class LabelledData(Result):
    """Unpacks as `X, y`. Pass `points` for X to keep the columns' names in the results."""

    source: str
    points: Points
    y: Array
    notes: tuple[str, ...]
    """Every choice that was made in reading, a sentence each."""
    weights: Array | None = None
    folds: Array | None = None
    """The columns that were set aside for these purposes, if any."""
    scaler: Scaler | None = None
    """What to apply to new points, if the columns were standardized."""

    def __post_init__(self) -> None:
        self.y.flags.writeable = False

    @property
    def X(self) -> Array:
        """Floats, or Fractions if the file has a number that no float spells, such as 1/3."""
        return self.points.floats.copy() if self.points.typed is None else self.points.fractions()

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.points.names or tuple(f"x{j + 1}" for j in range(self.points.shape[1]))

    @property
    def classes(self) -> tuple[Any, ...]:
        return encode_labels(self.y, len(self.y))[0]

    def __iter__(self) -> Iterator[Array]:
        return iter((self.X, self.y.copy()))

    def standardized(self) -> "LabelledData":
        scaler = Scaler.fit(self.points)
        note = "Each column is standardized to mean 0 and standard deviation 1."
        return replace(self, points=scaler(self.points), notes=(*self.notes, note), scaler=scaler)

    def of_classes(self, labels: Sequence[Any]) -> "LabelledData":
        """Only the rows of these classes."""
        classes, codes = encode_labels(self.y, len(self.y))
        chosen = sorted({find_label(label, classes, "A chosen class") for label in labels})
        if len(chosen) < 2:
            raise InputError(f"Choose at least two of the classes {list_labels(classes)}.")
        rows, names = np.isin(codes, chosen), list_labels(tuple(classes[code] for code in chosen))
        note = f"Only the classes {names} are kept, and observations are counted among them."
        columns = {name: getattr(self, name) for name in ("points", "y", "weights", "folds")}
        kept = {name: column[rows] for name, column in columns.items() if column is not None}
        return replace(self, notes=(*self.notes, note), **kept)

    def describe(self) -> Sequence[Block]:
        (n, p), classes = self.points.shape, self.classes
        size = f"{n:,} rows, {p:,} feature{'s' * (p > 1)}, {len(classes):,} classes"
        return [
            Paragraph(" ".join([f"{self.source}: {size} ({list_labels(classes)}).", *self.notes]))
        ]
