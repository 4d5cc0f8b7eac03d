"""Finish and certify a loss + penalty problem, in the cheapest arithmetic that leaves no doubt."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import (
    FLOATS,
    HIGH_PRECISION,
    HIGHEST_PRECISION,
    RATIONALS,
    Arithmetic,
    floats,
)
from svm_qp.data.loss_problem import LossProblem
from svm_qp.data.numbers import Array, Floats
from svm_qp.losses.cones import idle_direction, independent_features
from svm_qp.losses.design import Design, Minimum
from svm_qp.losses.existence import NoMinimiserError, refuse_if_separated
from svm_qp.losses.hinge import hinge_minimum, intercept_interval, ridge_minimum
from svm_qp.losses.optimality import check_minimum
from svm_qp.losses.smooth import smooth_minimum
from svm_qp.optimality.conditions import OptimalityCheck, certifying_tolerance
from svm_qp.solving.precision import arithmetics, first_certified
from svm_qp.solving.threads import suitable_threads


def finish(
    problem: LossProblem, guess: Floats | None = None, steps: list[Arithmetic] | None = None
) -> tuple[Minimum, OptimalityCheck]:
    """The certified minimum. `guess` is a rough (β₀, β₁, …, βₚ), or None."""
    points = problem.points
    with np.errstate(all="ignore"), suitable_threads(points.shape):
        reduced = _Reduced(problem)
        if problem.penalty == "none" and not problem.is_rational:
            reduced.prove_a_minimiser_exists()
            guess = None

    def attempt(numbers: Arithmetic) -> tuple[Minimum, OptimalityCheck] | None:
        nonlocal guess
        found = reduced.minimum(numbers, guess)
        guess = floats(found.coefficients)
        refinable = not numbers.is_float or points.floats.size <= tolerances.LOSS_REFINING_CELLS
        if found.doubtful or (found.inaccurate and refinable):
            return None
        found, tolerance = _centre_intercept(problem, found), certifying_tolerance(numbers)
        check = check_minimum(problem, found.coefficients, found.slopes, numbers, tolerance)
        return (found, check) if check.passed else None

    finer = [RATIONALS] if problem.loss == "hinge" else [HIGH_PRECISION, HIGHEST_PRECISION]
    steps = steps or arithmetics(points, problem.is_rational, finer)
    remedy = "Standardize the features, drop repeated columns, raise λ or use fewer rows."
    return first_certified(attempt, steps, points, remedy)


class _Reduced:
    """Without a penalty, a feature that the others determine is left out: its βⱼ is 0."""

    def __init__(self, problem: LossProblem) -> None:
        self.whole = self.problem = problem
        every = self.features = np.arange(problem.points.shape[1])
        if problem.penalty == "none":
            self.features = independent_features(problem)
            self.problem = problem.on_columns(self.features)
        self.dependent = np.setdiff1d(every, self.features)[:1]
        self._in_floats: Minimum | None = None
        """What the proof that a minimiser exists has found."""

    def minimum(self, numbers: Arithmetic, guess: Floats | None) -> Minimum:
        if (self.problem.loss, self.problem.penalty) == ("hinge", "ridge"):
            return ridge_minimum(self.problem, numbers, guess)
        found = self._in_floats if numbers.is_float else None
        found = found or self._on_the_kept_features(numbers, guess)
        coefficients = self._padded(found.coefficients)
        another = None if found.another is None else self._padded(found.another)
        if len(self.dependent):
            features = np.append(self.features, self.dependent)
            another = coefficients.copy()
            another[np.append(0, features + 1)] += idle_direction(
                self.whole.on_columns(features), numbers
            )
        return replace(found, coefficients=coefficients, another=another)

    def _on_the_kept_features(self, numbers: Arithmetic, guess: Floats | None) -> Minimum:
        design, near = Design(self.problem, numbers), None
        if guess is not None:
            kept = guess[np.append(0, self.features + 1)]
            near = floats(design.from_original(numbers.array(kept)))
        return (hinge_minimum if self.problem.loss == "hinge" else smooth_minimum)(design, near)

    def prove_a_minimiser_exists(self) -> None:
        """Newton's method settling is a proof, and its result is kept. Otherwise decide exactly.

        The weights −yᵢuᵢ are positive, and a Newton step that moves no margin by as much as 1
        corrects them to positive weights with Σwᵢyᵢ(1, xᵢ) = 0. No hyperplane separates those.
        """
        with suppress(ArithmeticError):
            found = smooth_minimum(Design(self.problem, FLOATS), None, most_steps=20)
            if not found.inaccurate:
                self._in_floats = found
                return
        try:
            refuse_if_separated(self.problem)
        except NoMinimiserError as error:
            error.beta = tuple(self._padded(np.array([error.beta0, *error.beta]))[1:].tolist())
            raise

    def _padded(self, coefficients: Array) -> Array:
        padded = np.full(1 + self.whole.points.shape[1], coefficients[0] - coefficients[0])
        padded[np.append(0, self.features + 1)] = coefficients
        return padded


def _centre_intercept(problem: LossProblem, found: Minimum) -> Minimum:
    """Under the hinge an interval of β₀ can be optimal. As everywhere, take its midpoint."""
    if problem.loss != "hinge" or not problem.intercept or found.another is None:
        return found
    numbers, beta = found.numbers, found.coefficients[1:]
    projections = numbers.dot(numbers.array(problem.points), beta)
    low, high = intercept_interval(problem.data.y, projections)
    centred, at_end = np.append((low + high) / 2, beta), np.append(low, beta)
    another = at_end if (centred == found.another).all() else found.another
    return replace(found, coefficients=centred, another=another, half_width=(high - low) / 2)
