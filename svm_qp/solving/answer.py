"""Reading a support vector machine off the dual's optimum, in the optimum's own arithmetic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svm_qp.data.arithmetic import floats
from svm_qp.data.kernels import Linear, Radial
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.optimality.classifier import Classifier
from svm_qp.optimality.conditions import KktReport
from svm_qp.optimality.intercept import intercept_shifts
from svm_qp.optimality.kkt import Candidate, check_conditions
from svm_qp.solving.dual import Dual
from svm_qp.solving.pivoting import NOISE, Optimum
from svm_qp.solving.uniqueness import OptimalSet

CERTIFIED = 1e-9
"""The largest relative KKT residual and duality gap that a rounded answer may have."""
CLOSE_CALL = 300
"""A verdict that so many estimated errors could overturn is in doubt."""
ACCURATE = 2e-10


@dataclass(frozen=True, eq=False)
class Guess:
    """A rough α for each observation, and for a budget problem a rough cost."""

    alpha: Floats
    cost: float | None = None


class Answer:
    """Arrays have one entry a distinct point, unless they say otherwise."""

    def __init__(self, dual: Dual, optimum: Optimum, cost: Any) -> None:
        self.dual, self.optimum, self.cost = dual, optimum, cost
        self.problem, self.numbers, self.program = dual.problem, dual.numbers, optimum.program
        self.x, self.error = optimum.snapped(), optimum.gradient_error
        self.inside = self.program.box.interior(self.x)
        self.cost_in_doubt = False
        """Set by the search for a budget's cost."""
        self.residual, level, self.half_width = self._centre_intercept()
        tied = self.inside | ~self.numbers.exceeds(abs(self.residual), NOISE * self.error)
        self.on_margin = np.flatnonzero(tied & (dual.weights > 0))
        self.beyond = np.where(tied, self.numbers.number(0), self.residual * dual.y)
        """m − 1."""
        if self.program.diagonal is not None:
            self.beyond = self.beyond - self.program.diagonal * abs(self.x)
        self.normal, self.squared_norm = self._normal()
        self.beta0 = level if self.normal is None else level - dual.centre @ self.normal
        self.beta = self.normal if isinstance(self.problem.kernel, Linear) else None

    def _centre_intercept(self) -> tuple[Array, Any, Any]:
        """f − y and β₀ at the middle of β₀'s interval, and half of that interval's width."""
        box, residual, zero = self.program.box, self.optimum.gradient, self.numbers.number(0)
        if not self.problem.intercept:
            return residual, zero, zero
        level = self.optimum.multipliers[-1] + self.dual.level
        if self.inside.any():
            return residual, level, zero
        least, most = intercept_shifts(residual, box.can_rise(self.x), box.can_fall(self.x))
        middle, self.error = (least + most) / 2, np.max(self.error)
        has_width = self.numbers.exceeds(most - least, NOISE * self.error)
        return residual + middle, level + middle, most - middle if has_width else zero

    def _normal(self) -> tuple[Array | None, Any]:
        """β, where features are explicit, and ‖β‖². Both are exactly 0 if only rounding is left."""
        numbers, program, x = self.numbers, self.program, self.x
        if program.gram is None:
            normal = self.optimum.multipliers[: program.features]
            noise = NOISE * self.optimum.multiplier_error[: program.features]
            normal = np.where(numbers.exceeds(abs(normal), noise), normal, numbers.number(0))
            return normal, normal @ (normal * program.softness[: program.features])
        linear = isinstance(self.problem.kernel, Linear)
        beta = numbers.dot(x, program.gram.X) if linear else None
        pull = program.gram.times(x)
        if numbers.exceeds(x @ pull, NOISE * self._norm_rounding):
            return beta, x @ pull
        if numbers.eps and numbers.exceeds(abs(pull), NOISE * self.error).any():
            # ‖β‖² is lost in rounding, yet f shows that β ≠ 0: ⟨β, φ(x)⟩² ≤ ‖β‖²·K(x, x).
            least = np.nanmax((floats(pull) / program.gram.sizes) ** 2)
            return beta, max(x @ pull, numbers.number(float(least)))
        return None if beta is None else numbers.zeros(len(beta)), numbers.number(0)

    @property
    def _norm_rounding(self) -> float:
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
    def place_codes(self) -> Array:
        misclassified = self.numbers.exceeds(self.slack - 1, NOISE * self.error)
        return (self.beyond <= 0).astype(np.int8) + (self.beyond < 0) + misclassified

    @property
    def is_doubtful(self) -> bool:
        """Whether rounding could have changed a verdict, or the ninth digit of a result."""
        numbers, optimum, free = self.numbers, self.optimum, self.optimum.face.free
        if not numbers.eps:
            return False
        held = np.ones(len(self.x), dtype=bool)
        held[free] = ~self.inside[free]
        close = CLOSE_CALL * self.error
        ties = (np.abs(floats(self.residual)) <= close) & held
        ties |= np.abs(floats(self.beyond + 1)) <= close
        lower, upper = self.program.box[free].limits
        x = floats(self.x[free])
        # A lone free variable is fixed by Σa = 0, and with equal weights it is a whole cost.
        lone = len(free) == 1 and self.problem.intercept and self.problem.weights is None
        lone = lone and self.program.diagonal is None
        grazing = not lone and (np.minimum(x - lower, upper - x) <= CLOSE_CALL * optimum.x_error)
        return bool(ties.any() or np.any(grazing)) or self.is_inaccurate

    @property
    def is_inaccurate(self) -> bool:
        optimum, norm = self.optimum, float(self.squared_norm)
        if self.cost_in_doubt or (self.numbers.is_float and norm == 0):
            return True
        return bool(
            np.max(optimum.x_error, initial=0) > ACCURATE * np.abs(floats(self.x)).max()
            or np.max(self.error / (1 + np.abs(floats(self.beyond)))) > ACCURATE
            or floats(self.program.softness) @ optimum.multiplier_error**2 > ACCURATE**2 * norm
            or (norm > 0 and self._norm_rounding > ACCURATE * norm)
        )

    @cached_property
    def optimal_set(self) -> OptimalSet | None:
        """None where theory or the last face already shows that the variables are unique."""
        definite = isinstance(self.problem.kernel, Radial) or self.problem.squared_slack
        held = np.setdiff1d(self.on_margin, self.optimum.face.free, assume_unique=True)
        if definite or len(held) == 0:
            return None
        polytope = OptimalSet(self.program, self.x, self.on_margin)
        return None if polytope.is_unique() else polytope

    def choose_least_norm(self) -> None:
        if self.optimal_set is not None:
            self.x = self.x.copy()
            self.x[self.on_margin] = self.optimal_set.least_norm(self.dual.weights[self.on_margin])

    @property
    def alpha_unique(self) -> bool:
        if self.optimal_set is not None:
            return False
        if self.problem.squared_slack or not self.dual.merged:
            return True
        copies = np.bincount(self.dual.group, weights=self.dual.point_weights > 0)
        return not (self.inside & (copies > 1)).any()

    def alpha_ranges(self) -> tuple[Array, Array]:
        """For each observation. A repeat may take all of its group's α, or leave it to the rest."""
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
        return Classifier(kernel, numbers, vectors, coefficients, self.beta0, columns, self.normal)

    def certificate(self, most: float = CERTIFIED) -> KktReport | None:
        """The independent KKT check of what the user will get, or None if that fails.

        No relative residual may pass `most`, even where rounding would excuse it.
        """
        dual, numbers = self.dual, self.numbers
        alpha, slack = dual.alpha(self.x), self.slack[dual.group]
        candidate = Candidate(alpha, self.beta0, self.beta, slack, self.cost)
        tolerance = most if numbers.is_float else numbers.eps**0.4
        report = check_conditions(self.problem, candidate, numbers, tolerance, strict=True)
        return report if report.passed else None
