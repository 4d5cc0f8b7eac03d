"""Which points the classifier cannot do without. That is neither α > 0 nor "on the margin"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svm_qp.data.document import Block, Paragraph, Strong
from svm_qp.data.notation import observations
from svm_qp.data.numbers import Indices
from svm_qp.data.progress import track
from svm_qp.data.result import Result
from svm_qp.optimality.solution import Solution
from svm_qp.studies.what_if.edits import Edit
from svm_qp.studies.what_if.outcome import refit, require_fit


@dataclass(frozen=True, eq=False, repr=False)
class EssentialPoints(Result):
    fit: Solution
    essential: Indices
    """Removing any one of these changes β or the optimal β₀, or leaves no solution."""

    @property
    def removable(self) -> Indices:
        """The points on or inside the margin that can go, one at a time, with no change."""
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
    """Refit without each point that could matter: one with α > 0, or one that may bound β₀."""
    require_fit(fit)
    low, high = fit.beta0_interval
    nearest = fit.functional_margins - (high - low) / 2
    suspects = np.flatnonzero((fit.alpha > 0) | (nearest <= 1 + 1e-6))
    essential = [
        row
        for row in track(suspects.tolist(), "Removing each support vector")
        if refit(fit, Edit(fit.problem, (row,))).changed
    ]
    return EssentialPoints(fit, np.array(essential, dtype=np.intp))
