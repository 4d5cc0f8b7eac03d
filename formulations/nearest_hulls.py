"""The closest points of the two classes' convex hulls (beyond the chapter).

    minimise    ‖Σλᵢyᵢxᵢ‖²
    subject to  λᵢ ≥ 0
                Σλᵢ = 1 over the +1 class
                Σλᵢ = 1 over the −1 class

Σλᵢyᵢxᵢ runs from a point of one hull to a point of the other. Its least length is 2M, or 0 where
the classes are not separable. The maximal margin hyperplane bisects it at a right angle.
"""

import cvxpy as cp
import numpy as np


def build(X: np.ndarray, y: np.ndarray) -> cp.Problem:
    lam = cp.Variable(len(y), name="lambda")

    objective = cp.Minimize(cp.sum_squares(X.T @ cp.multiply(lam, y)))
    constraints = [
        (lam >= 0).set_label("nonnegative"),
        (cp.sum(lam[y > 0]) == 1).set_label("plus"),
        (cp.sum(lam[y < 0]) == 1).set_label("minus"),
    ]
    return cp.Problem(objective, constraints)
