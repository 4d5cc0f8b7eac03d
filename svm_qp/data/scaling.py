"""Standardizing: each column to mean 0 and standard deviation 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data.numbers import Floats
from svm_qp.data.points import Points, as_points


@dataclass(frozen=True, eq=False)
class Scaler:
    """x ↦ (x − mean)/deviation. The deviation divides by n, as scikit-learn's does."""

    mean: Floats
    deviation: Floats

    @classmethod
    def fit(cls, X: Any) -> "Scaler":
        """A constant column becomes all zeros."""
        values = as_points(X).floats
        constant = values.min(axis=0) == values.max(axis=0)
        mean = np.where(constant, values[0], values.mean(axis=0))
        return cls(mean, np.where(constant, 1, values.std(axis=0)))

    def __call__(self, X: Any) -> Points:
        points = as_points(X)
        return as_points((points.floats - self.mean) / self.deviation, names=points.names)


def standardize(X: Any) -> Floats:
    """X with each column at mean 0 and standard deviation 1."""
    points = as_points(X)
    return Scaler.fit(points)(points).floats.copy()
