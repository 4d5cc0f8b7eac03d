"""The support vector classifier, with a budget for slack (section 9.2).

    maximise    M
    subject to  ‖β‖ = 1
                yᵢ(β₀ + βᵀxᵢ) ≥ M(1 − εᵢ)
                εᵢ ≥ 0
                Σεᵢ ≤ budget

Neither the sphere nor the product M·εᵢ is convex, so CVXPY refuses `as_written`. `build` asks
for ‖β‖ ≤ 1 and solves for ζ = Mε, which is the same problem when M > 0. Weights make the last
line Σwᵢεᵢ ≤ budget.
"""

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike


def as_written(X: np.ndarray, y: np.ndarray, budget: float, w: ArrayLike = 1) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    epsilon = cp.Variable(len(y), name="epsilon")
    M = cp.Variable(name="M")

    constraints = [
        (cp.norm(beta) == 1).set_label("unit"),
        (cp.multiply(y, beta0 + X @ beta) >= M * (1 - epsilon)).set_label("margin"),
        (epsilon >= 0).set_label("slack"),
        (cp.sum(cp.multiply(w, epsilon)) <= budget).set_label("budget"),
    ]
    return cp.Problem(cp.Maximize(M), constraints)


def build(X: np.ndarray, y: np.ndarray, budget: float, w: ArrayLike = 1) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    zeta = cp.Variable(len(y), name="zeta")
    M = cp.Variable(name="M")

    constraints = [
        (cp.norm(beta) <= 1).set_label("unit"),
        (cp.multiply(y, beta0 + X @ beta) >= M - zeta).set_label("margin"),
        (zeta >= 0).set_label("slack"),
        (cp.sum(cp.multiply(w, zeta)) <= budget * M).set_label("budget"),
    ]
    return cp.Problem(cp.Maximize(M), constraints)
