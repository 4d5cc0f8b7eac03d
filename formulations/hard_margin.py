"""The maximal margin classifier as a quadratic program (appendix).

    minimise    ½‖β‖²
    subject to  yᵢ(β₀ + βᵀxᵢ) ≥ 1

The margin is M = 1/‖β‖. Without the ½, β is the same and the multipliers double.
"""

import cvxpy as cp
import numpy as np


def build(X: np.ndarray, y: np.ndarray, half: bool = True) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    factor = 1 / 2 if half else 1

    objective = cp.Minimize(factor * cp.sum_squares(beta))
    constraints = [(cp.multiply(y, beta0 + X @ beta) >= 1).set_label("margin")]
    return cp.Problem(objective, constraints)
