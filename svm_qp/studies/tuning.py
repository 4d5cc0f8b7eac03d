"""`svm_qp.cross_validate`: choosing the cost or budget, and γ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from svm_qp.data import limits
from svm_qp.data.document import Block, Paragraph, Strong, Table
from svm_qp.data.errors import BudgetError, InputError
from svm_qp.data.kernels import Kernel, Polynomial, Radial
from svm_qp.data.numbers import Floats, show, to_fraction, to_positive
from svm_qp.data.points import Points
from svm_qp.data.problem import SvmProblem, as_weights, pose
from svm_qp.data.progress import track
from svm_qp.data.result import Drawable, Result
from svm_qp.data.scaling import Scaler
from svm_qp.optimality.solution import Solution
from svm_qp.solving.entry import solve_natively
from svm_qp.solving.refit import Refitter
from svm_qp.studies.folds import Split, make_folds

DEFAULT_COSTS = ("0.001", "0.01", "0.1", "1", "10", "100")


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result, Drawable):
    """Error rates on held-out rows. Of equally good settings, the smoothest is `best`."""

    problem: SvmProblem
    parameter: str
    """"cost" or "budget"."""
    values: tuple[Fraction, ...]
    """The costs or budgets, in the order given."""
    gammas: tuple[Fraction, ...] | None
    kernels: tuple[Kernel, ...]
    """One for each γ, or just one."""
    folds: tuple[Split, ...]
    fold_errors: Floats
    """By kernel, value and fold. NaN where a budget is not valid for that fold's rows."""
    standardized: bool

    @property
    def errors(self) -> Floats:
        """The mean over folds, by kernel and value."""
        return self.fold_errors.mean(axis=2)

    @property
    def standard_errors(self) -> Floats:
        count = len(self.folds)
        return self.fold_errors.std(axis=2) / np.sqrt(max(count - 1, 1))

    @cached_property
    def best(self) -> tuple[int, int]:
        """The position in `errors` of the least; ties go to the wider margin, then the less γ."""
        errors, widening = self.errors, -1 if self.parameter == "budget" else 1
        tied = [(int(k), int(v)) for k, v in np.argwhere(errors <= np.nanmin(errors) + 1e-13)]
        gammas = self.gammas or (0,)
        return min(tied, key=lambda at: (widening * self.values[at[1]], gammas[at[0]]))

    @property
    def best_error(self) -> float:
        return float(self.errors[self.best])

    @property
    def best_cost(self) -> float | None:
        return float(self.values[self.best[1]]) if self.parameter == "cost" else None

    @property
    def best_budget(self) -> float | None:
        return float(self.values[self.best[1]]) if self.parameter == "budget" else None

    @property
    def best_gamma(self) -> float | None:
        return None if self.gammas is None else float(self.gammas[self.best[0]])

    @cached_property
    def scaler(self) -> Scaler | None:
        """What to apply to new points before `fit` sees them, if the folds were standardized."""
        return Scaler.fit(self.problem.data.points) if self.standardized else None

    @cached_property
    def fit(self) -> Solution:
        """The best setting, fitted to all rows."""
        kernel, value = self.kernels[self.best[0]], self.values[self.best[1]]
        problem = _scaled(replace(self.problem, kernel=kernel), self.scaler)
        budget = self.parameter == "budget"
        return solve_natively(problem.with_budget(value) if budget else problem.with_cost(value))

    def describe(self) -> Sequence[Block]:
        errors, spreads, (kernel, value) = self.errors, self.standard_errors, self.best
        choice = f"{self.parameter} {_decimal(self.values[value])}"
        if self.gammas:
            choice += f" and γ = {_decimal(self.gammas[kernel])}"

        def cell(at: tuple[int, int]) -> Any:
            text = "not valid" if np.isnan(errors[at]) else f"{errors[at]:.4f} ± {spreads[at]:.4f}"
            return Strong(f"{text} ◀", "good") if at == self.best else text

        header = [f"γ = {_decimal(gamma)}" for gamma in self.gammas or ()] or ["error"]
        rows = [
            [_decimal(number), *(cell((k, v)) for k in range(len(header)))]
            for v, number in enumerate(self.values)
        ]
        notes = [
            f"Mean error ± standard error over {len(self.folds)} folds, with the "
            f"{self.kernels[kernel]}.",
            "Each fold is standardized by its own training rows." * self.standardized,
            "A budget is not valid if it is out of range for some fold's training rows."
            * bool(np.isnan(errors).any()),
        ]
        return [
            Paragraph(Strong(f"The least error is {self.best_error:.4f}, at {choice}.")),
            Table([self.parameter, *header], rows),
            Paragraph(" ".join(filter(None, notes))),
        ]


def cross_validate(
    X: Any,
    y: Any,
    *,
    costs: Any = None,
    budgets: Any = None,
    gammas: Any = None,
    kernel: Any = None,
    folds: Any = 5,
    seed: int = 0,
    standardize: bool = False,
    **options: Any,
) -> CrossValidation:
    """Estimate the error at each cost or budget, and each γ, from certified fits.

    Args:
        costs: The grid; by default the powers of ten from 0.001 to 100.
        budgets: A grid of budgets instead. Each applies as it is to every fold.
        gammas: Values of γ for `kernel`, which is then radial unless given.
        folds: A number of stratified folds, shuffled by `seed`; or a fold label for each row,
            (train, test) pairs of rows or a scikit-learn splitter.
        standardize: Scale the columns, by the training rows of each fold alone.
        options: `intercept`, `weights`, `squared_slack` and `positive`, as for `solve`.
    """
    if options.keys() & {"cost", "budget", "gamma"}:
        raise InputError("Cross-validation takes grids: costs=[…], budgets=[…] and gammas=[…].")
    if costs is not None and budgets is not None:
        raise InputError("Give costs or budgets, not both.")
    parameter = "cost" if budgets is None else "budget"
    grid = budgets if parameter == "budget" else DEFAULT_COSTS if costs is None else costs
    values = _grid(grid, parameter)
    widths = None if gammas is None else _grid(gammas, "γ")
    kernel = Radial() if kernel is None and widths else kernel
    problem = pose(X, y, kernel=kernel, **{parameter: values[0]}, **options)
    kernels = tuple(_with_gamma(problem.kernel, gamma) for gamma in widths or [None])
    data = problem.data
    splits = make_folds(folds, data.codes, data.classes, seed)
    shape = len(kernels), len(values), len(splits)
    limits.GRID.check(np.prod(shape))

    def scores() -> Iterator[tuple[tuple[int, int, int], float]]:
        for (k, each_kernel), (f, (train, test)) in product(enumerate(kernels), enumerate(splits)):
            part = _training_problem(replace(problem, kernel=each_kernel), train, options)
            scaler = Scaler.fit(part.data.points) if standardize else None
            held_out = scaler(data.points[test]) if scaler else data.points[test]
            for v, decisions in _decisions(_scaled(part, scaler), values, held_out):
                wrong = (decisions > 0) != (data.y[test] > 0)
                yield (k, v, f), float(wrong.mean())

    errors = np.full(shape, np.nan)
    for position, error in track(scores(), "Cross-validating", errors.size):
        errors[position] = error
    if np.isnan(errors.mean(axis=2)).all():
        raise InputError(
            "No budget in the grid is valid in every fold. svm.solve with budget=-1 reports the "
            "valid range for all rows; a fold's is smaller in proportion."
        )
    return CrossValidation(
        problem, parameter, values, widths, kernels, tuple(splits), errors, bool(standardize)
    )


def _decisions(
    problem: SvmProblem, values: Sequence[Fraction], points: Points
) -> Iterator[tuple[int, Floats]]:
    """f on the points for each valid value of the grid, with the value's position."""
    problem.kernel.check(problem.data.points)
    refitter, latest = Refitter(problem), None
    for position in sorted(range(len(values)), key=values.__getitem__):
        if problem.budget is None:
            yield position, refitter.decide_at(values[position], points)
            continue
        try:
            latest = solve_natively(problem.with_budget(values[position]), latest)
        except BudgetError:
            continue
        yield position, latest.decision_function(points)


def _training_problem(problem: SvmProblem, train: Any, options: dict[str, Any]) -> SvmProblem:
    part = problem[train]
    weights = options.get("weights")
    if weights is None:
        return part
    # "balanced" is worked out again, so that the held-out labels play no part in it.
    given = weights if isinstance(weights, str) else part.weights
    return replace(part, weights=as_weights(given, part.data.classes, part.data.codes))


def _scaled(problem: SvmProblem, scaler: Scaler | None) -> SvmProblem:
    if scaler is None:
        return problem
    return replace(problem, data=replace(problem.data, points=scaler(problem.data.points)))


def _grid(values: Any, name: str) -> tuple[Fraction, ...]:
    given = [values] if isinstance(values, str) or not hasattr(values, "__iter__") else list(values)
    if not given:
        raise InputError(f"The grid of {name} values is empty. Give at least one.")
    limits.GRID.check(len(given))
    read = to_fraction if name == "budget" else to_positive
    return tuple(read(value, f"A {name} in the grid") for value in given)


def _with_gamma(kernel: Kernel, gamma: Fraction | None) -> Kernel:
    if gamma is None:
        return kernel
    if not isinstance(kernel, Radial | Polynomial):
        raise InputError(f"The {kernel} has no γ. Use a radial or polynomial kernel.")
    return replace(kernel, gamma=gamma)


def _decimal(value: Fraction) -> str:
    return show(float(value), 4)
