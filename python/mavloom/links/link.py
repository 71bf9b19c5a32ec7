"""A link that sends and receives any message, and needs no vehicle."""

import time
from typing import Any

from mavloom import _core
from mavloom.dialect import DialectLike, as_dialect
from mavloom.links.arguments import MAX_ID, integer_between
from mavloom.links.hub import POLLING_PERIOD_S, Hub
from mavloom.links.inbox import DEFAULT_CAPACITY, AsyncInbox, Inbox, _InboxBase, new_core_inbox
from mavloom.links.message import Message, as_message, ids_of

# A message that is sent right after opening waits this long for the connection.
_CONNECTING_PATIENCE_S = 3.0


class _LinkBase(_InboxBase):
    def __init__(
        self,
        link: str,
        *,
        sysid: int = 254,
        compid: int = 191,
        dialect: DialectLike = None,
        capacity: int = DEFAULT_CAPACITY,
    ) -> None:
        inbox = new_core_inbox(as_dialect(dialect), capacity)
        self._spelling = link
        self._link = _core.RawLink(
            link,
            integer_between("sysid", sysid, 1, MAX_ID),
            integer_between("compid", compid, 1, MAX_ID),
            inbox,
        )
        self._connected_by = time.monotonic() + _CONNECTING_PATIENCE_S
        self._hub = Hub(self._link, "mavloom.link", owner=self)
        super().__init__(inbox)

    def close(self) -> None:
        """Ends every wait and iteration, and closes the link. Any thread may call it, and again."""
        super().close()
        self._hub.close()

    @property
    def port(self) -> int | None:
        """The port on which it listens, which the system chooses if the link says 0."""
        port: int | None = self.statistics()["local_port"]
        return port

    def statistics(self) -> dict[str, Any]:
        """Its state, its peers, and the counts of frames, bytes, errors and losses."""
        statistics: dict[str, Any] = self._hub.statistics()["links"][0]
        return statistics

    def _try_to_send(self, message: Message) -> bool | None:
        """None means that it was not sent, and that the link may soon be connected."""
        is_taken = self._link.send(message)
        return is_taken if time.monotonic() < self._connected_by else bool(is_taken)

    def _subscribe(self, names: tuple[str, ...], capacity: int) -> _core.Inbox:
        inbox = new_core_inbox(self._dialect, capacity)
        self._link.subscribe(inbox, ids_of(self._dialect, names))
        return inbox

    def __repr__(self) -> str:
        return f"<mavloom.{type(self).__name__} {self._spelling!r}{', closed' * self.closed}>"


class Link(_LinkBase, Inbox):
    """A link that sends only what it is told to: no heartbeat, and no request for streams.

        with mavloom.Link("udpin:127.0.0.1:14550") as link:
            for message in link.messages("ATTITUDE"):
                print(message.sender, message.roll)

    `link` is spelt as for the program, with its options: "tcpout:HOST:5760", "/dev/ttyUSB0,57600",
    "udpout:HOST:14550?key=drone.key", "file:flight.tlog?speed=max". Its messages are sent as
    `sysid`/`compid`. From its opening on, it keeps the newest `capacity` messages until they are
    read. A lost connection is made again, and told to the logger "mavloom.link".
    """

    def send(self, message: Message | str, /, **fields: object) -> bool:
        """Sends a `Message`, or the one with this name and fields.

        It goes to the peers on which its `target_system` has been heard, or else to all. The
        result is False if the link is down, full or has no peer yet. True is no proof of arrival.
        """
        whole = as_message(self._dialect, message, fields)
        while (is_taken := self._try_to_send(whole)) is None:
            time.sleep(POLLING_PERIOD_S)
        return is_taken

    def subscribe(self, *names: str, capacity: int = DEFAULT_CAPACITY) -> Inbox:
        """Returns a further inbox, which gets its own copy of these messages from now on.

        Use one for each thread that reads, or to await an answer without discarding the rest.
        """
        return Inbox(self._subscribe(names, capacity), source=self)


class AsyncLink(_LinkBase, AsyncInbox):
    """A `Link` for asyncio, with the same arguments.

        async with mavloom.AsyncLink("udpin:127.0.0.1:14550") as link:
            async for message in link.messages("ATTITUDE"):
                print(message.roll)

    Only `send` and `receive` are awaited.
    """

    async def send(self, message: Message | str, /, **fields: object) -> bool:
        """As `Link.send`."""
        import asyncio  # It would slow the import of mavloom.

        whole = as_message(self._dialect, message, fields)
        while (is_taken := self._try_to_send(whole)) is None:
            await asyncio.sleep(POLLING_PERIOD_S)
        return is_taken

    def subscribe(self, *names: str, capacity: int = DEFAULT_CAPACITY) -> AsyncInbox:
        """As `Link.subscribe`. Use one for each task that reads."""
        return AsyncInbox(self._subscribe(names, capacity), source=self)

    async def __aexit__(self, *exception: object) -> None:
        import asyncio

        try:
            while self._hub.is_draining():
                await asyncio.sleep(POLLING_PERIOD_S)
        finally:
            self.close()
