"""One vehicle, for asyncio."""

import functools
from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from typing import Any, ParamSpec

from mavloom import drone as blocking
from mavloom.aio.calls import Awaiting, awaited, in_thread
from mavloom.aio.services import Files, Missions, Parameters, Rates, StoredLogs, Texts
from mavloom.links.inbox import DEFAULT_CAPACITY, AsyncInbox
from mavloom.links.message import Message

_Arguments = ParamSpec("_Arguments")


class Drone(Awaiting[blocking.Drone]):
    """A vehicle, from `mavloom.aio.connect`. It behaves as `mavloom.Drone` does.

    Any number of tasks may call it. Conditions and progress callbacks run on the event loop.
    """

    parameters: Parameters
    """Its parameters."""
    mission: Missions
    """Its mission, fence and rally points."""
    files: Files
    """Its files, by MAVLink FTP."""
    logs: StoredLogs
    """The logs that it has stored."""
    rates: Rates
    """How often it sends each message."""

    def __init__(self, drone: blocking.Drone) -> None:
        super().__init__(drone)
        self.parameters = Parameters(drone.parameters)
        self.mission = Missions(drone.mission)
        self.files = Files(drone.files)
        self.logs = StoredLogs(drone.logs)
        self.rates = Rates(drone.rates)

    arm = awaited(blocking.Drone.arm)
    disarm = awaited(blocking.Drone.disarm)
    takeoff = awaited(blocking.Drone.takeoff)
    go_to = awaited(blocking.Drone.go_to)
    set_height = awaited(blocking.Drone.set_height)
    set_speed = awaited(blocking.Drone.set_speed)
    hold = awaited(blocking.Drone.hold)
    fly_mission = awaited(blocking.Drone.fly_mission)
    return_home = awaited(blocking.Drone.return_home)
    land = awaited(blocking.Drone.land)
    set_mode = awaited(blocking.Drone.set_mode)
    command = awaited(blocking.Drone.command)
    set_position = awaited(blocking.Drone.set_position)
    set_velocity = awaited(blocking.Drone.set_velocity)
    set_body_velocity = awaited(blocking.Drone.set_body_velocity)
    set_attitude = awaited(blocking.Drone.set_attitude)
    wait = awaited(blocking.Drone.wait)
    wait_until = awaited(blocking.Drone.wait_until)
    check = awaited(blocking.Drone.check)
    reboot = awaited(blocking.Drone.reboot)

    async def send(self, message: Message | str, /, **fields: object) -> None:
        """As `mavloom.Drone.send`."""
        # It waits for no answer, and threads would let one message overtake another.
        self._blocking.send(message, **fields)

    @property
    def status(self) -> blocking.Status:
        """The latest of what the vehicle has sent. It is at hand, so it is not awaited."""
        return self._blocking.status

    def messages(
        self, *names: str, hz: float | None = None, timeout: float | None = None
    ) -> AsyncIterator[Message]:
        """Yields the vehicle's messages of these names, or all, from now until the drone closes.

        `hz` asks for at least that rate of each, for as long as the drone is open. If none comes
        for `timeout` seconds, it raises `TimedOutError`.
        """
        return self.inbox(*names, hz=hz).messages(*names, timeout=timeout)

    async def receive(self, *names: str, timeout: float | None = None) -> Message | None:
        """Returns the next message with one of these names, or None after `timeout` seconds."""
        with self.inbox(*names) as inbox:
            return await inbox.receive(timeout=timeout)

    def inbox(
        self, *names: str, hz: float | None = None, capacity: int = DEFAULT_CAPACITY
    ) -> AsyncInbox:
        """Begins to keep what `messages` would yield, for reading at any time."""
        return self._blocking._open_inbox(AsyncInbox, names, hz, capacity)

    def texts(self, *, timeout: float | None = None) -> Texts:
        """Yields what the vehicle says from now on, or raises after `timeout` silent seconds."""
        return Texts(self._blocking.texts(timeout=timeout))

    @property
    def closed(self) -> bool:
        """Whether it has been closed."""
        return self._blocking.closed

    async def close(self) -> None:
        """Closes as `mavloom.Drone.close` does. If the task is cancelled, the closing goes on."""
        self._blocking._connection.begin_closing()
        await in_thread(self._blocking.close)

    async def __aenter__(self) -> "Drone":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class Connecting(Coroutine[Any, Any, Drone]):
    """What `connect` returns. Await it for the drone, or use it in `async with`."""

    def __init__(self, connect: Callable[[], blocking.Drone]) -> None:
        self._coroutine = in_thread(lambda: Drone(connect()))
        self._coroutine.__qualname__ = "connect"

    def __await__(self) -> Generator[Any, None, Drone]:
        return self._coroutine.__await__()

    def send(self, value: Any, /) -> Any:
        """With `throw` and `close`, this lets `asyncio.create_task` take it."""
        return self._coroutine.send(value)

    def throw(self, *exception: Any) -> Any:
        """As of any coroutine."""
        return self._coroutine.throw(*exception)

    def close(self) -> None:
        """As of any coroutine."""
        self._coroutine.close()

    async def __aenter__(self) -> Drone:
        self._drone = await self
        return self._drone

    async def __aexit__(self, *exception: object) -> None:
        await self._drone.close()


def _connecting(connect: Callable[_Arguments, blocking.Drone]) -> Callable[_Arguments, Connecting]:
    def begin(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Connecting:
        return Connecting(functools.partial(connect, *args, **kwargs))

    functools.update_wrapper(begin, connect)
    return begin


connect = _connecting(blocking.connect)
"""As `mavloom.connect`. Await it, or use it in `async with`."""
