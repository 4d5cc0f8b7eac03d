"""The proof that two classes cannot be separated: a point in both convex hulls."""

import numpy as np

from svm_qp.data.errors import NotSeparableError
from svm_qp.data.kernels import Linear
from svm_qp.data.numbers import Array, show
from svm_qp.data.problem import SvmProblem


def not_separable(problem: SvmProblem, ray: Array) -> NotSeparableError:
    """`ray` is an α ≥ 0 with Σαᵢyᵢφ(xᵢ) = 0, along which the dual grows for ever."""
    data, used = problem.data, np.flatnonzero(ray)
    weights = ray / (ray[used].sum() / (2 if problem.intercept else 1))
    linear, point = isinstance(problem.kernel, Linear), None

    def mixture(rows: Array) -> str:
        terms = [
            f"observation {i + 1}" if weights[i] == 1 else f"{show(weights[i], 4)}·(obs. {i + 1})"
            for i in rows
        ]
        return " + ".join(terms[:5]) + (" + …" if len(terms) > 5 else "")

    if problem.intercept:
        sides = [used[data.y[used] == sign] for sign in (1, -1)]
        where = "A point in feature space"
        if linear or len(used) == 2 and len(np.unique(data.X[used], axis=0)) == 1:
            point = tuple(weights[sides[0]] @ data.points[sides[0]].fractions())
            shown = ", ".join(show(value, 10) for value in point[:6])
            where = f"The point ({shown}{', …' if len(point) > 6 else ''})"
        reason = (
            f"{where} lies in both convex hulls: it is {mixture(sides[0])} in class "
            f"{data.classes[1]!r}, and {mixture(sides[1])} in class {data.classes[0]!r}."
        )
    else:
        point = (0,) * data.p if linear else None
        reason = (
            "The origin lies in the convex hull of the points yᵢxᵢ, as "
            f"{mixture(used)}, so no hyperplane through it will do."
        )
    return NotSeparableError(
        f"The classes are not separable with the {problem.kernel}. {reason} "
        "Allow slack with a cost or a budget.",
        point=point,
        weights=weights,
    )
