"""Who is calling a drone: a thread, or an asyncio task for which a thread stands in."""

import itertools
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import TypeVar

from mavloom import _core

_Result = TypeVar("_Result")

# Python gives the id of a thread or task that has ended to the next, which would then keep the
# setpoint of the dead one alive.
caller_ids = itertools.count()


class Caller:
    """The thread itself. `mavloom.aio` derives the task from it."""

    def __init__(self, id: int) -> None:
        self.id = id
        """A wait keeps a setpoint alive only if the same id gave that."""

    def watch(self, call: _core.DroneCall) -> None:
        """Is told of each call before it starts, so that it can cancel it."""

    def call_back(self, function: Callable[[], _Result]) -> _Result:
        """Runs a function of the user's where the user expects it to run."""
        result = function()
        # Its body has not run, and as a condition it would count as true.
        if isinstance(result, Awaitable):
            if isinstance(result, Coroutine):
                result.close()
            raise TypeError("a condition or a progress function is not awaited: give a plain one")
        return result


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.caller = Caller(next(caller_ids))


this_thread = _ThisThread()
