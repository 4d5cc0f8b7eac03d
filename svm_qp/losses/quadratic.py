"""The quadratic model of a smooth loss at one b, and its minimum together with the penalty.

With the lasso that minimum is found by an active-set method. A coefficient leaves when it reaches
0 and enters only when its gradient exceeds its weight, so a zero is never a rounded small number
(Osborne, Presnell and Turlach, "A new approach to variable selection in least squares
problems", 2000).
"""

from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import SingularError, Solver, floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.progress import track
from svm_qp.losses.design import Design
from svm_qp.losses.functions import derivatives


class QuadraticModel:
    """The loss plus any ridge, to second order around `b`."""

    def __init__(self, design: Design, b: Array) -> None:
        self.design, self.b, numbers = design, b, design.numbers
        self.lasso, self.ridge = design.lasso, design.ridge
        self.f = numbers.dot(design.columns, b)
        self.slopes, self.curvatures = derivatives(design.problem, design.y, self.f, numbers)
        self.gradient = numbers.dot(self.slopes, design.columns) + 2 * self.ridge * b
        if numbers.is_float and not np.isfinite(self.gradient).all():
            raise OverflowError
        self._known, self._known_hessian = np.arange(0), numbers.zeros(0, 0)

    @cached_property
    def slope_noise(self) -> Floats:
        design = self.design
        f_noise = design.rounding @ np.abs(floats(self.b)) + design.numbers.eps * np.abs(
            floats(self.f)
        )
        return floats(self.curvatures) * f_noise + design.numbers.eps * np.abs(floats(self.slopes))

    @cached_property
    def sum_noise(self) -> Floats:
        """What rounding in the columns and in the sums adds to each entry of the gradient."""
        penalty = floats(self.lasso) + 2 * np.abs(floats(self.ridge * self.b))
        return (
            self.design.rounding * np.linalg.norm(floats(self.slopes))
            + self.design.numbers.eps * penalty
        )

    @property
    def gradient_noise(self) -> Floats:
        return self.sum_noise + self.design.sizes * np.linalg.norm(self.slope_noise)

    @cached_property
    def _whole_hessian(self) -> Array | None:
        """For tall data it is cheaper to pass over the rows only once."""
        n, k = self.design.columns.shape
        if n < k:
            return None
        if self.design.problem.loss == "squared":
            return 2 * self.design.products
        return self._curvature_of(self.design.columns)

    def _curvature_of(self, columns: Array) -> Array:
        return self.design.numbers.dot(columns.T, columns * self.curvatures[:, None])

    def hessian(self, active: Indices) -> Array:
        """Of the loss alone, on these columns. From one call to the next, few are new."""
        if self._whole_hessian is not None:
            return self._whole_hessian[np.ix_(active, active)]
        is_new, columns = ~np.isin(active, self._known), self.design.columns[:, active]
        if is_new.all():
            block = self._curvature_of(columns)
        else:
            places = np.zeros(len(self.b), dtype=np.intp)
            places[self._known] = np.arange(len(self._known))
            block = self._known_hessian[np.ix_(places[active], places[active])]
            weighted = columns[:, is_new] * self.curvatures[:, None]
            block[:, is_new] = new = self.design.numbers.dot(columns.T, weighted)
            block[is_new] = new.T
        self._known, self._known_hessian = active, block
        return block.copy()

    def hessian_times(self, steps: Array) -> Array:
        """The loss's Hessian times a vector, or times each column of a matrix."""
        dot, columns = self.design.numbers.dot, self.design.columns
        if self._whole_hessian is not None:
            return dot(self._whole_hessian, steps)
        used = np.flatnonzero((steps != 0).reshape(len(steps), -1).any(axis=1))
        return dot(dot(columns[:, used], steps[used]).T * self.curvatures, columns).T

    def solver(self, active: Indices) -> Solver:
        """Solves with the Hessian of the loss and the ridge on these columns."""
        if len(active) == 0:
            return np.copy
        if len(active) > len(self.f) and self.design.problem.penalty == "ridge":
            return self._wide_solver()
        matrix = self.hessian(active)
        matrix[np.diag_indices(len(active))] += 2 * self.ridge[active]
        return self.design.numbers.factor(matrix)

    def _wide_solver(self) -> Solver:
        """(AᵀWA + D)d = r in n unknowns: with v = WAd, each penalised dⱼ is (r − Aᵀv)ⱼ/Dⱼ."""
        numbers, intercepts, w = (
            self.design.numbers,
            self.design.intercepts,
            self.curvatures[:, None],
        )
        ones, A = self.design.columns[:, :intercepts], self.design.columns[:, intercepts:]
        n, inverse = len(A), 1 / (2 * self.ridge[intercepts:, None])
        top = numbers.dot(A, A.T * inverse) * w + np.eye(n, dtype=int)
        inner = numbers.factor(
            np.block([[top, -w * ones], [ones.T, numbers.zeros(intercepts, intercepts)]])
        )

        def solve(right: Array) -> Array:
            table = right.reshape(len(right), -1)
            direct = table[intercepts:] * inverse
            v = inner(np.vstack([w * numbers.dot(A, direct), table[:intercepts]]))
            return np.vstack([v[n:], direct - numbers.dot(A.T, v[:n]) * inverse]).reshape(
                right.shape
            )

        return solve

    def active_at(self, b: Array) -> Indices:
        return np.flatnonzero((b != 0) | (self.lasso == 0))

    def signs_at(self, b: Array) -> Array:
        return np.where(self.lasso > 0, (b > 0).astype(int) - (b < 0), 0)


def model_minimum(model: QuadraticModel, start: Array) -> Array:
    """The nonzero entries of `start` must belong to independent columns."""
    numbers, lasso = model.design.numbers, model.lasso
    if model.design.problem.penalty != "lasso":
        return model.b - model.solver(np.arange(len(start)))(model.gradient)
    b, active, signs = start.copy(), model.active_at(start), model.signs_at(start)
    noise = tolerances.NOISE_ERRORS * model.gradient_noise
    for pivots in track(count(), "Choosing the lasso's features"):
        if numbers.eps and pivots > 50 * min(model.design.columns.shape) + 100:
            raise OverflowError
        b[active] = numbers.rounded(b[active])
        solve, gradient = model.solver(active), model.gradient + model.hessian_times(b - model.b)
        step = -solve((gradient + lasso * signs)[active])
        left = _advance(b, active, signs, step, numbers.number(1))
        if len(left) < len(active):
            active = left
            continue
        gradient = model.gradient + model.hessian_times(b - model.b)
        excess = abs(gradient) - lasso
        violators = numbers.exceeds(excess, noise)
        violators[active] = False
        if not violators.any():
            break
        entering = np.flatnonzero(violators)[floats(excess[violators] / lasso[violators]).argmax()]
        signs[entering] = sign = -1 if gradient[entering] > 0 else 1
        active = np.append(active, entering)
        # If the new column depends on the others the objective is flat, until one of them leaves.
        hessian = model.hessian(active)
        step = np.append(solve(-sign * hessian[:-1, -1]), numbers.number(sign))
        curvature = (step * numbers.dot(hessian, step)).sum()
        active = _advance(
            b, active, signs, step, excess[entering] / curvature if curvature > 0 else None
        )
    return b


def _advance(b: Array, active: Indices, signs: Array, step: Array, length: Any) -> Indices:
    """Move b[active] by length·step, or until a coefficient reaches 0. Returns those that stay."""
    shrinking = signs[active] * step < 0
    lengths = -b[active[shrinking]] / step[shrinking]
    if len(lengths) and (length is None or lengths.min() < length):
        length = lengths.min()
    if length is None:
        raise SingularError
    b[active] += step * length
    leaving = active[shrinking][lengths <= length]
    b[leaving] -= b[leaving]
    return np.setdiff1d(active, leaving, assume_unique=True) if len(leaving) else active
