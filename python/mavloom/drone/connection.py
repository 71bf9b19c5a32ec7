"""The life of a drone's link, and the wait for each of its calls."""

import atexit
import contextlib
import functools
import json
import logging
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from mavloom import _core
from mavloom.drone.caller import this_thread
from mavloom.errors import Error, UnsupportedError

ProgressCallback = Callable[[int, int | None], object]
"""Gets how much is done, and the total or None. What it raises cancels the call."""

# A wait comes back to Python this often, to take Ctrl-C and to report progress.
_SLICE_S = 0.05
# A call that takes longer to end, such as an upload that puts the old mission back, is left to it.
_TIME_TO_END_S = 0.3

_logger = logging.getLogger("mavloom")
_sessions: set[_core.DroneSession] = set()
_exiting = threading.Event()


class Connection:
    """What a drone, its services and its iterators share. It closes when the last of them goes."""

    def __init__(self, dialect: _core.Dialect) -> None:
        self.dialect = dialect
        self._process = os.getpid()
        _forget_closed_sessions()
        self._session = _core.DroneSession.make()
        _sessions.add(self._session)
        finalizer = weakref.finalize(self, _begin_closing, self._session)
        # At exit the program's own handlers may still need it, so `_close_all` comes after those.
        finalizer.atexit = False  # type: ignore[misc]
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
            _wait_until_closed(self._session)

    @contextlib.contextmanager
    def session(self) -> Iterator[_core.DroneSession]:
        """Gives the library's side, for a call of any kind."""
        if self._process != os.getpid():
            raise UnsupportedError("a drone cannot pass to a child process: connect there")
        try:
            yield self._session
        except Error:
            if _exiting.is_set() and threading.current_thread().daemon:
                # This ends the thread without a traceback, as the interpreter is about to.
                raise SystemExit from None
            raise

    def run_for_bytes(
        self, call: _core.DroneCall, progress: ProgressCallback | None = None
    ) -> bytes:
        """Starts a call, and returns its result. Any exception in the wait cancels the call."""
        caller = this_thread.caller
        with self.session() as session:
            try:
                caller.watch(call)
                call.start(session, caller.id)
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
        has_ended = call.wait(_SLICE_S)
        if progress is not None and (latest := call.progress()) != reported:
            done, total = reported = latest
            this_thread.caller.call_back(functools.partial(progress, done, total or None))


def _begin_closing(session: _core.DroneSession) -> None:
    if session in _sessions:
        session.begin_closing()


def _wait_until_closed(session: _core.DroneSession) -> None:
    while not session.wait_until_closed(_SLICE_S):
        pass


def _forget_closed_sessions() -> None:
    """Also gives a drone that was just dropped the time to free its port."""
    for session in _sessions.copy():
        if session.is_closing() and session.wait_until_closed(_TIME_TO_END_S):
            _sessions.discard(session)


def _close_all() -> None:
    """A vehicle that follows setpoints is made to hold, even if its drone was left open."""
    _exiting.set()
    sessions = _sessions.copy()
    for session in sessions:
        session.begin_closing()
    for session in sessions:
        _wait_until_closed(session)


atexit.register(_close_all)
if hasattr(os, "register_at_fork"):
    # A child has none of the links' threads, so it would wait for them for ever.
    os.register_at_fork(after_in_child=_sessions.clear)
