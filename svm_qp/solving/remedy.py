"""For a problem that cannot be certified, a cost and a budget that can. Both are tried first."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from decimal import ROUND_CEILING, Context
from fractions import Fraction

from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.errors import CertificationError, SvmError
from svm_qp.data.problem import SvmProblem
from svm_qp.solving.answer import Answer
from svm_qp.solving.dual import Dual

Solve = Callable[[SvmProblem], Answer]
Request = Callable[..., object]
"""Makes all the fits of a request again, when called with `cost=` or with `budget=`."""

_MOST_TRIALS = 4
_inside_a_request = ContextVar("inside_a_request", default=False)


def with_remedy(error: CertificationError, problem: SvmProblem, solve: Solve) -> CertificationError:
    """The same error, with a cost that `solve` certifies, and a budget if one was asked for."""
    answer = _at_a_high_cost(problem, solve)
    if answer is None:
        return error
    cost, budget = float(answer.cost), None
    if problem.budget is not None:
        budget = _nearby_budget(answer, solve)
    remedy = _advice(cost, budget)
    cause, _, _ = str(error).partition(". ")
    if not problem.kernel.is_strictly_definite:
        remedy += " Standardizing the features may help too."
    elif problem.cost is None:
        asked = "The hard margin exists" if problem.is_hard else "This budget is valid"
        cause = f"{asked}, but where the classes overlap it needs enormous α. {cause}"
    return CertificationError(f"{cause}. {remedy}", cost=cost, budget=budget)


@contextmanager
def remedy_for_every_fit(request: Request, with_budget: bool = True) -> Iterator[None]:
    """Around a request of many fits, so that an error's cost and budget work for all of them.

    Where one request holds others, as folds hold several classes, the outermost does the trying.
    """
    is_outermost, token = not _inside_a_request.get(), _inside_a_request.set(True)
    try:
        yield
    except CertificationError as error:
        if not is_outermost or error.cost is None:
            raise
        cost, budget = _working_for_all(request, "cost", error.cost), None
        if with_budget and cost is not None:
            budget = _working_for_all(request, "budget", error.budget)
        message = str(error).replace(_advice(error.cost, error.budget), _advice(cost, budget))
        raise CertificationError(message, cost=cost, budget=budget) from None
    finally:
        _inside_a_request.reset(token)


def _working_for_all(request: Request, name: str, value: float | None) -> float | None:
    """Follow the advice of each fit that fails, until none does."""
    for _ in range(_MOST_TRIALS):
        if value is None:
            break
        try:
            request(**{name: value})
        except CertificationError as error:
            value = getattr(error, name)
        except SvmError:  # such as a budget that is too large for another fit
            break
        else:
            return value
    return None


def _advice(cost: float | None, budget: float | None) -> str:
    if cost is None:
        return "Give a smaller cost, or use fewer rows."
    if budget is None:
        return f"A cost of {cost:g} works."
    return f"A budget of {budget:.10g} works, and so does a cost of {cost:g}."


def _at_a_high_cost(problem: SvmProblem, solve: Solve) -> Answer | None:
    """At a power of ten. Floats seldom fail below a thousand times the natural cost."""
    highest = 1000 * Fraction(str(Dual(problem, FLOATS).natural_cost))
    while problem.cost is not None and highest >= problem.cost:
        highest /= 10
    for cost in (highest, highest / 100, highest / 10_000):
        with suppress(SvmError):
            return solve(problem.with_cost(cost))
    return None


def _nearby_budget(answer: Answer, solve: Solve) -> float | None:
    """Its total slack, rounded up to few digits. With a rare class, few budgets are valid."""
    for digits in (3, 6):
        budget = Context(digits, ROUND_CEILING).create_decimal(float(answer.total_slack))
        with suppress(SvmError):
            solve(answer.problem.with_budget(Fraction(budget)))
            return float(budget)
    return None
