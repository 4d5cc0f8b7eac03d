"""Whether a matrix can be a Gram matrix, with a witness when it cannot."""

from fractions import Fraction

import numpy as np

from svm_qp.data.errors import KernelError
from svm_qp.data.numbers import Array, Floats, show


def require_semidefinite(gram: Floats, exact: Array | None = None) -> None:
    """Raise KernelError unless the matrix is symmetric with vᵀKv ≥ 0 for every v.

    Given the same matrix as Fractions, the verdict is exact. Otherwise it allows for rounding.
    """
    size = np.sqrt(np.abs(gram.diagonal()))
    size[size == 0] = 1
    scaled = gram / np.outer(size, size)
    lopsided = np.abs(scaled - scaled.T) > 1e-12 if exact is None else exact != exact.T
    matrix = gram if exact is None else exact
    if lopsided.any():
        i, j = np.argwhere(lopsided)[0]
        raise KernelError(
            f"This is no kernel: it is not symmetric. For observations {i + 1} and {j + 1} it "
            f"gives {show(matrix[i, j])} one way and {show(matrix[j, i])} the other."
        )
    witness = _float_witness(scaled, size) if exact is None else _exact_witness(exact)
    if witness is not None:
        used = np.flatnonzero(witness)
        entries = ", ".join(f"{show(witness[i], 4)} on observation {i + 1}" for i in used[:6])
        rest = ", … (see the error's `witness`)" if len(used) > 6 else ""
        raise KernelError(
            "This is no kernel: its Gram matrix K is not semidefinite. The vector v with "
            f"{entries}{rest} gives vᵀKv = {show(witness @ matrix @ witness, 4)} < 0. "
            "Use a function that is an inner product of features.",
            witness=witness,
        )


def _float_witness(scaled: Floats, size: Floats) -> Floats | None:
    """The eigenvector of the least eigenvalue, if that is negative beyond rounding."""
    values, vectors = np.linalg.eigh(scaled)
    rounding = 1e-14 * len(scaled) + 1e-14 * abs(values[-1])
    return vectors[:, 0] / size if values[0] < -rounding else None


def _exact_witness(gram: Array) -> Array | None:
    """Complete squares one variable at a time, keeping rest = basis·K·basisᵀ."""
    rest, basis = gram.copy(), np.eye(len(gram), dtype=object) * Fraction(1)
    for i in range(len(gram)):
        pivot, row = rest[i, i], rest[i].copy()
        if pivot < 0:
            return basis[i]
        if pivot > 0:
            rest = rest - np.outer(row / pivot, row)
            basis = basis - np.outer(row / pivot, basis[i])
        elif row.any():
            j = np.flatnonzero(row)[0]
            return basis[j] - basis[i] * (abs(rest[j, j]) + 1) / (2 * row[j])
    return None
