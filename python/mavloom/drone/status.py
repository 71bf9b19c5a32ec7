"""A vehicle at one moment."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Home:
    """Where the vehicle returns to, and what heights are measured from."""

    latitude_deg: float
    longitude_deg: float
    altitude_m: float
    """Above sea level."""


@dataclass(frozen=True, slots=True)
class VehicleText:
    """Something that the vehicle has said. PX4's events are given in words."""

    severity: str
    """From "emergency" through "warning" and "info" to "debug"."""
    text: str
    """It is safe in a terminal."""
    age_s: float | None = None
    """How long ago it was said. Only the texts of a `Status` have this."""


@dataclass(frozen=True, slots=True)
class Status:
    """The keys of `mavloom status --json`, in the units that the names give.

    A reading is None if the vehicle does not send it, has stopped sending it, or calls it unknown.
    """

    source: str
    """Its "SYSTEM/COMPONENT"."""
    firmware: str
    kind: str
    """Such as "multicopter"."""
    mode: str | None
    armed: bool | None
    in_air: bool | None
    on_wings: bool | None
    """For a VTOL. A transition counts as flight on wings."""
    in_failsafe: bool | None
    latitude_deg: float | None
    longitude_deg: float | None
    altitude_m: float | None
    """Above sea level."""
    height_m: float | None
    """Above home."""
    home: Home | None
    distance_from_home_m: float | None
    north_m_s: float | None
    east_m_s: float | None
    climb_m_s: float | None
    ground_speed_m_s: float | None
    airspeed_m_s: float | None
    roll_rad: float | None
    pitch_rad: float | None
    yaw_rad: float | None
    """Clockwise from north."""
    battery_v: float | None
    battery_a: float | None
    battery_percent: float | None
    gps_fix: str | None
    """Such as "3D"."""
    satellites: int | None
    gps_hdop: float | None
    estimator: str | None
    """One of "good", "inconsistent", "no position" and "no attitude"."""
    mission_item: int | None
    """As the vehicle numbers them: ArduPilot's first is 1, and PX4's is 0."""
    mission_last_item: int | None
    mission_state: str | None
    silent_s: float
    """The time since its last frame."""
    is_lost: bool
    """It has not been heard for 5 s. The readings are then the last ones, or None for health."""
    is_high_latency: bool
    link_loss: float | None
    """Always None, as a drone does not measure its link. `Drone.check` does."""
    failures: tuple[str, ...]
    """What its high-latency reports name as failed."""
    texts: tuple[VehicleText, ...] = field(repr=False)
    """The latest, oldest first."""


def status_of(report: dict[str, Any]) -> Status:
    """Makes a status of the library's JSON."""
    for name, reading in report.items():
        # JSON gives a whole number as an integer.
        if reading is not None and name in _REAL_READINGS:
            report[name] = float(reading)
    report["home"] = report["home"] and Home(**report["home"])
    report["failures"] = tuple(report["failures"])
    report["texts"] = tuple(VehicleText(**text) for text in report["texts"])
    return Status(**report)


_REAL_READINGS = {
    name for name, kind in Status.__annotations__.items() if kind in (float, float | None)
}
