"""Whole processes, from start to exit."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmarks.row import Row, Side

COMMAND = [sys.executable, "-m", "svm_qp.outputs.cli"]
POINTS = "x1,x2,y\n3,4,1\n2,2,1\n4,4,1\n1,4,1\n2,1,-1\n4,3,-1\n4,1,-1\n"
BY_HAND = """
import cvxpy as cp
import numpy as np

table = np.loadtxt("points.csv", delimiter=",", skiprows=1)
X, y = table[:, :2], table[:, 2]
beta, beta0 = cp.Variable(2), cp.Variable()
cp.Problem(cp.Minimize(cp.sum_squares(beta) / 2), [cp.multiply(y, X @ beta + beta0) >= 1]).solve()
print(beta.value, beta0.value)
"""


def process(*line: str) -> Side:
    folder = tempfile.TemporaryDirectory()  # lives as long as the side that uses it
    Path(folder.name, "points.csv").write_text(POINTS, "utf-8")
    return Side(lambda: subprocess.run(line, cwd=folder.name, capture_output=True, check=True))


def help_page(seed: int) -> tuple[Side, Mapping[str, Side]]:
    peer = process(sys.executable, "-c", "import cvxpy")
    return process(*COMMAND, "--help"), {"import cvxpy": peer}


def seven_points(seed: int) -> tuple[Side, Mapping[str, Side]]:
    peer = process(sys.executable, "-c", BY_HAND)
    return process(*COMMAND, "solve", "points.csv"), {"CVXPY script": peer}


ROWS: list[Row] = [
    Row("svm-qp --help", 2, help_page),
    Row("svm-qp solve, seven points", 1 / 1.3, seven_points),
]
