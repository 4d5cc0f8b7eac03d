"""The certified answer, in the terms that each formulation is compared in."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.numbers import Floats, Indices
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.solution import Solution
from svm_qp.solving.literal.building import in_feature_space
from svm_qp.solving.literal.catalogue import CLASSIFIERS, DUALS, M_FORMS

_EXACT = 1e-8
"""What the certified answer must meet, beyond what rounding can cause."""


class Reference:
    """With a nonlinear kernel, `X` and `beta` are coordinates in feature space."""

    def __init__(self, fit: Solution) -> None:
        self.fit, self.linear = fit, in_feature_space(fit.problem)
        self.X, self.y = self.linear.data.X, fit.data.y
        self.weights = fit.problem.weight_column.floats[:, 0]
        self.beta = self.normal(fit.alpha) if fit.beta is None else fit.beta

    def normal(self, alpha: Floats) -> Floats:
        """Σαᵢyᵢxᵢ."""
        return (alpha * self.y) @ self.X

    def problem(self, name: str) -> SvmProblem:
        """What this formulation must be given to have the same answer: a cost, or a budget."""
        problem = self.fit.problem if name == "kernel-dual" else self.linear
        if self.fit.cost is None:
            return problem
        if "budget" in CLASSIFIERS[name]:
            return problem.with_budget(Fraction(self.fit.budget))
        return problem.with_cost(Fraction(self.fit.cost))

    def value(self, name: str, squared_norm: float) -> float:
        """The optimal value that the chapter gives this formulation."""
        if name in M_FORMS:
            return squared_norm**-0.5
        if name == "nearest-hulls":
            return 4 / squared_norm
        return squared_norm / 2 if name == "budget" else self.fit.objective

    @cached_property
    def margin_vectors(self) -> Indices:
        """The points with 0 < α < cost, each of which gives β₀."""
        fit = self.fit
        if fit.cost is None or fit.problem.squared_slack:
            return fit.support
        return np.flatnonzero((fit.alpha > 0) & (fit.alpha < fit.cost * self.weights * (1 - 1e-12)))

    @cached_property
    def cost_range(self) -> tuple[float, float]:
        least, most = self.fit.cost_range()
        return float(least), float(most)

    def tolerance(self, name: str) -> float:
        """How closely float64 can state the certified answer in this formulation.

        A formulation that reaches f through α adds terms as large as Σαⱼ·K(xᵢ, xⱼ), which on
        unscaled data can be many digits larger than their sum.
        """
        fit, lengths = self.fit, np.linalg.norm(self.X, axis=1)
        if fit.beta is not None and name not in (*DUALS, "nearest-hulls"):
            beta, terms = self.beta, (np.abs(self.X) @ np.abs(self.beta)).max()
        else:
            beta, terms = self.normal(fit.alpha), lengths.max() * (fit.alpha @ lengths)
        drift = np.abs(self.y * (self.X @ beta + fit.beta0) - fit.functional_margins).max()
        return float(_EXACT + 10 * (drift + FLOATS.eps * (terms + abs(fit.beta0))))
