"""A progress bar that appears only when work turns out to be long and someone is watching."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from operator import length_hint
from typing import Any, TypeVar

T = TypeVar("T")

_PATIENCE_SECONDS = 1.5
_showing = ContextVar("showing", default=False)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps. Of nested loops, only the first to run long gets a bar."""
    total = total or length_hint(steps) or None
    started, bar = time.monotonic(), None
    try:
        for done, step in enumerate(steps):
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)
            elif time.monotonic() - started > _PATIENCE_SECONDS and _may_show():
                bar = _start_bar(description, done, total)
                _showing.set(True)
            yield step
    finally:
        if bar is not None:
            bar.stop()
            _showing.set(False)


def _may_show() -> bool:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return watched and not _showing.get()


def _start_bar(description: str, done: int, total: int | None) -> Any:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(escape(description), total=total, completed=done)
    bar.start()
    return bar
