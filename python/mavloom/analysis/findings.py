"""What the analyser finds, and the records that it quotes. Times are seconds in the session."""

from typing import Literal

from mavloom.analysis.json_object import JsonObject

RuleState = Literal["triggered", "clear", "unassessable", "not_applicable"]


class Span(JsonObject):
    """A stretch of time."""

    begin_s: float
    end_s: float


class RecordLocation(JsonObject):
    """Where a record lies, in bytes of the unpacked log."""

    file: int
    """An index of `Report.files`."""
    offset: int
    length: int


class Evidence(JsonObject):
    """One value of one record. `Log.record_at(offset)` gives that record."""

    _shown = ("message", "field", "value", "text", "time_s", "offset")

    offset: int
    length: int
    file: int
    """An index of `Report.files`."""
    message: str
    field: str
    value: float | None
    """None if it quotes a text."""
    text: str | None
    time_s: float


class Finding(JsonObject):
    """A time in which a rule's condition held, or a moment at which the autopilot reported it."""

    _shown = ("begin_s", "end_s", "peak", "symptom")

    begin_s: float
    end_s: float
    peak: float | None
    """The signal's worst value. None for a report of the autopilot."""
    symptom: bool
    """It began after a loss of control or an impact."""
    evidence: list[Evidence]


class Rule(JsonObject):
    """What one rule found. Only the state "clear" says that nothing was wrong."""

    _shown = ("id", "instance", "state", "reason")

    id: str
    instance: int = 0
    """Of the sensor that was judged: 0 is the first, or the one in use."""
    title: str
    state: RuleState
    reason: str
    needs: str | None
    """If it is unassessable: what to log to settle it."""
    signal: str | None
    """The id of the signal that it judges."""
    unit: str
    fault: Literal["above", "below"]
    threshold: float | None
    hold_s: float
    source: str
    """Where the threshold comes from."""
    assessed: list[Span]
    unassessed: list[Span]
    findings: list[Finding]
    evidence: list[Evidence]


class Argument(JsonObject):
    """One thing that speaks for or against a cause."""

    _shown = ("text", "rule")

    text: str
    rule: str | None
    instance: int = 0
    evidence: list[Evidence]


class Cause(JsonObject):
    """A cause, or a warning."""

    _shown = ("kind", "motor", "onset_s", "confidence", "summary")

    kind: str
    """Such as "motor", "vibration", "compass", "gps", "battery" or "unknown"."""
    motor: int | None
    """From 1, as the autopilot counts. None if the log cannot tell."""
    flight: int
    """An index of `Report.flights`."""
    confidence: Literal["possible", "likely"]
    summary: str
    onset_boot_ms: int | None
    onset_s: float
    onset_uncertainty_s: float
    """It may have begun this much earlier."""
    ties_with_next: bool
    check: str
    """What to do about it before the next flight."""
    for_: list[Argument]
    against: list[Argument]
    evidence: list[Evidence]


class Figure(JsonObject):
    """One number that describes a flight, to compare it with others."""

    _shown = ("name", "instance", "value", "unit", "scale")

    name: str
    instance: int | None
    """A motor, from 1, or a battery, from 0."""
    value: float
    unit: str
    scale: str | None
    """Values of one name can be compared only if this is equal too."""
    source: str
    """The message and field that it mainly comes from."""
    basis_s: float
    """How much of the flight lies behind it."""
    evidence: list[Evidence]
