"""The least hinge loss: a linear program with the lasso or no penalty, an SVM with the ridge."""

from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS, RATIONALS, Arithmetic, floats
from svm_qp.data.kernels import Linear
from svm_qp.data.loss_problem import LossProblem
from svm_qp.data.numbers import Array, Floats
from svm_qp.data.problem import SvmProblem
from svm_qp.losses.cones import distance_to_kink, free_direction
from svm_qp.losses.design import Design, Minimum
from svm_qp.losses.simplex import Hinges, Vertex, lowest_vertex
from svm_qp.solving.as_solution import as_solution
from svm_qp.solving.finish import Guess, finish


def hinge_vertex(design: Design, near: Floats | None = None) -> Vertex:
    """A vertex with the least Σ max(0, 1 − yᵢf(xᵢ)), plus any lasso penalty."""
    numbers, rows = design.numbers, design.columns * design.y[:, None]
    ones = np.full(len(rows), numbers.number(1))
    return lowest_vertex(Hinges(numbers, rows, ones, design.lasso), near)


def hinge_minimum(design: Design, near: Floats | None) -> Minimum:
    numbers, vertex = design.numbers, hinge_vertex(design, near)
    coefficients, slopes = design.to_original(vertex.b), -design.y * vertex.weights
    if design.problem.penalty == "none" and vertex.is_free_of_loss:
        return Minimum(numbers, coefficients, slopes, another=2 * coefficients)
    if numbers.is_float:
        return Minimum(numbers, coefficients, slopes, doubtful=_is_doubtful(design, vertex))
    other = _another_minimiser(vertex)
    return Minimum(
        numbers, coefficients, slopes, None if other is None else design.to_original(other)
    )


def ridge_minimum(problem: LossProblem, numbers: Arithmetic, near: Floats | None) -> Minimum:
    """Dividing by 2λ gives the soft margin at cost 1/(2λ), where the slopes are −yᵢαᵢ/cost."""
    cost, data, guess = 1 / (2 * problem.lam), problem.data, None
    if near is not None:  # α is the cost inside the margin, 0 outside, and between them on it
        shortfall = 1 - data.y * (data.X @ near[1:] + near[0])
        guess = Guess(float(cost) * np.clip(0.5 + 1e4 * shortfall, 0, 1))
    fit = as_solution(finish(SvmProblem(data, Linear(), cost, intercept=problem.intercept), guess))
    known: Any = fit.as_computed if numbers is FLOATS else fit.exact
    coefficients = numbers.array([known.beta0, *known.beta])
    slopes = -data.y * numbers.array(known.alpha) / numbers.number(cost)
    low, high = known.beta0_interval
    return Minimum(
        numbers, coefficients, slopes, numbers.array([low, *known.beta]) if low < high else None
    )


def intercept_interval(y: Array, projections: Array) -> tuple[Any, Any]:
    """Every β₀ with the least hinge loss, given βᵀxᵢ.

    The loss's slope in β₀ starts at −n₊ and rises by 1 at each yᵢ − βᵀxᵢ.
    """
    positives = np.count_nonzero(y > 0)
    kinks = y - projections
    # Long fractions are slow to compare, so only those that floats cannot tell apart are sorted.
    rough = floats(kinks)
    low, high = np.sort(rough)[[positives - 1, positives]]
    leeway = 4 * FLOATS.eps * max(abs(low), abs(high))
    close = np.sort(kinks[(rough >= low - leeway) & (rough <= high + leeway)])
    first = positives - 1 - np.count_nonzero(rough < low - leeway)
    return close[first], close[first + 1]


def _is_doubtful(design: Design, vertex: Vertex) -> bool:
    """Without a near tie, among the rows or among their weights, the vertex is the only optimum."""
    tight, active, sizes = vertex.basis.tight, vertex.basis.active, design.sizes
    error = design.rounding.max() * (np.linalg.cond(vertex.block) if len(tight) else 1)
    close, weights = tolerances.LOSS_CLOSE_CALL * error, vertex.weights[tight]
    reach, total = 1 + sizes @ np.abs(vertex.b), np.linalg.norm(vertex.weights)
    gaps = [
        np.delete(np.abs(vertex.shortfall), tight) - close * reach,
        np.abs(vertex.b[active]) - close * np.abs(vertex.b).max(),
        np.minimum(weights, 1 - weights) - close * total,
        np.delete(design.lasso - np.abs(vertex.correlations) - close * total * sizes, active),
    ]
    return bool(error > tolerances.SIMPLEX_ACCURATE or np.concatenate(gaps).min(initial=1) <= 0)


def _another_minimiser(vertex: Vertex) -> Array | None:
    """The optimal b are those that keep complementary slackness with this vertex's weights."""
    rows, lasso, weights = vertex.hinges.rows, vertex.hinges.lasso, vertex.weights
    movable = np.flatnonzero(abs(vertex.correlations) == lasso)
    if len(movable) == 0:
        return None
    on, part = vertex.shortfall == 0, rows[:, movable]
    at_zero = (vertex.b == 0) & (lasso > 0)
    outward = np.diag(np.sign(floats(vertex.correlations[movable])).astype(int))[at_zero[movable]]
    direction = free_direction(
        part[on & (weights > 0) & (weights < 1)],
        np.vstack(
            [part[on & (weights == 0)], -part[on & (weights == 1)], RATIONALS.array(outward)]
        ),
    )
    if direction is None:
        return None
    step = RATIONALS.zeros(len(lasso))
    step[movable] = direction
    values = np.concatenate([vertex.shortfall, vertex.b * lasso])
    rates = np.concatenate([-RATIONALS.dot(rows, step), step * lasso])
    return vertex.b + step * distance_to_kink(values, rates)
