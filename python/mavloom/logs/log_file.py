"""What a log and its selections share."""

from collections.abc import Sequence

from mavloom import _core
from mavloom.errors import InvalidArgumentError
from mavloom.logs.warning import warn


class LogFile:
    """An open log, until it is closed. A call that has begun keeps it open until it ends."""

    def __init__(self, core: _core.OpenLog, name: str) -> None:
        self.name = name
        self._core: _core.OpenLog | None = core
        self._is_cut_short = core.is_cut_short
        self._has_warned = False

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._core is None

    @property
    def core(self) -> _core.OpenLog:
        """The library's log."""
        core = self._core
        if core is None:
            raise InvalidArgumentError(f"the log {self.name!r} is closed")
        return core

    def close(self) -> None:
        """Lets go of the file."""
        self._core = None

    def warn_of(self, damaged_bytes: int, types: Sequence[str], conditions: Sequence[str]) -> None:
        """Tells what a whole pass found: damage, but only once, and choices that met nothing."""
        if (damaged_bytes or self._is_cut_short) and not self._has_warned:
            self._has_warned = True
            cause = f"{damaged_bytes} bytes gave no record (see its summary.damage)"
            cause = "its packed file is cut short" if self._is_cut_short else cause
            warn(f"{self.name!r} is incomplete: {cause}")
        for pattern in types:
            warn(f"no record of {self.name!r} is of type {pattern!r}")
        for condition in conditions:
            warn(f"no chosen type of {self.name!r} has a field that {condition!r} can be asked of")
