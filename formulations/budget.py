"""The budget problem as a quadratic program (section 9.2 and appendix).

    minimise    ½‖β‖²
    subject to  yᵢ(β₀ + βᵀxᵢ) ≥ 1 − ξᵢ
                ξᵢ ≥ 0
                Σξᵢ ≤ budget

The multiplier of the last line is the C at which the soft margin has the same β. Weights make
that line Σwᵢξᵢ ≤ budget.
"""

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike


def build(
    X: np.ndarray, y: np.ndarray, budget: float, w: ArrayLike = 1, half: bool = True
) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    xi = cp.Variable(len(y), name="xi")
    factor = 1 / 2 if half else 1

    objective = cp.Minimize(factor * cp.sum_squares(beta))
    constraints = [
        (cp.multiply(y, beta0 + X @ beta) >= 1 - xi).set_label("margin"),
        (xi >= 0).set_label("slack"),
        (cp.sum(cp.multiply(w, xi)) <= budget).set_label("budget"),
    ]
    return cp.Problem(objective, constraints)
