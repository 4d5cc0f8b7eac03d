"""A `Figure` block as the bytes of an image, with no window and no trace of this machine."""

import io
from typing import Literal

from matplotlib.figure import Figure as Canvas

from svm_qp.data.document import Figure
from svm_qp.data.result import public

INCHES = (5.6, 4.0)


def picture(figure: Figure, kind: Literal["png", "svg"]) -> bytes:
    canvas = Canvas(figsize=INCHES, layout="constrained")
    public("plot")(figure.subject, ax=canvas.subplots(), **figure.options)
    image = io.BytesIO()
    metadata = {"Software": None} if kind == "png" else {"Creator": None, "Date": None}
    canvas.savefig(image, format=kind, dpi=110, metadata=metadata)
    return image.getvalue()
