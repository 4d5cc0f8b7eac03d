"""An allowance of work for the finer arithmetics, so that no request runs for minutes.

Work is counted and not timed, so a problem gets the same result on every machine. The unit is one
multiplication of 200-bit numbers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from svm_qp.data.limits import Limit


@dataclass
class _Account:
    limit: Limit
    spent: float = 0


_account: ContextVar[_Account | None] = ContextVar("account", default=None)


@contextmanager
def allowance(limit: Limit | None) -> Iterator[None]:
    """Inside, `spend` raises LimitError once the total passes the limit. None sets no limit."""
    token = _account.set(None if limit is None else _Account(limit))
    try:
        yield
    finally:
        _account.reset(token)


def spend(work: float) -> None:
    if (account := _account.get()) is not None:
        account.spent += work
        account.limit.check(account.spent)


def extend(work: float) -> None:
    """Add to the allowance, for work that grows only with the size of the data."""
    spend(-work)


def is_allowed(work: float) -> bool:
    account = _account.get()
    return account is None or account.spent + work <= account.limit.most


def expect(work: float) -> None:
    """Refuse at once what is forecast to need more than is left."""
    if (account := _account.get()) is not None:
        account.limit.check(account.spent + work)
