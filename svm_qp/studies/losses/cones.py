"""Directions in which coefficients can move for free, found exactly."""

from typing import Any

import numpy as np

from svm_qp.data.arithmetic import FLOATS, RATIONALS
from svm_qp.data.loss_problem import LossProblem
from svm_qp.data.numbers import Array, Indices
from svm_qp.studies.losses.design import Design
from svm_qp.studies.losses.simplex import Hinges, lowest_vertex


def ray(rows: Array) -> Array | None:
    """A d with rows @ d ≥ 0 and not all 0. It exists if Σ(−aᵢᵀd)₊ + (1 − Σaᵢᵀd)₊ can be 0."""
    targets = RATIONALS.zeros(len(rows) + 1)
    targets[-1] += 1
    stacked = np.vstack([rows, rows.sum(axis=0)])
    vertex = lowest_vertex(Hinges(RATIONALS, stacked, targets, RATIONALS.zeros(rows.shape[1])))
    return vertex.b if vertex.is_free_of_loss else None


def free_direction(equalities: Array, inequalities: Array) -> Array | None:
    """A d ≠ 0 with equalities @ d = 0 and inequalities @ d ≥ 0, if there is one."""
    fixed = _compress(equalities)
    every = np.vstack([fixed, inequalities])
    _, null = _basis_and_null_vector(every)
    return ray(np.vstack([every, -fixed])) if null is None else null


def distance_to_kink(values: Array, rates: Array) -> Any:
    """The least t > 0 at which values + t·rates has a new zero, or 1 if there is none."""
    closing = values * rates < 0
    return (-values[closing] / rates[closing]).min() if closing.any() else 1


def independent_features(problem: LossProblem) -> tuple[Indices, Array | None]:
    """Features that span them all, and if any is left out, a change of (β₀, β) that keeps f."""
    design = Design(problem, FLOATS)
    found = _clearly_independent(design)
    if found is None:
        design = Design(problem, RATIONALS)
        found = _basis_and_null_vector(design.columns)
    basis, null = found
    return basis[design.lead :] - design.lead, None if null is None else design.to_original(null)


def _clearly_independent(design: Design) -> tuple[Indices, Array | None] | None:
    """The answer in floats, if the columns have full rank by far more than rounding."""
    from scipy.linalg import qr

    columns, lead = design.columns, design.lead
    n, k = columns.shape
    basis = np.arange(k)
    if k > n:
        centred = columns[:, lead:] - lead * columns[:, lead:].mean(axis=0)
        best = qr(centred, mode="r", pivoting=True)[1][: n - lead]
        basis = np.append(np.arange(lead), np.sort(best) + lead)
    chosen = columns[:, basis]
    values = np.linalg.eigvalsh(chosen.T @ chosen)
    if values[0] <= max(1e-11, (1e3 * design.blur.max()) ** 2) * values[-1]:
        return None
    if k <= n:
        return basis, None
    null, spare = np.zeros(k), np.setdiff1d(np.arange(k), basis)[0]
    null[basis], null[spare] = np.linalg.solve(chosen, -columns[:, spare]), 1
    return basis, null


def _basis_and_null_vector(matrix: Array) -> tuple[Indices, Array | None]:
    """The earliest independent columns, and a d ≠ 0 with matrix @ d = 0 if there is one."""
    matrix = _compress(matrix)
    basis = RATIONALS.extend_basis(matrix.T, matrix.T[:0])
    spare = np.setdiff1d(np.arange(matrix.shape[1]), basis)
    if len(spare) == 0:
        return basis, None
    null, chosen = RATIONALS.zeros(matrix.shape[1]), matrix[:, basis]
    null[spare[0]] += 1
    if len(basis):
        right = RATIONALS.dot(chosen.T, -matrix[:, spare[0]])
        null[basis] = RATIONALS.factor(RATIONALS.dot(chosen.T, chosen))(right)
    return basis, null


def _compress(matrix: Array) -> Array:
    """A matrix with the same null space and no more rows than columns."""
    return matrix if len(matrix) <= matrix.shape[1] else RATIONALS.dot(matrix.T, matrix)
