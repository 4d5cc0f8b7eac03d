"""How far a rounded answer can be from the exact optimum, one quantity at a time.

A small duality gap bounds the objective and nothing else: where ‖β‖² is smaller than the gap, the
margin may be anything. Two arguments bound the rest.

The active set. Only the points tied with the margin can change their α. If their linear system is
sound, solving it again for rounding-sized noise shows each quantity's error.

Strong convexity. With g = f − y, and a* the optimal signed multipliers,

    ‖β − β*‖² = (g − g*)ᵀ(a − a*) ≤ gᵀ(a − a*),

and a point that is clearly on its own side of the margin adds nothing to that sum. This always
holds, but as a square root it keeps only half of the digits.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import RATIONALS, SingularError, floats
from svm_qp.data.errors import LimitError
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.tolerances import BOUND_ERRORS, PROVABLE_FEATURES
from svm_qp.solving.active_set.face import Face
from svm_qp.solving.active_set.pivoting import Optimum
from svm_qp.solving.answer import Answer
from svm_qp.solving.repeats import group_repeats


@dataclass(frozen=True, eq=False)
class Errors:
    """Bounds on absolute errors. Arrays have an entry for each distinct point or feature."""

    f: Floats
    alpha: Floats
    beta: Any
    beta0: float
    norm: float
    """The bound for ‖β‖."""
    cost: float = 0


class Bounds:
    """The `errors` of a certified answer, and which of its verdicts they leave standing."""

    def __init__(self, answer: Answer) -> None:
        self.answer, self.program, self.optimum = answer, answer.program, answer.optimum
        self.x, self.residual = floats(answer.x), floats(answer.residual)
        self.norm = float(answer.squared_norm) ** 0.5
        self.movable = floats(answer.dual.weights) > 0
        close = abs(self.residual) <= BOUND_ERRORS * answer.error
        self.is_tied = self.movable & (close | answer.violators)
        self.tied = np.flatnonzero(self.is_tied)

    @cached_property
    def errors(self) -> Errors:
        return self._with_cost_error(self._from_active_set or self._from_convexity)

    @property
    def is_sharp(self) -> bool:
        return self._from_active_set is not None

    def has_f_within(self, value: float) -> bool:
        """Whether f is known to within this value. The cheaper bound is tried first."""
        return value > self._from_convexity.f.max() or value > self.errors.f.max()

    @cached_property
    def _lengths(self) -> Floats:
        """An upper bound on each point's ‖φ(xᵢ)‖."""
        return self.answer.problem.kernel.sizes(floats(self.answer.dual.X))

    def _independent(self, rows: Indices) -> Indices:
        """A largest subset of these points that has a sound linear system."""
        program = self.program
        if program.diagonal is not None or len(rows) == 0:
            return rows
        if program.gram is not None:
            return program.gram.independent(rows, program.equalities[rows])
        columns = program.columns[rows]
        return rows[program.numbers.extend_basis(columns, columns[:0])]

    @cached_property
    def _face(self) -> Face | None:
        """The system of the tied points, without those that are exactly implied by the others."""
        if np.isin(self.tied, self.optimum.face.free).all():
            return self.optimum.face
        with suppress(SingularError):
            if self.program.gram is not None and len(self.tied) > tolerances.RANKED_TIES:
                return None if self.optimum.floor else Face(self.program, self.tied, definite=True)
            basis = self._independent(self.tied)
            if self._has_exact_rank(self.tied, len(basis), labelled=True):
                return Face(self.program, basis)
        return None

    def _has_exact_rank(self, rows: Indices, rank: int, labelled: bool = False) -> bool:
        """Whether these points' features, found to have this rank, have no greater one exactly.

        With `labelled`, the labels are one more feature: some f must fit them all.
        """
        problem, dual, program = self.answer.problem, self.answer.dual, self.program
        points, y = problem.data.points[dual.first[rows]], dual.y[rows]
        labelled = labelled and not (problem.intercept and y.min() == y.max())
        explicit, width = program.gram is None, len(program.target)
        if rank == len(rows) or (explicit and rank == width and not labelled):
            return True
        if problem.kernel.is_strictly_definite:  # only repeats are dependent
            return not labelled and len(group_repeats(points, np.zeros_like(y))[0]) == rank
        if program.gram is not None and not problem.kernel.is_rational(points):
            # The user's function has only floats, so a wide gap in the spectrum has to do.
            extra = np.column_stack([program.equalities[rows], y * labelled])
            block = program.gram.block(rows)
            spectrum = np.linalg.eigvalsh(block / block.max() + extra @ extra.T)[::-1]
            return bool(abs(spectrum[rank]) < tolerances.SPECTRAL_GAP * spectrum[rank - 1])
        small = (
            len(y) * width <= tolerances.EXACT_RANK_CELLS
            if explicit
            else len(y) <= tolerances.EXACT_RANK_ROWS
        )
        if not small:
            return False
        with suppress(LimitError):
            X = RATIONALS.array(points)
            expansion = problem.kernel.features(X, RATIONALS)
            table = problem.kernel.matrix(X, X, RATIONALS) if expansion is None else expansion[0]
            sides = np.column_stack([np.full(len(y), int(problem.intercept)), y * labelled])
            columns = np.hstack([table, RATIONALS.array(sides)]).T
            return len(RATIONALS.extend_basis(columns, columns[:0])) == rank
        return False

    @cached_property
    def _from_active_set(self) -> Errors | None:
        """None if the system is not sound, or if its errors could bring another point into it."""
        answer, program, face = self.answer, self.program, self._face
        if face is None:
            return None
        probed = self.optimum
        if face is not probed.face:
            probed = Optimum(face, probed.x, probed.multipliers, probed.gradient)
        f = BOUND_ERRORS * np.maximum(probed.gradient_error, answer.error) + answer.intercept_doubt
        if (self.movable & ~self.is_tied & (abs(self.residual) <= f)).any():
            return None
        alpha = np.zeros(len(f))
        # Among hundreds of entries, the noise misses a few by chance. So none gets under the mean.
        typical = np.sum(probed.x_error) / max(len(face.free), 1)
        alpha[face.free] = BOUND_ERRORS * np.maximum(probed.x_error, typical)
        if len(self.tied) > len(face.free):  # α is then a choice among the points on the margin
            complete = np.isin(self.tied, answer.on_margin).all()
            alpha[self.tied] = alpha.max() + self._choice_error if complete else np.inf
        multipliers = BOUND_ERRORS * probed.multiplier_error
        beta, intercept = multipliers[: program.features], multipliers[program.features :].sum()
        if program.gram is None:
            norm = float(floats(program.softness[: program.features]) @ beta**2) ** 0.5
            intercept += np.abs(floats(answer.dual.centre)) @ beta
        else:
            beta = np.sqrt(alpha[face.free] @ f[face.free])
            squared = BOUND_ERRORS * (answer.norm_rounding + probed.squared_norm_error) + beta**2
            norm = min(np.sqrt(squared), squared / self.norm if self.norm else np.inf)
            if answer.beta is not None:
                beta = np.linalg.norm(
                    floats(program.gram.X[face.free]).T * alpha[face.free], axis=1
                )
                intercept += np.linalg.norm(floats(answer.dual.centre) * beta)
        return Errors(f, alpha, beta, intercept + f.min() * answer.problem.intercept, norm)

    @property
    def _choice_error(self) -> float:
        choice = self.answer.least_norm
        if choice is None:
            return 0
        return np.inf if choice.gave_up else BOUND_ERRORS * np.max(choice.x_error, initial=0)

    @cached_property
    def _from_convexity(self) -> Errors:
        answer, program, optimum = self.answer, self.program, self.optimum
        local, sums = program.rounding(optimum.x, optimum.multipliers)
        doubt = (abs(self.residual) + BOUND_ERRORS * local)[self.tied]
        lower, upper = program.box[self.tied].limits
        # Any optimal α sums to at most twice the objective, which matters where it has no cap.
        gap = min(doubt @ (upper - lower), 4 * float(answer.objective) * doubt.max(initial=0))
        unmet = np.abs(floats(program.unmet(optimum.x, optimum.multipliers))) + BOUND_ERRORS * sums
        features = slice(program.features)
        radius = np.sqrt(gap) + np.sqrt(
            unmet[features] ** 2 @ (1 / floats(program.softness[features]))
        )
        # Each end of β₀'s interval is some yᵢ − ⟨β, φ(xᵢ)⟩, so it moves no more than they do.
        beta0 = (radius * self._lengths.max() + doubt.max(initial=0)) * answer.problem.intercept
        beta0 += answer.intercept_doubt
        f = radius * self._lengths + beta0 + BOUND_ERRORS * local
        alpha = np.where(self.movable & (abs(self.residual) <= f), np.inf, 0)
        if program.diagonal is not None:  # α is then a multiple of the slack
            alpha = np.minimum(alpha, f / floats(program.diagonal))
        return Errors(
            f, alpha, radius, beta0, radius + np.sqrt(BOUND_ERRORS * answer.norm_rounding)
        )

    def _with_cost_error(self, errors: Errors) -> Errors:
        """A budget's cost is found from the total slack, whose slope in it is −‖dβ/dcost‖²."""
        answer, budget = self.answer, self.answer.problem.budget
        if budget is None:
            return errors
        if not self.is_sharp:
            return replace(errors, alpha=np.where(self.x == 0, errors.alpha, np.inf), cost=np.inf)
        missed = abs(float(answer.total_slack) - float(budget)) + self.slack_error(errors)
        cost, radius = missed / answer.slack_slope, missed / answer.slack_slope**0.5
        beta0 = radius * self._lengths.max() * answer.problem.intercept
        return Errors(
            errors.f + radius * self._lengths + beta0,
            errors.alpha + np.abs(self.x) * cost / float(answer.cost),
            errors.beta + radius,
            errors.beta0 + beta0,
            errors.norm + radius,
            cost,
        )

    def slack_error(self, errors: Errors) -> float:
        """A bound for the total slack. At an optimum its change cancels that of ½‖β‖²/cost."""
        answer, rounding = self.answer, BOUND_ERRORS * self.answer.numbers.eps
        reach = floats(answer.beyond) <= errors.f
        if answer.cost is None or not reach.any():
            return 0
        weights, slack = floats(answer.dual.weights), floats(answer.slack)
        each = errors.f * (2 * slack + errors.f) if answer.problem.squared_slack else errors.f
        moved = errors.norm * (self.norm + errors.norm)
        moved += float(np.linalg.norm(self.x * BOUND_ERRORS * answer.error))
        total = min(float(weights[reach] @ each[reach]), moved / float(answer.cost))
        return total + rounding * float(answer.total_slack)

    @cached_property
    def _interior(self) -> Array:
        """The variables that are surely strictly inside their box, and so surely on the margin."""
        lower, upper = self.program.box.limits
        return np.minimum(self.x - lower, upper - self.x) > self.errors.alpha

    @cached_property
    def _interior_rank(self) -> int:
        rows = np.flatnonzero(self._interior)
        return len(self._independent(rows)) if self._has_dependent_ties else len(rows)

    @property
    def _has_dependent_ties(self) -> bool:
        return self._face is not None and len(self.tied) > len(self._face.free)

    @cached_property
    def on_margin(self) -> Array:
        """The points that surely have yᵢf(xᵢ) = 1: the interior ones, and ties that they imply."""
        implied = self.is_sharp and self._face and self._interior_rank == len(self._face.free)
        return self.is_tied if implied else self._interior

    @property
    def known_places(self) -> Array:
        """The points whose yᵢf(xᵢ) is surely 1, or surely neither 0 nor 1."""
        beyond, error = floats(self.answer.beyond), self.errors.f
        known = self.on_margin | ((abs(beyond) > error) & ~self.is_tied)
        if self.program.diagonal is not None:  # α > 0 then means slack
            known = np.where(self._interior, beyond < 0, known)
        return known & (abs(beyond + 1) > error)

    @property
    def on_boundary(self) -> Array:
        """The points whose f is 0 up to rounding."""
        return self.is_sharp & (abs(floats(self.answer.beyond) + 1) <= self.answer.zero_within)

    def exact_margins(self, rows: Array) -> Array | None:
        """yᵢf(xᵢ) at these points in fractions, if the points on the margin alone fix a linear f.

        That is usual where many points tie, and far quicker than solving again in fractions.
        """
        problem, dual, width = self.answer.problem, self.answer.dual, len(self.program.target)
        explicit = problem.kernel.is_linear and 0 < self.program.features <= PROVABLE_FEATURES
        if not explicit or problem.squared_slack or self._face is None:
            return None
        basis = self._face.free
        if len(basis) != width or not self.on_margin[basis].all():
            return None

        def columns(some: Array) -> Array:
            X = RATIONALS.array(problem.data.points[dual.first[some]])
            return np.column_stack([X, RATIONALS.zeros(len(X)) + 1]) if problem.intercept else X

        with suppress(LimitError, SingularError):
            coefficients = RATIONALS.factor(columns(basis))(RATIONALS.array(dual.y[basis]))
            return RATIONALS.dot(columns(rows), coefficients) * dual.y[rows]
        return None

    @property
    def support_range(self) -> tuple[Array, Array]:
        """Flags for the points that surely have α > 0, and for those that may."""
        answer, error = self.answer, self.errors
        near = self.movable & (self.is_tied | (abs(self.residual) <= error.f))
        surely = np.where(near, np.abs(self.x) > error.alpha, self.x != 0)
        choice = answer.least_norm
        if choice is not None and np.isfinite(error.alpha).all() and self.on_margin[near].all():
            held = np.abs(floats(choice.gradient)) > BOUND_ERRORS * choice.gradient_error
            near[answer.on_margin[held]] = False
        return surely, surely | near

    @property
    def knows_uniqueness(self) -> bool:
        """Whether `answer.alpha_unique` stands."""
        answer, problem = self.answer, self.answer.problem
        if problem.squared_slack:
            return True
        if not answer.alpha_unique:
            repeated = (self._interior & answer.dual.is_repeated).any()
            return bool(repeated or self._interior_rank < np.count_nonzero(self._interior))
        near = self.is_tied | (abs(self.residual) <= self.errors.f)
        definite = problem.kernel.is_strictly_definite
        independent = definite or (self.is_sharp and not self._has_dependent_ties)
        return independent and not (near & answer.dual.is_repeated).any()

    @property
    def is_surely_constant(self) -> bool:
        """β = 0 if f is the same at points whose features span those of every support vector."""
        labels = self.answer.dual.y[self.on_margin]
        if self.norm or not self.answer.problem.intercept or len(np.unique(labels)) != 1:
            return False
        spanning = np.flatnonzero(self.on_margin | (self.x != 0))
        return self.is_sharp and self._has_exact_rank(spanning, self._interior_rank)
