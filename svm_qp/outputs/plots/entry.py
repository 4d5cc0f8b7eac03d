"""`svm_qp.plot` and `svm_qp.save_plot`: draw any result, on axes or into a file."""

import inspect
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from svm_qp.data.dataset import as_dataset
from svm_qp.data.errors import InputError
from svm_qp.outputs import plots
from svm_qp.outputs.plots.style import FIGURE_SIZE

# By the type's name, so that drawing one result does not import the modules of all the others.
_DRAWN_BY = {
    "Solution": "plot_solution",
    "Dataset": "plot_data",
    "NotSeparableError": "plot_overlap",
    "MulticlassSolution": "plot_multiclass",
    "Path": "plot_path",
    "CrossValidation": "plot_cross_validation",
    "HeartStudy": "plot_roc",
    "WhatIf": "plot_what_if",
    "LassoPath": "plot_lasso_path",
    "Boosting": "plot_boosting",
    "LossFit": "plot_loss_fit",
}

# Without dates and version numbers, the same plot is the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Creator": None, "Date": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}


def plot(subject: Any, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw a result, or a pair `(X, y)`, on `ax` or on new axes, and return the axes.

    The options are those of the function in `svm_qp.plots` that draws this kind of result.
    """
    if isinstance(subject, tuple) and len(subject) == 2:
        subject = as_dataset(*subject, positive=options.pop("positive", None))
    draw = _drawing_function(subject)
    if not isinstance(ax, Axes | None):
        raise InputError("ax must be one matplotlib Axes. To draw bare data, pass a pair: (X, y).")
    _check_options(plots.plot_data if draw is plots.plot_overlap else draw, options)
    return draw(subject, ax, **options)


def save_plot(
    subject: Any, path: str | os.PathLike[str], *, dpi: int = 150, **options: Any
) -> Path:
    """Write what `plot` draws to a .png, .svg or .pdf file. It needs no screen and no pyplot."""
    path = Path(path)
    kind = path.suffix[1:].lower()
    if kind not in _METADATA:
        raise InputError(f"A plot cannot be saved as {path.name!r}. End it in .png, .svg or .pdf.")
    figure = Figure(FIGURE_SIZE, dpi=dpi)
    figure.set_layout_engine("none")
    renderer = FigureCanvasAgg(figure).get_renderer()
    ax = plot(subject, figure.add_axes((0.1, 0.1, 0.62, 0.8)), **options)
    # Measuring here spares the whole extra drawing that bbox_inches="tight" would make.
    ax.apply_aspect()
    crop, picture = figure.get_tightbbox(renderer).padded(0.06), io.BytesIO()
    figure.savefig(picture, format=kind, dpi=dpi, bbox_inches=crop, metadata=_METADATA[kind])
    try:
        path.write_bytes(picture.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return path


def _drawing_function(subject: Any) -> Callable[..., Axes]:
    for kind in type(subject).__mro__:
        if kind.__name__ in _DRAWN_BY and kind.__module__.startswith("svm_qp."):
            return getattr(plots, _DRAWN_BY[kind.__name__])
    raise InputError(
        f"There is no plot of a {type(subject).__name__}. Give a pair (X, y) or one of: "
        f"{', '.join(_DRAWN_BY)}."
    )


def _check_options(draw: Callable[..., Axes], options: dict[str, Any]) -> None:
    known = list(inspect.signature(draw).parameters)[2:]
    for name in options:
        if name not in known:
            raise InputError(f"This plot has no option {name!r}. It has {', '.join(known)}.")
