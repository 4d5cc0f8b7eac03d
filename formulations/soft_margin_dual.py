"""The Lagrangian dual of the soft margin (appendix).

    maximise    Σαᵢ − ½ ΣΣ αᵢαⱼ yᵢyⱼ xᵢᵀxⱼ
    subject to  0 ≤ αᵢ ≤ C
                Σαᵢyᵢ = 0

The double sum is ‖β‖², with β = Σαᵢyᵢxᵢ. The multiplier of αᵢ ≤ C is ξᵢ, and that of Σαᵢyᵢ = 0
is β₀. A primal without its ½ has ¼ here. For weights, give one C a point.
"""

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike


def build(X: np.ndarray, y: np.ndarray, C: ArrayLike, half: bool = True) -> cp.Problem:
    alpha = cp.Variable(len(y), name="alpha")
    factor = 1 / 2 if half else 1 / 4

    objective = cp.Maximize(cp.sum(alpha) - factor * cp.sum_squares(X.T @ cp.multiply(alpha, y)))
    constraints = [
        (alpha >= 0).set_label("nonnegative"),
        (alpha <= C).set_label("cap"),
        (y @ alpha == 0).set_label("balance"),
    ]
    return cp.Problem(objective, constraints)
