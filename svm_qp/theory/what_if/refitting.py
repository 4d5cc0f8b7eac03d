"""`svm_qp.what_if`: refit after an edit, and say what changed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

import svm_qp
from svm_qp.data import tolerances
from svm_qp.data.arguments import Vector, checked_keywords
from svm_qp.data.document import Block, Bullets, Paragraph, Strong, Table
from svm_qp.data.errors import BudgetError, InputError, NotSeparableError
from svm_qp.data.notation import abridged, count_from_one, observations
from svm_qp.data.numbers import Indices, show
from svm_qp.data.radicals import show_root
from svm_qp.data.result import Result, Shorthand
from svm_qp.optimality.solution import Place, Solution
from svm_qp.optimality.summary import PLACE_NAMES
from svm_qp.solving.as_solution import as_solution
from svm_qp.solving.finish import Guess, finish
from svm_qp.solving.separation import not_separable
from svm_qp.theory.what_if.comparison import same_beta, same_beta0
from svm_qp.theory.what_if.edits import Edit, as_edit

_SHOWN = 12
_COMPARED = ("margin", "beta", "beta0", "alpha", "cost")


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf(Result):
    """A fit before and after an edit. Observations keep their numbers, and added ones come last.

    Attributes:
        before, after: The two fits. `after` is None if the edited data have no solution.
        edit: What was removed, moved and added.
        outcome: "unchanged", "changed", "inseparable", "one class" or "invalid budget".
        reason: The outcome in a sentence.
        changed: Whether the outcome is any but "unchanged".
        beta_changed, beta0_changed: Whether β changed, and whether the interval of optimal β₀ did.
        rows: The number of each observation of `after`.
        place_changes: {observation: (old place, new place)} for those that are elsewhere now.
    """

    before: Solution
    edit: Edit
    outcome: Literal["unchanged", "changed", "inseparable", "one class", "invalid budget"]
    reason: str
    after: Solution | None = None
    beta_changed: bool = True
    beta0_changed: bool = True

    plot = Shorthand(lambda: svm_qp.plots.plot_what_if)

    @property
    def changed(self) -> bool:
        return self.outcome != "unchanged"

    @property
    def rows(self) -> Indices:
        return self.edit.rows

    @property
    def place_changes(self) -> dict[int, tuple[Place | None, Place]]:
        """Each observation that is somewhere else now: where it was, if anywhere, and is.

        One whose place is not determined is left out.
        """
        if self.after is None:
            return {}
        was = self.before.places + (None,) * len(self.edit.added)
        pairs = list(zip(self.rows.tolist(), self.after.places, strict=True))
        known = (None not in (now, *self.before.places[row : row + 1]) for row, now in pairs)
        return {
            row: (was[row], now)
            for (row, now), is_known in zip(pairs, known, strict=True)
            if is_known and was[row] != now
        }

    def describe(self) -> Sequence[Block]:
        edit = self.edit
        kinds = {"removed": edit.removed, "moved": edit.moved, "added": edit.added}
        done = " and ".join(f"{observations(rows)} {verb}" for verb, rows in kinds.items() if rows)
        blocks: list[Block] = [Paragraph([Strong(f"With {done}: {self.outcome}. "), self.reason])]
        if self.after is None:
            return blocks
        before, after = (
            _facts(self.before, np.arange(self.before.data.n)),
            _facts(self.after, self.rows),
        )
        blocks.append(
            Table(["", "before", "after"], [[key, before[key], after[key]] for key in before])
        )
        moves = [
            f"Observation {row + 1} is {PLACE_NAMES[now]}."
            + (f" It was {PLACE_NAMES[was]}." if was else "")
            for row, (was, now) in self.place_changes.items()
        ]
        if len(moves) > _SHOWN:
            moves[_SHOWN:] = [f"{len(moves) - _SHOWN:,} more change place."]
        return [*blocks, Bullets(moves)] if moves else blocks


@checked_keywords
def what_if(
    fit: Solution,
    *,
    remove: int | Sequence[int] | Indices = (),
    move: Mapping[int, Vector] | None = None,
    add: tuple[Vector, Hashable] | Sequence[tuple[Vector, Hashable]] = (),
) -> WhatIf:
    """Solve again with the same options on edited data. Indices count from 0.

    Args:
        remove: An index, or several.
        move: {index: new coordinates}.
        add: (coordinates, label), or a list of such pairs. In a weighted fit the point takes its
            class's weight if the class has only one, and otherwise 1.

    Returns:
        Both fits, and what changed between them.

    >>> import svm_qp as svm
    >>> fit = svm.solve([-2, -1, 1, 2], [-1, -1, 1, 1])
    >>> svm.what_if(fit, remove=0).outcome, svm.what_if(fit, remove=1).outcome
    ('unchanged', 'changed')
    """
    require_fit(fit)
    return refit(fit, as_edit(fit.problem, remove, {} if move is None else move, add))


def require_fit(fit: Any) -> None:
    if not isinstance(fit, Solution):
        raise InputError("This takes a fit, as returned by svm.solve(X, y, ...).")
    fit.require_determined("Comparing fits", *_COMPARED)


def refit(fit: Solution, edit: Edit) -> WhatIf:
    if not edit.leaves_both_classes:
        return WhatIf(
            fit, edit, "one class", "Fewer than two classes are left, so there is no classifier."
        )
    guess = Guess(np.append(fit.alpha, np.zeros(len(edit.added)))[edit.rows], fit.cost)
    try:
        after = as_solution(finish(edit.problem[edit.rows], guess))
    except NotSeparableError as error:
        weights = np.zeros(edit.problem.data.n, dtype=object)
        weights[edit.rows] = error.weights
        return WhatIf(fit, edit, "inseparable", str(not_separable(edit.problem, weights)))
    except BudgetError as error:
        return WhatIf(fit, edit, "invalid budget", str(error))
    after.require_determined("Comparing fits", *_COMPARED)
    beta_changed, beta0_changed = not same_beta(fit, after), not same_beta0(fit, after)
    reason = {
        (False, False): "β and β₀ stay as they are.",
        (False, True): "β stays as it is, but the optimal β₀ does not.",
        (True, False): "β is different, though β₀ is the same.",
        (True, True): "β and β₀ are both different.",
    }[beta_changed, beta0_changed]
    if beta_changed or beta0_changed:
        return WhatIf(fit, edit, "changed", reason, after, beta_changed, beta0_changed)
    alike = WhatIf(fit, edit, "unchanged", reason, after, beta_changed, beta0_changed)
    if fit.kernel.is_transcendental and _moves_another_point(alike, after):
        reason = "The classifier agrees to seven digits, but a point joins or leaves the margin."
        return WhatIf(fit, edit, "changed", reason, after, True, fit.problem.intercept)
    return alike


def _moves_another_point(result: WhatIf, after: Solution) -> bool:
    """A radial kernel's reach never ends. Places are settled, so they show what floats hide."""
    for row, places in result.place_changes.items():
        if Place.ON in places and row not in (*result.edit.moved, *result.edit.added):
            field = "alpha" if Place.OUTSIDE in places else "slack"
            sizes = getattr(result.before, field)[row], getattr(after, field)[result.rows == row][0]
            if max(sizes) > tolerances.CLEARLY_NO_TIE:
                return True
    return False


def _facts(fit: Solution, numbers: Indices) -> dict[str, str]:
    known: Any = fit.exact if fit.arithmetic == "rational" and fit.data.n <= 50 else fit
    low, high = known.beta0_interval
    facts = {}
    if known.beta is not None:
        facts["β"] = f"({abridged([show(value, 4) for value in known.beta[:5]], 4)})"
    support = "not determined"
    if fit.support is not None:
        support = count_from_one(numbers[fit.support], _SHOWN)
    return facts | {
        "β₀": show(low) if low == high else f"any from {show(low)} to {show(high)}",
        "margin": show_root(1 / known.squared_norm) if fit.has_margin else "none: β = 0",
        "objective": show(known.objective),
        "α > 0": f"{support} (α is not unique)" if fit.alpha_unique is False else support,
    }
