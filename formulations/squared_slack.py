"""A variant: the soft margin with squared slack.

    minimise    ½‖β‖² + C·Σξᵢ²
    subject to  yᵢ(β₀ + βᵀxᵢ) ≥ 1 − ξᵢ

No ξᵢ ≥ 0 is needed: a negative ξᵢ would cost something and gain nothing. The dual is the hard
margin's, less Σαᵢ²/(4C), and ξᵢ = αᵢ/(2C). For weights, give one C a point.
"""

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike


def build(X: np.ndarray, y: np.ndarray, C: ArrayLike, half: bool = True) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    xi = cp.Variable(len(y), name="xi")
    factor = 1 / 2 if half else 1

    objective = cp.Minimize(factor * cp.sum_squares(beta) + cp.sum(cp.multiply(C, xi**2)))
    constraints = [(cp.multiply(y, beta0 + X @ beta) >= 1 - xi).set_label("margin")]
    return cp.Problem(objective, constraints)


def dual(hard_dual: cp.Problem, C: ArrayLike) -> cp.Problem:
    alpha = hard_dual.var_dict["alpha"]
    C = np.broadcast_to(C, alpha.shape)

    penalty = cp.sum_squares(alpha[C > 0] / np.sqrt(4 * C[C > 0]))
    weightless = [] if C.all() else [(alpha[C == 0] == 0).set_label("weightless")]
    objective = cp.Maximize(hard_dual.objective.expr - penalty)
    return cp.Problem(objective, hard_dual.constraints + weightless)
