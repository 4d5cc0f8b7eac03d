"""The widget itself: it passes the browser's edits to a `Board`, and the new scene back."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from svm_qp.data.errors import SvmError
from svm_qp.data.numbers import Array
from svm_qp.optimality.solution import Solution
from svm_qp.outputs.explorer.board import Board
from svm_qp.outputs.explorer.scene import scene_of, setting_of


class Explorer(anywidget.AnyWidget):
    """Made by `svm_qp.explore`.

    The browser sends one edit and waits for "done" before it sends another. Of the edits made
    meanwhile it keeps only the last, so the kernel never works through a backlog.
    """

    _esm = Path(__file__).with_name("explorer.js").read_text("utf-8")
    _css = Path(__file__).with_name("explorer.css").read_text("utf-8")
    setting = traitlets.Dict().tag(sync=True)
    scene = traitlets.Dict().tag(sync=True)

    def __init__(self, board: Board) -> None:
        self._board = board
        super().__init__(setting=setting_of(board), scene=scene_of(board))
        self.on_msg(self._receive)

    @property
    def X(self) -> Array:
        """The points as they now stand."""
        return self._board.X

    @property
    def y(self) -> Array:
        """Their labels."""
        return self._board.y

    @property
    def solution(self) -> Solution | None:
        """The certified solution on show, or None, and then `error` says why."""
        return self._board.solution

    @property
    def error(self) -> SvmError | None:
        return self._board.error

    def _receive(self, _widget: Any, edit: dict[str, Any], _buffers: Any) -> None:
        try:
            self._board.update(edit["state"])
            self.scene = scene_of(self._board)
        finally:
            self.send({"done": edit["view"]})

    def __repr__(self) -> str:
        return f"An explorer with {len(self.y)} points. Run this cell in JupyterLab to drag them."
