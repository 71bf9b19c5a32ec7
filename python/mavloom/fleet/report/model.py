"""What a fleet's report consists of."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import numpy as np
from numpy.typing import NDArray

FindingKind = Literal["cause", "drift", "step", "standout"]
TrendState = Literal[
    "attention",
    "steady",
    "higher",
    "too_scattered",
    "too_few_flights",
    "not_measured",
    "not_measured_lately",
]
Ordering = Literal["date", "date_and_name", "dated_only", "name"]


@dataclass(frozen=True)
class Flight:
    """One time that an aircraft was armed."""

    path: str
    flight: int
    """Its place within its log, from 0."""
    start_utc: datetime | None
    armed_s: float
    airborne_s: float | None
    flew: bool
    byte_offset: int | None


@dataclass(frozen=True)
class Cause:
    """The first cause that the analyser gave for a flight."""

    kind: str
    motor: int | None
    summary: str
    flight: Flight
    byte_offset: int | None


@dataclass(frozen=True, eq=False)
class Series:
    """The values of one figure that are on one scale, in the order of their flights."""

    name: str
    instance: int | None
    scale: str | None
    motors: int | None
    """How many motors the aircraft had, since a rebuilt one is on another scale."""
    positions: NDArray[np.int64] = field(repr=False)
    """For each value, its flight's place in `Aircraft.flights`."""
    values: NDArray[np.float64] = field(repr=False)
    byte_offsets: NDArray[np.int64] = field(repr=False)


@dataclass(frozen=True)
class Finding:
    """Something in an aircraft's history that its owner should know."""

    aircraft: str
    kind: FindingKind
    """A cause in its last flight, a gradual or a sudden lasting rise, or one unusual flight."""
    figure: str | None
    """It is None for a cause."""
    motor: int | None
    """It is set only if the figures single one out."""
    needs_attention: bool
    """It is false for what lies further back in the history."""
    text: str
    advice: str
    usual: float | None
    value: float | None
    unit: str | None
    flights: int
    """How many flights it spans, of which `path` holds the last."""
    path: str
    flight: int
    byte_offset: int | None
    start_utc: datetime | None
    first_path: str
    """The log of the first flight that it spans."""
    positions: tuple[int, int] = field(repr=False)
    """The places of its first and last flight in `Aircraft.flights`."""


@dataclass(frozen=True)
class Trend:
    """What is known of one figure of one aircraft."""

    figure: str
    state: TrendState
    flights: int
    """How many flights on the latest scale have this figure."""
    flights_on_other_scales: int
    least_rise_percent: float | None
    """About the least drift that would have been found. It is None with too few flights."""
    change_percent: float | None
    """How far the last flights lie above the earlier ones. It is None for the motors too."""
    series: tuple[Series, ...] = field(repr=False)
    """Those on the latest scale."""


@dataclass(frozen=True)
class Aircraft:
    """One aircraft's history, and what was found in it."""

    name: str
    is_identified: bool
    """If false, this stands for all the logs that name no aircraft, and it has no trends."""
    description: str
    ordering: Ordering
    flights: tuple[Flight, ...] = field(repr=False)
    """They are in order, and include runs on the ground. A flight in two logs is here once."""
    causes: tuple[Cause, ...] = field(repr=False)
    trends: tuple[Trend, ...] = field(repr=False, default=())
    findings: tuple[Finding, ...] = field(repr=False, default=())

    @property
    def flights_flown(self) -> int:
        """How many times it left the ground."""
        return sum(flight.flew for flight in self.flights)

    @property
    def hours(self) -> float:
        """The hours that its logs show it in the air."""
        return sum(flight.airborne_s or 0 for flight in self.flights) / 3600

    @property
    def last_flown_utc(self) -> datetime | None:
        """When the latest of its dated flights began."""
        return max((f.start_utc for f in self.flights if f.flew and f.start_utc), default=None)

    @property
    def state(self) -> Literal["attention", "steady", "partly_judged", "not_judged"]:
        """It is "steady" only if every figure was judged, and nothing needs attention."""
        if any(finding.needs_attention for finding in self.findings):
            return "attention"
        steady = [trend.state == "steady" for trend in self.trends]
        if not any(steady):
            return "not_judged"
        return "steady" if all(steady) else "partly_judged"
