"""What the program says on standard error, as Python's warnings."""

import inspect
import warnings


class LogWarning(UserWarning):
    """A result is sound, but may not be all that was expected: the log is damaged, for one."""


def warn(message: str) -> None:
    """Warns at the nearest line outside this package and the mappings that it builds on."""
    frame, level = inspect.currentframe(), 1
    inner = (f"{__package__}.", "collections.abc", "functools")
    while frame and frame.f_globals.get("__name__", "").startswith(inner):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LogWarning, stacklevel=level)
