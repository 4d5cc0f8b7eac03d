"""More than two classes (9.4): one-versus-one and one-versus-all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, Unpack

import numpy as np

from svm_qp.data import limits
from svm_qp.data.arguments import Labels, Observations, SvmOptions, checked_keywords
from svm_qp.data.dataset import Dataset
from svm_qp.data.errors import CertificationError, InputError, NoSolutionError
from svm_qp.data.labels import encode_labels
from svm_qp.data.measurements import refuse_measurements
from svm_qp.data.numbers import Array, Indices
from svm_qp.data.points import as_points
from svm_qp.data.problem import SvmProblem, as_weights, pose
from svm_qp.data.progress import track
from svm_qp.data.training_kernel import kernel_for
from svm_qp.learning.voting import SCHEMES, MulticlassSolution
from svm_qp.optimality.solution import Solution
from svm_qp.solving.remedy import remedy_for_every_fit
from svm_qp.solving.solve import solve_natively, solve_problem
from svm_qp.solving.threads import suitable_threads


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
    check_scheme(multiclass)
    if options.pop("positive", None) is not None:
        raise InputError("A positive class needs exactly two classes. Leave it out, or pick two.")
    points = as_points(X)
    classes, codes = encode_labels(y, len(points))
    refuse_measurements(classes, codes)
    limits.CLASSES.check(len(classes))
    weights = options.get("weights")
    column = None if weights is None else as_weights(weights, classes, codes)
    machines = list(_binary_problems(multiclass, classes, codes))
    options["kernel"] = kernel_for(options.get("kernel"), points)
    cost, budget = options.pop("cost", None), options.pop("budget", None)

    def solve_all(**setting: Any) -> list[Solution]:
        solutions = []
        for rows, signs, sides in track(machines, "Solving the machines"):
            options["weights"] = None if column is None else column[rows]
            problem = pose(points[rows], signs, **options, **setting)
            problem = replace(problem, data=Dataset(problem.data.points, signs, sides))
            solutions.append(_solve(problem, formulation, solver, multiclass))
        return solutions

    with remedy_for_every_fit(solve_all), suitable_threads(points.shape):
        solutions = solve_all(cost=cost, budget=budget)
    rows_used = tuple(np.arange(len(points))[rows] for rows, _, _ in machines)
    return MulticlassSolution(multiclass, points, classes, codes, tuple(solutions), rows_used)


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


def _solve(
    problem: SvmProblem, formulation: str | None, solver: str | None, multiclass: str
) -> Solution:
    try:
        if formulation is None and solver is None:
            return solve_natively(problem)
        return solve_problem(problem, formulation, solver)
    except (NoSolutionError, CertificationError) as error:
        negative, positive = problem.data.classes
        machine = f"Class {positive!r} against the rest"
        if multiclass == "ovo":
            machine = f"Class {positive!r} against {negative!r}, counting only their rows"
        raise type(error)(f"{machine}: {error}", **vars(error)) from None
