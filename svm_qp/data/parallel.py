"""Blocks of a matrix, computed on several threads. NumPy lets them run side by side."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from svm_qp.data.progress import track

T = TypeVar("T")

_BLOCK_CELLS = 2**17
"""A block of this many floats stays in the processor's cache."""
_LEAST_SHARED_CELLS = 150_000
_MOST_THREADS = 4
"""With more, they would mostly wait for the interpreter's lock."""
_threads = 1


@contextmanager
def block_threads(count: int) -> Iterator[None]:
    """Let `map_blocks` use this many threads for a while. Otherwise it uses one."""
    global _threads
    before, _threads = _threads, min(count, _MOST_THREADS)
    try:
        yield
    finally:
        _threads = before


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork keeps no threads."""
    return ThreadPoolExecutor(_MOST_THREADS - 1)


def map_blocks(
    work: Callable[[slice], T],
    shape: tuple[int, int],
    features: int,
    description: str,
    threaded: bool = True,
    most_rows: int = 2**31,
) -> list[T]:
    """`work` on each block of a matrix's rows. The number of threads never changes a result.

    Each block reads the `features` of every column's point, so with many it must be taller.
    """
    rows, columns = shape
    step = min(max(16, min(2 * features, 256), _BLOCK_CELLS // max(columns, 1)), most_rows)
    is_worth_sharing = rows * columns >= _LEAST_SHARED_CELLS
    count = math.ceil(rows / step)
    if is_worth_sharing and count % 2 and count < rows:
        count += 1  # so that two threads finish together
    parts = [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]
    if not is_worth_sharing:
        return [work(part) for part in parts]
    helpers = _threads - 1 if threaded else 0
    waiting, results = deque(range(count)), {}

    def take_turns() -> Iterator[None]:
        """This thread works too, so a helper that starts late holds nothing up."""
        while True:
            try:
                k = waiting.pop()
            except IndexError:
                return
            results[k] = work(parts[k])
            yield

    jobs = [_pool(os.getpid()).submit(list, take_turns()) for _ in range(helpers)]
    try:
        list(track(take_turns(), description, count // (helpers + 1)))
    finally:
        waiting.clear()
        for job in jobs:
            if not job.cancel():
                job.result()
    return [results[k] for k in range(count)]
