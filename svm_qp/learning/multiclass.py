"""More than two classes (9.4): one-versus-one and one-versus-all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any, TypeVar, Unpack

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.arguments import Labels, Observations, SvmOptions, checked_keywords
from svm_qp.data.dataset import Dataset
from svm_qp.data.errors import CertificationError, InputError, NoSolutionError
from svm_qp.data.labels import encode_labels
from svm_qp.data.measurements import refuse_measurements
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.points import Points, as_points
from svm_qp.data.problem import SvmProblem, as_weights, pose
from svm_qp.data.progress import track
from svm_qp.data.training_kernel import kernel_for
from svm_qp.learning.voting import SCHEMES, MulticlassSolution, closest_call, count_votes
from svm_qp.optimality.solution import Solution
from svm_qp.solving.refit import decisions_along
from svm_qp.solving.remedy import remedy_for_every_fit
from svm_qp.solving.solve import solve_natively, solve_problem
from svm_qp.solving.threads import suitable_threads

T = TypeVar("T")
_HELD_DECISIONS = 10_000_000


@checked_keywords
def solve_multiclass(
    X: Observations,
    y: Labels,
    *,
    multiclass: str = "ovo",
    formulation: str | None = None,
    solver: str | None = None,
    **options: Unpack[SvmOptions],
) -> MulticlassSolution:
    """Fit one certified machine for each pair of classes ("ovo") or for each class ("ova").

    The other keywords are those of `svm_qp.solve`, and hold for every machine. "balanced" weights
    give each of the K classes the same total weight, n/K.

    Returns:
        A `MulticlassSolution`, which holds every machine and predicts by their votes.

    Raises:
        NotSeparableError, BudgetError: As from `solve`, naming the machine that has no solution.
        InputError: Bad data or options, or labels that look like measurements.

    >>> import svm_qp as svm
    >>> fits = svm.solve_multiclass([0, 1, 4, 5, 8, 9], list("aabbcc"))
    >>> fits.predict([[4.2], [10]]).tolist()
    ['b', 'c']
    """
    cost, budget = options.pop("cost", None), options.pop("budget", None)
    machines = Machines(X, y, multiclass, options)

    def solve_one(problem: SvmProblem) -> Solution:
        if formulation is None and solver is None:
            return solve_natively(problem)
        return solve_problem(problem, formulation, solver)

    def solve_all(**setting: Any) -> tuple[Solution, ...]:
        return tuple(machines.each(solve_one, **setting))

    points, classes, codes = machines.points, machines.classes, machines.codes
    with remedy_for_every_fit(solve_all), suitable_threads(points.shape):
        solutions = solve_all(cost=cost, budget=budget)
    rows_used = tuple(np.arange(len(points))[rows] for rows, _, _ in machines.sides)
    return MulticlassSolution(multiclass, points, classes, codes, solutions, rows_used)


class Machines:
    """The two-class problems of one scheme. `options` are `solve`'s, without a cost or budget."""

    def __init__(
        self, X: Observations | Points, y: Labels, multiclass: str, options: Mapping[str, Any]
    ) -> None:
        check_scheme(multiclass)
        if options.get("positive") is not None:
            raise InputError(
                "A positive class needs exactly two classes. Leave it out, or pick two."
            )
        self.multiclass, self.points = multiclass, as_points(X)
        self.classes, self.codes = encode_labels(y, len(self.points))
        refuse_measurements(self.classes, self.codes)
        limits.CLASSES.check(len(self.classes))
        weights = options.get("weights")
        self._weights = None if weights is None else as_weights(weights, self.classes, self.codes)
        self._options = {**options, "kernel": kernel_for(options.get("kernel"), self.points)}
        self.sides = list(_binary_problems(multiclass, self.classes, self.codes))

    def each(self, work: Callable[[SvmProblem], T], **setting: Any) -> Iterator[T]:
        """`work` on each problem at this cost or budget. An error names the machine."""
        for rows, signs, (negative, positive) in track(self.sides, "Solving the machines"):
            weights = None if self._weights is None else self._weights[rows]
            options: Any = {**self._options, **setting, "weights": weights}
            problem = pose(self.points[rows], signs, **options)
            data = Dataset(problem.data.points, signs, (negative, positive))
            try:
                yield work(replace(problem, data=data))
            except (NoSolutionError, CertificationError) as error:
                machine = f"Class {positive!r} against the rest"
                if self.multiclass == "ovo":
                    machine = f"Class {positive!r} against {negative!r}, counting only their rows"
                raise type(error)(f"{machine}: {error}", **vars(error)) from None

    def predictions_along(self, costs: Sequence[Fraction], points: Points) -> Iterator[Array]:
        """The labels of new points at each of these rising costs."""
        close = tolerances.NEAR_THE_BOUNDARY

        def decisions(some: Sequence[Fraction], problem: SvmProblem) -> list[Floats]:
            # Ties are broken by sums of f, so its sign alone is not enough.
            return list(decisions_along(problem, some, points, close / (4 * len(self.classes))))

        at_once = max(_HELD_DECISIONS // (len(points) * len(self.sides)), 1)
        for start in range(0, len(costs), at_once):
            some = costs[start : start + at_once]
            by_cost = np.stack(list(self.each(partial(decisions, some), cost=1)), axis=2)
            for cost, values in zip(some, by_cost, strict=True):
                votes = count_votes(self.multiclass, self.classes, values)
                if closest_call(votes) <= close * (1 + np.abs(values).max()):
                    fits = self.each(solve_natively, cost=cost)
                    values = np.column_stack([fit.decision_function(points) for fit in fits])
                    votes = count_votes(self.multiclass, self.classes, values)
                yield votes.predictions


def check_scheme(multiclass: str) -> None:
    if multiclass not in tuple(SCHEMES):
        raise InputError(
            f'multiclass is {multiclass!r}. Use "ovo" for one-versus-one or "ova" for '
            "one-versus-all."
        )


def _binary_problems(
    multiclass: str, classes: tuple[Any, ...], codes: Indices
) -> Iterator[tuple[Any, Array, tuple[Any, Any]]]:
    """For each machine: its rows, their signs, and the names of its −1 and +1 sides."""
    if multiclass == "ova":
        for code, label in enumerate(classes):
            yield slice(None), np.where(codes == code, 1, -1), (f"not {label}", label)
        return
    for first, second in combinations(range(len(classes)), 2):
        rows = np.flatnonzero((codes == first) | (codes == second))
        yield rows, np.where(codes[rows] == first, 1, -1), (classes[second], classes[first])
