"""The maximal margin classifier (section 9.1).

    maximise    M
    subject to  ‖β‖ = 1
                yᵢ(β₀ + βᵀxᵢ) ≥ M

A sphere is not convex, so CVXPY refuses `as_written`. `build` asks only for ‖β‖ ≤ 1. That loses
nothing when M > 0, since stretching β and β₀ would then raise M. On inseparable data it gives
M = 0 and β = 0, which is no classifier.
"""

import cvxpy as cp
import numpy as np


def as_written(X: np.ndarray, y: np.ndarray) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    M = cp.Variable(name="M")

    constraints = [
        (cp.norm(beta) == 1).set_label("unit"),
        (cp.multiply(y, beta0 + X @ beta) >= M).set_label("margin"),
    ]
    return cp.Problem(cp.Maximize(M), constraints)


def build(X: np.ndarray, y: np.ndarray) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")
    M = cp.Variable(name="M")

    constraints = [
        (cp.norm(beta) <= 1).set_label("unit"),
        (cp.multiply(y, beta0 + X @ beta) >= M).set_label("margin"),
    ]
    return cp.Problem(cp.Maximize(M), constraints)
