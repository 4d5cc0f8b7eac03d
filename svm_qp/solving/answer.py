"""Reading a support vector machine off the dual's optimum, in the optimum's own arithmetic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arithmetic import floats
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.tolerances import ACCURATE, CERTIFIED, DOUBT_ERRORS, NOISE_ERRORS
from svm_qp.optimality.classifier import Classifier
from svm_qp.optimality.conditions import KktReport, certifying_tolerance
from svm_qp.optimality.intercept import intercept_shifts
from svm_qp.optimality.kkt import Candidate, Shared, check_conditions
from svm_qp.solving.active_set.pivoting import Optimum
from svm_qp.solving.dual import Dual
from svm_qp.solving.uniqueness import OptimalSet


@dataclass(frozen=True, eq=False)
class Guess:
    """A rough α for each observation, and for a budget problem a rough cost."""

    alpha: Floats
    cost: float | None = None


class Answer:
    """An optimum as a classifier. Arrays have one entry for each distinct point."""

    def __init__(self, dual: Dual, optimum: Optimum, cost: Any) -> None:
        self.dual, self.optimum, self.cost = dual, optimum, cost
        self.problem, self.numbers, self.program = dual.problem, dual.numbers, optimum.program
        self.x, self.error = optimum.snapped(), optimum.gradient_error
        self.balanced = self._put_on_balanced_caps()
        self.inside = self.program.box.interior(self.x)
        self.cost_in_doubt = False
        self.slack_slope = np.inf
        """How fast the total slack falls with the cost. Both are set by the search for a budget."""
        self.least_norm: Optimum | None = None
        """The choice among the optimal α, once it has been made."""
        self.residual, intercept, self.half_width = self._centre_intercept()
        tied = self.inside | ~self.numbers.exceeds(abs(self.residual), NOISE_ERRORS * self.error)
        self.on_margin = np.flatnonzero(tied & (dual.weights > 0))
        self.beyond = np.where(tied, self.numbers.number(0), self.residual * dual.y)
        """How far each point lies beyond its margin: yᵢf(xᵢ) − 1."""
        if self.program.diagonal is not None:
            self.beyond = self.beyond - self.program.diagonal * abs(self.x)
        self.normal, self.squared_norm = self._normal()
        self.beta0 = intercept if self.normal is None else intercept - dual.centre @ self.normal
        self.beta = self.normal if self.problem.kernel.is_linear else None

    @cached_property
    def _nearest_corner(self) -> Array | None:
        """The corner of the box that x is on or next to, if β₀ would have an interval there."""
        capped = self.cost is not None and not self.problem.squared_slack
        if not (self.numbers.eps and capped and self.problem.intercept):
            return None
        box, x, free = self.program.box, self.x, self.optimum.face.free
        lower, upper = box[free].limits
        values, reach = floats(x[free]), tolerances.NEAR_A_CORNER * np.abs(floats(x)).max()
        if (np.minimum(values - lower, upper - values) > reach).any():
            return None
        corner = x.copy()
        corner[free] = np.where(values - lower < upper - values, box.lower[free], box.upper[free])
        return None if box.interior(corner).any() else corner

    def _put_on_balanced_caps(self) -> bool:
        """If the caps of the two classes cancel exactly, only rounding keeps x off that corner."""
        corner = self._nearest_corner
        if corner is None or not self.dual.caps_balance(corner != 0):
            return False
        if self.numbers.exceeds(abs(corner - self.x)[self.optimum.face.free], self._x_doubt).any():
            return False
        self.x = corner
        return True

    @property
    def _x_doubt(self) -> Any:
        return DOUBT_ERRORS * self.optimum.x_error

    @property
    def intercept_doubt(self) -> float:
        """How far β₀ may jump: next to a corner, the last digits of Σa decide where it lies."""
        corner, box = self._nearest_corner, self.program.box
        if corner is None or self.balanced:
            return 0
        rising, falling = box.can_rise(corner), box.can_fall(corner)
        if not (rising.any() and falling.any()):
            return 0
        return np.abs(floats(intercept_shifts(self.residual, rising, falling))).max()

    def _centre_intercept(self) -> tuple[Array, Any, Any]:
        """f − y and β₀ at the middle of β₀'s interval, and half of that interval's width."""
        box, residual, zero = self.program.box, self.optimum.gradient, self.numbers.number(0)
        if not self.problem.intercept:
            return residual, zero, zero
        intercept = self.optimum.multipliers[-1] + self.dual.base_intercept
        if self.inside.any():
            return residual, intercept, zero
        least, most = intercept_shifts(residual, box.can_rise(self.x), box.can_fall(self.x))
        middle, self.error = (least + most) / 2, np.max(self.error)
        has_width = self.numbers.exceeds(most - least, NOISE_ERRORS * self.error)
        return residual + middle, intercept + middle, most - middle if has_width else zero

    def _normal(self) -> tuple[Array | None, Any]:
        """β, where features are explicit, and ‖β‖². Both are exactly 0 if only rounding is left."""
        numbers, program, x = self.numbers, self.program, self.x
        if program.gram is None:
            normal = self.optimum.multipliers[: program.features]
            noise = NOISE_ERRORS * self.optimum.multiplier_error[: program.features]
            normal = np.where(numbers.exceeds(abs(normal), noise), normal, numbers.number(0))
            return normal, normal @ (normal * program.softness[: program.features])
        linear = self.problem.kernel.is_linear
        beta = numbers.dot(x, program.gram.X) if linear else None
        scores = program.gram.times(x)
        if numbers.exceeds(x @ scores, NOISE_ERRORS * self.norm_rounding):
            return beta, x @ scores
        if numbers.eps and numbers.exceeds(abs(scores), NOISE_ERRORS * self.error).any():
            # ‖β‖² is lost in rounding, yet f shows that β ≠ 0: ⟨β, φ(x)⟩² ≤ ‖β‖²·K(x, x).
            least = np.nanmax((floats(scores) / program.gram.sizes) ** 2)
            return beta, max(x @ scores, numbers.number(float(least)))
        return None if beta is None else numbers.zeros(len(beta)), numbers.number(0)

    @property
    def norm_rounding(self) -> float:
        gram = self.program.gram
        return 0 if gram is None else self.numbers.eps * np.sum((gram.sizes * floats(self.x)) ** 2)

    @cached_property
    def slack(self) -> Array:
        return np.where(self.beyond < 0, -self.beyond, self.numbers.number(0))

    @cached_property
    def total_slack(self) -> Any:
        power = 2 if self.problem.squared_slack else 1
        return self.dual.weights @ self.slack**power

    @property
    def objective(self) -> Any:
        return self.squared_norm / 2 + (0 if self.cost is None else self.cost * self.total_slack)

    @property
    def zero_within(self) -> Any:
        """At each point, how large rounding can make an f that is exactly 0."""
        return np.minimum(
            DOUBT_ERRORS * self.error, np.maximum(NOISE_ERRORS * self.error, CERTIFIED)
        )

    @property
    def place_codes(self) -> Array:
        """Each point's position in `Place`, from outside the margin to misclassified."""
        misclassified = self.numbers.exceeds(self.slack - 1, self.zero_within)
        places = np.select([misclassified, self.beyond < 0, self.beyond <= 0], [3, 2, 1], 0)
        return places.astype(np.int8)

    @property
    def violators(self) -> Array:
        """The variables that violate their KKT condition, if only by rounding."""
        box, x = self.program.box, self.x
        return np.where(self.residual < 0, box.can_rise(x), box.can_fall(x))

    @property
    def is_doubtful(self) -> bool:
        """Whether rounding could have changed a verdict, or the ninth digit of a result."""
        numbers, free = self.numbers, self.optimum.face.free
        if not numbers.eps:
            return False
        held = np.ones(len(self.x), dtype=bool)
        held[free] = ~self.inside[free]
        close = DOUBT_ERRORS * self.error
        ties = ((np.abs(floats(self.residual)) <= close) | self.violators) & held
        ties |= np.abs(floats(self.beyond + 1)) <= close
        lower, upper = self.program.box[free].limits
        x = floats(self.x[free])
        near_a_bound = not self.balanced and (np.minimum(x - lower, upper - x) <= self._x_doubt)
        return bool(ties.any() or np.any(near_a_bound)) or self.is_inaccurate

    @property
    def is_inaccurate(self) -> bool:
        optimum, norm = self.optimum, float(self.squared_norm)
        if self.cost_in_doubt or (self.numbers.is_float and norm == 0):
            return True
        return bool(
            np.max(optimum.x_error, initial=0) > ACCURATE * np.abs(floats(self.x)).max()
            or np.max(self.error / (1 + np.abs(floats(self.beyond)))) > ACCURATE
            or floats(self.program.softness) @ optimum.multiplier_error**2 > ACCURATE**2 * norm
            or (norm > 0 and self.norm_rounding > ACCURATE * norm)
        )

    @cached_property
    def optimal_set(self) -> OptimalSet | None:
        """None where theory or the last face already shows that the variables are unique."""
        definite = self.problem.kernel.is_strictly_definite or self.problem.squared_slack
        held = np.setdiff1d(self.on_margin, self.optimum.face.free, assume_unique=True)
        if definite or len(held) == 0:
            return None
        polytope = OptimalSet(self.program, self.x, self.on_margin)
        return None if polytope.is_unique() else polytope

    def choose_least_norm(self) -> None:
        if self.optimal_set is not None:
            self.x = self.x.copy()
            self.least_norm = self.optimal_set.least_norm(self.dual.weights[self.on_margin])
            self.x[self.on_margin] = self.least_norm.snapped()

    @property
    def alpha_unique(self) -> bool:
        if self.optimal_set is not None:
            return False
        if self.problem.squared_slack or len(self.x) == self.problem.data.n:
            return True
        return not (self.inside & self.dual.is_repeated).any()

    def alpha_ranges(self) -> tuple[Array, Array]:
        """Each observation's least and greatest α. A repeat may take all or none of its group's."""
        dual = self.dual
        if self.alpha_unique:
            return dual.alpha(self.x), dual.alpha(self.x)
        low, high = self.x.copy(), self.x.copy()
        if self.optimal_set is not None:
            low[self.on_margin], high[self.on_margin] = self.optimal_set.ranges()
        least = np.minimum(abs(low), abs(high))[dual.group]
        most = np.maximum(abs(low), abs(high))[dual.group]
        others, zero = dual.weights[dual.group] - dual.point_weights, self.numbers.number(0)
        if self.cost is None:
            return np.where(others > 0, zero, least), most
        least = np.maximum(least - others * self.cost, zero)
        return least, np.minimum(most, dual.point_weights * self.cost)

    @property
    def support(self) -> Indices:
        return np.flatnonzero(self.x)

    def as_guess(self) -> Guess:
        return Guess(floats(self.dual.alpha(self.x)), self.cost and float(self.cost))

    def classifier(self) -> Classifier:
        numbers, kernel = self.numbers, self.problem.kernel
        if self.beta is not None:
            vectors, coefficients = self.beta[None], numbers.array([1])
        else:
            used = self.support if self.squared_norm > 0 else self.support[:0]
            vectors, coefficients = self.dual.X[used], self.x[used]
        columns = self.problem.data.points[[]]
        noise = float(np.max(self.zero_within))
        return Classifier(
            kernel, numbers, vectors, coefficients, self.beta0, columns, self.normal, noise
        )

    def certificate(self, most: float = CERTIFIED) -> KktReport | None:
        """The independent KKT check of what the user will get, or None if that fails.

        No relative residual may pass `most`, even where rounding would excuse it.
        """
        dual, numbers = self.dual, self.numbers
        alpha, slack = dual.alpha(self.x), self.slack[dual.group]
        candidate = Candidate(alpha, self.beta0, self.beta, slack, self.cost)
        tolerance = most if numbers.is_float else certifying_tolerance(numbers)
        shared = None if dual.shared is None else Shared(dual.shared, dual.group)
        report = check_conditions(
            self.problem, candidate, numbers, tolerance, strict=True, shared=shared
        )
        return report if report.passed else None
