"""The Lagrangian dual of the hard margin (appendix).

    maximise    Σαᵢ − ½ ΣΣ αᵢαⱼ yᵢyⱼ xᵢᵀxⱼ
    subject to  αᵢ ≥ 0
                Σαᵢyᵢ = 0

The double sum is ‖β‖², with β = Σαᵢyᵢxᵢ. The multiplier of Σαᵢyᵢ = 0 is β₀.
A primal without its ½ has ¼ here.
"""

import cvxpy as cp
import numpy as np


def build(X: np.ndarray, y: np.ndarray, half: bool = True) -> cp.Problem:
    alpha = cp.Variable(len(y), name="alpha")
    factor = 1 / 2 if half else 1 / 4

    objective = cp.Maximize(cp.sum(alpha) - factor * cp.sum_squares(X.T @ cp.multiply(alpha, y)))
    constraints = [
        (alpha >= 0).set_label("nonnegative"),
        (y @ alpha == 0).set_label("balance"),
    ]
    return cp.Problem(objective, constraints)
