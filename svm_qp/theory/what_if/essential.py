"""Which points the classifier cannot do without. That is neither α > 0 nor "on the margin"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.document import Block, Paragraph, Strong
from svm_qp.data.notation import observations
from svm_qp.data.numbers import Array, Indices
from svm_qp.data.progress import track
from svm_qp.data.result import Result
from svm_qp.optimality.solution import Place, Solution
from svm_qp.solving.repeats import group_repeats
from svm_qp.theory.what_if.edits import Edit
from svm_qp.theory.what_if.refitting import refit, require_fit


@dataclass(frozen=True, eq=False, repr=False)
class EssentialPoints(Result):
    """The points that a fit depends on.

    Attributes:
        fit: The fit in question.
        essential: Removing any one of these changes β or the optimal β₀, or leaves no solution.
        removable: The points on or inside the margin that can go, one at a time, with no change.
    """

    fit: Solution
    essential: Indices

    @property
    def removable(self) -> Indices:
        return np.setdiff1d(self.fit.on_or_inside, self.essential)

    def describe(self) -> Sequence[Block]:
        verdict = "No single point is essential."
        if len(self.essential):
            verdict = f"Essential: {observations(self.essential)}."
        text = " A point is essential if removing it alone changes the classifier."
        if len(self.removable):
            text += (
                f" On or inside the margin, but not essential: {observations(self.removable)}. "
                "Removing several of them together may still change it."
            )
        return [Paragraph([Strong(verdict), text])]


def essential_points(fit: Solution) -> EssentialPoints:
    """Return the points whose removal, one at a time, changes the classifier.

    Only a point with α > 0, one that may bound β₀ or the only member of a class can matter.

    >>> import svm_qp as svm
    >>> svm.essential_points(svm.solve([-2, -1, 1, 1, 2], [-1, -1, 1, 1, 1])).essential.tolist()
    [1]
    """
    require_fit(fit)
    fit.require_determined("Finding the essential points")
    low, high = fit.beta0_interval
    nearest = fit.functional_margins - (high - low) / 2
    suspects = (fit.alpha > 0) | (nearest <= 1 + tolerances.NEAR_THE_MARGIN)
    clear = suspects & (fit.slack == 0)
    # If a point with no slack can go, some optimal α is 0 there. A budget may switch cost for it.
    only_alpha = fit.alpha_unique and fit.settled and fit.problem.budget is None
    sure = (fit.alpha > 0) & ((clear & only_alpha) | _irreplaceable(fit))
    sure |= fit.problem.only_members()
    room = _room_at_the_same_place(fit)
    if fit.kernel.is_strictly_definite and fit.problem.cost is not None:
        sure |= room < 0  # no point elsewhere can stand in
    suspects &= room <= 0
    clear &= suspects
    essential = [
        *np.flatnonzero(sure),
        *_essential_without_slack(fit, np.flatnonzero(clear & ~sure)),
        *_essential_with_slack(fit, np.flatnonzero(suspects & ~clear & ~sure)),
    ]
    return EssentialPoints(fit, np.array(sorted(essential), dtype=np.intp))


def _on_the_margin(fit: Solution) -> Array:
    """Not where yf(x) rounds to 1: a finer arithmetic can place a point that floats cannot."""
    return np.array(fit.places) == Place.ON


def _irreplaceable(fit: Solution) -> Array:
    """Flags for points whose α, if it is positive, no others can take over. They need no refit.

    For f to stay optimal, the points on the margin must make up both αᵢyᵢφ(xᵢ) and αᵢyᵢ.
    """
    problem, has_slack = fit.problem, fit.slack > 0
    flags = np.zeros(fit.data.n, dtype=bool)
    if problem.budget is not None or (problem.squared_slack and problem.intercept):
        flags |= has_slack  # the budget would not be spent, or the other α are fixed by f
    elif problem.cost is not None and not problem.squared_slack:
        flags |= has_slack & _beyond_the_margin_points(fit)
    if fit.kernel.is_strictly_definite:  # only a point at the same place can stand in
        _, place = group_repeats(fit.data.points, np.zeros_like(fit.data.y))
        on_margin = np.bincount(place, weights=_on_the_margin(fit))[place]
        flags |= (np.bincount(place)[place] == 1) | (has_slack & (on_margin == 0))
    return flags


def _room_at_the_same_place(fit: Solution) -> Array:
    """+1 if margin points at a point's own place can make up its αᵢyᵢ, −1 if not, 0 if unclear.

    Copies of a point on the margin raise their α. For a violator, points with the other label
    lower theirs. With room to spare they end strictly between their bounds, and so fix β₀.
    """
    problem, on, y = fit.problem, _on_the_margin(fit), fit.data.y
    if problem.squared_slack or fit.beta0_interval[0] != fit.beta0_interval[1]:
        return np.zeros(len(y))
    _, place = group_repeats(fit.data.points, np.zeros_like(y))
    weights = problem.weight_column.floats[:, 0]
    total, present = (np.bincount(place, each * on)[place] for each in (fit.alpha, weights))
    others = present - weights
    if fit.cost is None:
        room = np.where(others > 0, np.inf, -total)
    else:
        room = np.where(on, fit.cost * others - total, total - fit.alpha)
    # Without a violator, a budget is spent at another cost.
    applies = on if problem.cost is None else on | (fit.slack > 0)
    is_clear = np.minimum(total, abs(room)) > 10 * tolerances.NEAR_THE_MARGIN * fit.alpha.max()
    return np.where(applies & is_clear, np.sign(room), 0)


def _beyond_the_margin_points(fit: Solution) -> Array:
    """Where the margin points' features are independent, one linear system gives their new α."""
    on, y, clearly = _on_the_margin(fit), fit.data.y, tolerances.NEAR_THE_MARGIN
    unknown = np.zeros(len(y), dtype=bool)
    if (expansion := fit.kernel.features(fit.data.X, FLOATS)) is None:
        return unknown
    table = expansion[0]
    if fit.problem.intercept:
        table = np.column_stack([table - table.mean(axis=0), np.ones(len(y))])
    table = table / np.where(table.any(axis=0), np.abs(table).max(axis=0), 1)
    if on.sum() > table.shape[1] or (on.any() and np.linalg.cond(table[on]) > 1 / clearly):
        return unknown
    shares = table @ np.linalg.pinv(table[on])
    outside_span = np.abs(shares @ table[on] - table).max(axis=1) > clearly
    alpha = fit.alpha[on] + shares * (fit.alpha * y)[:, None] * y[on]
    caps = fit.cost * fit.problem.weight_column.floats[on, 0]
    leeway = 10 * clearly * fit.alpha.max()
    return outside_span | ((alpha < -leeway) | (alpha > caps + leeway)).any(axis=1)


def _matter(fit: Solution, rows: Sequence[int]) -> bool:
    return refit(fit, Edit(fit.problem, tuple(rows))).changed


def _essential_without_slack(fit: Solution, rows: Indices) -> Iterator[int]:
    """Points that cost nothing and can all go together can each go alone, so search by halves."""
    groups = [rows.tolist()] if len(rows) else []
    for _ in track(count(), "Removing points on the margin"):
        if not groups:
            return
        if _matter(fit, group := groups.pop()):
            if len(group) == 1:
                yield group[0]
            else:
                groups += [group[::2], group[1::2]]


def _essential_with_slack(fit: Solution, rows: Indices) -> Indices:
    """Copies of an observation share one refit."""
    _, kinds = group_repeats(fit.problem.weight_column[rows], fit.data.y[rows] > 0)
    first, group = group_repeats(fit.data.points[rows], kinds)
    verdicts = [_matter(fit, [row]) for row in track(rows[first], "Removing each violator")]
    return rows[np.array(verdicts, dtype=bool)[group]]
