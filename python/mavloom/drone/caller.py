"""Who is calling a drone: a thread, or an asyncio task for which a thread stands in."""

import threading
from collections.abc import Callable
from typing import TypeVar

from mavloom import _core

_Result = TypeVar("_Result")


class Caller:
    """The thread itself. `mavloom.aio` derives the task from it."""

    @property
    def id(self) -> int:
        """A wait keeps a setpoint alive only if the same id gave that."""
        return threading.get_ident()

    def watch(self, call: _core.DroneCall) -> None:
        """Is told of each call before it starts, so that it can cancel it."""

    def call_back(self, function: Callable[[], _Result]) -> _Result:
        """Runs a function of the user's where the user expects it to run."""
        return function()


class _ThisThread(threading.local):
    caller = Caller()


this_thread = _ThisThread()
