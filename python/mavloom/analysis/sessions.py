"""A report's files, and its sessions: one vehicle from one boot to the next."""

from typing import Literal

from mavloom.analysis.findings import Evidence, RecordLocation
from mavloom.analysis.json_object import JsonObject


class Packing(JsonObject):
    """How a log was packed."""

    format: str
    member: str | None
    packed_bytes: int
    cut_short: bool
    note: str


class File(JsonObject):
    """A log. Its size and SHA-256 are those of the unpacked bytes."""

    _shown = ("name", "format", "size", "damaged_bytes")

    name: str
    format: str
    size: int
    sha256: str
    damaged_bytes: int
    passed_limits: list[str]
    packing: Packing | None


class ModeChange(JsonObject):
    """The vehicle entered a mode."""

    name: str
    evidence: Evidence


class Notice(JsonObject):
    """A text, an event or an error that the vehicle reported."""

    _shown = ("text", "severity")

    text: str
    severity: str | None
    evidence: Evidence


class MissionItem(JsonObject):
    """An item of the last mission that was logged."""

    _shown = ("sequence", "command", "altitude")

    sequence: int
    command: int
    """A MAV_CMD."""
    latitude: float
    longitude: float
    altitude: float
    evidence: Evidence


class WaypointReached(JsonObject):
    """The vehicle reached an item of its mission."""

    sequence: int
    evidence: Evidence


class ParameterChange(JsonObject):
    """A parameter took another value."""

    name: str
    previous: float
    value: float
    time_s: float
    file: int
    offset: int
    length: int


class Identity(JsonObject):
    """What tells one aircraft from another. Each part is None if the log does not give it."""

    _shown = ("board_id", "serial_number", "system_id")

    board_id: str | None
    """The unique id of the flight controller's processor, alike in a tlog and an on-board log."""
    board_record: RecordLocation | None
    serial_number: int | None
    """ArduPilot's BRD_SERIAL_NUM."""
    system_id: int | None
    """MAVLink's. Most aircraft leave it at 1."""


class Session(JsonObject):
    """One vehicle from one boot to the next, as far as it was logged."""

    _shown = ("vehicle", "autopilot", "firmware", "begin_s", "end_s")

    file: int
    """An index of `Report.files`, as is the next."""
    joined_file: int | None
    source: str | None
    """SYSTEM/COMPONENT, if a tlog has it."""
    vehicle: str
    autopilot: str
    firmware: str | None
    motors: int
    clock: Literal["boot", "log", "counted"]
    """What its times count from."""
    begin_s: float
    end_s: float
    boot_utc_us: int | None
    modes: list[ModeChange]
    notices: list[Notice]
    mission: list[MissionItem]
    reached: list[WaypointReached]
    parameters: dict[str, float]
    """The last value of each."""
    parameter_defaults: dict[str, float | None] | None
    """Of those that are not at their default. None where the log does not tell."""
    parameter_records: list[list[int | float] | None]
    """File, offset and length of each first value, in the order of `parameters`."""
    parameter_changes: list[ParameterChange]
    identity: Identity
