"""What the walk along the path records of each stretch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.solving.dual import Dual

OUTSIDE, ON, INSIDE = range(3)
"""The positions in `Place` that a point can have along a stretch."""


@dataclass(frozen=True, eq=False)
class Leg:
    """An optimum that passed the KKT check, and the places that hold from there to the next.

    Attributes:
        cost, end: Where it starts and ends, as fractions. The last leg ends at 0 or at None.
        alpha, squared_norm, budget: The optimum at `cost`.
        places: OUTSIDE, ON or INSIDE for each observation.
        error: A bound on the relative error of `end`, `squared_norm` and `budget`.
    """

    cost: Any
    end: Any
    alpha: Floats
    squared_norm: float
    budget: float
    places: Array
    error: float = 0

    @property
    def margin(self) -> float:
        return self.squared_norm**-0.5 if self.squared_norm > 0 else np.inf


def conditions(
    dual: Dual, places: Array, margin: Indices, a: Array, residuals: Array, caps: Array
) -> tuple[Array, Indices, Indices]:
    """The lines that must not be negative, with each one's point and where that goes at 0.

    From the lines of a and of its caps on the `margin`, and of f − y everywhere. First come the
    points off the margin, then α and then the room under its cap.
    """
    off, y = np.flatnonzero((places != ON) & (dual.weights > 0)), dual.y.astype(a.dtype)
    sides, alpha = np.where(places[off] == OUTSIDE, y[off], -y[off]), a * y[margin]
    lines = np.hstack([residuals[:, off] * sides, alpha, caps - alpha])
    targets = np.repeat([ON, OUTSIDE, INSIDE], [len(off), len(margin), len(margin)])
    return lines, np.concatenate([off, margin, margin]), targets


def error_at_start(norm: float, norm_rounding: float, slack: float, slack_errors: Floats) -> float:
    """A bound on the relative error of ‖β‖² and of the total slack."""
    norm_error = norm_rounding / norm if norm else 0
    slack_error = float(np.linalg.norm(slack_errors)) / max(slack, 1)
    return tolerances.BOUND_ERRORS * max(norm_error, slack_error)
