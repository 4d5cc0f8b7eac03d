"""A certified minimiser of loss + penalty."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

import svm_qp
from svm_qp.data import tolerances
from svm_qp.data.arguments import Observations
from svm_qp.data.arithmetic import RATIONALS, floats
from svm_qp.data.document import Block, Paragraph, Strong, Table
from svm_qp.data.errors import InputError
from svm_qp.data.kernels import Linear
from svm_qp.data.loss_problem import LossProblem
from svm_qp.data.numbers import Array, Floats, Indices, show
from svm_qp.data.result import Result, Shorthand
from svm_qp.losses.design import Minimum
from svm_qp.losses.finish import finish
from svm_qp.losses.functions import losses_at, penalty_value
from svm_qp.optimality.classifier import Classifier
from svm_qp.optimality.conditions import OptimalityCheck
from svm_qp.solving.as_solution import NATIVE

_SHOWN = 30


@dataclass(frozen=True)
class ExactLossFit:
    """Fields of a `LossFit` as Fractions.

    Attributes:
        beta, beta0, beta0_interval, objective, another: As in `LossFit`.
    """

    beta: tuple[Fraction, ...]
    beta0: Fraction
    beta0_interval: tuple[Fraction, Fraction]
    objective: Fraction
    another: tuple[Fraction, ...] | None


@dataclass(frozen=True, eq=False, repr=False)
class LossFit(Result):
    """f(x) = β₀ + βᵀx with the least Σ loss + λ·penalty.

    Attributes:
        problem: The data and options.
        beta, beta0: The minimiser.
        beta0_interval: Every β₀ that is optimal with this β. Only the hinge can have several.
        objective, total_loss: The least value, with and without the penalty.
        nonzero: The features with βⱼ ≠ 0.
        unique: Whether this is the only minimiser.
        another: (β₀, β₁, …, βₚ) of a different minimiser, or None.
        exact: The same numbers as Fractions, or None for the logistic and exponential losses.
        slopes: The subgradient of the loss at each f(xᵢ) that proves optimality.
        certificate, arithmetic: The optimality check, and the numbers that it ran on.
        solver: The solver that made the guess.
        classifier: The function f.
    """

    problem: LossProblem
    beta: Floats
    beta0: float
    beta0_interval: tuple[float, float]
    objective: float
    total_loss: float
    slopes: Floats
    another: Floats | None
    certificate: OptimalityCheck
    arithmetic: str
    solver: str
    classifier: Classifier
    _in_fractions: ExactLossFit | None = None

    plot = Shorthand(lambda: svm_qp.plots.plot_loss_fit)
    evaluate = Shorthand(lambda: svm_qp.evaluate)

    @property
    def unique(self) -> bool:
        return self.another is None

    @property
    def nonzero(self) -> Indices:
        return np.flatnonzero(self.beta)

    @cached_property
    def exact(self) -> ExactLossFit | None:
        """Fractions for the hinge and squared losses. The others have irrational answers."""
        if not self.problem.is_rational:
            return None
        if self._in_fractions is not None:
            return self._in_fractions
        guess = np.append(self.beta0, self.beta) if self.unique else None
        return _exact_fit(self.problem, finish(self.problem, guess, [RATIONALS])[0])

    def decision_function(self, X: Observations) -> Floats:
        """Return f(x) for each row of X.

        >>> import svm_qp as svm
        >>> fit = svm.solve_loss([-1, 0, 1], [1, 2, 6], loss="squared", penalty=None)
        >>> fit.decision_function([[2]]).tolist()
        [8.0]
        """
        return self.classifier(X)

    def predict(self, X: Observations) -> Array:
        """Return the +1 label where f(x) > 0, else the −1 label. For a regression, f(x).

        >>> import svm_qp as svm
        >>> fit = svm.solve_loss([-1, 1], ["a", "b"])
        >>> fit.predict([[3]]).tolist()
        ['b']
        """
        values = self.decision_function(X)
        return values if self.problem.classes is None else self.problem.data.label_of(values)

    def probability(self, X: Observations) -> Floats:
        """Return the logistic model's P(Y = +1 | x) = 1/(1 + exp(−f(x))).

        >>> import svm_qp as svm
        >>> fit = svm.solve_loss([-1, 1], ["a", "b"], loss="logistic")
        >>> fit.probability([[0]]).round(6).tolist()
        [0.5]
        """
        if self.problem.loss != "logistic":
            raise InputError(f"The {self.problem.loss} loss is no likelihood. Use the logistic.")
        return np.exp(-losses_at("logistic", self.decision_function(X)))

    def describe(self) -> Sequence[Block]:
        problem = self.problem
        known: Any = self.exact if self.arithmetic == "rational" else self
        penalty = (
            "no penalty"
            if problem.penalty == "none"
            else f"the {problem.penalty} at λ = {show(problem.lam)}"
        )
        title = f"{problem.loss.capitalize()} loss with {penalty}."
        facts = f" The least value is {show(known.objective)}, certified ({self.arithmetic})."
        if problem.classes is not None:
            facts += f" Class {problem.classes[1]!r} is +1 and class {problem.classes[0]!r} is −1."
        if problem.penalty == "lasso":
            facts += (
                f" Exactly zero: {len(self.beta) - len(self.nonzero)} of {len(self.beta)} in β."
            )
        blocks: list[Block] = [Paragraph([Strong(title), facts])]
        if not self.unique:
            low, high = known.beta0_interval
            reason = " The last column has the same value."
            if low < high:
                reason += f" With this β, so does any β₀ from {show(low)} to {show(high)}."
            blocks.append(Paragraph([Strong("The minimiser is not unique.", "warning"), reason]))
        return blocks + self._coefficients(known)

    def _coefficients(self, known: Any) -> list[Block]:
        names = ["β₀", *self.problem.feature_names]
        values = [known.beta0, *known.beta]
        if known is self:  # a term that is only rounding prints as 0
            terms = np.abs(values) * np.append(1, self.problem.points.column_sizes)
            values = np.where(terms < 1000 * np.finfo(float).eps * terms.max(), 0, values).tolist()
        columns = [values]
        if not self.unique:
            columns.append(known.another)
        rows = [[name, *map(show, values)] for name, *values in zip(names, *columns, strict=True)]
        shown = (
            rows if len(rows) <= _SHOWN else [row for row in rows if set(row[1:]) != {"0"}][:_SHOWN]
        )
        table = Table(["", "coefficient", "another minimiser"][: 1 + len(columns)], shown)
        if shown == rows:
            return [table]
        return [table, Paragraph(f"{len(rows) - len(shown):,} more are not shown.")]


def certified_fit(
    problem: LossProblem, guess: Floats | None = None, solver: str = NATIVE
) -> LossFit:
    found, certificate = finish(problem, guess)
    if guess is not None and found.another is not None:
        return certified_fit(problem)  # where there is a choice, no guess may make it
    numbers, (beta0, *_) = found.numbers, found.coefficients
    beta, one = found.coefficients[None, 1:], numbers.array([1])
    return LossFit(
        problem,
        **_fields(problem, found, float, _frozen),
        slopes=_frozen(found.slopes),
        certificate=certificate,
        arithmetic=numbers.name,
        solver=solver,
        classifier=Classifier(Linear(), numbers, beta, one, beta0, problem.points[[]]),
        _in_fractions=None if numbers.eps else _exact_fit(problem, found),
    )


def _exact_fit(problem: LossProblem, found: Minimum) -> ExactLossFit:
    fields = _fields(problem, found, RATIONALS.export, lambda v: tuple(map(RATIONALS.export, v)))
    del fields["total_loss"]
    return ExactLossFit(**fields)


def _fields(problem: LossProblem, found: Minimum, number: Any, array: Any) -> dict[str, Any]:
    numbers, beta0, beta = found.numbers, found.coefficients[0], found.coefficients[1:]
    f = numbers.dot(numbers.array(problem.points), beta) + beta0
    losses = losses_at(problem.loss, f, numbers.array(problem.response)[:, 0])
    if problem.loss == "hinge":  # short of the full slope, a point's loss is only rounding
        losses = losses[np.abs(floats(found.slopes)) > tolerances.FULL_HINGE_SLOPE]
    total = number(losses.sum())
    return {
        "beta": array(beta),
        "beta0": number(beta0),
        "beta0_interval": (number(beta0 - found.half_width), number(beta0 + found.half_width)),
        "objective": total + problem.lam * number(penalty_value(problem.penalty, beta)),
        "total_loss": total,
        "another": None if found.another is None else array(found.another),
    }


def _frozen(values: Array) -> Floats:
    frozen = floats(values) + 0.0
    frozen.flags.writeable = False
    return frozen
