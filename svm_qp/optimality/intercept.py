"""The interval of optimal β₀."""

from typing import Any

from svm_qp.data.numbers import Array


def intercept_shifts(residual: Array, can_rise: Array, can_fall: Array) -> tuple[Any, Any]:
    """The least and greatest δ for which β₀ + δ is optimal, given residualᵢ = f(xᵢ) − yᵢ.

    A point whose aᵢ = αᵢyᵢ could still rise needs f(xᵢ) ≥ yᵢ, and one whose aᵢ could fall needs
    f(xᵢ) ≤ yᵢ. With 0 < αᵢ < cost it can do both, and the interval is a single point.
    """
    return -residual[can_rise].min(), -residual[can_fall].max()
