"""How the machines of a multi-class fit decide together."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

import svm_qp
from svm_qp.data import tolerances
from svm_qp.data.arguments import Observations
from svm_qp.data.document import Block, Heading, Paragraph, Strong, Table
from svm_qp.data.labels import label_array
from svm_qp.data.notation import show_range
from svm_qp.data.numbers import Array, Floats, Indices, show
from svm_qp.data.points import Points
from svm_qp.data.result import Result, Shorthand
from svm_qp.learning.confusion import confusion_counts, confusion_table
from svm_qp.optimality.solution import Solution
from svm_qp.optimality.summary import margin_in_words, support_count

SCHEMES = {"ovo": "One-versus-one", "ova": "One-versus-all"}
RULES = {
    "ovo": "Each machine votes for one of its two classes, the earlier one where f(x) = 0. The "
    "class with most votes wins. A tie goes to the tied class with the largest sum of decision "
    "values in its favour, and then to the earliest in sort order.",
    "ova": "The class whose machine has the largest f(x) wins. A tie goes to the earliest class in "
    "sort order.",
}
_SHOWN_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class VoteTable(Result):
    """How each new point was classified. Arrays have a row a point and a column a class.

    Attributes:
        multiclass: "ovo" or "ova".
        classes: The labels, in the order of the columns.
        votes: The machines that choose the class. Under one-versus-all: 1 where its own f > 0.
        strengths: The sum of the decision values in its favour. Under one-versus-all: its own f.
        tied: One flag a point: whether the tie rule was needed.
        winners, predictions: Each point's position in `classes`, and its label.
    """

    multiclass: str
    classes: tuple[Hashable, ...]
    votes: Array
    strengths: Floats
    tied: Array
    winners: Indices

    @property
    def predictions(self) -> Array:
        return label_array(self.classes)[self.winners]

    @property
    def scores(self) -> Floats:
        """One number a class, to rank by: under one-versus-one, the votes and then the strengths.

        The strengths are squeezed into (−1/3, 1/3), as in scikit-learn, so they only break ties.
        """
        if self.multiclass == "ova":
            return self.strengths.copy()
        return self.votes + self.strengths / (3 * (1 + np.abs(self.strengths)))

    def describe(self) -> Sequence[Block]:
        title = "Votes" if self.multiclass == "ovo" else "Decision values"
        rows = [self._row(i) for i in range(min(len(self.winners), _SHOWN_ROWS))]
        ties = f"Tied points: {self.tied.sum():,} of {len(self.tied):,}."
        if len(rows) < len(self.winners):
            ties += f" The table shows the first {len(rows)} points."
        return [
            Heading(f"{title} by class"),
            Table(["point", *map(str, self.classes), "prediction"], rows),
            Paragraph(f"{ties} {RULES[self.multiclass]}"),
        ]

    def _row(self, i: int) -> list[str]:
        cells = [show(strength, 4) for strength in self.strengths[i]]
        if self.multiclass == "ovo":
            cells = [
                f"{count} (sum {strength})" if self.tied[i] else str(count)
                for count, strength in zip(self.votes[i], cells, strict=True)
            ]
        winner = f"{self.classes[self.winners[i]]}{', by the tie rule' if self.tied[i] else ''}"
        return [str(i + 1), *cells, winner]


def count_votes(multiclass: str, classes: tuple[Hashable, ...], values: Floats) -> VoteTable:
    """From decision values with a row a point and a column a machine."""
    if multiclass == "ova":
        votes, strengths = (values > 0).astype(int), values
    else:
        pairs = np.array(list(combinations(range(len(classes)), 2)))
        first, second = np.eye(len(classes))[pairs.T]
        votes = ((values >= 0) @ first + (values < 0) @ second).astype(int)
        strengths = values @ (first - second)
    leading = _leading(multiclass, votes)
    contending = np.where(leading, strengths, -np.inf)
    # A difference that is too small to be certified must not break a tie.
    noise = tolerances.CERTIFIED * np.abs(values).max(axis=1, keepdims=True)
    strongest = contending >= contending.max(axis=1, keepdims=True) - noise
    tied = (strongest if multiclass == "ova" else leading).sum(axis=1) > 1
    winners = strongest.argmax(axis=1)
    return VoteTable(multiclass, classes, votes, strengths, tied, winners)


def _leading(multiclass: str, votes: Array) -> Array:
    """The classes between which strength decides: those with most votes, or for "ova" all."""
    return (votes == votes.max(axis=1, keepdims=True)) | (multiclass == "ova")


def closest_call(table: VoteTable) -> float:
    """The least amount by which any point's winner is stronger than a class that could tie it."""
    contending = np.where(_leading(table.multiclass, table.votes), table.strengths, -np.inf)
    second, first = np.sort(contending, axis=1)[:, -2:].T
    return float((first - second).min())


@dataclass(frozen=True, eq=False, repr=False)
class MulticlassSolution(Result):
    """One certified `Solution` for each pair of classes, or for each class against the rest.

    Pairs come in the order (0, 1), (0, 2), …, (1, 2), …, and the earlier class of a pair is +1.

    Attributes:
        multiclass: "ovo" or "ova".
        points, X, labels: The training data.
        classes: The labels in sort order.
        codes: Each observation's position in `classes`.
        solutions: Each machine's `Solution`.
        rows: The observations that each machine was fitted on.
        support, confusion, rule: The support vectors, the training counts and the voting rule.
    """

    multiclass: str
    points: Points
    classes: tuple[Hashable, ...]
    codes: Indices
    solutions: tuple[Solution, ...]
    rows: tuple[Indices, ...]

    plot = Shorthand(lambda: svm_qp.plots.plot_multiclass)

    @property
    def X(self) -> Floats:
        return self.points.floats

    @property
    def rule(self) -> str:
        """How the machines decide together, ties included."""
        return RULES[self.multiclass]

    @property
    def labels(self) -> Array:
        return label_array(self.classes)[self.codes]

    @property
    def support(self) -> Indices | None:
        """The observations with α > 0 in at least one machine, or None if not determined."""
        found = []
        for rows, fit in zip(self.rows, self.solutions, strict=True):
            if fit.support is None:
                return None
            found.append(rows[fit.support])
        return np.unique(np.concatenate(found))

    @cached_property
    def training_votes(self) -> VoteTable:
        return self.votes(self.points)

    @property
    def confusion(self) -> Array:
        """Counts of the training observations: a row a true class, a column a predicted one."""
        return confusion_counts(self.classes, self.codes, self.training_votes.winners)

    def decision_function(self, X: Observations) -> Floats:
        """f(x) with a row a point and a column a machine."""
        points = self.solutions[0].classifier.accept(X)
        return np.column_stack([fit.decision_function(points) for fit in self.solutions])

    def votes(self, X: Observations) -> VoteTable:
        """Return the `VoteTable` of these points.

        Example:
            >>> import svm_qp as svm
            >>> fits = svm.solve_multiclass([0, 2, 4], ["a", "b", "c"])
            >>> fits.votes([5]).votes.tolist()
            [[0, 1, 2]]
        """
        return self.tally(self.decision_function(X))

    def tally(self, values: Floats) -> VoteTable:
        """The votes for these decision values: a row a point and a column a machine."""
        return count_votes(self.multiclass, self.classes, values)

    def predict(self, X: Observations) -> Array:
        """Return the winning label for each row of X.

        Example:
            >>> import svm_qp as svm
            >>> fits = svm.solve_multiclass([0, 2, 4], ["a", "b", "c"])
            >>> fits.predict([2, 5]).tolist()
            ['b', 'c']
        """
        return self.votes(X).predictions

    evaluate = Shorthand(lambda: svm_qp.evaluate)

    def describe(self) -> Sequence[Block]:
        (n, p), confusion = self.points.shape, self.confusion
        blocks: list[Block] = [
            Heading(f"{SCHEMES[self.multiclass]} for {len(self.classes)} classes"),
            Paragraph([Strong("Certified.", "good"), f" n = {n:,}, p = {p:,}, {self._setting}."]),
            Table(
                ["+1", "−1", "rows", "support vectors", "margin M", "objective"],
                [_machine_row(fit) for fit in self.solutions],
            ),
            Paragraph(self.rule),
            Paragraph(
                f"Training errors: {n - confusion.trace():,} of {n:,}. "
                f"Tied training points: {self.training_votes.tied.sum():,}."
            ),
        ]
        if any(fit.undetermined for fit in self.solutions):
            words = (
                " rounding leaves some numbers open. Print a machine of `solutions` to see which."
            )
            blocks.append(Paragraph([Strong("Not determined:", "warning"), words]))
        return [*blocks, *confusion_table(self.classes, confusion)]

    @property
    def _setting(self) -> str:
        problem = self.solutions[0].problem
        if problem.is_hard:
            return f"{problem.kernel}, hard margin"
        if problem.cost is None:
            return f"{problem.kernel}, budget {show(problem.budget)} for each machine"
        return f"{problem.kernel}, cost {show(problem.cost)}"


def _machine_row(fit: Solution) -> list[str]:
    negative, positive = map(str, fit.classes)
    bounded = "objective" in fit.bounds
    objective = show_range(*fit.bounds["objective"]) if bounded else show(fit.objective)
    return [
        positive,
        negative,
        str(fit.data.n),
        support_count(fit),
        margin_in_words(fit),
        objective,
    ]
