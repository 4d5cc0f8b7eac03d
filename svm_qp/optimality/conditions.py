"""Optimality conditions as they are reported: each with its residual and what was allowed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import Arithmetic, floats
from svm_qp.data.numbers import Indices


@dataclass(frozen=True, eq=False)
class Condition:
    """One KKT condition, with an entry for each point or feature, or a single one.

    An entry holds if residual ≤ tolerance·scale + what rounding alone can cause.
    """

    name: str
    formula: str
    """In TeX."""
    over: str | None
    """"point", "feature" or None."""
    size: int
    violations: Indices
    residual: float
    """At the entry that is worst for its scale, as are `allowed` and `relative`."""
    allowed: float
    relative: float
    worst: int

    @property
    def holds(self) -> bool:
        return len(self.violations) == 0


@dataclass(frozen=True, eq=False)
class KktReport:
    conditions: tuple[Condition, ...]
    primal: float
    dual: float

    @property
    def passed(self) -> bool:
        return all(condition.holds for condition in self.conditions)

    @property
    def failed(self) -> tuple[str, ...]:
        return tuple(condition.name for condition in self.conditions if not condition.holds)

    @property
    def gap(self) -> float:
        """|primal − dual| relative to the larger."""
        return self["duality gap"].relative

    def __getitem__(self, name: str) -> Condition:
        return {condition.name: condition for condition in self.conditions}[name]


class Checklist:
    """Collects conditions that are judged at one tolerance."""

    def __init__(self, numbers: Arithmetic, tolerance: float) -> None:
        self.numbers, self.tolerance = numbers, tolerance + 8 * numbers.eps
        self.conditions: list[Condition] = []

    def require(
        self, name: str, formula: str, over: str | None, excess: Any, scale: Any, rounding: Any = 0
    ) -> None:
        """`excess` must not be positive."""
        excess = np.array(excess, copy=None, ndmin=1)
        residuals, allowed = floats(excess), self.tolerance * scale + rounding
        relative = residuals / (scale + 1e-300)
        worst = int(relative.argmax())  # a NaN counts as the largest
        fine = residuals <= allowed if self.tolerance else excess <= 0
        self.conditions.append(
            Condition(
                name,
                formula,
                over,
                len(excess),
                (~fine).nonzero()[0],
                max(float(residuals[worst]), 0.0) + 0.0,
                float(allowed[worst] if isinstance(allowed, np.ndarray) else allowed),
                max(float(relative[worst]), 0.0) + 0.0,
                worst,
            )
        )
