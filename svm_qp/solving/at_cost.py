"""The optimum at one cost: choose where to start, and pivot from there."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from svm_qp.data.arithmetic import FLOATS, floats
from svm_qp.data.numbers import Array, Floats
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.pivoting import minimize
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.answer import Answer, Guess
from svm_qp.solving.dual import Dual
from svm_qp.solving.guesses.high_cost import high_cost_guess
from svm_qp.solving.guesses.low_rank import has_low_rank, low_rank_guess, low_rank_start
from svm_qp.solving.guesses.proximal_newton import cold_start, newton_guess
from svm_qp.solving.guesses.working_sets import Search, after_a_small_change
from svm_qp.solving.threads import suitable_threads

_HIGH_COST = 3000
"""In units of 1/K(x, x). Past it interior points beat Newton's method on a thin factor."""
_VERY_HIGH_COST = 50_000
"""Past it they beat a rough factor with working sets too."""
_THIN_RANK = 400
"""Past it, exact working sets beat any method on the factor at an ordinary cost."""
_MANY_ROWS = 4000
"""Past it, where f is flat, Newton's method can leave thousands of pivots."""
_FEW_FREE = 15


class _Start(NamedTuple):
    x: Floats
    multipliers: Floats


def solve_at(dual: Dual, cost: Any, near: Array | _Start | None = None) -> Answer:
    """A cost of None is the hard margin.

    `near` is a guess at the signed multipliers, or a start from which to make one.
    """
    program = dual.program(cost)
    if not isinstance(near, np.ndarray):
        near = _fast_guess(dual, program, cost, near)
    return Answer(dual, minimize(program, dual.feasible(near, program.box)), cost)


def solve_near(dual: Dual, cost: Any, nearby: Answer) -> Answer:
    """Start from the optimum at another cost, where what is at its cap goes to the new cap."""
    ratio = float(cost) / float(nearby.cost)
    x = floats(nearby.x) * (ratio if nearby.slack.any() else 1)
    if dual.numbers.is_float:
        start = _Start(x, nearby.optimum.multipliers) if 1 / 20 <= ratio <= 20 else None
        return solve_at(dual, cost, start)
    # A Gram matrix that floats could not handle would not give a good guess either.
    return solve_at(dual, cost, None if nearby.program.gram is None else x)


def solve_changed(dual: Dual, cost: Any, before: Answer) -> Answer:
    """Start from the float optimum at the same cost, before a small change to the weights."""
    optimum = before.optimum
    if len(optimum.face.free) <= max(_FEW_FREE, before.program.features + 1):
        return solve_at(dual, cost, after_a_small_change(dual.program(cost), optimum))
    if before.program.gram is None:  # squared slack, where few pivots are needed
        return solve_at(dual, cost, before.x)
    return solve_at(dual, cost, _Start(before.x, optimum.multipliers))


def second_guess(problem: SvmProblem) -> Guess | None:
    """By another method, for a problem that the first guess did not bring to a certificate.

    Where the Gram matrix is singular up to rounding, pivots cannot improve much on their start.
    Interior points then fail on some problems and Newton's method on others.
    """
    if problem.cost is None:
        return None
    threads = suitable_threads(problem.data.X.shape)
    with suppress(ArithmeticError), np.errstate(all="ignore"), threads:
        dual, cost = Dual(problem, FLOATS), float(problem.cost)
        program = dual.program(cost)
        if program.gram is not None:
            x = low_rank_guess(program, program.gram, -dual.base_intercept, cost)
            if x is not None and np.isfinite(x).all():
                return Guess(dual.alpha(x))
    return None


def _fast_guess(dual: Dual, program: Program, cost: Any, nearby: _Start | None) -> Array:
    """Signed multipliers near the optimum. `nearby` is the optimum at a neighbouring cost."""
    n = len(dual.y)
    if n <= 8:
        return np.zeros(n)
    cost = cost and float(cost)
    if not dual.numbers.is_float:
        dual = Dual(dual.problem, FLOATS)
        program = dual.program(cost)
    if cost is None and 0 < program.features <= 30:
        return np.zeros(n)  # so few support vectors that pivoting finds them soonest
    with np.errstate(all="ignore"):
        if program.gram is None:
            x = _with_features(program, -dual.base_intercept, cost, nearby)
        else:
            x = _with_gram(program, program.gram, -dual.base_intercept, cost, nearby)
    return x if np.isfinite(x).all() else np.zeros(n)


def _with_gram(
    program: Program, gram: Gram, intercept: float, cost: Any, nearby: _Start | None
) -> Array:
    n, search = program.size, None
    if nearby is not None:
        search = Search(program, gram, program.box.clip(nearby.x), nearby.multipliers.sum())
    elif cost is not None and has_low_rank(gram, cost):
        if cost > _VERY_HIGH_COST and (x := high_cost_guess(program)) is not None:
            return x
        search = low_rank_start(program, gram, intercept, cost)
    search = search or Search(program, gram, np.zeros(n), intercept)
    if search.converge():
        return search.x
    is_high = cost is None or cost * gram.sizes.mean() ** 2 > _HIGH_COST
    if is_high and (x := high_cost_guess(program)) is not None:
        return x
    if cost is None:
        return np.zeros(n)  # perhaps inseparable, which pivoting finds soonest from 0
    is_thin = gram.thin_factor(np.arange(n), _THIN_RANK) is not None
    if is_thin and n > _MANY_ROWS and (x := high_cost_guess(program)) is not None:
        return x
    suits_newton = is_thin or program.diagonal is not None
    if suits_newton and (x := low_rank_guess(program, gram, intercept, cost)) is not None:
        return x
    search.persevere()
    return search.x


def _with_features(program: Program, intercept: float, cost: Any, nearby: _Start | None) -> Array:
    if nearby is None:
        return newton_guess(program, *cold_start(program, intercept, cost))
    x = program.box.clip(nearby.x)
    return newton_guess(program, x, nearby.multipliers, 6 * np.abs(x).max())
