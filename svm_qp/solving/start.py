"""Where pivoting starts when no solver has made a guess."""

from typing import Any

import numpy as np

from svm_qp.data.numbers import Floats
from svm_qp.solving import newton
from svm_qp.solving.dual import Dual


def fast_guess(dual: Dual, cost: Any, latest: Any = None) -> Floats:
    n = len(dual.y)
    program = dual.program(cost)
    if not dual.numbers.is_float or n < 20 or (cost is None and 0 < program.features <= 30):
        return np.zeros(n)
    sizes = program.gram.sizes if program.gram else np.linalg.norm(program.columns[:100], axis=1)
    sigma = min(cost or np.inf, 10 / np.mean(sizes**2))
    multipliers = np.zeros(len(program.target))
    multipliers[program.features :] = -dual.level
    return newton.guess(program, newton.Iterate(np.zeros(n), np.zeros(n), multipliers), sigma).x
