"""Closing what a program has left open when it exits.

This comes after the exit handlers that the program has registered since it imported mavloom, so
those can still use their links.
"""

import atexit
import os
import weakref
from collections.abc import Callable

from mavloom import _core, errors

# A wait comes back to Python this often, to take Ctrl-C and to report progress.
WAIT_SLICE_S = 0.05

drones: set[_core.DroneSession] = set()
hub_closers: dict[Callable[[], None], None] = {}
"""What closes each link, router and simulator, oldest first."""


def when_collected(owner: object, close: Callable[[], object]) -> None:
    """Calls `close` when the owner is collected, but not at exit, where it would be too early."""
    weakref.finalize(owner, close).atexit = False  # type: ignore[misc]


def wait_until_closed(drone: _core.DroneSession) -> None:
    """Returns when a drone that is closing has closed its link."""
    while not drone.wait_until_closed(WAIT_SLICE_S):
        pass


def _close_all() -> None:
    errors._exiting.set()
    # The drones go first, as a vehicle that follows setpoints is made to hold, maybe by a router.
    closing = drones.copy()
    for drone in closing:
        drone.begin_closing()
    for drone in closing:
        wait_until_closed(drone)
    for close in reversed(hub_closers.copy()):
        close()


atexit.register(_close_all)
# A child has none of the links' threads, so it would wait for them for ever.
os.register_at_fork(after_in_child=drones.clear)
