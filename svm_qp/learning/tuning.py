"""`svm_qp.cross_validate`: choosing the cost or budget, γ and the degree."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar, Unpack

import numpy as np

from svm_qp.data import limits
from svm_qp.data.arguments import Labels, ModelOptions, Observations, Vector, checked_keywords
from svm_qp.data.counts import to_count
from svm_qp.data.errors import BudgetError, InputError
from svm_qp.data.kernels import SCALE, Kernel, Polynomial, Radial
from svm_qp.data.labels import encode_labels, label_array
from svm_qp.data.measurements import refuse_measurements
from svm_qp.data.numbers import Array, Number, to_fraction, to_positive
from svm_qp.data.points import Points, as_points
from svm_qp.data.problem import as_weights, pose
from svm_qp.data.progress import track
from svm_qp.data.scaling import Scaler
from svm_qp.data.training_kernel import is_precomputed, kernel_for
from svm_qp.learning.cross_validation import CrossValidation
from svm_qp.learning.folds import Folds, make_folds
from svm_qp.learning.multiclass import Machines, check_scheme, solve_multiclass
from svm_qp.optimality.solution import Solution
from svm_qp.solving.refit import decisions_along
from svm_qp.solving.remedy import remedy_for_every_fit
from svm_qp.solving.solve import solve_natively
from svm_qp.solving.threads import suitable_threads

T = TypeVar("T")
DEFAULT_COSTS = ("0.001", "0.01", "0.1", "1", "10", "100")


@checked_keywords
def cross_validate(
    X: Observations,
    y: Labels,
    *,
    costs: Vector | Number | None = None,
    budgets: Vector | Number | None = None,
    gammas: Vector | Number | None = None,
    degrees: Vector | Number | None = None,
    folds: Folds = 5,
    seed: int = 0,
    standardize: bool = False,
    multiclass: str = "ovo",
    squared_slack: bool = False,
    **options: Unpack[ModelOptions],
) -> CrossValidation:
    """Estimate the error at each cost or budget, each γ and each degree, from certified fits.

    Args:
        costs: The grid; by default the powers of ten from 0.001 to 100.
        budgets: A grid of budgets instead. Each applies as it is to every fold.
        gammas: Values of γ for `kernel`, which is then radial unless given. One may be "scale".
        degrees: Degrees for `kernel`, which is then polynomial unless given.
        folds: A number of stratified folds, shuffled by `seed`; or a fold label for each row,
            (train, test) pairs of rows or a scikit-learn splitter.
        standardize: Scale the columns, by the training rows of each fold alone.
        multiclass: With more than two classes, "ovo" or "ova".
        options: `kernel`, `intercept`, `weights` and `positive`, as for `solve`.

    Returns:
        A `CrossValidation`, which also predicts with the best setting.

    Example:
        >>> import svm_qp as svm
        >>> svm.cross_validate(*svm.datasets.rings(), costs=[1, 10], gammas=[1]).errors.shape
        (1, 2)
    """
    if costs is not None and budgets is not None:
        raise InputError("Give costs or budgets, not both.")
    check_scheme(multiclass)
    parameter = "cost" if budgets is None else "budget"
    grid = budgets if parameter == "budget" else DEFAULT_COSTS if costs is None else costs
    read = to_fraction if parameter == "budget" else to_positive
    values = _grid(grid, parameter, read)
    widths = None if gammas is None else _grid(gammas, "γ", _to_gamma)
    powers = None if degrees is None else _grid(degrees, "degree", to_count)

    points = as_points(X)
    kernel = options.pop("kernel", None)
    if standardize and is_precomputed(kernel):
        raise InputError("A Gram matrix cannot be standardized. Scale the features before it.")
    kernels = _kernels(kernel, points, powers, widths)
    classes, codes = encode_labels(y, len(points))
    refuse_measurements(classes, codes)
    weights: Any = options.pop("weights", None)
    if weights is not None and not isinstance(weights, str):
        weights = as_weights(weights, classes, codes)
    scheme = multiclass if len(classes) > 2 else None
    shared = {**options, "squared_slack": squared_slack}
    everything = _Rows(points, label_array(classes)[codes], weights, scheme, shared)
    splits = make_folds(folds, codes, classes, seed)
    shape = len(kernels), len(values), len(splits)
    limits.GRID.check(math.prod(shape))

    overall = Scaler.fit(points) if standardize else None
    refit = (everything.scaled(overall) if overall else everything).fit

    def parts() -> Iterator[tuple[_Rows, _Rows]]:
        for train, test in splits:
            training, testing = everything[train], everything[test]
            if standardize:
                scaler = Scaler.fit(training.points)
                training, testing = training.scaled(scaler), testing.scaled(scaler)
            yield training, testing

    def fit_all(**setting: Any) -> None:
        for each_kernel in kernels:
            refit(kernel=each_kernel, **setting)
            for training, _ in parts():
                training.fit(kernel=each_kernel, **setting)

    def scores() -> Iterator[tuple[tuple[int, int, int], float]]:
        for f, (training, testing) in enumerate(parts()):
            for k, each_kernel in enumerate(kernels):
                predictions = training.predict(each_kernel, parameter, values, testing.points)
                for v, predicted in predictions:
                    yield (k, v, f), float(np.mean(predicted != testing.labels))

    errors = np.full(shape, np.nan)
    with remedy_for_every_fit(fit_all), suitable_threads(points.shape):
        for position, error in track(scores(), "Cross-validating", errors.size):
            errors[position] = error
    if np.isnan(errors.mean(axis=2)).all():
        raise InputError(
            "No budget in the grid is valid in every fold. Solving with one of them reports the "
            "valid range for all rows; a fold's is smaller in proportion."
        )
    return CrossValidation(
        parameter, values, widths, powers, kernels, tuple(splits), errors, overall, refit
    )


@dataclass(frozen=True, eq=False)
class _Rows:
    """Labelled rows, with the options that hold for every fit."""

    points: Points
    labels: Array
    weights: Points | str | None
    """"balanced" stays a word, so that held-out labels play no part in it."""
    multiclass: str | None
    options: Mapping[str, Any]

    def __getitem__(self, rows: Any) -> "_Rows":
        weights = self.weights[rows] if isinstance(self.weights, Points) else self.weights
        return replace(self, points=self.points[rows], labels=self.labels[rows], weights=weights)

    def scaled(self, scaler: Scaler) -> "_Rows":
        return replace(self, points=scaler(self.points))

    def fit(self, **setting: Any) -> Any:
        options = {**self.options, **setting, "weights": self.weights}
        if self.multiclass is None:
            return solve_natively(pose(self.points, self.labels, **options))
        return solve_multiclass(self.points, self.labels, multiclass=self.multiclass, **options)

    def predict(
        self, kernel: Kernel, parameter: str, values: Sequence[Fraction], points: Points
    ) -> Iterator[tuple[int, Array]]:
        """The points' labels at each valid value of the grid, with the value's position."""
        rising = sorted(enumerate(values), key=lambda pair: pair[1])
        if parameter == "cost":
            positions, costs = zip(*rising, strict=True)
            yield from zip(positions, self._labels_along(kernel, costs, points), strict=True)
            return
        for position, value in rising:
            with suppress(BudgetError):
                fit = self.fit(kernel=kernel, **{parameter: value})
                computed = fit.as_computed if isinstance(fit, Solution) else fit
                yield position, computed.predict(points)

    def _labels_along(
        self, kernel: Kernel, costs: Sequence[Fraction], points: Points
    ) -> Iterator[Array]:
        options = {**self.options, "weights": self.weights, "kernel": kernel}
        if self.multiclass is not None:
            machines = Machines(self.points, self.labels, self.multiclass, options)
            return machines.predictions_along(costs, points)
        problem = pose(self.points, self.labels, cost=1, **options)
        return map(problem.data.label_of, decisions_along(problem, costs, points))


def _grid(values: Any, name: str, read: Callable[[Any, str], T]) -> tuple[T, ...]:
    single = isinstance(values, str) or not hasattr(values, "__iter__")
    given = [values] if single else list(islice(values, limits.GRID.most + 1))
    if not given:
        raise InputError(f"The grid of {name} values is empty. Give at least one.")
    limits.GRID.check(len(given))
    return tuple(read(value, f"A {name} in the grid") for value in given)


def _to_gamma(value: Any, what: str) -> Fraction | str:
    return SCALE if isinstance(value, str) and value == SCALE else to_positive(value, what)


def _kernels(
    given: Any,
    points: Points,
    degrees: Sequence[int] | None,
    gammas: Sequence[Fraction | str] | None,
) -> tuple[Kernel, ...]:
    """One for each degree and γ. A γ of "scale" stays a word, for each fold to work out."""
    if given is None and (degrees or gammas):
        given = Polynomial() if degrees else Radial()
    kernel = given if isinstance(given, Kernel) else kernel_for(given, points)
    if degrees and "degree" not in kernel.settings:
        raise InputError(f"The {kernel} has no degree. Use a polynomial kernel.")
    if gammas and "gamma" not in kernel.settings:
        raise InputError(f"The {kernel} has no γ. Use a radial or polynomial kernel.")
    kernels: list[Any] = [kernel]
    if degrees:
        kernels = [replace(kernels[0], degree=degree) for degree in degrees]
    if gammas:
        limits.GRID.check(len(kernels) * len(gammas))
        kernels = [replace(each, gamma=gamma) for each in kernels for gamma in gammas]
    return tuple(kernels)
