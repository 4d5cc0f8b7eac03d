"""From a solved formulation's variables and multipliers back to β, β₀, α, ξ and the cost."""

from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np

from svm_qp.data.numbers import Floats
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.literal.catalogue import DUALS, M_FORMS
from svm_qp.solving.literal.solvers import value_of


@dataclass(frozen=True, eq=False)
class Raw:
    """What a solver returned, on the scale of ½‖β‖² + cost·Σξ and not yet finished."""

    value: float
    """The formulation's own objective."""
    alpha: Floats
    beta0: float
    slope: Floats
    """Of the dual objective in each αᵢ: 1 − mᵢ, less ξᵢ if the slack is squared."""
    beta: Floats | None = None
    """None from a dual."""
    slack: Floats | None = None
    cost: float | None = None
    """From a budget problem."""


def read(name: str, problem: SvmProblem, literal: cp.Problem) -> Raw | None:
    """None if the output is no classifier, as when M = 0.

    Except for the kernel dual, `problem` must be linear: see `in_feature_space`.
    """
    found = {key: value_of(variable) for key, variable in literal.var_dict.items()}
    multipliers = {each.label: each.dual_value for each in literal.constraints}
    with np.errstate(all="ignore"):
        if name in DUALS:
            fields = _from_dual(found, multipliers)
        elif name == "nearest-hulls":
            fields = _from_hulls(problem, found["lambda"])
        elif name not in M_FORMS:
            fields = _from_primal(problem, found, multipliers)
        elif found["M"] > 0:
            fields = _from_m_form(problem, found, multipliers)
        else:
            return None
    if not np.isfinite(np.hstack([part for part in fields.values() if part is not None])).all():
        return None
    return Raw(float(value_of(literal)), **fields)


def _from_primal(
    problem: SvmProblem, found: dict[str, Any], multipliers: dict[str, Any]
) -> dict[str, Any]:
    """α is the multiplier of the margin constraints, and the cost that of the budget."""
    beta, beta0, slack = found["beta"], float(found["beta0"]), found.get("xi")
    slope = 1 - problem.data.y * (problem.data.X @ beta + beta0)
    return {
        "alpha": multipliers["margin"],
        "beta0": beta0,
        "slope": slope - slack if problem.squared_slack else slope,
        "beta": beta,
        "slack": slack,
        "cost": float(multipliers["budget"]) if "budget" in multipliers else None,
    }


def _from_m_form(
    problem: SvmProblem, found: dict[str, Any], multipliers: dict[str, Any]
) -> dict[str, Any]:
    """Dividing the variables by M and the multipliers by M² gives those of min ½‖β‖²."""
    M = found["M"]
    return _from_primal(
        problem,
        {"xi" if key == "zeta" else key: value / M for key, value in found.items()},
        {label: value / M**2 for label, value in multipliers.items()},
    )


def _from_dual(found: dict[str, Any], multipliers: dict[str, Any]) -> dict[str, Any]:
    """The dual's multipliers are the primal's variables."""
    return {
        "alpha": found["alpha"],
        "beta0": float(multipliers.get("balance", 0)),
        "slope": multipliers.get("cap", 0) - multipliers.get("nonnegative", 0 * found["alpha"]),
        "slack": multipliers.get("cap"),
    }


def _from_hulls(problem: SvmProblem, weights: Floats) -> dict[str, Any]:
    """With d between the nearest points, β = 2d/‖d‖², and f = 0 at their midpoint."""
    X, y = problem.data.X, problem.data.y
    between, midpoint = (weights * y) @ X, weights @ X / 2
    stretch = 2 / (between @ between)
    found = {"beta": stretch * between, "beta0": -stretch * between @ midpoint}
    return _from_primal(problem, found, {"margin": stretch * weights})
