"""Waiting for a queue of the C++ side to be readable.

It is done in Python, on a descriptor, so that Ctrl-C and cancellation end it at once. It is
done in slices, as a signal that comes just before a system call does not interrupt it.
"""

import math
import os
import select
import time
from typing import Protocol

from mavloom.links.arguments import number_between
from mavloom.links.left_open import WAIT_SLICE_S


class Readable(Protocol):
    """A queue whose descriptor is readable while it holds something, or has ended."""

    def fileno(self) -> int:
        """The descriptor."""


def checked_timeout(timeout: float | None) -> float:
    """The seconds of a `timeout=` argument, which are infinite for None."""
    if timeout is None:
        return math.inf
    return number_between("timeout", timeout, 0, math.inf)


def wait_for(queue: Readable, deadline: float = math.inf) -> bool:
    """Waits until the queue may be readable. False if the deadline had passed already."""
    left_s = deadline - time.monotonic()
    if left_s <= 0:
        return False
    poller = select.poll()
    poller.register(queue, select.POLLIN)
    poller.poll(min(left_s, WAIT_SLICE_S) * 1000)
    return True


async def await_for(queue: Readable, deadline: float = math.inf) -> bool:
    """As `wait_for`, in asyncio."""
    import asyncio  # It would slow the import of mavloom.

    left_s = deadline - time.monotonic()
    if left_s <= 0:
        return False
    loop = asyncio.get_running_loop()
    woken = asyncio.Event()
    # A loop keeps one reader for each descriptor, and several tasks may wait for one queue.
    descriptor = os.dup(queue.fileno())
    timer = loop.call_later(min(left_s, WAIT_SLICE_S), woken.set)
    try:
        loop.add_reader(descriptor, woken.set)
        await woken.wait()
    finally:
        timer.cancel()
        loop.remove_reader(descriptor)
        os.close(descriptor)
    return True


async def let_others_run() -> None:
    """Gives the event loop a turn."""
    import asyncio

    await asyncio.sleep(0)
