"""A Jupyter notebook with one Markdown cell for each section."""

import json
from collections.abc import Sequence
from typing import Any

from svm_qp.data.document import Block, Figure, Heading
from svm_qp.outputs.markdown import block_markdown, encoded_png, figure_markdown


def to_notebook(blocks: Sequence[Block]) -> bytes:
    sections: list[list[Block]] = []
    for block in blocks:
        if isinstance(block, Heading) or not sections:
            sections.append([])
        sections[-1].append(block)
    notebook = {
        "cells": [_cell(number, section) for number, section in enumerate(sections, 1)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def _cell(number: int, section: list[Block]) -> dict[str, Any]:
    parts: list[str] = []
    attachments: dict[str, Any] = {}
    for block in section:
        if isinstance(block, Figure):
            name = f"figure-{len(attachments) + 1}.png"
            attachments[name] = {"image/png": encoded_png(block)}
            parts.append(figure_markdown(block, f"attachment:{name}"))
        else:
            parts.append(block_markdown(block))
    return {
        "cell_type": "markdown",
        "id": f"section-{number}",
        "metadata": {},
        "source": "\n\n".join(parts).splitlines(keepends=True),
        "attachments": attachments,
    }
