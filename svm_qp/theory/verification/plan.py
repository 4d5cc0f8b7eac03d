"""Which formulations and solvers a verification runs, and why it leaves out the rest."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from svm_qp.data import limits, tolerances
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.literal.catalogue import (
    CLASSIFIERS,
    SOLVERS,
    can_take,
    is_installed,
    usual_formulation,
)
from svm_qp.solving.literal.forms.base import SlackRule, SvmForm


@dataclass
class VerificationPlan:
    solvers: dict[SvmForm, list[str]] = field(default_factory=dict)
    """For each formulation that is small enough to build. The list may be empty."""
    untested: list[SvmForm] = field(default_factory=list)
    """The formulations that apply but cannot be checked. Their identities stay unconfirmed."""
    left_out: list[str] = field(default_factory=list)
    retried_in_vain: set[str] = field(default_factory=set)
    """Solvers whose second try failed. On these data another would only add a long wait."""
    stalled: set[str] = field(default_factory=set)
    """Solvers that ran long and got no answer. They get fewer iterations from then on."""


def make_plan(problem: SvmProblem, margin: float) -> VerificationPlan:
    """`margin` is infinite where β = 0, and NaN where it is not determined."""
    obstacles = {
        form: _obstacle(form, problem, margin)
        for form in CLASSIFIERS.values()
        if any((rule is SlackRule.HARD) == problem.is_hard for rule in form.takes)
    }
    forms = [form for form, obstacle in obstacles.items() if obstacle is None]
    undetermined = [form for form in forms if form.value_needs_margin and math.isnan(margin)]
    plan = _within_reach(problem, [form for form in forms if form not in undetermined])
    if undetermined:
        plan.untested += undetermined
        plan.left_out.append(
            f"{_names(undetermined)}: the margin is not determined. Verify a sample of the rows."
        )
    for obstacle, blocked in _grouped(obstacles).items():
        plan.left_out.append(f"{_names(blocked)}: {obstacle}.")
    return plan


def _obstacle(form: SvmForm, problem: SvmProblem, margin: float) -> str | None:
    if form.needs_intercept and not problem.intercept:
        return "it needs an intercept"
    if SlackRule.BUDGET in form.takes and problem.squared_slack:
        return "a budget does not square the slack"
    if SlackRule.BUDGET in form.takes and margin == math.inf:
        return "β = 0, so there is no margin and no matching budget"
    return None


def _within_reach(problem: SvmProblem, forms: list[SvmForm]) -> VerificationPlan:
    plan, most = VerificationPlan(), limits.LITERAL_CELLS.most
    absent = [solver for solver in SOLVERS if not is_installed(solver)]
    plan.left_out += [f"{solver}: it is not installed." for solver in absent]
    too_slow: dict[SvmForm, str | None] = {}
    for form in forms:
        if problem.data.n * form.width(problem) > most:
            plan.untested.append(form)
            continue
        able = [each for each in SOLVERS if can_take(each, form.name) and each not in absent]
        allowed = dict(tolerances.QUICK_SOLVER_WORK)
        is_main = (
            form.name == usual_formulation(problem) if problem.kernel.is_linear else form.uses_gram
        )
        if is_main:
            allowed["CLARABEL"] = tolerances.MAIN_SOLVER_WORK
        work = solver_work(form, problem)
        plan.solvers[form] = [each for each in able if work <= allowed[each]]
        too_slow[form] = ", ".join(each for each in able if work > allowed[each])
    if plan.untested:
        plan.left_out.append(
            f"{_names(plan.untested)}: the literal problem is past the limit of {most:,} "
            "numbers. Verify a sample of the rows."
        )
    for solvers, slow in _grouped(too_slow).items():
        plan.left_out.append(
            f"{solvers} on {_names(slow)}: too slow for {problem.data.n:,} rows. Verify a sample "
            "of them."
        )
    return plan


def solver_work(form: SvmForm, problem: SvmProblem) -> int:
    """The numbers in the matrix, and ten for each point's own variables and constraints."""
    return problem.data.n * (form.width(problem) + 10)


def _grouped(reasons: dict[SvmForm, str | None]) -> dict[str, list[SvmForm]]:
    """The formulations that have each reason."""
    distinct = filter(None, dict.fromkeys(reasons.values()))
    return {reason: [form for form in reasons if reasons[form] == reason] for reason in distinct}


def _names(forms: Iterable[SvmForm]) -> str:
    return ", ".join(form.name for form in forms)
