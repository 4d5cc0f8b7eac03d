"""The KKT check. It reads only the problem and a candidate, and trusts no solver's state."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, Arithmetic, floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.problem import SvmProblem
from svm_qp.optimality.conditions import Checklist, KktReport
from svm_qp.optimality.kernel_sums import GramTable, KernelSum


@dataclass(frozen=True, eq=False)
class Candidate:
    """A claimed optimum. Left out, β is Σαᵢyᵢxᵢ and ξ the least slack that is feasible."""

    alpha: Any
    beta0: Any
    beta: Any = None
    slack: Any = None
    cost: Any = None
    """For a budget problem: the multiplier of the budget constraint."""


class Shared(NamedTuple):
    """Work on the distinct points that is done already, and each observation's place among them."""

    sums: KernelSum | GramTable
    position: Indices

    def scores(self, problem: SvmProblem, signed: Floats) -> Floats | None:
        """K @ signed, unless the work is for another problem or its rounding could matter."""
        sums, position = self
        if sums.kernel is not problem.kernel or not np.array_equal(
            sums.X[position], problem.data.X
        ):
            return None
        weights = floats(np.bincount(position, signed))
        rounding = FLOATS.eps * sums.sizes.max() * np.linalg.norm(sums.sizes * weights)
        return sums.at(weights)[position] if rounding <= tolerances.SHARED_SUM_ROUNDING else None


def check_conditions(
    problem: SvmProblem,
    candidate: Candidate,
    numbers: Arithmetic = FLOATS,
    tolerance: float = 0,
    strict: bool = False,
    shared: Shared | None = None,
) -> KktReport:
    """Judge a candidate, with mᵢ = yᵢf(xᵢ) and μᵢ = cost·wᵢ − αᵢ, by

        stationarity              β = Σαᵢyᵢxᵢ,  Σαᵢyᵢ = 0
        feasibility               mᵢ ≥ 1 − ξᵢ,  ξᵢ ≥ 0,  αᵢ ≥ 0,  μᵢ ≥ 0
        complementary slackness   αᵢ(mᵢ − 1 + ξᵢ) = 0,  μᵢξᵢ = 0

    With squared slack, αᵢ = 2·cost·wᵢξᵢ replaces the conditions on μ. In rationals and with no
    tolerance, passing is a proof of optimality. Unless `strict`, what rounding alone can do to f
    is excused. `shared` work saves a pass over the data.
    """
    at = _Evaluated(problem, candidate, numbers, strict, shared)
    checks = Checklist(numbers, tolerance)
    _check_stationarity(at, checks)
    _check_margins(at, checks)
    primal, dual = at.primal_norm / 2, at.alpha.sum() - at.dual_norm / 2
    if at.cost is not None:
        penalty, conjugate = _check_slack(at, checks)
        primal, dual = primal + penalty, dual - conjugate
    scale, rounding = max(abs(float(primal)), abs(float(dual))), (at.sizes * at.rounding).sum()
    formula = r"\text{primal} = \text{dual}"
    checks.require("duality gap", formula, None, abs(primal - dual), scale, rounding)
    return KktReport(tuple(checks.conditions), float(primal), float(dual))


class _Evaluated:
    """The candidate in the check's arithmetic, with f computed afresh from the data."""

    def __init__(
        self,
        problem: SvmProblem,
        candidate: Candidate,
        numbers: Arithmetic,
        strict: bool,
        shared: Shared | None,
    ) -> None:
        self.problem, self.numbers = problem, numbers
        self.alpha, self.beta0 = numbers.array(candidate.alpha), numbers.number(candidate.beta0)
        self.beta = None if candidate.beta is None else numbers.array(candidate.beta)
        self.cost = candidate.cost if problem.cost is None else problem.cost
        self.signed, self.sizes = self.alpha * problem.data.y, np.abs(floats(self.alpha))
        self.largest, self.total = self.sizes.max(), self.sizes.sum()
        shortfall = 1 - problem.data.y * (self._scores(shared) + self.beta0)
        self.rounding = 0.0 if strict or not numbers.eps else self._rounding()
        if self.cost is None:
            self.slack = numbers.zeros(len(shortfall))
        elif candidate.slack is None:
            short = numbers.exceeds(shortfall, self.rounding)
            self.slack = np.where(short, shortfall, numbers.number(0))
        else:
            self.slack = numbers.array(candidate.slack)
        self.surplus, self.slack_scale = self.slack - shortfall, 1 + np.abs(floats(self.slack))

    def _scores(self, shared: Shared | None) -> Array:
        """f − β₀ at every point. Also sets ‖β‖² as the primal and the dual see it."""
        numbers, kernel, signed = self.numbers, self.problem.kernel, self.signed
        X = numbers.array(self.problem.data.points)
        if not kernel.is_linear:
            scores = None if shared is None else shared.scores(self.problem, signed)
            if scores is None:
                scores = self._kernel_scores(X)
            self.primal_norm = self.dual_norm = signed @ scores
            return scores
        self.combination = numbers.dot(signed, X)
        beta = self.combination if self.beta is None else self.beta
        self.primal_norm, self.dual_norm = beta @ beta, self.combination @ self.combination
        return numbers.dot(X, beta)

    def _kernel_scores(self, X: Array) -> Array:
        """Fractions are slow, so there each distinct point is evaluated once."""
        points, kernel, numbers = self.problem.data.points, self.problem.kernel, self.numbers
        if numbers.is_float or points.typed is not None:
            return kernel.gram_times(X, self.signed, numbers)
        _, first, place = np.unique(points.floats, axis=0, return_index=True, return_inverse=True)
        totals = numbers.zeros(len(first))
        np.add.at(totals, place.ravel(), self.signed)
        return kernel.gram_times(X[first], totals, numbers)[place.ravel()]

    def _rounding(self) -> Any:
        data, kernel = self.problem.data, self.problem.kernel
        if not kernel.is_linear:
            sizes = kernel.sizes(data.X)
            size = sizes * np.linalg.norm(sizes * self.sizes)
        elif self.beta is None:
            columns = data.points.column_sizes
            size = columns @ (
                np.abs(floats(self.combination)) + columns * np.linalg.norm(self.sizes)
            )
        else:
            size = data.points.column_sizes @ np.abs(floats(self.beta))
        return 8 * self.numbers.eps * (size + abs(float(self.beta0)) + 1)


def _check_stationarity(at: _Evaluated, checks: Checklist) -> None:
    if at.beta is not None and at.problem.kernel.is_linear:
        formula, scale = r"\beta = \sum_i \alpha_i y_i x_i", at.problem.data.points.column_sizes
        mismatch = abs(at.beta - at.combination)
        checks.require("stationarity in β", formula, "feature", mismatch, scale * at.total)
    if at.problem.intercept:
        formula = r"\sum_i \alpha_i y_i = 0"
        checks.require("stationarity in β₀", formula, None, abs(at.signed.sum()), at.total)
    else:
        checks.require("no intercept", r"\beta_0 = 0", None, abs(at.beta0), 1)


def _check_margins(at: _Evaluated, checks: Checklist) -> None:
    less, plus = ("", "") if at.cost is None else (r" - \xi_i", r" + \xi_i")
    formula = rf"y_i f(x_i) \ge 1{less}"
    checks.require("margin feasibility", formula, "point", -at.surplus, at.slack_scale, at.rounding)
    checks.require("α ≥ 0", r"\alpha_i \ge 0", "point", -at.alpha, at.largest)
    formula, product = rf"\alpha_i (y_i f(x_i) - 1{plus}) = 0", abs(at.alpha * at.surplus)
    scale, rounding = at.largest * at.slack_scale, at.sizes * at.rounding
    checks.require("complementarity of α", formula, "point", product, scale, rounding)


def _check_slack(at: _Evaluated, checks: Checklist) -> tuple[Any, Any]:
    """Returns what the slack adds to the primal objective, and takes from the dual."""
    problem, numbers, alpha, slack = at.problem, at.numbers, at.alpha, at.slack
    weights = numbers.array(problem.weight_column)[:, 0]
    caps, cap = weights * numbers.number(at.cost), "C" if problem.weights is None else "C w_i"
    checks.require("ξ ≥ 0", r"\xi_i \ge 0", "point", -slack, 1)
    if problem.squared_slack:
        formula, excess = rf"\alpha_i = 2 {cap} \xi_i", abs(alpha - 2 * caps * slack)
        rounding = 2 * floats(caps) * at.rounding
        checks.require("stationarity in ξ", formula, "point", excess, at.largest, rounding)
        return caps @ slack**2, (alpha**2 / np.where(caps > 0, 4 * caps, 1)).sum()
    mu, scale = caps - alpha, np.where(caps > 0, floats(caps), at.largest)
    checks.require("μ ≥ 0", rf"\mu_i = {cap} - \alpha_i \ge 0", "point", -mu, scale)
    checks.require(
        "complementarity of μ", r"\mu_i \xi_i = 0", "point", abs(mu * slack), scale * at.slack_scale
    )
    if problem.budget is not None:
        excess = abs(weights @ slack - numbers.number(problem.budget))
        scale = floats(weights) @ (at.slack_scale * (at.sizes > 0))
        checks.require("budget spent", r"\sum_i \xi_i = \text{budget}", None, excess, scale)
    return caps @ slack, 0
