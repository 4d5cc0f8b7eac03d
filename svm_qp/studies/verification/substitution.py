"""Is the certified answer the optimum of a literal problem? Decided with no solver.

Substitute the answer for the problem's variables and multipliers. If the problem's own KKT
conditions then hold, as CVXPY evaluates and differentiates them, convexity makes it the optimum.
This is what tells a false identity from an inaccurate solver.
"""

from collections.abc import Mapping
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.constraints import Equality
from scipy.sparse import csr_array

from svm_qp.solving.literal.building import build
from svm_qp.solving.literal.catalogue import DUALS, M_FORMS
from svm_qp.solving.literal.solvers import value_of
from svm_qp.studies.verification.reference import Reference

Values = Mapping[str, Any]


def optimality_residual(name: str, literal: cp.Problem, reference: Reference) -> float:
    """The worst relative miss of the optimal value and of the literal problem's KKT conditions."""
    variables, multipliers = certified_point(name, reference)
    _assign(literal, variables)
    expected = reference.value(name, float(reference.beta @ reference.beta))
    miss = abs(value_of(literal.objective) - expected) / expected
    return float(np.max([miss, *_kkt_residuals(literal, multipliers)]))


def as_written_residual(name: str, variables: Values, reference: Reference) -> float:
    """How far an answer of the convex recast is from the M problem's own constraints."""
    problem, M = reference.problem(name), variables["M"]
    literal = build(name, problem, recast=False)
    _assign(literal, {**variables, "epsilon": variables.get("zeta", 0) / M})
    scales = {"margin": M, "origin": M, "budget": reference.fit.budget + reference.weights.max()}
    misses = [_violation(each) / scales.get(each.label, 1) for each in literal.constraints]
    return float(np.max(misses))


def certified_point(name: str, reference: Reference) -> tuple[Values, Values]:
    """The variables by name and the multipliers by label. The inverse of `reading.read`."""
    fit = reference.fit
    alpha, slack, beyond = fit.alpha, fit.slack, np.maximum(fit.functional_margins - 1, 0)
    if name in DUALS:
        return {"alpha": alpha}, {
            "nonnegative": beyond,
            "cap": slack,
            "balance": fit.beta0,
            "weightless": slack[reference.weights == 0],
        }
    variables = {"beta": reference.beta, "beta0": fit.beta0, "xi": slack}
    multipliers = {
        "margin": alpha,
        "slack": np.where(slack > 0, 0, (fit.cost or 0) * reference.weights - alpha),
        "budget": fit.cost or 0,
        "origin": alpha @ reference.y,
    }
    if name not in (*M_FORMS, "nearest-hulls"):
        return variables, multipliers
    M = 1 / np.linalg.norm(reference.beta)
    if name in M_FORMS:
        scaled = {key: value * M for key, value in {**variables, "zeta": slack, "M": 1}.items()}
        return scaled, {key: value * M**2 for key, value in multipliers.items()} | {"unit": M}
    multipliers = {"nonnegative": beyond, "plus": fit.beta0 - 1, "minus": -fit.beta0 - 1}
    return {"lambda": 2 * M**2 * alpha}, {key: 4 * M**2 * v for key, v in multipliers.items()}


def _assign(literal: cp.Problem, values: Values) -> None:
    for name, variable in literal.var_dict.items():
        variable.value = values[name]


def _kkt_residuals(literal: cp.Problem, multipliers: Values) -> list[float]:
    """For min f subject to g ≤ 0 or g = 0: feasibility, λ·g = 0 and ∇f + Σλ∇g = 0.

    Each is measured against the terms that it adds up.
    """
    sign = 1 if isinstance(literal.objective, cp.Minimize) else -1
    terms = [(_jacobians(literal.objective.expr), np.array([sign]))]
    misses, reach = [], []
    for constraint in literal.constraints:
        g, jacobians = value_of(constraint.expr).ravel(), _jacobians(constraint.expr)
        multiplier = np.broadcast_to(multipliers.get(constraint.label, 0.0), g.shape)
        terms.append((jacobians, multiplier))
        unused = np.abs(multiplier * g).max() / (np.abs(multiplier).max() or 1)
        misses += [_violation(constraint), unused]
        reach += [(abs(J).T @ abs(value_of(v)).ravel()).max() for v, J in jacobians.items()]
    misses = [miss / (max(reach) or 1) for miss in misses]

    # At the optimum every term may vanish, so the objective's mean slope sets a floor.
    size = sum(abs(value_of(variable)).sum() for variable in literal.variables())
    floor = abs(value_of(literal.objective)) / (size or 1)
    for variable in literal.variables():
        own = [(J[variable], multiplier) for J, multiplier in terms if variable in J]
        force = sum(J @ multiplier for J, multiplier in own)
        effort = sum(abs(J) @ abs(multiplier) for J, multiplier in own)
        misses.append(np.abs(force).max() / (np.max(effort) + floor))
    return misses


def _violation(constraint: cp.Constraint) -> float:
    """CVXPY's own `residual` has changed its sign between versions."""
    g = value_of(constraint.expr)
    return float(np.max(abs(g) if isinstance(constraint, Equality) else np.maximum(g, 0)))


def _jacobians(expression: Any) -> dict[cp.Variable, csr_array]:
    """For each variable, a matrix with a row for each of its entries."""
    return {v: csr_array(J if np.ndim(J) else [[J]]) for v, J in expression.grad.items()}
