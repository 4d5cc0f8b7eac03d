"""Loss + penalty (9.5), with f(x) = β₀ + βᵀx.

    minimise  Σ loss(yᵢ, f(xᵢ)) + λ·penalty(β)

Hinge loss with the ridge penalty is the support vector classifier at cost = 1/(2λ).
"""

from collections.abc import Callable

import cvxpy as cp
import numpy as np

LOSSES = {
    "hinge": lambda y, f: cp.pos(1 - cp.multiply(y, f)),
    "logistic": lambda y, f: cp.logistic(-cp.multiply(y, f)),  # log(1 + exp(−y·f))
    "exponential": lambda y, f: cp.exp(-cp.multiply(y, f)),
    "squared": lambda y, f: cp.square(y - f),
}
PENALTIES: dict[str, Callable] = {
    "ridge": cp.sum_squares,
    "lasso": cp.norm1,
    "none": lambda beta: 0,
}


def build(X: np.ndarray, y: np.ndarray, loss: str, penalty: str, lam: float) -> cp.Problem:
    beta = cp.Variable(X.shape[1], name="beta")
    beta0 = cp.Variable(name="beta0")

    total_loss = cp.sum(LOSSES[loss](y, beta0 + X @ beta))
    return cp.Problem(cp.Minimize(total_loss + lam * PENALTIES[penalty](beta)))
