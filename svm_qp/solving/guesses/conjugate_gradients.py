"""Conjugate gradients, projected onto Σx = total (Gould, Hribar and Nocedal, 2001).

With many columns or a narrow kernel, most support vectors lie on the margin, and their Gram matrix
is well conditioned. A Cholesky factor of so large a block is slow, but a few dozen products with
it solve the same system.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from svm_qp.data.numbers import Array, Floats
from svm_qp.solving.active_set.cholesky import cholesky

Preconditioner = Callable[[Floats], Floats]


class Iterated(NamedTuple):
    x: Floats
    multiplier: float
    product: Floats
    """Hx, on every row."""
    steps: int


def conjugate_gradients(
    hessian: Floats,
    free: Array,
    right: Floats,
    total: float | None,
    accuracy: float,
    most: int,
    precondition: Preconditioner = np.asarray,
) -> Iterated | None:
    """x and b with Hx + b = right on the free rows, x = 0 elsewhere, and Σx = total.

    With no total, b is 0. None if `most` steps leave a typical residual above `accuracy`.
    """
    from scipy.linalg import get_blas_funcs

    # symv reads only half of the matrix, and axpy adds a multiple of one vector to another.
    symv, axpy = get_blas_funcs(("symv", "axpy"), dtype=hessian.dtype)
    mask, count = free.astype(hessian.dtype), int(np.count_nonzero(free))
    # The preconditioned residual is shifted along this vector until it sums to 0.
    shift, weights = mask * 0, mask * 0
    if total is not None:
        shift, weights = precondition(mask) * mask, mask / count
        shift /= shift.sum()
    x, size = shift * float(total or 0), len(mask)
    product, direction, before = symv(1, hessian.T, x), np.zeros_like(x), 1.0
    residual = ((right - product) * mask).astype(hessian.dtype)
    for steps in range(1, most):
        axpy(mask, residual, size, -residual.dot(weights))
        if residual.dot(residual) <= count * accuracy**2:
            return Iterated(x, float((right - product).dot(weights)), product, steps)
        descent = precondition(residual) * mask
        axpy(shift, descent, size, -descent.dot(mask))
        alignment = residual.dot(descent)
        direction, before = axpy(direction, descent, size, alignment / before), alignment
        image = symv(1, hessian.T, direction)
        length = alignment / direction.dot(image)
        axpy(direction, x, size, length)
        axpy(image, product, size, length)
        axpy(image * mask, residual, size, -length)
    return None


class Nystrom:
    """H ≈ ΦᵀΦ + D from a few of its rows, as a preconditioner (Frangella, Tropp and Udell, 2023).

    A few large eigenvalues would otherwise set the number of steps. D is the rest of H's diagonal.
    """

    def __init__(self, hessian: Floats, rank: int) -> None:
        from scipy.linalg.lapack import dpotrf, dtrtri

        rows, diagonal = np.arange(rank) * len(hessian) // rank, hessian.diagonal()
        corner = hessian[np.ix_(rows, rows)] + 1e-4 * diagonal.mean() * np.eye(rank)
        inverse = dtrtri(dpotrf(corner, lower=True)[0], lower=True)[0]
        factor = inverse.astype(hessian.dtype) @ hessian[rows]
        rest = diagonal - np.einsum("ij,ij->j", factor, factor)
        rest[rows] = rest.mean()  # these are explained only because they were chosen
        self.scale = np.maximum(rest, 1e-3 * diagonal.mean()) ** -0.5
        self.factor = factor * self.scale
        self.inner = self.factor @ self.factor.T + np.eye(rank, dtype=hessian.dtype)

    def on(self, free: Array) -> Preconditioner:
        """The inverse on these rows, by the Woodbury identity."""
        held = self.factor[:, ~free]
        invert = cholesky(self.inner - held @ held.T)

        def precondition(values: Floats) -> Floats:
            scaled = values * self.scale
            return (scaled - invert(self.factor.dot(scaled)).dot(self.factor)) * self.scale

        return precondition
