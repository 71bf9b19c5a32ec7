"""The simulated quadcopter: on a link, or flown in simulated time to a log."""

import warnings
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from mavloom import _core
from mavloom.dialect import PathLike
from mavloom.errors import InvalidArgumentError, UnsupportedError
from mavloom.links.arguments import MAX_ID, index_among, integer_between, number_between
from mavloom.links.hub import HubOwner

if TYPE_CHECKING:
    from typing_extensions import Unpack

_AUTOPILOTS = ("ardupilot", "px4")
_MOTORS = 4
_MAX_UINT64 = 2**64 - 1
_DAY_S = 86400
_SECONDS_BEFORE_FLYING = 3
_OTHER_END = {"tcpin": "tcpout", "udpin": "udpout", "tcpout": "tcpin", "udpout": "udpin"}
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}


class AircraftOptions(TypedDict, total=False):
    """The keywords by which `Simulator` and `simulate_log` choose an aircraft and its fault."""

    autopilot: str | None
    """Whose modes, conventions and log it has: ardupilot (the default, but for a .ulg) or px4."""
    scenario: str
    """nominal (the default), motor-failure, vibration, compass, gps-loss, battery, rc-loss or
    weak-radio."""
    at: float
    """When the fault begins, in seconds after arming (30)."""
    severity: float
    """From 0, harmless, to 1 (the default)."""
    motor: int | None
    """The one that fails, from 1 to 4. Otherwise the seed chooses."""
    seed: int
    """For wind, noise and loss (1)."""
    sysid: int
    compid: int
    rc: bool
    """Whether it has an RC receiver (True)."""
    rate_hz: float
    """Nothing is streamed or logged faster than this."""
    motor_strength: Sequence[float]
    """The thrust of motors 1 to 4, as a share of a new one's."""
    payload_kg: float
    payload_forward_m: float
    payload_right_m: float
    battery_resistance_ohm: float
    vibration: float
    """How many times harder it shakes than with new propellers."""
    board_id: int | None
    """A serial number, by which logs of one aircraft are told from others."""
    boot_time: datetime | None
    """The date and time of its boot. One without a zone is local time, as everywhere in Python."""


def _aircraft(options: AircraftOptions) -> _core.Aircraft:
    known = AircraftOptions.__annotations__
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"unexpected keyword {unknown[0]!r}. An aircraft takes {', '.join(known)}")
    autopilot = index_among("autopilot", options.get("autopilot") or "ardupilot", _AUTOPILOTS)
    scenarios = _core.scenario_names()
    fault = index_among("scenario", options.get("scenario", "nominal"), scenarios)
    motor = options.get("motor")
    if motor is not None and scenarios[fault] != "motor-failure":
        raise InvalidArgumentError('motor= needs scenario="motor-failure"')
    aircraft = _core.Aircraft.of(
        is_px4=_AUTOPILOTS[autopilot] == "px4",
        sysid=integer_between("sysid", options.get("sysid", 1), 1, MAX_ID),
        compid=integer_between("compid", options.get("compid", 1), 1, MAX_ID),
        fault=fault,
        at=number_between("at", options.get("at", 30), 0, _DAY_S),
        severity=number_between("severity", options.get("severity", 1), 0, 1),
        motor=None if motor is None else integer_between("motor", motor, 1, _MOTORS),
        seed=integer_between("seed", options.get("seed", 1), 0, _MAX_UINT64),
        rc=bool(options.get("rc", True)),
        rate_hz=number_between("rate_hz", options.get("rate_hz", 1000), 0.1, 1000),
    )
    motor_strength = [float(each) for each in options.get("motor_strength", [1] * _MOTORS)]
    if len(motor_strength) != _MOTORS:
        raise InvalidArgumentError(f"motor_strength takes {_MOTORS} numbers, one for each motor")
    aircraft.set_condition(
        motor_strength,
        options.get("payload_kg", 0),
        options.get("payload_forward_m", 0),
        options.get("payload_right_m", 0),
        options.get("battery_resistance_ohm", 0.025),
        options.get("vibration", 1),
    )
    board_id, boot_time = options.get("board_id"), options.get("boot_time")
    aircraft.set_identity(
        None if board_id is None else integer_between("board_id", board_id, 0, _MAX_UINT64),
        None if boot_time is None else round(boot_time.timestamp() * 1e6),
    )
    return aircraft


def simulate_log(
    path: PathLike,
    *,
    loss: float = 0,
    overwrite: bool = False,
    **aircraft: "Unpack[AircraftOptions]",
) -> Path:
    """Flies a mission of about 100 s in simulated time, writes its log, and returns the path.

        mavloom.simulate_log("crash.bin", scenario="motor-failure", motor=2)

    A .bin is ArduPilot's onboard log, a .ulg is PX4's, and a .tlog is what a station would record,
    less the share `loss` of its frames. The same arguments give the same bytes. The other keywords
    are those of `AircraftOptions`. It warns if the flight ended before the fault.
    """
    path = Path(path)
    options = _aircraft(aircraft)
    is_ardupilot = str(aircraft.get("autopilot")).lower() == "ardupilot"
    if is_ardupilot and path.suffix.lower() in (".ulg", ".ulog"):
        raise InvalidArgumentError("ArduPilot writes .bin, not .ulg")
    for text in _core.simulate_log(path, options, number_between("loss", loss, 0, 1), overwrite):
        warnings.warn(text, RuntimeWarning, stacklevel=2)
    return path


class Simulator(HubOwner):
    """A simulated quadcopter in the background, for tests of your own programs.

        with mavloom.Simulator(autopilot="px4", speed=10) as simulator:
            with mavloom.connect(simulator.link) as drone:
                drone.arm()

    Without `links`, it listens on a free TCP port of 127.0.0.1. It lives `speed` times faster than
    the clock. It waits for commands, unless `fly` makes it arm and fly its own mission. The other
    keywords are those of `AircraftOptions`. What it says goes to the logger "mavloom.simulator".
    """

    def __init__(
        self,
        *links: str,
        speed: float = 1,
        fly: bool = False,
        **aircraft: "Unpack[AircraftOptions]",
    ) -> None:
        self._core = _core.Simulator(
            _aircraft(aircraft),
            number_between("speed", speed, 0.1, 100),
            _SECONDS_BEFORE_FLYING if fly else None,
        )
        super().__init__(self._core, "mavloom.simulator")
        self._links = links or ("tcpin:127.0.0.1:0",)
        try:
            self._link_ids = [self._core.add_link(link) for link in self._links]
        except BaseException:
            self.close()
            raise

    @property
    def link(self) -> str:
        """The other end of its first link, for `connect` or `Link`: "tcpout:127.0.0.1:PORT"."""
        first = self._hub.link_statistics(self._link_ids[0])
        scheme, _, address = first["spelling"].partition(":")
        if scheme not in _OTHER_END:
            raise UnsupportedError(f"only a TCP or UDP link has a known other end, not {scheme}:")
        host, _, port = address.rpartition(":")
        port = first["local_port"] if scheme.endswith("in") else port
        if port is None:
            raise UnsupportedError(f"{first['name']} does not listen: {first['state_detail']}")
        return f"{_OTHER_END[scheme]}:{_LOOPBACK_OF.get(host, host)}:{port}"

    @property
    def armed(self) -> bool:
        """Whether it is armed in truth, whatever a link has heard."""
        return self._core.state()[0]

    @property
    def fault_onset_s(self) -> float | None:
        """When the scenario's fault began, in seconds after its boot. None until then."""
        return self._core.state()[1]

    def __repr__(self) -> str:
        return f"<mavloom.Simulator {', '.join(self._links)}{', closed' * self.closed}>"
