"""A guess for very high costs: an interior-point method on a thin factor of the Gram matrix.

With K ≈ ΦΦᵀ the problem is a linear SVM, and each Newton step solves one system of the size of the
rank (Fine and Scheinberg, 2001). A few dozen steps do at any cost, where pivots take thousands. A
budget needs no search, since the cost is just the multiplier of one more constraint. Nothing here
has to be right: the answer is finished and certified afterwards.
"""

from typing import NamedTuple

import numpy as np

from svm_qp.data.allowance import is_allowed
from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.numbers import Floats
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.guesses.hinge_problem import HingeProblem, at_bounds, has_converged

_ALWAYS_THIN, _MOST_RANK = 400, 1500
_FINEST_FACTOR, _FACTOR_ERROR_IN_F = 1e-15, 1e-5
_ROUNDING_AT_THE_HIGHEST_COST = 1e-3


class Estimate(NamedTuple):
    """Near the optimum at `cost`: the signed multipliers, and how many points lie where."""

    x: Floats
    cost: float
    total_slack: float
    on_margin: int
    violators: int


class OverlapError(ArithmeticError):
    """At the highest cost that floats allow, slack is left, and removing it will take `work`."""

    def __init__(self, work: float) -> None:
        self.work = work


def high_cost_guess(program: Program) -> Floats | None:
    """Signed multipliers for a float program. None where the method does not apply.

    Raises OverlapError for a hard margin that exists in theory but is far beyond reach.
    """
    gram, (lower, upper) = program.gram, program.box.limits
    if gram is None or program.diagonal is not None:
        return None
    caps = upper - lower
    if np.isinf(caps).any():
        return _hard_margin_guess(program, gram)
    found = _estimate(program, gram, caps, _FACTOR_ERROR_IN_F / (caps.max() * _largest_entry(gram)))
    return None if found is None else found.x


def budget_guess(program: Program, weights: Floats, budget: float, cost: float) -> Estimate | None:
    """The optimum for a positive budget, from a rough `cost`. The float program may be at any.

    If the budget needs more than the highest cost that floats allow, it is the optimum there.
    None where the method does not apply.
    """
    if program.gram is None:
        return None
    cost = min(cost, _highest_cost(program.gram) / weights.max())
    return _estimate(program, program.gram, weights * cost, 0, cost, budget)


def _hard_margin_guess(program: Program, gram: Gram) -> Floats | None:
    """The optimum at the highest cost that floats allow, unless too much slack is left there.

    Where the rank is too high for that, a sample may still show the overlap: more points only add.
    """
    if not gram.kernel.is_strictly_definite:
        return None  # perhaps inseparable, which pivoting finds soonest
    cost, n = _highest_cost(gram), program.size
    found = whole = _estimate(program, gram, np.full(n, cost), 0, cost)
    if whole is None and n > _MOST_RANK:
        in_sample = np.arange(n) % (1 + n // _MOST_RANK) == 0
        found = _estimate(program, gram, np.where(in_sample, cost, 0), 0, cost)
    if found is not None:
        # In a finer arithmetic each takes a pivot: two passes over these rows, and their system.
        work = found.violators * (2 * found.on_margin * n + found.on_margin**3 / 25)
        if not is_allowed(work):
            raise OverlapError(work)
    return None if whole is None else whole.x


def _largest_entry(gram: Gram) -> float:
    return gram.kernel.diagonal(gram.X).max()


def _highest_cost(gram: Gram) -> float:
    return _ROUNDING_AT_THE_HIGHEST_COST / (FLOATS.eps * _largest_entry(gram))


def _estimate(
    program: Program,
    gram: Gram,
    caps: Floats,
    tolerance: float,
    cost: float = 1,
    budget: float | None = None,
) -> Estimate | None:
    (rows,) = caps.nonzero()
    # Where f is nearly constant its last digits matter, so take them all if that is cheap.
    table = gram.thin_factor(rows, _ALWAYS_THIN, _FINEST_FACTOR)
    if table is None:
        # A budget comes here before other guesses have failed, which at full rank they seldom do.
        most = min(len(rows) // 2 if budget else len(rows), _MOST_RANK)
        table = gram.thin_factor(rows, most, max(tolerance, _FINEST_FACTOR))
    if table is None:
        return None
    y = np.where(program.box.limits[1][rows] > 0, 1, -1)
    signed = np.hstack([table, program.columns[rows]]) * y[:, None]
    problem = HingeProblem(signed, table.shape[1], caps[rows] / cost, budget=budget)
    highest = max(cost, _highest_cost(gram) / problem.weights.max())
    point = problem.spend_budget(cost, highest) if budget else problem.solve(cost)
    if not has_converged(point):
        return None
    (at_zero, at_cap), cost, x = at_bounds(point), point.rest[-1], np.zeros(program.size)
    x[rows] = y * np.select([at_zero, at_cap], [0, cost * problem.weights], point.room[0])
    on_margin, violators = int(np.sum(~at_zero & ~at_cap)), int(np.sum(at_cap))
    return Estimate(x, cost, problem.total_slack(point), on_margin, violators)
