"""Time, peak memory and duality gap of one side of a row."""

import ctypes
import gc
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.row import Side

_SECONDS_OF_REPEATS = 0.6
_LONG_RUN_SECONDS = 3


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float | None
    gap: float | None


def measure(side: Side) -> Measurement:
    """The best of several runs. The first also pays for imports, so a short one is repeated."""
    seconds, megabytes, result = _run(side, watch_memory=True)
    if seconds < _LONG_RUN_SECONDS:
        del result
        seconds, megabytes, result = _run(side, watch_memory=True)
        for _ in range(min(30, int(_SECONDS_OF_REPEATS / seconds))):
            seconds = min(seconds, _run(side, watch_memory=False)[0])
    return Measurement(seconds, megabytes, side.gap(result) if side.gap else None)


def _run(side: Side, watch_memory: bool) -> tuple[float, float | None, object]:
    before = _reset_peak() if watch_memory and sys.platform == "linux" else None
    start = time.perf_counter()
    result = side.run()
    seconds = time.perf_counter() - start
    return seconds, None if before is None else _peak() - before, result


def _reset_peak() -> float:
    """Resident memory counts what C libraries such as LIBSVM take, which tracemalloc misses."""
    gc.collect()
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
    Path("/proc/self/clear_refs").write_text("5", "ascii")
    return _peak()


def _peak() -> float:
    status = Path("/proc/self/status").read_text("utf-8")
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
