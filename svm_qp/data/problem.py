"""One validated support vector problem: the data and every choice that changes its answer."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from svm_qp.data.arguments import KernelLike, Labels, Observations, Weights, checked_keywords
from svm_qp.data.dataset import Dataset, as_dataset
from svm_qp.data.errors import InputError
from svm_qp.data.kernels import Kernel
from svm_qp.data.labels import find_label
from svm_qp.data.numbers import Array, Indices, Number, to_fraction, to_positive
from svm_qp.data.points import Points, as_points
from svm_qp.data.training_kernel import kernel_for


@dataclass(frozen=True, eq=False)
class SvmProblem:
    """With neither `cost` nor `budget` this is the hard margin.

    `weights` is a column of wᵢ ≥ 0, or None for all ones. The total slack is Σwᵢξᵢ, or Σwᵢξᵢ²
    with `squared_slack`.
    """

    data: Dataset
    kernel: Kernel
    cost: Fraction | None = None
    budget: Fraction | None = None
    intercept: bool = True
    weights: Points | None = None
    squared_slack: bool = False

    @property
    def is_hard(self) -> bool:
        return self.cost is None and self.budget is None

    @cached_property
    def weight_column(self) -> Points:
        return Points(np.ones((self.data.n, 1))) if self.weights is None else self.weights

    def only_members(self) -> Array:
        """Flags for the rows that alone give their class any weight."""
        counted, codes = self.weight_column.floats[:, 0] > 0, self.data.codes
        return counted & (np.bincount(codes[counted])[codes] == 1)

    def with_cost(self, cost: Fraction | None) -> "SvmProblem":
        return replace(self, cost=cost, budget=None)

    def with_budget(self, budget: Fraction) -> "SvmProblem":
        return replace(self, cost=None, budget=budget)

    def __getitem__(self, rows: Any) -> "SvmProblem":
        """The same problem on some of its rows."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, data=self.data[rows], weights=weights)


@checked_keywords
def pose(
    X: Observations,
    y: Labels,
    *,
    cost: Number | None = None,
    budget: Number | None = None,
    kernel: KernelLike | None = None,
    intercept: bool = True,
    weights: Weights | None = None,
    squared_slack: bool = False,
    positive: Hashable | None = None,
) -> SvmProblem:
    """Validate what a user gave. `svm_qp.solve` explains each keyword."""
    for name, flag in (("intercept", intercept), ("squared_slack", squared_slack)):
        if not isinstance(flag, bool | int | np.bool_):
            raise InputError(f"{name} must be True or False, not {flag!r}.")
    if cost is not None and budget is not None:
        raise InputError("Give a cost or a budget, not both: each decides the other.")
    if squared_slack and cost is None:
        raise InputError("Squared slack needs a cost: it minimises ½‖β‖² + cost·Σξ².")
    if weights is not None and cost is None and budget is None:
        raise InputError("Weights price the slack, and the hard margin has none. Give a cost.")
    data = as_dataset(X, y, positive)
    kernel = kernel_for(kernel, data.points)
    kernel.check(data.points)
    return SvmProblem(
        data,
        kernel,
        None if cost is None else to_positive(cost, "The cost"),
        None if budget is None else to_fraction(budget, "The budget"),
        bool(intercept),
        None if weights is None else as_weights(weights, data.classes, data.codes),
        bool(squared_slack),
    )


def as_weights(weights: Any, classes: tuple[Any, ...], codes: Indices) -> Points:
    """One weight a point, from a list, a {label: weight} mapping or "balanced"."""
    if isinstance(weights, str) and weights == "balanced":
        by_class = [Fraction(len(codes), len(classes) * int(count)) for count in np.bincount(codes)]
        return as_points(by_class)[codes]
    if isinstance(weights, Mapping):
        by_class = [Fraction(1)] * len(classes)
        for label, weight in weights.items():
            code = find_label(label, classes, "A class in weights")
            by_class[code] = to_positive(weight, f"The weight of class {label!r}")
        return as_points(by_class)[codes]
    forms = 'Give one weight a row, a {label: weight} mapping or "balanced".'
    if np.isscalar(weights):
        raise InputError(f"weights is {weights!r}. {forms}")
    column = as_points(weights, "weights")
    if column.shape != (len(codes), 1):
        size = column.floats.size
        raise InputError(f"weights has {size} values but X has {len(codes)} rows. {forms}")
    values = column.floats[:, 0]
    if values.min() < 0:
        raise InputError(f"The weight in row {values.argmin() + 1} is negative. Use 0 or more.")
    for code, label in enumerate(classes):
        if not values[codes == code].any():
            raise InputError(
                f"Every weight in class {label!r} is zero. Give one a positive weight."
            )
    return column
