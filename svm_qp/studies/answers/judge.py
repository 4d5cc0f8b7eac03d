"""Is each field of an answer optimal? If not, which condition does it violate?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from svm_qp.data.numbers import show
from svm_qp.optimality.solution import Place
from svm_qp.studies.answers.interval import Interval
from svm_qp.studies.answers.optimal import Optimal

_NOISE = 1e-6
"""A decimal this small beside its neighbours is a computer's way of writing 0."""
_ONE = Interval.exactly(1)


@dataclass(frozen=True, eq=False)
class Judge:
    """`given` holds the fields as read, in the standard convention and with indices from 0.

    Each field has a method of its name, which returns the violated condition, or None.
    """

    optimal: Optimal
    given: Mapping[str, Any]

    def fault(self, field: str) -> str | None:
        return getattr(self, field)()

    def instead(self, **changes: Any) -> "Judge":
        return Judge(self.optimal, {**self.given, **changes})

    def scale(self) -> Interval | None:
        """The s > 0 for which the given β is s times the optimal one, or None if there is none."""
        fit, own = self.optimal.fit, self.optimal.beta
        sizes = np.maximum(fit.data.points.column_sizes, 1e-300)
        reach = max(
            abs(entry.value) * size for entry, size in zip(self.given["beta"], sizes, strict=True)
        )
        pairs = [
            (entry if true.value else _denoised(entry, reach / size), true)
            for entry, true, size in zip(self.given["beta"], own, sizes, strict=True)
        ]
        if any(0 not in entry for entry, true in pairs if not true.value):
            return None
        pairs = [(entry, true) for entry, true in pairs if true.value]
        if not pairs:
            return _ONE
        scale: Interval | None = pairs[0][0] / pairs[0][1]
        for entry, true in pairs:
            scale = (entry / true) & scale
        if scale is None or scale.low <= 0:
            return None
        if scale.is_exact and not any(entry.is_exact for entry, _ in pairs):
            return None  # 1.00 and 1.01 touch at 1.005, which does not round to both
        # (1, 1) could be (1.004, 1.004) rounded, but reading it so would excuse a wrong β₀.
        ratios = {entry.value / true.value for entry, true in pairs}
        if len(ratios) == 1 and (ratios == {1} or all(entry.whole for entry, _ in pairs)):
            return _ONE if 1 in scale else Interval.exactly(ratios.pop())
        return scale

    def intercepts(self) -> Interval | None:
        """The optimal β₀ that the given one can stand for, on the scale of the given β."""
        scale = (self.scale() if "beta" in self.given else None) or _ONE
        return _denoised(self.given["beta0"] / scale, 1, self.optimal.beta0) & self.optimal.beta0

    def beta(self) -> str | None:
        if self.scale() is not None:
            return None
        fit = self.optimal.fit
        if not fit.has_margin:
            return "No hyperplane lowers the objective here: stationarity, β = Σαᵢyᵢxᵢ, gives 0."
        beta = np.array([entry.value for entry in self.given["beta"]])
        if not beta.any():
            return "β = 0 defines no hyperplane."
        if not fit.problem.is_hard:
            return "It violates stationarity: it is no positive multiple of Σαᵢyᵢxᵢ at the optimum."
        return self._why_not_maximal(beta)

    def _why_not_maximal(self, beta: Any) -> str:
        problem = self.optimal.fit.problem
        X = problem.data.points.fractions() if self.optimal.is_exact else problem.data.X
        y, heights = problem.data.y, X @ beta.astype(X.dtype)
        if not problem.intercept:
            beta0 = Fraction(0)
        elif "beta0" in self.given:
            beta0 = self.given["beta0"].value
        else:
            beta0 = -(heights[y > 0].min() + heights[y < 0].max()) / 2
        margins = y * (heights + beta0)
        nearest = int(margins.argmin())
        if margins[nearest] <= 0:
            return (
                f"It violates feasibility, yᵢf(xᵢ) ≥ 1: observation {nearest + 1} is not on its "
                "own side of the hyperplane."
            )
        distance = show(margins[nearest] / float(beta @ beta) ** 0.5, 3)
        return (
            "The hyperplane separates the classes, but its margin is not maximal: observation "
            f"{nearest + 1} is only {distance} away."
        )

    def beta0(self) -> str | None:
        if self.intercepts() is not None:
            return None
        fit = self.optimal.fit
        if not fit.problem.intercept:
            return "This problem has no intercept, so β₀ = 0."
        if fit.beta0_interval[0] < fit.beta0_interval[1]:
            return "It is outside the interval that complementary slackness allows."
        row = int(np.argmin(np.where(fit.alpha > 0, fit.slack, np.inf)))
        return (
            "It violates complementary slackness: with the optimal β, a support vector such as "
            f"observation {row + 1} must have yᵢf(xᵢ) = 1{' − ξᵢ' * bool(fit.slack[row])}."
        )

    def beta0_interval(self) -> str | None:
        ends = [self.optimal.known(end, 1) for end in self.optimal.values.beta0_interval]
        scale = (self.scale() if "beta" in self.given else None) or _ONE
        for name, given, end in zip(
            ("lower", "upper"), self.given["beta0_interval"], ends, strict=True
        ):
            if not _denoised(given / scale, 1, end) & end:
                return f"The {name} end is not where complementary slackness stops holding."
        return None

    def _written_alpha(self) -> list[Interval]:
        largest = self.optimal.fit.alpha.max()
        return [
            entry if own.value and entry & own else _denoised(entry, largest)
            for entry, own in zip(self.given["alpha"], self.optimal.alpha, strict=True)
        ]

    def alpha_holds(self) -> bool:
        return self.optimal.admits_alpha(self._written_alpha())

    def alpha(self) -> str | None:
        if self.alpha_holds():
            return None
        alpha, fit, caps = self._written_alpha(), self.optimal.fit, self.optimal.caps
        for i, entry in enumerate(alpha):
            if entry.high < 0:
                return f"It violates dual feasibility, αᵢ ≥ 0, at observation {i + 1}."
            if caps and entry.low > caps[i]:
                return f"It violates dual feasibility, αᵢ ≤ C, at observation {i + 1}."
        balance = sum(_signed(alpha, fit.data.y), Interval.exactly(0))
        if fit.problem.intercept and 0 not in balance:
            return f"It violates Σαᵢyᵢ = 0: the sum is {show(balance.value, 3)}."
        for i, (entry, place) in enumerate(zip(alpha, fit.places, strict=True)):
            if place == Place.OUTSIDE and 0 not in entry:
                return _outside(i)
            if caps and fit.slack[i] > 0 and caps[i] not in entry:
                return (
                    f"It violates complementary slackness: observation {i + 1} has ξ > 0, so its "
                    "α must be at the bound C."
                )
        return "It violates stationarity: Σαᵢyᵢxᵢ is not the optimal β, so the dual is not maximal."

    def alpha_unique(self) -> str | None:
        if self.given["alpha_unique"] == self.optimal.alpha_unique:
            return None
        if self.optimal.alpha_unique:
            return "The KKT conditions leave only one α."
        return "More than one α meets the KKT conditions."

    def support(self) -> str | None:
        support, fit = self.given["support"], self.optimal.fit
        for i in sorted(support):
            if not 0 <= i < fit.data.n:
                return f"It names an observation that is not among the {fit.data.n}."
        for i in sorted(support):
            if fit.places[i] == Place.OUTSIDE:
                return _outside(i)
        if not self.optimal.admits_support(support):
            return "No optimal α is positive on exactly these observations."
        if "alpha" in self.given and self.alpha_holds():
            for i, entry in enumerate(self._written_alpha()):
                if (entry.high <= 0) if i in support else (entry.low > 0):
                    return f"It disagrees with the given α about αᵢ > 0 at observation {i + 1}."
        return None

    def essential(self) -> str | None:
        claimed, essential = self.given["essential"], self.optimal.essential
        for i in sorted(claimed - essential):
            return f"Without observation {i + 1} the classifier stays as it is."
        return (
            None if claimed == essential else "Removing another point changes the classifier too."
        )

    def margin(self) -> str | None:
        margin, fit = self.given["margin"], self.optimal.fit
        if not fit.has_margin:
            return None if margin is None else "The optimal β is 0, so there is no margin."
        if margin is not None and margin & (_ONE / self.optimal.squared_norm.sqrt()):
            return None
        return "It does not follow from M = 1/‖β‖, with β scaled so that yᵢf(xᵢ) = 1 on the margin."

    def slack(self) -> str | None:
        """Each ξᵢ narrows the β₀ that could have given it. One β₀ must be left for all."""
        optimal = self.optimal
        intercepts = (self.intercepts() if "beta0" in self.given else None) or optimal.beta0
        shifts: Interval | None = intercepts + -Fraction(optimal.values.beta0)
        for i, entry in enumerate(self.given["slack"]):
            shortfall, sign = optimal.shortfalls[i], int(optimal.fit.data.y[i])
            entry = entry if shortfall.low > 0 and entry & shortfall else _denoised(entry, 1)
            if entry.high < 0:
                return f"It violates ξᵢ ≥ 0 at observation {i + 1}."
            if 0 in entry:
                entry = Interval.between(min(shortfall.low, Fraction(0)) - 10**120, entry.high)
            shifts = ((shortfall + -entry) * sign) & shifts
            if shifts is None:
                return f"It violates ξᵢ = max(0, 1 − yᵢf(xᵢ)) at observation {i + 1}."
        return None

    def objective(self) -> str | None:
        optimal = self.optimal
        values = [optimal.known(optimal.values.objective)]
        if optimal.fit.problem.budget is not None:
            values.append(optimal.squared_norm / 2)  # what the budget problem itself minimises
        if any(self.given["objective"] & value for value in values):
            return None
        side = "below" if self.given["objective"].value < values[-1].value else "above"
        return f"It is {side} the value at which the primal and the dual meet."


def _denoised(entry: Interval, size: Any, truth: Interval | None = None) -> Interval:
    """Let a tiny decimal stand for 0 as well, unless the truth is known to be something else."""
    if entry.is_exact or abs(entry.value) > _NOISE * size or (truth and 0 not in truth):
        return entry
    return Interval(entry.value, min(entry.low, Fraction(0)), max(entry.high, Fraction(0)))


def _signed(alpha: Sequence[Interval], y: Any) -> list[Interval]:
    return [entry if sign > 0 else -entry for entry, sign in zip(alpha, y, strict=True)]


def _outside(i: int) -> str:
    return (
        f"It violates complementary slackness: observation {i + 1} is outside the margin, so its "
        "α must be 0."
    )
