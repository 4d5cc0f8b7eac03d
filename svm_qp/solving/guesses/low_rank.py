"""Guesses for a smooth kernel on few columns, whose Gram matrix has nearly low rank.

A thin factor Φ with K ≈ ΦΦᵀ then serves as features, and the problem is as quick as a linear one
(Fine and Scheinberg, 2001).
"""

from dataclasses import replace

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.numbers import Floats
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.guesses.proximal_newton import cold_start, newton_guess, newton_rounds
from svm_qp.solving.guesses.working_sets import Search

_LEAST_ROWS, _MOST_RANK = 400, 1000
_THIN_SHARE = 0.62
"""A sample whose rank is at most this share of its rows has most of the whole matrix's rank."""
_FIRST_SIGMA = 100
_SINGLE_TOLERANCE = 3e-5
"""A factor that must be closer than this needs float64."""


def has_low_rank(gram: Gram, cost: float) -> bool:
    """Whether a sample suggests that a thin factor is faster than working sets alone."""
    if len(gram.X) < _LEAST_ROWS or gram.single is None:
        return False
    source, tolerance, sample = _plan(gram, cost)
    return source.rank_of_a_sample(sample, tolerance) <= _THIN_SHARE * sample


def _plan(gram: Gram, cost: float) -> tuple[Gram, float, int]:
    """The matrix to factor, how closely, and a number of columns that is still quick."""
    # The factor's error in f grows with the α, and more points lie within it of the margin.
    tolerance = 3e-3 / max(cost, 1) ** 0.75 / max(len(gram.X) / 2000, 1)
    source = gram.single if tolerance > _SINGLE_TOLERANCE else None
    return source or gram, tolerance, int(3 * len(gram.X) ** 0.5)


def low_rank_start(program: Program, gram: Gram, intercept: float, cost: float) -> Search | None:
    """A rough factor tells which points are near the margin, and the kernel itself places those."""
    source, tolerance, columns = _plan(gram, cost)
    table = source.thin_factor(np.arange(program.size), 2 * columns, tolerance)
    if table is None:
        return None
    linear = _with_features(program, table)
    x, multipliers, _ = cold_start(linear, intercept, cost)
    few, many = max(30, linear.features, program.size // 200), 2 * max(100, linear.features)
    for latest in newton_rounds(linear, x, multipliers, sigma=min(cost, _FIRST_SIGMA), floor=1e-3):
        x, multipliers, sigma = latest
        if sigma >= cost and np.count_nonzero(program.box.interior(x)) <= few:
            break
    search = Search(program, gram, x, multipliers[linear.features :].sum(), next_rank_check=many)
    if np.count_nonzero(program.box.interior(x)) <= max(many, program.size // 20):
        search.settle_the_margin(linear.gradient(x, multipliers))
    return search


def low_rank_guess(program: Program, gram: Gram, intercept: float, cost: float) -> Floats | None:
    """The optimum for a factor that is exact up to rounding, if there is a thin one."""
    n, most = program.size, min(_MOST_RANK, program.size // 2)
    if n > 4 * most and gram.rank_of_a_sample(most, tolerances.GRAM_ROUNDING) > _THIN_SHARE * most:
        return None
    table = gram.thin_factor(np.arange(n), most)
    if table is None:
        return None
    linear = _with_features(program, table)
    return newton_guess(
        linear, *cold_start(linear, intercept, cost), tolerances.GRADIENT_FLOOR / 20
    )


def _with_features(program: Program, table: Floats) -> Program:
    """The same program with K = ΦΦᵀ."""
    rank, width = table.shape[1], table.shape[1] + len(program.target)
    columns = np.empty((program.size, width))
    columns[:, :rank], columns[:, rank:] = table, program.columns
    return replace(
        program,
        columns=columns,
        target=np.zeros(width),
        column_sizes=np.ones(width),
        features=rank,
        gram=None,
    )
