"""The exact leave-one-out error, beside the bound that the support vectors give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from svm_qp.data.document import Block, Paragraph, Strong
from svm_qp.data.numbers import Indices
from svm_qp.data.problem import pose
from svm_qp.data.progress import track
from svm_qp.data.result import Result
from svm_qp.optimality.solution import Place, Solution
from svm_qp.solving.entry import solve_natively
from svm_qp.solving.refit import decisions_without
from svm_qp.solving.repeats import group_repeats


@dataclass(frozen=True, eq=False, repr=False)
class LeaveOneOut(Result):
    fit: Solution
    mistakes: Indices
    """The observations that a fit to all the others gets wrong."""

    @property
    def error(self) -> Fraction:
        return Fraction(len(self.mistakes), self.fit.data.n)

    @property
    def bound(self) -> Fraction:
        """The share of points with α > 0: leaving out any other point does not change β."""
        return Fraction(len(self.fit.support), self.fit.data.n)

    def describe(self) -> Sequence[Block]:
        n, wrong, support = self.fit.data.n, len(self.mistakes), len(self.fit.support)
        listed = ", ".join(str(i + 1) for i in self.mistakes[:20]) + ", …" * (wrong > 20)
        return [
            Paragraph(Strong(f"The leave-one-out error is {wrong}/{n} = {wrong / n:.3g}.")),
            Paragraph(
                f"The bound is {support}/{n} = {support / n:.3g}, the share of support vectors: "
                "without any other point, β stays as it is."
            ),
            Paragraph(f"Misclassified when left out: {listed or 'none'}."),
        ]


def leave_one_out(X: Any, y: Any, **options: Any) -> LeaveOneOut:
    """Leave out each observation in turn and predict it. The options are those of `solve`.

    f = 0 predicts the −1 class. A class's only member counts as a mistake.
    """
    problem = pose(X, y, **options)
    fit, data = solve_natively(problem), problem.data
    weights = problem.weight_column.floats[:, 0]
    wrong = np.where(data.y > 0, fit.functional_margins <= 0, fit.functional_margins < 0)
    undecided = fit.alpha > 0
    if problem.budget is None:
        # Leaving a point out never lowers its own hinge loss, so a mistake stays a mistake.
        undecided &= np.array(fit.places) != Place.MISCLASSIFIED
    for sign in (-1, 1):
        members = np.flatnonzero((data.y == sign) & (weights > 0))
        if len(members) == 1:
            wrong[members], undecided[members] = True, False
    if not _pins_intercept(fit):
        undecided |= (fit.alpha == 0) & (weights > 0) & (fit.functional_margins < 3) & ~wrong

    # Leaving out either of two identical observations gives the same fit.
    alike = np.unique(weights, return_inverse=True)[1] * 2 + data.codes
    first, group = group_repeats(data.points, alike)
    rows = first[np.unique(group[undecided])].tolist()
    if problem.cost is None:
        refits = (solve_natively(problem[np.arange(data.n) != row]) for row in rows)
        pairs = zip(refits, rows, strict=True)
        values: Iterator[float] = (it.decision_function(data.points[[i]])[0] for it, i in pairs)
    else:
        values = decisions_without(problem, fit.alpha, rows)
    for row, value in zip(track(rows, "Leaving out each support vector"), values, strict=True):
        wrong[row] = (value > 0) != (data.y[row] > 0)
    return LeaveOneOut(fit, np.flatnonzero(np.where(undecided, wrong[first[group]], wrong)))


def _pins_intercept(fit: Solution) -> bool:
    """Otherwise a point with α = 0 may be what bounds β₀, which can then move by up to 2."""
    problem = fit.problem
    if fit.cost is None or problem.squared_slack or not problem.intercept:
        return True
    caps = fit.cost * problem.weight_column.floats[:, 0]
    return bool(((fit.alpha > 1e-6 * caps) & (fit.alpha < (1 - 1e-6) * caps)).any())
