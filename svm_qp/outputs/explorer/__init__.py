"""`svm_qp.explore`: drag points in a notebook, and watch the certified solution follow."""

from typing import TYPE_CHECKING, Any

from svm_qp.data.errors import InputError, SvmError
from svm_qp.data.numbers import Number
from svm_qp.data.problem import pose
from svm_qp.datasets import seven_points
from svm_qp.outputs.explorer.board import Board

if TYPE_CHECKING:
    from svm_qp.outputs.explorer.widget import Explorer


def explore(
    X: Any = None,
    y: Any = None,
    *,
    cost: Number | None = None,
    budget: Number | None = None,
    kernel: Any = None,
    positive: Any = None,
    snap: bool = False,
    **unknown: Any,
) -> "Explorer":
    """A widget for points with two features; without data, the seven points of ISLR's 9.3.

    The keywords are those of `solve`, and only choose where the controls start. `snap` keeps
    dragged and new points on the integer grid. The widget's `X`, `y` and `solution` are always
    what it shows.
    """
    if X is None and y is None:
        X, y = seven_points()
    problem = pose(X, y, cost=cost, budget=budget, kernel=kernel, positive=positive, **unknown)
    if unknown:
        raise InputError(f"The explorer has no control for {next(iter(unknown))}. Use svm.solve.")
    board = Board(problem, bool(snap))
    try:
        from svm_qp.outputs.explorer.widget import Explorer
    except ModuleNotFoundError as error:
        raise SvmError(
            f"The explorer needs {error.name}. Install svm-qp with its extra, as in "
            'pip install ".[notebooks]".'
        ) from None
    return Explorer(board)
