"""One vehicle, for a script."""

import re
from collections.abc import Iterator
from typing import TypeVar

from mavloom import _core
from mavloom.dialect import DialectLike, as_dialect
from mavloom.drone.connection import Connection
from mavloom.drone.files import Files
from mavloom.drone.flight import Flight
from mavloom.drone.missions import Missions
from mavloom.drone.parameters import Parameters
from mavloom.drone.rates import Rates
from mavloom.drone.readiness import Readiness, readiness_of
from mavloom.drone.stored_logs import StoredLogs
from mavloom.drone.texts import Texts
from mavloom.errors import InvalidArgumentError
from mavloom.links.arguments import MAX_ID, integer_between, number_between
from mavloom.links.inbox import DEFAULT_CAPACITY, AsyncInbox, Inbox, new_core_inbox
from mavloom.links.message import Message, as_message, ids_of
from mavloom.links.waiting import checked_timeout

_RATES_HZ = 0.01, 1000
_TIMES_S = 0.01, 3600

_Inbox = TypeVar("_Inbox", Inbox, AsyncInbox)


class Drone(Flight):
    """A vehicle, from `mavloom.connect`. Heights are metres above home.

    A call returns only when the vehicle has confirmed it. It raises `FailedError` if it is known
    not to be done, and `UnconfirmedError` if it may have been. Any thread may call it. Ctrl-C
    cancels the call that it interrupts, and leaves the drone usable.
    """

    parameters: Parameters
    """Its parameters, as a mapping that reads and writes."""
    mission: Missions
    """Its mission, fence and rally points."""
    files: Files
    """Its files, by MAVLink FTP."""
    logs: StoredLogs
    """The logs that it has stored."""
    rates: Rates
    """How often it sends each message."""

    def __init__(self, connection: Connection, link: str) -> None:
        super().__init__(connection)
        source = self.status.source
        self._name = f"{source} on {link}"
        system, component = map(int, source.split("/"))
        self._target_fields = {"target_system": system, "target_component": component}
        self.parameters = Parameters(connection)
        self.mission = Missions(connection)
        self.files = Files(connection)
        self.logs = StoredLogs(connection)
        self.rates = Rates(connection)

    def check(self) -> Readiness:
        """Is the vehicle ready to fly? It takes over 5 s, and changes nothing.

        The result is false if it is not, and says why.
        """
        return readiness_of(self._connection.run(_core.DroneCall.check()))

    def reboot(self) -> None:
        """Reboots a disarmed autopilot, and returns when its clock has restarted."""
        self._connection.run(_core.DroneCall.reboot())

    def send(self, message: Message | str, /, **fields: object) -> None:
        """Sends a message, or the one with this name and these fields. Nothing confirms it.

        Fields that are not given are zero, but `target_system` and `target_component` are the
        vehicle's. A `Message` goes as it is.
        """
        composed = as_message(self._connection.dialect, message, fields)
        if isinstance(message, str):
            # With zeros there, every vehicle on the link would obey.
            target = {key: value for key, value in self._target_fields.items() if key in composed}
            if message == "MANUAL_CONTROL":  # This one spells its target_system otherwise.
                target["target"] = self._target_fields["target_system"]
            composed = as_message(self._connection.dialect, message, target | fields)
        self._connection.session.send(composed)

    def messages(
        self, *names: str, hz: float | None = None, timeout: float | None = None
    ) -> Iterator[Message]:
        """Yields the vehicle's messages of these names, or all, from now until the drone closes.

        `hz` asks for at least that rate of each, for as long as the drone is open. If none comes
        for `timeout` seconds, it raises `TimedOutError`.
        """
        return self.inbox(*names, hz=hz).messages(*names, timeout=timeout)

    def receive(self, *names: str, timeout: float | None = None) -> Message | None:
        """Returns the next message with one of these names, or None after `timeout` seconds.

        For the answer to something that you send, open an `inbox` first.
        """
        with self.inbox(*names) as inbox:
            return inbox.receive(timeout=timeout)

    def inbox(
        self, *names: str, hz: float | None = None, capacity: int = DEFAULT_CAPACITY
    ) -> Inbox:
        """Begins to keep what `messages` would yield, for reading at any time.

        Beyond `capacity` unread messages, it drops the oldest and counts them.
        """
        return self._open_inbox(Inbox, names, hz, capacity)

    def _open_inbox(
        self, kind: type[_Inbox], names: tuple[str, ...], hz: float | None, capacity: int
    ) -> _Inbox:
        connection = self._connection
        ids = ids_of(connection.dialect, names)
        if hz is not None and not names:
            raise InvalidArgumentError("hz needs the names of messages")
        core = new_core_inbox(connection.dialect, capacity)
        connection.session.feed(
            core, ids, 0 if hz is None else number_between("hz", hz, *_RATES_HZ)
        )
        return kind(core, source=connection)

    def texts(self, *, timeout: float | None = None) -> Texts:
        """Yields what the vehicle says from now on. `status.texts` has what it said lately.

        If it says nothing for `timeout` seconds, it raises `TimedOutError`.
        """
        return Texts(self._connection, checked_timeout(timeout))

    @property
    def closed(self) -> bool:
        """Whether it has been closed. Calls then raise `mavloom.CancelledError`."""
        return self._connection.is_closed

    def close(self) -> None:
        """Cancels the calls under way, and closes the link. Any thread may call it, and again.

        A vehicle that is following setpoints is made to hold first. One that is flying a manoeuvre
        or a mission goes on with it.
        """
        self._connection.close()

    def __enter__(self) -> "Drone":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<mavloom.Drone {self._name}{', closed' if self.closed else ''}>"


def connect(
    link: str,
    *,
    target: int | str | None = None,
    timeout: float | None = 10,
    patience: float = 20,
    station: bool = False,
    sysid: int | None = None,
    compid: int | None = None,
    dialect: DialectLike = None,
    motion_hz: float = 4,
    stall_timeout: float = 1,
) -> Drone:
    """Opens a link, such as "udpin:0.0.0.0:14550", finds the vehicle, and waits for its status.

    Args:
        link: As the program spells it.
        target: A system id, or "SYSTEM/COMPONENT". Without it, the search listens 1.5 s longer,
            and raises `RefusedError` if there are several vehicles.
        timeout: How many seconds to wait for a heartbeat, before `TimedOutError`.
        patience: How many seconds a call goes on without progress.
        station: Whether the autopilot is to count us as its ground station. Our leaving then sets
            off its failsafe for a lost station.
        sysid: Our system id. By default it is 254, or 255 for a station.
        compid: Our component id. By default it is one that is free on the link.
        dialect: Your own message definitions.
        motion_hz: The least rate of the position and attitude in `Drone.status`.
        stall_timeout: After how many seconds without a setpoint or a wait the vehicle is stopped.
    """
    core_dialect = as_dialect(dialect)
    call = _core.DroneCall.connect(
        link,
        core_dialect,
        target=_target_ids(target),
        own=(_checked_id("sysid", sysid), _checked_id("compid", compid)),
        station=station,
        timeout_s=checked_timeout(timeout),
        patience_s=number_between("patience", patience, *_TIMES_S),
        motion_hz=number_between("motion_hz", motion_hz, *_RATES_HZ),
        stall_timeout_s=number_between("stall_timeout", stall_timeout, *_TIMES_S),
    )
    connection = Connection(core_dialect)
    try:
        connection.run(call)
        return Drone(connection, link)
    except BaseException:
        connection.close()
        raise


def _checked_id(name: str, number: int | None) -> int:
    """Gives 0, which leaves the choice to the library, for None."""
    return 0 if number is None else integer_between(name, number, 1, MAX_ID)


def _target_ids(target: int | str | None) -> tuple[int, int]:
    if target is None:
        return 0, 0
    if (ids := re.fullmatch(r"([0-9]+)(?:/([0-9]+))?", str(target))) is None:
        raise InvalidArgumentError(f'target is a system id or "SYSTEM/COMPONENT", not {target!r}')
    component = int(ids[2]) if ids[2] else None
    return _checked_id("a system id", int(ids[1])), _checked_id("a component id", component)
