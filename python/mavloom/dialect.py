"""Message definitions: the built-in ones, and a user's own."""

import os
from collections.abc import Sequence

from mavloom import _core

PathLike = str | os.PathLike[str]


class Dialect:
    """The built-in messages, and those of the XML files given."""

    def __init__(self, *paths: PathLike) -> None:
        self._core = _core.Dialect.load(paths) if paths else _core.Dialect.builtin()


DialectLike = Dialect | PathLike | Sequence[PathLike] | None


def as_dialect(given: DialectLike) -> _core.Dialect:
    """Turns a `dialect=` argument into the library's dialect."""
    if isinstance(given, Dialect):
        return given._core
    if isinstance(given, str | os.PathLike):
        return Dialect(given)._core
    return Dialect(*given or ())._core
