"""One line of the benchmark table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Side:
    """One way to do the work. `gap` turns what `run` returned into a relative duality gap."""

    run: Callable[[], Any]
    gap: Callable[[Any], float] | None = None


@dataclass(frozen=True)
class Row:
    """`prepare(seed)` builds the data, untimed, and returns our side and the peers by name.

    `target` is the least acceptable ratio of the fastest peer's time to ours.
    """

    work: str
    target: float | None
    prepare: Callable[[int], tuple[Side, Mapping[str, Side]]]
    seeds: int = 3
