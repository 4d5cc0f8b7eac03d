"""The libraries of the `documents` extra, loaded when a format needs them."""

import importlib
from typing import Any

from svm_qp.data.errors import InputError


def needs_extra(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'{purpose} needs the documents extra: pip install "svm-qp[documents]". '
            "Markdown, ipynb and LaTeX work without it."
        ) from None
