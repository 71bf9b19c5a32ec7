"""A report's flights, with their signals as arrays."""

import datetime
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mavloom import _core
from mavloom.analysis.findings import Cause, Figure, RecordLocation, Rule, Span
from mavloom.analysis.json_object import JsonObject
from mavloom.errors import MissingKeyError

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


class Phase(JsonObject):
    """A part of a flight, such as "takeoff", "airborne" or "upset"."""

    kind: str
    begin_s: float
    end_s: float


class Signal(JsonObject):
    """A value over time, with the same id and unit whatever the autopilot and format."""

    _shown = ("id", "instance", "unit", "message", "count")

    id: str
    instance: int = 0
    """Tells sensors of one kind apart: 0 is the first, or the one in use."""
    unit: str
    file: int
    message: str
    """The type of the records that its points come from."""
    fields: list[str]
    sensor: int
    count: int

    def __init__(self, json: dict[str, Any], read_columns: Callable[[], dict[str, Any]]) -> None:
        super().__init__(json)
        self._read_columns = read_columns

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        return self._read_columns()

    @property
    def time_s(self) -> NDArray[np.float64]:
        """The time of each point, on its session's clock."""
        return self._columns["time_s"]

    @property
    def value(self) -> NDArray[np.float64]:
        """The value of each point. It is NaN where the record gave no usable reading."""
        return self._columns["value"]

    @property
    def offset(self) -> NDArray[np.int64]:
        """Where each point's record lies in the log."""
        return self._columns["offset"]

    @property
    def length(self) -> NDArray[np.uint32]:
        """The length of each point's record, in bytes."""
        return self._columns["length"]


def find_rule(rules: list[Rule], id: str, instance: int) -> Rule:
    """The rule with that id and instance."""
    for rule in rules:
        if rule.id == id and rule.instance == instance:
            return rule
    raise MissingKeyError(f"there is no rule {id!r} of instance {instance}: `rules` lists them")


class Flight(JsonObject):
    """The time from one arming to the next disarming, or to the end of the records."""

    _shown = ("outcome", "armed", "flown_s")

    session: int
    """An index of `Report.sessions`."""
    flew: bool
    start_seen: bool
    end_seen: bool
    outcome: str
    """Such as "not_flown", "uneventful", "failsafe", "loss_of_control" or "impact"."""
    story: str
    not_examined: list[str]
    """The parts on which the log says nothing."""
    armed: Span
    watched: Span
    """All the time that it may have been flying."""
    phases: list[Phase]
    causes: list[Cause]
    warnings: list[Cause]
    rules: list[Rule]
    flown_s: float
    start_utc_us: int | None
    record: RecordLocation | None
    """A record from the time of arming."""
    figures: list[Figure]
    """Only those that the log supports."""

    def __init__(self, json: dict[str, Any], report: _core.Report, index: int) -> None:
        super().__init__(json)
        self._signal_columns = partial(report.signal_columns, index)

    @cached_property
    def signals(self) -> list[Signal]:
        """The signals that the rules judged."""
        return [
            Signal(json, partial(self._signal_columns, index))
            for index, json in enumerate(self._json["signals"])
        ]

    @property
    def start_utc(self) -> datetime.datetime | None:
        """When it was armed, if the log has a date."""
        if self.start_utc_us is None:
            return None
        return _EPOCH + datetime.timedelta(microseconds=self.start_utc_us)

    def signal(self, id: str, instance: int = 0) -> Signal:
        """The signal with that id, such as "vibration". It raises `KeyError` if there is none."""
        for signal in self.signals:
            if signal.id == id and signal.instance == instance:
                return signal
        ids = ", ".join(dict.fromkeys(signal.id for signal in self.signals))
        raise MissingKeyError(f"the flight has no signal {id!r} of instance {instance}, only {ids}")

    def rule(self, id: str, instance: int = 0) -> Rule:
        """What the rule with that id found. It raises `KeyError` if there is none."""
        return find_rule(self.rules, id, instance)

    def figure(self, name: str, instance: int | None = None) -> Figure | None:
        """The figure with that name, or None if the log does not support it.

        Without `instance`, it is that of the first motor or battery.
        """
        for figure in self.figures:
            if figure.name == name and instance in (None, figure.instance):
                return figure
        return None
