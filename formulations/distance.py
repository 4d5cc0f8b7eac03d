"""The distance from a point x₀ to a hyperplane (section 9.1).

    minimise    ‖x₀ − x‖
    subject to  β₀ + βᵀx = 0

The optimal value is |f(x₀)|/‖β‖.
"""

import cvxpy as cp
import numpy as np


def build(x0: np.ndarray, beta: np.ndarray, beta0: float) -> cp.Problem:
    x = cp.Variable(len(x0), name="x")

    objective = cp.Minimize(cp.norm(x0 - x))
    constraints = [(beta0 + beta @ x == 0).set_label("hyperplane")]
    return cp.Problem(objective, constraints)
