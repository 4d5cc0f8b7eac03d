"""The chapter's identities, each as a residual of one answer against the certified one."""

from collections.abc import Iterator
from dataclasses import replace

import cvxpy as cp
import numpy as np

from svm_qp.data.numbers import Floats
from svm_qp.optimality.conditions import KktReport
from svm_qp.optimality.kkt import Candidate, check_conditions
from svm_qp.solving.literal.catalogue import DUALS, M_FORMS
from svm_qp.solving.literal.reading import Raw
from svm_qp.solving.literal.solvers import value_of
from svm_qp.studies.verification.checks import CERTIFIED, Check, Outcome, Run, judge
from svm_qp.studies.verification.reference import Reference
from svm_qp.studies.verification.substitution import (
    as_written_residual,
    certified_point,
    optimality_residual,
)

M_FORM = "M form = min ‖β‖² form"
AS_WRITTEN = "M form's own constraints"
BUDGET_FORM = "budget form = penalty form"
DUALITY = "primal = dual"
KERNEL_DUAL = "kernel dual = plain dual"
HULLS = "distance between hulls = 2M"
FROM_VECTORS = "β₀ from each margin vector"
FROM_MULTIPLIER = "β₀ from the multiplier"
FROM_PRIMAL = "β₀ from the primal"
_CONDITIONS = {
    "stationarity in β": "stationarity: β = Σαyx",
    "stationarity in β₀": "stationarity: Σαy = 0",
    "stationarity in ξ": "stationarity: α = 2Cξ",
    "no intercept": "feasibility: β₀ = 0",
    "margin feasibility": "feasibility: m ≥ 1 − ξ",
    "ξ ≥ 0": "feasibility: ξ ≥ 0",
    "α ≥ 0": "feasibility: α ≥ 0",
    "μ ≥ 0": "feasibility: μ = C − α ≥ 0",
    "complementarity of α": "slackness: α(m − 1 + ξ) = 0",
    "complementarity of μ": "slackness: μξ = 0",
    "budget spent": "slackness: Σξ = budget",
    "duality gap": "no duality gap",
}
ORDER = (
    *(M_FORM, AS_WRITTEN, BUDGET_FORM, DUALITY, KERNEL_DUAL, HULLS),
    *_CONDITIONS.values(),
    *(FROM_VECTORS, FROM_MULTIPLIER, FROM_PRIMAL),
)


def identity_of(name: str) -> str:
    """What it means for this formulation to have the certified answer."""
    others = {"budget": BUDGET_FORM, "kernel-dual": KERNEL_DUAL, "nearest-hulls": HULLS}
    return M_FORM if name in M_FORMS else others.get(name, DUALITY)


def certified_checks(name: str, literal: cp.Problem, reference: Reference) -> Iterator[Check]:
    """The identities with no solver in them. Only these can show one to be false."""
    tolerance = reference.tolerance(name)
    residual = optimality_residual(name, literal, reference)
    residuals = {identity_of(name): residual}
    if name in M_FORMS:
        variables = certified_point(name, reference)[0]
        residuals[AS_WRITTEN] = as_written_residual(name, variables, reference)
    elif reference.fit.problem.intercept and identity_of(name) == DUALITY:
        # The substitution made β₀ the primal's variable, or the dual's multiplier.
        residuals[FROM_MULTIPLIER if name in DUALS else FROM_PRIMAL] = residual
        if name not in DUALS and len(reference.margin_vectors):
            misses = _intercept_misses(reference.beta, reference.fit.slack, reference)
            residuals[FROM_VECTORS] = misses.max()
    for identity, miss in residuals.items():
        yield judge(identity, name, CERTIFIED, miss, tolerance)


def solver_checks(
    run: Run, literal: cp.Problem, reference: Reference, tolerance: float
) -> Iterator[Check]:
    """Every identity that this solver's unfinished output can be held to."""
    name, raw = run.formulation, run.raw

    def check(identity: str, residual: float | None) -> Check:
        return judge(identity, name, run.solver, residual, tolerance)

    if raw is None:
        yield check(identity_of(name), None)
        return
    beta = reference.normal(raw.alpha) if raw.beta is None else raw.beta
    yield check(identity_of(name), _distance(name, raw, beta, reference))
    if name in M_FORMS:
        variables = {key: value_of(variable) for key, variable in literal.var_dict.items()}
        yield check(AS_WRITTEN, as_written_residual(name, variables, reference))
    # The hulls' β is Σαyx by construction, so checking that would show nothing.
    own_beta = None if name == "nearest-hulls" else raw.beta
    candidate = Candidate(raw.alpha, raw.beta0, own_beta, raw.slack, raw.cost)
    report = check_conditions(reference.problem(name), candidate, tolerance=tolerance)
    yield from condition_checks(report, name, run.solver, tolerance)
    if not reference.fit.problem.intercept:
        return
    scale = 1 + abs(reference.fit.beta0)
    miss = _outside(raw.beta0, reference.fit.beta0_interval) / scale
    yield check(FROM_MULTIPLIER if name in DUALS else FROM_PRIMAL, miss)
    if len(reference.margin_vectors):
        misses = _intercept_misses(beta, _squared_slack(raw, reference), reference)
        points = tuple(reference.margin_vectors[misses > tolerance].tolist())
        yield replace(check(FROM_VECTORS, misses.max()), points=points)


def condition_checks(
    report: KktReport, name: str, solver: str, tolerance: float
) -> Iterator[Check]:
    for condition in report.conditions:
        points = tuple(condition.violations.tolist()) if condition.over == "point" else ()
        identity = _CONDITIONS[condition.name]
        yield judge(identity, name, solver, condition.relative, tolerance, points)


def blame_formulation(checks: list[Check]) -> list[Check]:
    """A solver that was given a wrong problem is not inaccurate: its misses confirm the fault."""
    false = {check.identity for check in checks if check.outcome is Outcome.FALSE}
    if not false:
        return checks
    return [
        check if check.outcome is Outcome.HOLDS else replace(check, outcome=Outcome.FALSE)
        for check in checks
        if check.identity in false
    ]


def _intercepts(beta: Floats, slack: Floats, reference: Reference) -> Floats:
    """yᵢ(1 − ξᵢ) − βᵀxᵢ at each margin vector. There ξᵢ is 0, unless the slack is squared."""
    rows = reference.margin_vectors
    return reference.y[rows] * (1 - slack[rows]) - reference.X[rows] @ beta


def _intercept_misses(beta: Floats, slack: Floats, reference: Reference) -> Floats:
    beta0 = reference.fit.beta0
    return np.abs(_intercepts(beta, slack, reference) - beta0) / (1 + abs(beta0))


def _squared_slack(raw: Raw, reference: Reference) -> Floats:
    """ξ = α/(2C) with squared slack, else the 0 that a margin vector has."""
    fit = reference.fit
    if not fit.problem.squared_slack or fit.cost is None:
        return np.zeros(fit.data.n)
    return raw.alpha / (2 * fit.cost * reference.weights)


def _distance(name: str, raw: Raw, beta: Floats, reference: Reference) -> float:
    """The worst relative miss of the optimal value, of β and, for a budget, of the matching cost.

    α and β₀ need not be unique, so they are judged by their conditions instead.
    """
    fit = reference.fit
    expected = reference.value(name, fit.squared_norm)
    # With β = 0, measure against a β that moves f by 1 across the data.
    length = fit.squared_norm**0.5 or 1 / np.linalg.norm(np.ptp(reference.X, axis=0))
    misses = [abs(raw.value - expected) / expected, np.linalg.norm(beta - reference.beta) / length]
    if raw.cost is not None and fit.cost is not None:
        miss = abs(raw.cost / fit.cost - 1)
        # One budget can match a range of costs. Finding it takes solves, so only on need.
        misses.append(miss if miss < 1e-6 else _outside(raw.cost, reference.cost_range) / fit.cost)
    return float(np.max(misses))


def _outside(value: float, interval: tuple[float, float]) -> float:
    return max(interval[0] - value, value - interval[1], 0)
