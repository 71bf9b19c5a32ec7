"""Vibration by frequency."""

import json
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mavloom import _core
from mavloom.analysis.inputs import LogLike, check_index, named_reader
from mavloom.analysis.json_object import JsonObject
from mavloom.dialect import DialectLike

Sensor = Literal["gyro", "accel"]
FilterStage = Literal["before", "after", "unknown"]

_AXIS_COUNT = 3


class SegmentRecord(JsonObject):
    """The record that begins about a second of samples, and its time in seconds."""

    offset: int
    length: int
    t: float


class Peak(JsonObject):
    """A frequency at which one axis of a sensor shakes."""

    _shown = ("sensor", "instance", "axis", "hz", "amplitude", "kind")

    sensor: Sensor
    instance: int
    axis: Literal["x", "y", "z"]
    hz: float
    low_hz: float
    high_hz: float
    amplitude: float
    """That of a steady sine with the same power, in rad/s or m/s^2."""
    prominence_db: float
    filters: FilterStage
    """Whether the samples were taken before or after the autopilot's filters."""
    kind: str
    """Such as "motor", "harmonic", "resonance" or "unidentified"."""
    order: int | None
    reason: str
    spectrum: int
    """An index of `Spectra.spectra`."""
    record: SegmentRecord
    """Where it is strongest."""


class NotchSetting(JsonObject):
    """A parameter's proposed value, and its present one."""

    name: str
    value: float
    present: float | None


class Notch(JsonObject):
    """A proposed notch filter."""

    reason: str
    settings: list[NotchSetting]


class Spectrum(JsonObject):
    """The mean spectrum of one sensor, before or after the autopilot's filters."""

    _shown = ("sensor", "instance", "filters", "message", "rate_hz")

    sensor: Sensor
    instance: int
    filters: FilterStage
    message: str
    unit: str
    rate_hz: float
    resolution_hz: float
    segments: int
    sampled_s: float
    has_throttle: bool
    has_motor_speed: bool
    folding: str | None
    """Why vibration from above half the rate may appear anywhere in it, if it may."""

    def __init__(self, json: dict[str, Any], density: NDArray[np.float32]) -> None:
        super().__init__(json)
        self._density = density.reshape(_AXIS_COUNT, -1)

    @property
    def density(self) -> NDArray[np.float32]:
        """The one-sided power density in `unit` squared for each Hz, with rows for x, y and z."""
        return self._density

    @property
    def hz(self) -> NDArray[np.float64]:
        """The frequency of each column of `density`."""
        return np.arange(self._density.shape[1], dtype=np.float64) * self.resolution_hz


class Spectra(JsonObject):
    """What `spectrum` found. Its attributes are the keys of `mavloom log spectrum --json`."""

    _shown = ("period", "spectra", "limitation")

    peaks: list[Peak]
    """Strongest first."""
    doubtful_peaks: list[Peak]
    """These may have folded down from above half the rate, so their frequency may be false."""
    notches: list[Notch]
    no_notch_reason: str | None
    limitation: str | None
    """Why the log cannot show the gyro's vibration, or only doubtfully."""
    advice: str | None
    session: int
    period: Literal["chosen", "flying", "armed", "logged"]
    spans: list[tuple[float, float]]

    def __init__(self, line: str, text: str, densities: list[NDArray[np.float32]]) -> None:
        super().__init__(json.loads(line))
        self._line, self._text, self._densities = line, text, densities

    @cached_property
    def spectra(self) -> list[Spectrum]:
        """The best source for each sensor and stage. Gyros come first."""
        pairs = zip(self._json["spectra"], self._densities, strict=True)
        return [Spectrum(each, density) for each, density in pairs]

    def to_json(self) -> str:
        """The line that `mavloom log spectrum --json` prints."""
        return self._line

    def __str__(self) -> str:
        return self._text.rstrip("\n")


def spectrum(
    log: LogLike,
    *,
    flight: int | None = None,
    session: int | None = None,
    span: tuple[float, float] | None = None,
    dialect: DialectLike = None,
) -> Spectra:
    """Measures the vibration of a log's gyros and accelerometers, and proposes notch filters.

    A log without fast samples is no error: the result's `limitation` says why it has no spectra.

    Args:
        log: A path, a log's bytes, or an open `Log`.
        flight: An index of `Report.flights`. By default, all flights of the session.
        session: An index of `Report.sessions`. By default, the one with most samples in flight.
        span: From and to, in seconds of the session, in the air or not.
        dialect: Your own message definitions, for a tlog.
    """
    check_index("flight", flight)
    check_index("session", session)
    return Spectra(*_core.spectrum(named_reader(log, dialect), session, flight, span))
