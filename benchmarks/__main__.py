"""Run each row beside its peers, in one process with the same threads, and print Markdown."""

import argparse
import importlib
import os
import platform
import warnings
from importlib.metadata import version
from pathlib import Path

from benchmarks import real_data
from benchmarks.measure import Measurement, measure
from benchmarks.row import Row

TOPICS = (
    *("linear", "kernels", "tuning", "classroom", "command_line", "explorer", "documents"),
    *("real_data", "multiclass", "losses", "files"),
)
HEADER = "| work | ours | MB | gap | fastest peer | its time | MB | gap | ratio (least) | target |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"of {', '.join(TOPICS)}; by default all")
    parser.add_argument("--only", default="", help="only the rows whose name holds this text")
    parser.add_argument("--data", type=Path, nargs="*", default=[], help="two-class files to add")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"there is no topic {unknown.pop()}")
    real_data.ROWS += real_data.rows_for_files(arguments.data)
    warnings.simplefilter("ignore")  # a peer that stops early shows that in its gap
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "cvxpy", "scikit-learn"))
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}")
    for topic in arguments.topics or TOPICS:
        print(f"\n### {topic.replace('_', ' ').capitalize()}\n\n{HEADER}\n{'|---' * 10}|")
        for row in importlib.import_module(f"benchmarks.{topic}").ROWS:
            if arguments.only in row.work:
                print(line(row), flush=True)


def line(row: Row) -> str:
    """Shows the seed with the median ratio, and the least ratio of all seeds."""
    runs = []
    for seed in range(row.seeds):
        ours, peers = row.prepare(seed)
        mine, others = measure(ours), {name: measure(peer) for name, peer in peers.items()}
        if not others:
            return f"| {row.work} | {cells(mine)} |{' |' * 6}"
        name = min(others, key=lambda name: others[name].seconds)
        runs.append((others[name].seconds / mine.seconds, mine, name, others[name]))
    runs.sort(key=lambda run: run[0])
    (ratio, mine, name, peer), least = runs[(len(runs) - 1) // 2], runs[0][0]
    spread = f" ({least:.3g})" if len(runs) > 2 else ""
    target = "" if row.target is None else f"{row.target:.2g}{' **missed**' * (least < row.target)}"
    return (
        f"| {row.work} | {cells(mine)} | {name} | {cells(peer)} | {ratio:.3g}{spread} | {target} |"
    )


def cells(found: Measurement) -> str:
    seconds = found.seconds
    time = f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"
    memory = "" if found.megabytes is None else f"{found.megabytes:.0f}"
    gap = "" if found.gap is None else f"{found.gap:.0e}" if found.gap else "0"
    return f"{time} | {memory} | {gap}"


main()
