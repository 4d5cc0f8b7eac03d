"""Run each row beside its peers, in one process with the same threads, and print Markdown."""

import argparse
import importlib
import os
import platform
import warnings
from importlib.metadata import version

from numpy.lib.introspect import opt_func_info
from threadpoolctl import threadpool_info

from benchmarks.measure import Measurement, measure
from benchmarks.row import Row

USUAL_TOPICS = (
    *("linear", "kernels", "batches", "waits", "classroom", "losses"),
    *("files", "command_line", "explorer", "documents"),
)
TOPICS = (*USUAL_TOPICS, "duality", "homework")
HEADER = "| work | ours | MB | gap | fastest peer | its time | MB | gap | ratio (least) | target |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "topics", nargs="*", help=f"of {', '.join(TOPICS)}; by default all but the last two"
    )
    parser.add_argument("--only", default="", help="only the rows whose name holds this text")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"there is no topic {unknown.pop()}")
    warnings.simplefilter("ignore")  # a peer that stops early shows that in its gap
    print(machine())
    for topic in arguments.topics or USUAL_TOPICS:
        print(f"\n### {topic.replace('_', ' ').capitalize()}\n\n{HEADER}\n{'|---' * 10}|")
        for row in importlib.import_module(f"benchmarks.{topic}").ROWS:
            if arguments.only in row.work:
                print(line(row), flush=True)


def machine() -> str:
    """What the figures depend on. NumPy's exp is several times as fast with AVX-512 (X86_V4)."""
    instructions = opt_func_info("^exp$")["exp"]["ff"]["current"]
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "cvxpy", "scikit-learn"))
    return (
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
        f"BLAS threads: {blas['num_threads']}. Instruction set: {instructions} in NumPy, "
        f"{blas.get('architecture', 'unknown')} in BLAS.\n"
        f"Python {platform.python_version()}, {libraries}."
    )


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
    target = "" if row.target is None else f"{row.target:.2g}"
    if row.target is not None and least < row.target:
        target += " **missed**"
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
