"""The life of a drone's link, and the wait for each of its calls."""

import functools
import json
import logging
import os
from collections.abc import Callable
from typing import Any

from mavloom import _core
from mavloom.drone.caller import this_thread
from mavloom.errors import UnsupportedError, _exiting
from mavloom.links import left_open

ProgressCallback = Callable[[int, int | None], object]
"""Gets how much is done, and the total or None. What it raises cancels the call."""

# A call that takes longer to end, such as an upload that puts the old mission back, is left to it.
_TIME_TO_END_S = 0.3

_logger = logging.getLogger("mavloom")


class Connection:
    """What a drone, its services and its iterators share. It closes when the last of them goes."""

    def __init__(self, dialect: _core.Dialect) -> None:
        self.dialect = dialect
        self._process = os.getpid()
        _forget_closed_sessions()
        self._session = _core.DroneSession.make()
        left_open.drones.add(self._session)
        left_open.when_collected(self, functools.partial(_begin_closing, self._session))
        if _exiting.is_set():
            self.begin_closing()

    @property
    def is_closed(self) -> bool:
        """Whether closing has begun."""
        return self._session.is_closing()

    def begin_closing(self) -> None:
        """Cancels the calls and refuses new ones, without waiting."""
        _begin_closing(self._session)

    def close(self) -> None:
        """Returns when the link is closed. If this wait is interrupted, the closing goes on."""
        if self._process == os.getpid():
            self.begin_closing()
            left_open.wait_until_closed(self._session)

    @property
    def session(self) -> _core.DroneSession:
        """The library's side, for a call of any kind."""
        if self._process != os.getpid():
            raise UnsupportedError("a drone cannot pass to a child process: connect there")
        return self._session

    def run_for_bytes(
        self, call: _core.DroneCall, progress: ProgressCallback | None = None
    ) -> bytes:
        """Starts a call, and returns its result. Any exception in the wait cancels the call."""
        caller = this_thread.caller
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function, not {type(progress).__name__}")
        try:
            caller.watch(call)
            call.start(self.session, caller.id)
            _wait_for_call(call, progress)
        except BaseException:
            call.cancel()
            call.wait(_TIME_TO_END_S)
            raise
        for remark in call.remarks():
            _logger.warning("%s", remark)
        return call.result()

    def run(self, call: _core.DroneCall, progress: ProgressCallback | None = None) -> Any:
        """As `run_for_bytes`, for a call whose result is JSON or nothing."""
        return json.loads(self.run_for_bytes(call, progress) or "null")


class Service:
    """One of a vehicle's services. It keeps the link open, as the drone does."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __repr__(self) -> str:
        state = "closed" if self._connection.is_closed else "open"
        return f"<mavloom.drone.{type(self).__name__}: {state}>"


def _wait_for_call(call: _core.DroneCall, progress: ProgressCallback | None) -> None:
    reported = (0, 0)
    has_ended = False
    while not has_ended:
        has_ended = call.wait(left_open.WAIT_SLICE_S)
        if progress is not None and (latest := call.progress()) != reported:
            done, total = reported = latest
            this_thread.caller.call_back(functools.partial(progress, done, total or None))


def _begin_closing(session: _core.DroneSession) -> None:
    if session in left_open.drones:
        session.begin_closing()


def _forget_closed_sessions() -> None:
    """Also gives a drone that was just dropped the time to free its port."""
    for session in left_open.drones.copy():
        if session.is_closing() and session.wait_until_closed(_TIME_TO_END_S):
            left_open.drones.discard(session)
