"""Everything that the browser shows, worked out here: SVG paths, numbers and table cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svm_qp.data.errors import NotSeparableError
from svm_qp.data.numbers import Floats, show
from svm_qp.optimality.solution import Solution
from svm_qp.outputs.explorer.board import Board, shown_numbers
from svm_qp.outputs.explorer.report import brief, facts_of, kkt_table, message_of
from svm_qp.outputs.plots.colours import BLUE, two_class_colours
from svm_qp.outputs.plots.plane import Window, hull, hull_witnesses, intercept_band, surface_of

SIDE = 400
"""The picture's width and height, in SVG units."""


def setting_of(board: Board) -> dict[str, Any]:
    """What stays the same for the life of a widget."""
    window, (minus, plus) = board.window, board.colours
    return {
        "side": SIDE,
        "low": window.low.tolist(),
        "high": window.high.tolist(),
        "ticks": [_ticks(low, high) for low, high in zip(window.low, window.high, strict=True)],
        "names": list(board.plane.names),
        "classes": [str(label) for label in board.classes],
        # The style sheet has its own blue, which is lighter in a dark theme.
        "colours": {"minus": minus} if plus == BLUE else {"minus": minus, "plus": plus},
        "kernels": board.kernel_names,
        "snap_digits": board.snap_digits,
        "first": board.first_state,
        "python": {  # what the browser needs to write its state as code
            "labels": [_label_as_code(label) for label in board.classes],
            "fractions": [[value, str(exact)] for value, exact in board.fractions.items()],
            "coef0": board.coef0,
            "custom_kernel": _custom_kernel_as_code(board),
            "colours": None if board.colours == two_class_colours(board.classes) else board.colours,
        },
    }


def _label_as_code(label: object) -> str:
    plain = label.item() if isinstance(label, np.generic) else label
    return repr(plain if type(plain) in (bool, int, float) else str(plain))


def _custom_kernel_as_code(board: Board) -> str | None:
    """The user's function by its name, since its source is not known."""
    kernel: Any = board.start.kernel
    if kernel.is_built_in:
        return None
    name = getattr(kernel.function, "__name__", "")
    if not name.isidentifier():
        name = "your_kernel_function"
    return f"svm.Custom({name}, vectorized=True)" if kernel.vectorized else name


def scene_of(board: Board) -> dict[str, Any]:
    fit = board.solution
    shown = _without_solution(board) if fit is None else _with_solution(board, fit)
    empty: dict[str, Any] = {"paths": {}, "common": None, "marks": [], "facts": [], "table": []}
    return empty | shown | {"state": board.state, "solved": fit is not None}


def _without_solution(board: Board) -> dict[str, Any]:
    error, shown = board.error, {"message": str(board.error)}
    if not isinstance(error, NotSeparableError):
        return shown
    spots, y = np.array(board.state["points"], dtype=float), np.array(board.state["signs"])
    paths = {
        f"hull {name}": _svg_path([hull(spots[y == sign])], board.window)
        for sign, name in ((1, "plus"), (-1, "minus"))
    }
    common = None if error.point is None else hull_witnesses(spots, y, error.weights)[0].tolist()
    return shown | {"paths": paths, "common": common}


def _with_solution(board: Board, fit: Solution) -> dict[str, Any]:
    surface = surface_of(fit, board.plane, board.window, finest=72)
    shapes = {
        "region plus": surface.between(0, np.inf),
        "region minus": surface.between(-np.inf, 0),
    }
    if fit.has_margin:
        shapes["band"] = intercept_band(fit, surface)
        shapes |= {"margin": surface.lines(-1, 1), "boundary": surface.lines(0)}
    numbers = shown_numbers(fit)
    return {
        "message": message_of(fit, numbers),
        "paths": {name: _svg_path(lines, board.window) for name, lines in shapes.items()},
        "marks": [
            {"place": str(place), "alpha": brief(alpha) if alpha > 0 else None}
            for place, alpha in zip(fit.places, numbers.alpha, strict=True)
        ],
        "facts": facts_of(fit, numbers),
        "table": kkt_table(fit, numbers),
    }


def _svg_path(lines: Sequence[Floats], window: Window) -> str:
    """SVG counts from the top left."""
    top_left, scale = (window.low[0], window.high[1]), SIDE / window.size * (1, -1)
    pixels = [((line - top_left) * scale).round(1).ravel().tolist() for line in lines]
    return "".join("M" + " ".join(map(str, line)) for line in pixels)


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Up to twelve multiples of 1, 2 or 5 times a power of ten, each with its text."""
    power = 10.0 ** np.floor(np.log10((high - low) / 12))
    step = next(k * power for k in (1, 2, 5, 10) if high - low <= 12 * k * power)
    values = step * np.arange(np.ceil(low / step), high / step)
    return [(value, show(value, 12)) for value in values.tolist()]
