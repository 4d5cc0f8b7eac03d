"""The exact leave-one-out error, beside the bound that the support vectors give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Unpack

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arguments import KernelLike, Labels, Observations, SvmOptions, checked_keywords
from svm_qp.data.document import Block, Paragraph, Strong
from svm_qp.data.notation import abridged
from svm_qp.data.numbers import Array, Indices, to_fraction
from svm_qp.data.points import as_points
from svm_qp.data.problem import SvmProblem, pose
from svm_qp.data.progress import track
from svm_qp.data.result import Result
from svm_qp.data.training_kernel import kernel_for
from svm_qp.learning.screening import stays_correct
from svm_qp.optimality.solution import Place, Solution
from svm_qp.solving.refit import decisions_without
from svm_qp.solving.remedy import remedy_for_every_fit
from svm_qp.solving.repeats import group_repeats
from svm_qp.solving.solve import solve_natively
from svm_qp.solving.threads import suitable_threads

_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class LeaveOneOut(Result):
    """What `leave_one_out` found.

    Attributes:
        fit: The fit to all the observations.
        mistakes: The observations that a fit to all the others gets wrong.
        at_risk: Those that could be mistakes, known without refitting: as a rule, the support
            vectors.
        error: The share of mistakes.
        bound: The share of observations at risk. The error is at most this.
        gamma_varies: Whether γ is "scale", which changes with the row that is left out. Then
            every observation is at risk.
    """

    fit: Solution
    mistakes: Indices
    at_risk: Indices
    gamma_varies: bool = False

    @property
    def error(self) -> Fraction:
        return Fraction(len(self.mistakes), self.fit.data.n)

    @property
    def bound(self) -> Fraction:
        return Fraction(len(self.at_risk), self.fit.data.n)

    def describe(self) -> Sequence[Block]:
        n, wrong, at_risk = self.fit.data.n, len(self.mistakes), len(self.at_risk)
        listed = abridged([str(i + 1) for i in self.mistakes], _LISTED)
        reason = "the share of support vectors: without any other point, β stays as it is"
        if self.gamma_varies:
            reason = (
                'since γ = "scale" changes with the row that is left out. With a number for γ, '
                "the bound is the share of support vectors"
            )
        elif self.fit.support is None:
            reason = "the share of points that may be support vectors, which are not determined"
        elif not np.array_equal(self.at_risk, self.fit.support):
            reason = (
                "the share of points that could be mistakes. Here those are not just the support "
                "vectors, because of the weights, a class with one member or a constant f"
            )
        return [
            Paragraph(Strong(f"The leave-one-out error is {wrong}/{n} = {wrong / n:.3g}.")),
            Paragraph(f"The bound is {at_risk}/{n} = {at_risk / n:.3g}, {reason}."),
            Paragraph(f"Misclassified when left out: {listed or 'none'}."),
        ]


@checked_keywords
def leave_one_out(X: Observations, y: Labels, **options: Unpack[SvmOptions]) -> LeaveOneOut:
    """Leave out each observation in turn and predict it. The options are those of `solve`.

    f = 0 predicts the −1 class. A class's only member counts as a mistake. "balanced" weights are
    balanced anew among the rows that remain, as in cross-validation. So is γ = "scale" worked out
    anew, which takes a fit for every row.

    Returns:
        A `LeaveOneOut`, with the mistakes, the error rate and its bound.

    >>> import svm_qp as svm
    >>> svm.leave_one_out([0, 1, 4, 5, 6], [-1, -1, 1, 1, 1]).error
    Fraction(0, 1)
    """
    problem = pose(X, y, **options)

    def at_cost(cost: float) -> LeaveOneOut:
        return _leave_each_out(problem.with_cost(to_fraction(cost, "The cost")), options)

    # To try a budget would take a whole search for each support vector.
    with remedy_for_every_fit(at_cost, with_budget=False), suitable_threads(problem.data.X.shape):
        return _leave_each_out(problem, options)


def _leave_each_out(problem: SvmProblem, options: SvmOptions) -> LeaveOneOut:
    fit, signs = solve_natively(problem), problem.data.y
    is_balanced = isinstance(options.get("weights"), str)
    if getattr(options.get("kernel"), "needs_training_rows", False):
        mistakes = _mistakes_of_refits(problem, options["kernel"], is_balanced)
        return LeaveOneOut(fit, mistakes, np.arange(len(signs)), gamma_varies=True)
    if is_balanced:
        groups = [(solve_natively(_balanced_without(problem, s)), signs == s) for s in (-1, 1)]
    else:
        groups = [(fit, np.ones(len(signs), dtype=bool))]
    wrong = np.any([_mistakes(whole.as_computed, rows) for whole, rows in groups], axis=0)
    at_risk = np.any([_at_risk(whole) & rows for whole, rows in groups], axis=0)
    return LeaveOneOut(fit, np.flatnonzero(wrong), np.flatnonzero(at_risk))


def _mistakes_of_refits(
    problem: SvmProblem, kernel: KernelLike | None, is_balanced: bool
) -> Indices:
    """For a kernel that depends on the training rows, so that no fit tells of another."""
    data, wrong = problem.data, problem.only_members()
    for row in track(np.flatnonzero(~wrong).tolist(), "Leaving out each observation"):
        whole = _balanced_without(problem, data.y[row]) if is_balanced else problem
        others = whole[np.arange(data.n) != row]
        refit = solve_natively(replace(others, kernel=kernel_for(kernel, others.data.points)))
        wrong[row] = (refit.decision_function(data.points[[row]])[0] > 0) != (data.y[row] > 0)
    return np.flatnonzero(wrong)


def _balanced_without(problem: SvmProblem, sign: int) -> SvmProblem:
    """All the rows, with the weights that balance them once a row of this sign is left out."""
    signs = problem.data.y
    remaining = np.bincount(np.delete(signs, np.argmax(signs == sign)) > 0, minlength=2)
    by_class = [Fraction(len(signs) - 1, 2 * max(int(count), 1)) for count in remaining]
    return replace(problem, weights=as_points(by_class)[problem.data.codes])


def _at_risk(fit: Solution) -> Array:
    """Leaving out a point with α = 0 keeps β, and moves the midpoint of β₀ by at most 1.

    It moves that far only if β = 0. Then f can fall from 1 to 0, which predicts the −1 class.
    A point of weight 0 has α = 0 even if it is misclassified. An undetermined α counts too.
    """
    at_risk = (fit.alpha != 0) | _misclassified(fit) | fit.problem.only_members()
    if not fit.has_margin and not _pins_intercept(fit):
        at_risk |= fit.data.y > 0
    return at_risk


def _mistakes(fit: Solution, rows: Array) -> Array:
    """Which of these rows the others misclassify. Only those in doubt are refitted."""
    problem, data = fit.problem, fit.data
    weights, alone = problem.weight_column.floats[:, 0], problem.only_members()
    wrong = _misclassified(fit) | alone
    undecided = fit.alpha > 0
    if problem.budget is None:
        # Leaving a point out never lowers its own hinge loss, so a mistake stays a mistake.
        undecided &= np.array(fit.places) != Place.MISCLASSIFIED
    if not _pins_intercept(fit):
        undecided |= (fit.alpha == 0) & (weights > 0) & (fit.functional_margins < 3) & ~wrong
    undecided &= rows & ~alone
    undecided &= ~stays_correct(fit, undecided)

    # Leaving out either of two identical observations gives the same fit.
    alike = np.unique(weights, return_inverse=True)[1] * 2 + data.codes
    first, group = group_repeats(data.points, alike)
    left_out = first[np.unique(group[undecided])].tolist()
    values = _decisions_without(fit, left_out)
    for row, value in zip(track(left_out, "Leaving out each support vector"), values, strict=True):
        wrong[row] = (value > 0) != (data.y[row] > 0)
    return np.where(undecided, wrong[first[group]], wrong) & rows


def _decisions_without(fit: Solution, rows: list[int]) -> Iterator[float]:
    problem, data = fit.problem, fit.data
    if problem.cost is not None:
        yield from decisions_without(problem, fit.alpha, rows)
        return
    for row in rows:
        refit = solve_natively(problem[np.arange(data.n) != row])
        yield refit.decision_function(data.points[[row]])[0]


def _misclassified(fit: Solution) -> Array:
    return fit.data.y != np.where(fit.decision_function(fit.data.points) > 0, 1, -1)


def _pins_intercept(fit: Solution) -> bool:
    """Otherwise a point with α = 0 may be what bounds β₀, which can then move by up to 2."""
    problem = fit.problem
    if fit.cost is None or problem.squared_slack or not problem.intercept:
        return True
    caps = fit.cost * problem.weight_column.floats[:, 0]
    room = np.minimum(fit.alpha, caps - fit.alpha)
    return bool((room > tolerances.WELL_INSIDE_THE_BOX * caps).any())
