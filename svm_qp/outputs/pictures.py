"""A `Figure` block as the bytes of an image, with no window and no trace of this machine."""

import io
from functools import cache
from typing import Literal

import matplotlib
from matplotlib import font_manager
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from svm_qp.data.document import Figure
from svm_qp.data.errors import InputError
from svm_qp.data.result import public
from svm_qp.outputs.plots.style import FIGURE_SIZE

_NO_METADATA = {
    "png": {"Software": None},
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
}


def picture(figure: Figure, kind: Literal["png", "svg", "pgf"]) -> bytes:
    """Cropped to what is drawn. Letters are outlines, so the reader needs no font."""
    canvas = Canvas(FIGURE_SIZE, dpi=120, layout="none")
    renderer = FigureCanvasAgg(canvas).get_renderer()
    ax = canvas.add_axes((0.1, 0.1, 0.62, 0.8))
    public("plot")(figure.subject, ax=ax, **figure.options).apply_aspect()
    for text in canvas.findobj(Text):
        _add_fonts(text)
    crop = canvas.get_tightbbox(renderer).padded(0.06)
    if kind == "pgf":
        return _as_pgf(canvas, crop).encode()
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "svm-qp", "svg.fonttype": "path"}):
        canvas.savefig(
            image, format=kind, dpi="figure", bbox_inches=crop, metadata=_NO_METADATA[kind]
        )
    return image.getvalue()


def _add_fonts(text: Text) -> None:
    """Matplotlib looks only in the fonts that it is given, and draws a box for the rest."""
    if not text.get_text().isascii():
        own = font_manager.findfont(text.get_fontproperties())
        lacking = [sign for sign in text.get_text() if sign != "\n" and not _has(own, sign)]
        text.set_fontfamily([*text.get_fontfamily(), *dict.fromkeys(map(_family_with, lacking))])


def _has(font_file: str, sign: str) -> bool:
    return font_manager.get_font(font_file).get_char_index(ord(sign)) != 0


@cache
def _family_with(sign: str) -> str:
    for font in font_manager.fontManager.ttflist:
        # The Last Resort font has a box for every character.
        if "Last Resort" not in font.name and font.style == "normal" and _has(font.fname, sign):
            return font.name
    raise InputError(
        f"No font on this computer can draw {sign!r} (U+{ord(sign):04X}) in a figure. Install "
        "one that can, such as a Noto font, or change the label."
    )


def _as_pgf(canvas: Canvas, crop: Bbox) -> str:
    """Drawing commands for LaTeX, so that a .tex file needs no image beside it."""
    from matplotlib.backends.backend_pgf import RendererPgf

    class Outlines(RendererPgf):
        """The parent would run LaTeX on the labels."""

        draw_text = RendererBase.draw_text
        get_text_width_height_descent = RendererBase.get_text_width_height_descent

    commands = io.StringIO()
    canvas.set_dpi(72)
    canvas.draw(Outlines(canvas, commands))
    corners = "".join(rf"{{\pgfqpoint{{{x:.3f}in}}{{{y:.3f}in}}}}" for x, y in crop.get_points())
    return (
        f"\\begin{{pgfpicture}}%\n\\pgfpathrectanglecorners{corners}%\n"
        f"\\pgfusepath{{use as bounding box, clip}}%\n{commands.getvalue()}\\end{{pgfpicture}}"
    )
