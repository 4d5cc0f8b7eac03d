"""The KKT check. It reads only the problem and a candidate, and trusts no solver's state."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import FLOATS, Arithmetic, floats
from svm_qp.data.kernels import Linear
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.problem import SvmProblem


@dataclass(frozen=True, eq=False)
class Candidate:
    """A claimed optimum. Left out, β is Σαᵢyᵢxᵢ and ξ the least slack that is feasible."""

    alpha: Any
    beta0: Any
    beta: Any = None
    slack: Any = None
    cost: Any = None
    """For a budget problem: the multiplier of the budget constraint."""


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


def check_conditions(
    problem: SvmProblem, candidate: Candidate, numbers: Arithmetic = FLOATS, tolerance: float = 0
) -> KktReport:
    """Judge a candidate, with mᵢ = yᵢf(xᵢ) and μᵢ = cost·wᵢ − αᵢ, by

        stationarity              β = Σαᵢyᵢxᵢ,  Σαᵢyᵢ = 0
        feasibility               mᵢ ≥ 1 − ξᵢ,  ξᵢ ≥ 0,  αᵢ ≥ 0,  μᵢ ≥ 0
        complementary slackness   αᵢ(mᵢ − 1 + ξᵢ) = 0,  μᵢξᵢ = 0

    With squared slack, αᵢ = 2·cost·wᵢξᵢ replaces the conditions on μ. In rationals and with no
    tolerance, passing is a proof of optimality.
    """
    conditions = []

    def require(
        name: str, formula: str, over: str | None, excess: Any, scale: Any, rounding: Any = 0
    ) -> None:
        """`excess` must not be positive."""
        excess = np.atleast_1d(excess)
        allowed = (tolerance + 8 * numbers.eps) * scale + rounding
        broken = numbers.exceeds(excess, allowed)
        residuals = np.maximum(floats(excess), 0)
        relative = residuals / np.maximum(scale, 1e-300)
        worst = int(relative.argmax())  # a NaN counts as the largest
        conditions.append(
            Condition(
                name,
                formula,
                over,
                len(excess),
                np.flatnonzero(broken | np.isnan(relative)),
                float(residuals[worst]),
                float(allowed[worst] if np.ndim(allowed) else allowed),
                float(relative[worst]),
                worst,
            )
        )

    y, alpha = problem.data.y, numbers.array(candidate.alpha)
    beta0, sizes = numbers.number(candidate.beta0), np.abs(floats(alpha))
    cost = candidate.cost if problem.cost is None else problem.cost
    f = _Function(problem, alpha * y, candidate.beta, beta0, numbers)
    shortfall = 1 - y * f.values
    if cost is None:
        slack = numbers.zeros(len(y))
    elif candidate.slack is None:
        slack = np.where(numbers.exceeds(shortfall, f.rounding), shortfall, numbers.number(0))
    else:
        slack = numbers.array(candidate.slack)
    room, reach = slack - shortfall, 1 + np.abs(floats(slack))
    largest, total = sizes.max(), sizes.sum()

    if f.mismatch is not None:
        formula = r"\beta = \sum_i \alpha_i y_i x_i"
        require("stationarity in β", formula, "feature", abs(f.mismatch), f.spread * total)
    if problem.intercept:
        balance = abs((alpha * y).sum())
        require("stationarity in β₀", r"\sum_i \alpha_i y_i = 0", None, balance, total)
    else:
        require("no intercept", r"\beta_0 = 0", None, abs(beta0), 1)
    with_slack = ("", "") if cost is None else (r" - \xi_i", r" + \xi_i")
    formula = rf"y_i f(x_i) \ge 1{with_slack[0]}"
    require("margin feasibility", formula, "point", -room, reach, f.rounding)
    require("α ≥ 0", r"\alpha_i \ge 0", "point", -alpha, largest)
    formula = rf"\alpha_i (y_i f(x_i) - 1{with_slack[1]}) = 0"
    product = abs(alpha * room)
    require("margin slackness", formula, "point", product, largest * reach, sizes * f.rounding)

    primal, dual = f.primal_norm / 2, alpha.sum() - f.dual_norm / 2
    if cost is not None:
        weights = numbers.array(problem.weight_column)[:, 0]
        price = weights * numbers.number(cost)
        cap = "C" if problem.weights is None else "C w_i"
        require("ξ ≥ 0", r"\xi_i \ge 0", "point", -slack, 1)
        if problem.squared_slack:
            excess, rounding = abs(alpha - 2 * price * slack), 2 * floats(price) * f.rounding
            formula = rf"\alpha_i = 2 {cap} \xi_i"
            require("stationarity in ξ", formula, "point", excess, largest, rounding)
            primal += (price * slack * slack).sum()
            dual -= (alpha * alpha / np.where(price > 0, 4 * price, 1)).sum()
        else:
            mu, scale = price - alpha, floats(price)
            scale = np.where(scale > 0, scale, largest)
            require("μ ≥ 0", rf"\mu_i = {cap} - \alpha_i \ge 0", "point", -mu, scale)
            require("slack slackness", r"\mu_i \xi_i = 0", "point", abs(mu * slack), scale * reach)
            primal += (price * slack).sum()
        if problem.budget is not None:
            excess = abs((weights * slack).sum() - numbers.number(problem.budget))
            scale = floats(weights) @ (reach * (sizes > 0))
            require("budget spent", r"\sum_i \xi_i = \text{budget}", None, excess, scale)
    size, blur = max(abs(float(primal)), abs(float(dual))), np.sum(sizes * f.rounding)
    formula = r"\text{primal} = \text{dual}"
    require("duality gap", formula, None, abs(primal - dual), size, blur)
    return KktReport(tuple(conditions), float(primal), float(dual))


class _Function:
    """f at every point, computed afresh from the data, and ‖β‖² as each side sees it."""

    def __init__(
        self, problem: SvmProblem, signed: Array, beta: Any, beta0: Any, numbers: Arithmetic
    ) -> None:
        X, kernel = numbers.array(problem.data.points), problem.kernel
        self.mismatch: Array | None = None
        self.rounding: Floats | float = 0.0
        if isinstance(kernel, Linear):
            combination = numbers.dot(signed, X)
            used = combination if beta is None else numbers.array(beta)
            self.values = numbers.dot(X, used) + beta0
            self.primal_norm, self.dual_norm = used @ used, combination @ combination
            # A constant column must not set the scale to 0, so this is not centred.
            self.spread = problem.data.points.column_sizes
            size = self.spread @ np.abs(floats(used))
            if beta is None:
                size += self.spread @ self.spread * np.linalg.norm(floats(signed))
            else:
                self.mismatch = used - combination
        else:
            support = np.flatnonzero(signed)
            pull = kernel.combine(X, X[support], signed[support], numbers)
            self.values = pull + beta0
            self.primal_norm = self.dual_norm = signed @ pull
            sizes = kernel.sizes(problem.data.X) if numbers.eps else 0
            size = sizes * np.linalg.norm(sizes * floats(signed))
        self.rounding = 8 * numbers.eps * (size + abs(float(beta0)) + 1)
