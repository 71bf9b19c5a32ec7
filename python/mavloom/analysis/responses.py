"""How each rate loop answers a step of its target. A response of 1 is the demand."""

import json
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mavloom import _core
from mavloom.analysis.inputs import LogLike, check_index, named_reader
from mavloom.analysis.json_object import JsonObject
from mavloom.dialect import DialectLike

Trust = Literal["poor", "fair", "good"]


class Loop(JsonObject):
    """One rate loop, for the time in which it flew with one set of gains."""

    axis: Literal["roll", "pitch", "yaw"]
    actuators: Literal["rotors", "surfaces", "steering", "thrusters"]
    session: int
    flights: list[int]
    spans: list[tuple[float, float]]
    gains: dict[str, float]
    target: str | None
    """The field that was read, as is the next."""
    measured: str | None
    degrees_per_unit: float | None
    sample_hz: float | None


class TrustCheck(JsonObject):
    """One of the things on which a response's trust rests."""

    id: str
    trust: Trust
    text: str


class Curve(JsonObject):
    """The response after the step. The band from `low` to `high` is a 95% interval."""

    time_s: NDArray[np.float64]
    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


class StepResponse(Loop):
    """A loop's answer to a step, as estimated from the flight."""

    _shown = ("axis", "rise_s", "peak", "settling_s", "trust")

    rise_s: float | None
    """From the step to 90% of the demand. None if the curve ends before that."""
    peak: float
    earliest_rise_s: float | None
    latest_rise_s: float | None
    peak_error: float
    peak_s: float
    overshoot_percent: float
    settling_s: float | None
    """From when on it stays within 10% of the demand."""
    fit: float
    """The share of the rate's variance that the response explains."""
    excited_hz: float
    trust: Trust
    checks: list[TrustCheck]
    advice: str | None
    used: list[tuple[float, float]]
    curve: Curve


class RefusedResponse(Loop):
    """A loop for which the log supports no response."""

    _shown = ("axis", "obstacle", "reason")

    obstacle: str
    """Such as "not_logged", "too_slow" or "no_movement"."""
    reason: str
    advice: str


class Responses(JsonObject):
    """What `response` found. Its attributes are the keys of `mavloom log response --json`."""

    axes: list[StepResponse]
    refused: list[RefusedResponse]

    def __init__(self, line: str, text: str) -> None:
        super().__init__(json.loads(line))
        self._line, self._text = line, text

    def to_json(self) -> str:
        """The line that `mavloom log response --json` prints."""
        return self._line

    def __str__(self) -> str:
        return self._text.rstrip("\n")


def response(
    log: LogLike,
    *,
    flight: int | None = None,
    span: tuple[float, float] | None = None,
    dialect: DialectLike = None,
) -> Responses:
    """Estimates the step response of each rate loop, or says why the log supports none.

    Args:
        log: A path, a log's bytes, or an open `Log`.
        flight: An index of `Report.flights`. By default, flights with the same gains go together.
        span: From and to, in seconds of each session.
        dialect: Your own message definitions, for a tlog.
    """
    check_index("flight", flight)
    return Responses(*_core.response(named_reader(log, dialect), flight, span))
