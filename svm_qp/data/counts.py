"""Options that count something, such as a degree or a number of steps."""

from typing import Any

from svm_qp.data.errors import InputError
from svm_qp.data.numbers import to_fraction


def to_count(value: Any, what: str, least: int = 1) -> int:
    """`what` starts the error message."""
    number = to_fraction(value, what)
    if number.denominator != 1 or number < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value}.")
    return int(number)
