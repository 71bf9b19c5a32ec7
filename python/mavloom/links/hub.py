"""What a link, a router and a simulator share: a hub on a thread of its own."""

import json
import logging
import math
import select
import threading
import time
from typing import Any, TypeVar

from mavloom import _core
from mavloom.errors import CancelledError
from mavloom.links import left_open
from mavloom.links.waiting import checked_timeout

_LEVELS = (logging.ERROR, logging.WARNING, logging.INFO, logging.DEBUG)

# Closing waits this long for frames that a slow peer has not taken, and for the last notices.
_CLOSING_PATIENCE_S = 1.0
POLLING_PERIOD_S = 0.005

_Self = TypeVar("_Self", bound="HubOwner")


def _log_notices(notices: _core.Notices, logger: logging.Logger) -> None:
    reported_drops = 0
    # This thread takes no signal, so it needs no slices, and an idle link never wakes it.
    poller = select.poll()
    poller.register(notices, select.POLLIN)
    while not notices.has_ended():
        poller.poll()
        while (notice := notices.take()) is not None:
            logger.log(_LEVELS[notice[0]], "%s", notice[1])
        if (drops := notices.dropped) > reported_drops:
            logger.warning("%d notices were dropped", drops - reported_drops)
            reported_drops = drops


class Hub:
    """A running hub, whose notices go to a logger. It closes with its owner, or at exit."""

    def __init__(self, core: _core.HubThread, logger_name: str, owner: object) -> None:
        self._core = core
        self._closing_by = math.inf
        self._logging = threading.Thread(
            target=_log_notices,
            args=(core.notices, logging.getLogger(logger_name)),
            name=f"{logger_name} notices",
            daemon=True,
        )
        self._logging.start()
        left_open.hub_closers[self.close] = None
        left_open.when_collected(owner, self.close)

    def statistics(self) -> dict[str, Any]:
        """The library's JSON of the hub's counters."""
        statistics: dict[str, Any] = json.loads(self._core.statistics_json())
        return statistics

    def link_statistics(self, link_id: int) -> dict[str, Any]:
        """The part of `statistics` that is about one link."""
        found: dict[str, Any]
        (found,) = (link for link in self.statistics()["links"] if link["id"] == link_id)
        return found

    def is_draining(self) -> bool:
        """Whether closing is to wait for frames to leave. Its patience runs from the first call."""
        self._closing_by = min(self._closing_by, time.monotonic() + _CLOSING_PATIENCE_S)
        # In a forked child, the thread is not alive and the hub is the parent's.
        if not self._logging.is_alive() or time.monotonic() > self._closing_by:
            return False
        try:
            return self._core.has_waiting_frames()
        except CancelledError:  # Another thread has closed it.
            return False

    def close(self) -> None:
        """Lets waiting frames leave, closes the links, and logs the last notices."""
        try:
            while self.is_draining():
                time.sleep(POLLING_PERIOD_S)
        finally:
            self._core.close()
            left_open.hub_closers.pop(self.close, None)
        # The collector may call this on that very thread, or while a lock of `logging` is held.
        if threading.current_thread() is not self._logging:
            self._logging.join(_CLOSING_PATIENCE_S)


class HubOwner:
    """Closes its hub on request, when it is collected, or when the interpreter exits."""

    def __init__(self, core: _core.HubThread, logger_name: str) -> None:
        self._hub = Hub(core, logger_name, owner=self)
        self._closed = threading.Event()

    @property
    def closed(self) -> bool:
        """Whether it has been closed."""
        return self._closed.is_set()

    def close(self) -> None:
        """Closes its links and files. Any thread may call it, any number of times."""
        try:
            self._hub.close()
        finally:
            self._closed.set()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until another thread closes it, or for Ctrl-C. False after `timeout` seconds."""
        deadline = time.monotonic() + checked_timeout(timeout)
        while (left_s := deadline - time.monotonic()) > 0 and not self._closed.is_set():
            self._closed.wait(min(left_s, left_open.WAIT_SLICE_S))
        return self._closed.is_set()

    def statistics(self) -> dict[str, Any]:
        """Each link's state, peers and counters, the recording, and the latest notices."""
        return self._hub.statistics()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
