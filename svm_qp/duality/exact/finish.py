"""Guess, finish, certify, for any small convex quadratic program.

Clarabel guesses which constraints are tight. The active-set method of `svm_qp.solving` then works
in rationals with those alone, and any other that its answer breaks is added for another round.
"""

from dataclasses import replace

import clarabel
import numpy as np
from scipy.sparse import csc_array

from svm_qp.data.arithmetic import RATIONALS, floats
from svm_qp.data.errors import CertificationError
from svm_qp.data.numbers import Array, Indices
from svm_qp.duality.exact.program import Proof, QuadraticProgram, dot
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.pivoting import UnboundedError, minimize
from svm_qp.solving.active_set.program import Box, Program

_ROWS_ADDED_AT_ONCE = 12


def prove(program: QuadraticProgram) -> Proof:
    """The program's optimum, or the proof that it has none. P must be semidefinite."""
    x, likely_tight = _guess(program)
    bounds = _Bounds(program)
    x = bounds.snap(x, likely_tight)
    used = ~bounds.is_bound & (program.is_equality | likely_tight)
    while True:
        proof = _prove_with(program, bounds, np.flatnonzero(used), x)
        if proof.status == "infeasible":
            break
        x = proof.x
        excess = np.maximum(-program.slack(x), dot(program.A, proof.ray))
        broken = np.flatnonzero((excess > 0) & ~used)
        if len(broken) == 0:
            break
        used[broken[np.argsort(-excess[broken])[:_ROWS_ADDED_AT_ONCE]]] = True
    if not proof.holds_for(program):
        raise CertificationError("The exact answer failed its own check, so none is given.")
    return proof


def _guess(program: QuadraticProgram) -> tuple[Array, Array]:
    """A point, and the rows whose multiplier exceeds their slack. It affects only the speed."""
    if len(program.q) == 0:  # some versions of Clarabel abort on a program without variables
        return RATIONALS.zeros(0), np.zeros(len(program.b), dtype=bool)
    order = np.argsort(~program.is_equality, kind="stable")
    equalities = int(program.is_equality.sum())
    cones = [clarabel.ZeroConeT(equalities), clarabel.NonnegativeConeT(len(order) - equalities)]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    P, A = csc_array(np.triu(floats(program.P))), csc_array(floats(program.A)[order])
    q, b = floats(program.q), floats(program.b)[order]
    found = clarabel.DefaultSolver(P, q, A, b, cones, settings).solve()

    likely_tight = np.zeros(len(order), dtype=bool)
    if found.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        return RATIONALS.zeros(len(q)), likely_tight
    likely_tight[order] = np.greater(found.z, found.s)
    return RATIONALS.array([float(f"{entry:.8g}") for entry in found.x]), likely_tight


class _Bounds:
    """The inequalities on a single variable, as the box that the active-set method works in."""

    def __init__(self, program: QuadraticProgram) -> None:
        self.program, n = program, len(program.q)
        self.box = Box(RATIONALS.zeros(n), RATIONALS.zeros(n), np.zeros(n, bool), np.zeros(n, bool))
        self.lower_row, self.upper_row = np.zeros(n, int), np.zeros(n, int)
        involved = program.A.astype(bool)
        self.is_bound = (involved.sum(axis=1) == 1) & ~program.is_equality
        for row in np.flatnonzero(self.is_bound).tolist():
            self._add(row, involved[row].argmax())

    def _add(self, row: int, j: int) -> None:
        box, coefficient = self.box, self.program.A[row, j]
        limit = self.program.b[row] / coefficient
        above_lower = not box.has_lower[j] or limit > box.lower[j]
        below_upper = not box.has_upper[j] or limit < box.upper[j]
        if above_lower and below_upper and coefficient > 0:
            box.upper[j], box.has_upper[j], self.upper_row[j] = limit, True, row
        elif above_lower and below_upper:
            box.lower[j], box.has_lower[j], self.lower_row[j] = limit, True, row
        else:  # it is redundant, or would leave the box no room
            self.is_bound[row] = False

    def snap(self, x: Array, likely_tight: Array) -> Array:
        box, x = self.box, x.copy()
        for limit, exists, rows in (
            (box.lower, box.has_lower, self.lower_row),
            (box.upper, box.has_upper, self.upper_row),
        ):
            on_it = np.flatnonzero(exists)[likely_tight[rows[exists]]]
            x[on_it] = limit[on_it]
        return box.clip(x)

    def multipliers(self, gradient: Array) -> Array:
        """For all rows: what the bounds must supply to cancel the rest of the gradient."""
        multipliers = RATIONALS.zeros(len(self.program.b))
        for j in np.flatnonzero(gradient):
            row = self.lower_row[j] if gradient[j] > 0 else self.upper_row[j]
            multipliers[row] = -gradient[j] / self.program.A[row, j]
        return multipliers


class _Hessian(Gram):
    """P as the Gram matrix that it is, padded with zeros for the slack variables."""

    def __init__(self, P: Array, slacks: int) -> None:
        self.P, self.numbers = P, RATIONALS
        self.padded = RATIONALS.zeros(len(P) + slacks, len(P) + slacks)
        self.padded[: len(P), : len(P)] = P

    def block(self, rows: Indices, keep: bool = True) -> Array:
        return self.padded[np.ix_(rows, rows)]

    def times(self, x: Array) -> Array:
        n = len(self.P)
        return np.append(dot(self.P, x[:n]), RATIONALS.zeros(len(x) - n))

    def independent(self, rows: Indices, equalities: Array) -> Indices:
        both = np.hstack([self.block(rows), equalities])
        return rows[RATIONALS.extend_basis(both, both[:0])]


def _prove_with(program: QuadraticProgram, bounds: _Bounds, rows: Indices, x: Array) -> Proof:
    """Settle the program that has only the bounds and these rows, starting near x."""
    n, nothing = len(x), RATIONALS.zeros(len(x))
    search = _least_violation(program, bounds.box, rows)
    slacks = search.size - n

    def multipliers(of_rows: Indices, values: Array, gradient: Array) -> Array:
        every = bounds.multipliers(gradient[:n])
        every[of_rows] = values
        return every

    start = np.append(x, RATIONALS.zeros(slacks))
    if len(rows):
        nearest = minimize(search, start)
        if nearest.multipliers.any():  # the least violations are Farkas's multipliers
            farkas = multipliers(rows, nearest.multipliers, nearest.gradient)
            return Proof("infeasible", nothing, farkas, nothing)
        start = nearest.x

    kept = np.arange(len(rows))
    if program.is_equality.any():  # only equalities can repeat one another
        kept = RATIONALS.extend_basis(search.columns.T, search.columns.T[:0])
    descent = replace(
        search,
        linear=np.append(program.q, RATIONALS.zeros(slacks)),
        columns=search.columns[:, kept],
        target=search.target[kept],
        column_sizes=search.column_sizes[kept],
        features=0,
        gram=_Hessian(program.P, slacks) if program.P.any() else None,
    )
    try:
        optimum = minimize(descent, start)
    except UnboundedError as error:
        return Proof("unbounded", start[:n], RATIONALS.zeros(len(program.b)), error.ray[:n])
    found = multipliers(rows[kept], optimum.multipliers, optimum.gradient)
    return Proof("optimal", optimum.x[:n], found, nothing)


def _least_violation(program: QuadraticProgram, box: Box, rows: Indices) -> Program:
    """minimise ½‖Ax + s − b‖² over the box, with a slack sᵢ ≥ 0 for each inequality."""
    inequalities = np.flatnonzero(~program.is_equality[rows])
    k = len(inequalities)
    slack_columns = RATIONALS.zeros(k, len(rows))
    slack_columns[np.arange(k), inequalities] = RATIONALS.number(1)
    wider = Box(
        np.append(box.lower, RATIONALS.zeros(k)),
        np.append(box.upper, RATIONALS.zeros(k)),
        np.append(box.has_lower, np.ones(k, dtype=bool)),
        np.append(box.has_upper, np.zeros(k, dtype=bool)),
    )
    return Program(
        RATIONALS,
        linear=RATIONALS.zeros(len(program.q) + k),
        box=wider,
        columns=np.vstack([program.A[rows].T, slack_columns]),
        target=program.b[rows],
        column_sizes=np.ones(len(rows)),
        features=len(rows),
    )
