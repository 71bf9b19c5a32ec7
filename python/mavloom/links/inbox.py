"""Reading the messages that a link has received, blocking or with asyncio."""

import logging
import time
from collections.abc import AsyncIterator, Iterator
from typing import TypeVar

from mavloom import _core
from mavloom.errors import CancelledError, TimedOutError, _from_library
from mavloom.links.arguments import integer_between
from mavloom.links.left_open import when_collected
from mavloom.links.message import Message, ids_of
from mavloom.links.waiting import await_for, checked_timeout, let_others_run, wait_for

DEFAULT_CAPACITY = 16_384
_MAX_CAPACITY = 2**24

# A reader that always finds a message waiting looks for drops, or lets other tasks run, this often.
_MESSAGES_PER_TURN = 256

_logger = logging.getLogger("mavloom")
_Self = TypeVar("_Self", bound="_InboxBase")


def new_core_inbox(dialect: _core.Dialect, capacity: int) -> _core.Inbox:
    """Makes the queue that a link fills and an inbox reads."""
    return _core.Inbox(dialect, integer_between("capacity", capacity, 1, _MAX_CAPACITY))


class _InboxBase:
    def __init__(self, core: _core.Inbox, source: object = None) -> None:
        self._inbox = core
        self._dialect = core.dialect
        self._has_warned = False
        # This keeps its link from being collected while the inbox may still be read.
        self._source = source
        when_collected(self, core.close)

    @property
    def dropped(self) -> int:
        """How many messages were lost because the inbox was full. The oldest go first."""
        return self._inbox.dropped

    @property
    def closed(self) -> bool:
        """Whether it, or its link, has been closed."""
        return self._inbox.is_closed

    @property
    def finished(self) -> bool:
        """Whether no message will come any more: it is closed, or its file has been read."""
        return self._inbox.has_ended()

    def close(self) -> None:
        """Discards what is unread, and ends every wait and iteration. Any thread may call it."""
        self._inbox.close()
        self._source = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _warn_of_drops(self) -> None:
        if not self._has_warned and self._inbox.dropped:
            self._has_warned = True
            _logger.warning("messages were dropped, as they were read too slowly: see `dropped`")

    def _refuse_if_closed(self) -> None:
        if self._inbox.is_closed:
            raise _from_library(CancelledError.code, "it has been closed")

    def _silence(self, names: tuple[str, ...], timeout_s: float) -> TimedOutError:
        return TimedOutError(f"no {' or '.join(names) or 'message'} came in {timeout_s:g} s")

    def __repr__(self) -> str:
        state = "closed" if self.closed else "open"
        return f"<mavloom.{type(self).__name__}: {state}, {self.dropped} dropped>"


class Inbox(_InboxBase):
    """Received messages, oldest first. Each is read once, by whoever takes it."""

    def receive(self, *names: str, timeout: float | None = None) -> Message | None:
        """Returns the next message, or the next with one of these names.

        Messages with other names are discarded on the way. It returns None after `timeout`
        seconds, and at the end of a file. Once it is closed, it raises `CancelledError`.
        """
        message = self._next(ids_of(self._dialect, names), checked_timeout(timeout))
        if message is None:
            self._refuse_if_closed()
        return message

    def messages(self, *names: str, timeout: float | None = None) -> Iterator[Message]:
        """Yields each message as `receive` gives it, until it is closed or its file ends.

        If none comes for `timeout` seconds, it raises `TimedOutError`.
        """
        return self._iterate(names, ids_of(self._dialect, names), checked_timeout(timeout))

    def __iter__(self) -> Iterator[Message]:
        return self.messages()

    def _iterate(
        self, names: tuple[str, ...], ids: list[int], timeout_s: float
    ) -> Iterator[Message]:
        while (message := self._next(ids, timeout_s)) is not None:
            yield message
            # Those that are waiting already need no clock, and no check for drops.
            yield from self._inbox.waiting(ids, _MESSAGES_PER_TURN)
        if not self._inbox.has_ended():
            raise self._silence(names, timeout_s)

    def _next(self, ids: list[int], timeout_s: float) -> Message | None:
        self._warn_of_drops()
        deadline = time.monotonic() + timeout_s
        while (message := self._inbox.take(ids)) is None:
            if self._inbox.has_ended() or not wait_for(self._inbox, deadline):
                break
        return message


class AsyncInbox(_InboxBase):
    """An `Inbox` for asyncio. A wait that is cancelled loses no message that it was waiting for."""

    _taken = 0

    async def receive(self, *names: str, timeout: float | None = None) -> Message | None:
        """As `Inbox.receive`."""
        message = await self._next(ids_of(self._dialect, names), checked_timeout(timeout))
        if message is None:
            self._refuse_if_closed()
        return message

    def messages(self, *names: str, timeout: float | None = None) -> AsyncIterator[Message]:
        """As `Inbox.messages`, for `async for`. It stays usable after a cancelled wait."""
        return _AsyncMessages(self, names, ids_of(self._dialect, names), checked_timeout(timeout))

    def __aiter__(self) -> AsyncIterator[Message]:
        return self.messages()

    async def __aenter__(self: _Self) -> _Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    async def _next(self, ids: list[int], timeout_s: float) -> Message | None:
        self._taken += 1
        if self._taken % _MESSAGES_PER_TURN == 0:
            await let_others_run()
        self._warn_of_drops()
        deadline = time.monotonic() + timeout_s
        while (message := self._inbox.take(ids)) is None:
            if self._inbox.has_ended() or not await await_for(self._inbox, deadline):
                break
        return message


class _AsyncMessages(AsyncIterator[Message]):
    """A generator would end for good at the first `asyncio.wait_for` that timed out."""

    def __init__(
        self, inbox: AsyncInbox, names: tuple[str, ...], ids: list[int], timeout_s: float
    ) -> None:
        self._inbox = inbox
        self._names = names
        self._ids = ids
        self._timeout_s = timeout_s
        self._waiting: Iterator[Message] = iter(())

    async def __anext__(self) -> Message:
        for waiting in self._waiting:
            return waiting
        inbox = self._inbox
        # Other tasks get a turn after each run of messages, however fast those come.
        await let_others_run()
        if (message := await inbox._next(self._ids, self._timeout_s)) is not None:
            self._waiting = inbox._inbox.waiting(self._ids, _MESSAGES_PER_TURN)
            return message
        if inbox.finished:
            raise StopAsyncIteration
        raise inbox._silence(self._names, self._timeout_s)
