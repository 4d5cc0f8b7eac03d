"""The support vector machine: either dual, with a kernel for the inner product (section 9.3).

    maximise    Σαᵢ − ½ ΣΣ αᵢαⱼ yᵢyⱼ K(xᵢ, xⱼ)
    subject to  0 ≤ αᵢ ≤ C
                Σαᵢyᵢ = 0

With no C this is the hard margin. The classifier is f(x) = β₀ + Σαᵢyᵢ K(xᵢ, x).
"""

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike


def build(
    K: np.ndarray, y: np.ndarray, C: ArrayLike | None = None, half: bool = True
) -> cp.Problem:
    alpha = cp.Variable(len(y), name="alpha")
    Q = cp.psd_wrap(np.outer(y, y) * K)  # a Gram matrix is semidefinite, up to rounding
    factor = 1 / 2 if half else 1 / 4

    objective = cp.Maximize(cp.sum(alpha) - factor * cp.quad_form(alpha, Q))
    constraints = [
        (alpha >= 0).set_label("nonnegative"),
        (y @ alpha == 0).set_label("balance"),
    ]
    if C is not None:
        constraints.insert(1, (alpha <= C).set_label("cap"))
    return cp.Problem(objective, constraints)
