"""Checks of arguments, whose errors name the argument."""

import operator
from collections.abc import Sequence

from mavloom.errors import InvalidArgumentError

MAX_ID = 255


def number_between(name: str, value: float, least: float, most: float) -> float:
    """Returns the value, or raises if it is out of range or NaN."""
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if not least <= value <= most:
        raise InvalidArgumentError(f"{name} must be from {least} to {most}, not {value!r}")
    return float(value)


def integer_between(name: str, value: int, least: int, most: int) -> int:
    """Returns the value, or raises if it is no integer or out of range."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    number_between(name, value, least, most)
    return operator.index(value)


def index_among(name: str, value: str, choices: Sequence[str]) -> int:
    """Returns the place of the value, in either case, among the choices."""
    if str(value).lower() not in choices:
        raise InvalidArgumentError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value.lower())
