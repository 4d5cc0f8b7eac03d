"""`svm_qp.verify`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

import cvxpy as cp
import numpy as np

from svm_qp.data import tolerances
from svm_qp.data.arguments import Labels, Observations, SvmOptions, checked_keywords
from svm_qp.data.errors import NotSeparableError
from svm_qp.data.numbers import Number, to_positive
from svm_qp.data.problem import SvmProblem, pose
from svm_qp.data.progress import track
from svm_qp.solving.as_solution import as_solution
from svm_qp.solving.finish import Certified, finish
from svm_qp.solving.literal.feature_space import in_feature_space
from svm_qp.solving.literal.forms.base import SvmForm
from svm_qp.solving.literal.solvers import IMPATIENT, SECOND_TRY, TIGHT, Settings, run
from svm_qp.theory.verification import identities
from svm_qp.theory.verification.checks import CERTIFIED, IdentityCheck, Outcome, SolverRun
from svm_qp.theory.verification.inseparable import agrees_there_is_no_solution
from svm_qp.theory.verification.plan import VerificationPlan, make_plan, solver_work
from svm_qp.theory.verification.quantities import compared_quantities
from svm_qp.theory.verification.reference import Reference
from svm_qp.theory.verification.report import Verification


@checked_keywords
def verify(
    X: Observations, y: Labels, *, tolerance: Number = 1e-5, **options: Unpack[SvmOptions]
) -> Verification:
    """Check the chapter's identities on these data, with every formulation and every solver.

    Each solver's raw output is held against the certified answer. Whether an identity is true is
    decided apart from the solvers, so an inaccurate one is reported and fails nothing.

    Returns a `Verification`, which has `passed` only if every identity is confirmed.

    >>> import svm_qp as svm
    >>> svm.verify([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).passed
    True

    Args:
        tolerance: The relative residual past which a solver counts as inaccurate.
        options: `cost`, `budget`, `kernel` and the variants, as for `solve`.

    Raises:
        NotSeparableError: As `solve` does. Its `verification` shows what each formulation says.
        BudgetError: As `solve` does.
    """
    problem, allowed = pose(X, y, **options), float(to_positive(tolerance, "The tolerance"))
    # Raw output may hold anything. A residual that comes out as NaN is a miss.
    with np.errstate(all="ignore"):
        try:
            certified = finish(problem)
        except NotSeparableError as error:
            error.verification = _verify_no_solution(problem, allowed)  # type: ignore[attr-defined]
            raise
        return _verify(certified, allowed)


def _verify(certified: Certified, tolerance: float) -> Verification:
    fit, runs = as_solution(certified), []
    problem, reference = fit.problem, Reference(fit, certified.answer)
    plan = make_plan(problem, fit.margin)
    checks = list(
        identities.condition_checks(
            fit.certificate, fit.formulation, CERTIFIED, tolerances.CERTIFIED
        )
    )
    for form in track(plan.solvers, "Verifying"):
        found = identities.certified_checks(form, reference)
        if plan.solvers[form]:
            posed = reference.posed(form, reference.linear)
            for solved, literal in _solve_with_each(form, posed, plan):
                runs.append(solved)
                found += identities.solver_checks(solved, literal, reference, tolerance)
        checks += identities.blame_formulation(found)
    plan.left_out += _not_testable(reference, checks)
    for form in plan.untested:
        checks += identities.untested(form, reference)
    checks.sort(key=lambda check: identities.ORDER.index(check.identity))
    left_out, quantities = tuple(plan.left_out), tuple(compared_quantities(reference, runs))
    return Verification(problem, fit, tuple(checks), tuple(runs), left_out, tolerance, quantities)


def _verify_no_solution(problem: SvmProblem, tolerance: float) -> Verification:
    plan, runs = make_plan(problem, margin=0), []
    checks: list[IdentityCheck] = []
    linear = in_feature_space(problem) if plan.solvers else problem
    for form in track(plan.solvers, "Verifying"):
        for solved, literal in _solve_with_each(form, problem if form.uses_gram else linear, plan):
            runs.append(replace(solved, raw=None))
            checks.append(agrees_there_is_no_solution(solved, literal, linear, tolerance))
    return Verification(problem, None, tuple(checks), tuple(runs), tuple(plan.left_out), tolerance)


def _solve_with_each(
    form: SvmForm, problem: SvmProblem, plan: VerificationPlan
) -> Iterator[tuple[SolverRun, cp.Problem]]:
    for solver in plan.solvers[form]:
        literal = form.build(problem)
        status = _run_within_reason(literal, solver, TIGHT, plan)
        if status == cp.USER_LIMIT and solver_work(form, problem) > tolerances.SLOW_STALL_WORK:
            plan.stalled.add(solver)
        stalled = status in (cp.USER_LIMIT, cp.OPTIMAL_INACCURATE)
        if stalled and solver in SECOND_TRY and solver not in plan.retried_in_vain:
            again = form.build(problem)
            if _run_within_reason(again, solver, SECOND_TRY, plan) == cp.OPTIMAL:
                literal, status = again, cp.OPTIMAL
            else:
                plan.retried_in_vain.add(solver)
        raw = form.read(problem, literal) if status in cp.settings.SOLUTION_PRESENT else None
        yield SolverRun(form.name, solver, status, raw), literal


def _run_within_reason(
    literal: cp.Problem, solver: str, settings: Settings, plan: VerificationPlan
) -> str:
    if solver in plan.stalled:
        settings = {solver: {**settings[solver], **IMPATIENT.get(solver, {})}}
    return run(literal, solver, settings)


def _not_testable(reference: Reference, checks: list[IdentityCheck]) -> Iterator[str]:
    coarse = dict.fromkeys(c.formulation for c in checks if c.outcome is Outcome.UNCONFIRMED)
    if coarse:
        yield (
            f"The certified answer in {', '.join(coarse)}: float64 is too coarse for these data, "
            "and finer arithmetic is out of reach. Standardize the features, lower the cost or "
            "verify a sample of the rows."
        )
    if reference.problem.intercept and len(reference.margin_vectors) == 0:
        yield f"{identities.FROM_VECTORS}: no point has 0 < α < C, so the points only bound β₀."
