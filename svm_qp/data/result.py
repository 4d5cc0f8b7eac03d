"""The base of everything that we hand to a user."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from svm_qp.data.document import Block


def public(name: str) -> Any:
    """The function `svm_qp.<name>`, looked up when it is called for.

    Methods such as `fit.plot()` are shorthand for public functions of the output layer. Going
    through the public name keeps the lower layers from importing that layer.
    """
    return getattr(importlib.import_module("svm_qp"), name)


class Result:
    """Describes itself once, and so prints in a terminal and as mathematics in a notebook.

    Declare a subclass with `@dataclass(frozen=True, eq=False, repr=False)`.
    """

    def describe(self) -> Sequence[Block]:
        raise NotImplementedError

    def save(self, path: str | Path, *, overwrite: bool = False) -> Path:
        """Write a document in the format that the path's suffix names. See `svm_qp.save`."""
        return public("save")(self, path, overwrite=overwrite)

    def __rich__(self) -> Any:
        return public("to_rich")(self.describe())

    def __repr__(self) -> str:
        return public("to_text")(self.describe())

    def _repr_markdown_(self) -> str:
        return public("to_markdown")(self.describe())


class Drawable:
    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw on `ax`, or on new axes, and return the axes. See `svm_qp.plot`."""
        return public("plot")(self, ax=ax, **options)
