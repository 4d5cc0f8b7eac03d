"""Running a solver in silence, on a problem that it may well fail on."""

import io
import warnings
from collections.abc import Mapping
from contextlib import nullcontext, redirect_stdout
from typing import Any

import cvxpy as cp
import numpy as np

from svm_qp.data.numbers import Floats
from svm_qp.solving.threads import SharedSetting

Settings = Mapping[str, Mapping[str, Any]]

QUICK: Settings = {"CLARABEL": {}, "ECOS": {}, "OSQP": {}}
"""CVXPY's defaults: enough for a guess."""
TIGHT: Settings = {
    "CLARABEL": {"tol_gap_abs": 1e-14, "tol_gap_rel": 1e-12, "tol_feas": 1e-11},
    "ECOS": {"abstol": 1e-13, "reltol": 1e-12, "feastol": 1e-11},
    "OSQP": {"eps_abs": 1e-8, "eps_rel": 1e-8, "max_iter": 20_000},
}
"""For output that is judged as it comes."""
SECOND_TRY: Settings = {
    "OSQP": {**TIGHT["OSQP"], "adaptive_rho": 0, "rho": 1.0, "max_iter": 40_000},
}
"""Where a multiplier is not unique, OSQP's adaptive step size ρ can stall. A fixed one does not."""
IMPATIENT: Settings = {"OSQP": {"max_iter": 4_000}}
"""On top of those, for data on which the solver has already run out of iterations."""

ANSWERED = (cp.OPTIMAL, cp.OPTIMAL_INACCURATE)

NO_WARNINGS = SharedSetting(lambda: warnings.catch_warnings(action="ignore"))
_NO_PRINTING = SharedSetting(lambda: redirect_stdout(io.StringIO()))

_OSQP_INTERRUPTED, _ECOS_INTERRUPTED = 10, -4


def run(literal: cp.Problem, solver: str, settings: Settings = QUICK) -> str:
    """Solve in place and return CVXPY's status, which is "solver_error" if the solver broke down.

    This is `literal.solve` in its three documented steps. OSQP and ECOS catch Ctrl-C and report
    it only in their own output, which `solve` would turn into an ordinary failure.
    """
    options = dict(settings[solver])
    with NO_WARNINGS, _NO_PRINTING if solver == "OSQP" else nullcontext():
        try:
            data, chain, inverse = literal.get_problem_data(solver, solver_opts=options)
            output = chain.solve_via_data(literal, data, solver_opts=options)
            if _was_interrupted(solver, output):
                raise KeyboardInterrupt
            literal.unpack_results(output, chain, inverse)
        except (cp.SolverError, ValueError, ArithmeticError):  # the last two: overflowing data
            return cp.SOLVER_ERROR
    return literal.status


def value_of(part: Any) -> Floats:
    """The value of a variable, expression or problem. NaN if it has none."""
    return np.asarray(part.value, dtype=float)


def variables_as_made(problem: cp.Problem) -> list[cp.Variable]:
    """In the order that they were made. CVXPY lists them in the order that they are used."""
    return sorted(problem.variables(), key=lambda variable: variable.id)


def _was_interrupted(solver: str, output: Any) -> bool:
    if solver == "OSQP":
        return output.info.status_val == _OSQP_INTERRUPTED
    return solver == "ECOS" and output["info"]["exitFlag"] == _ECOS_INTERRUPTED
