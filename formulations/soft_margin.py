"""The support vector classifier in penalty form (appendix).

    minimise    ½‖β‖² + C·Σξᵢ
    subject to  yᵢ(β₀ + βᵀxᵢ) ≥ 1 − ξᵢ
                ξᵢ ≥ 0

C is the cost. Without the ½, C = 2·cost gives the same β. For weights, give one C a point.
"""

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike


def build(X: np.ndarray, y: np.ndarray, C: ArrayLike, half: bool = True) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    xi = cp.Variable(len(y), name="xi")
    factor = 1 / 2 if half else 1

    objective = cp.Minimize(factor * cp.sum_squares(beta) + cp.sum(cp.multiply(C, xi)))
    constraints = [
        (cp.multiply(y, beta0 + X @ beta) >= 1 - xi).set_label("margin"),
        (xi >= 0).set_label("slack"),
    ]
    return cp.Problem(objective, constraints)
