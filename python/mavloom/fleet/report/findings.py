"""Ties what was found in a series to its flights, logs and offsets."""

from typing import NamedTuple

from mavloom.fleet.report.model import Aircraft, Finding, FindingKind, Series
from mavloom.fleet.report.statistics import Rise

RECENT_FLIGHTS = 5
"""A flight that stands out needs attention while it is among this many of the latest."""


class Wording(NamedTuple):
    """What a finding says, and its numbers."""

    text: str
    advice: str
    usual: float
    value: float
    unit: str
    motor: int | None = None


def flights_since(aircraft: Aircraft, position: int) -> int:
    """How many times the aircraft flew after the flight at this position."""
    return sum(flight.flew for flight in aircraft.flights[position + 1 :])


def finding_of_rise(aircraft: Aircraft, series: Series, rise: Rise, wording: Wording) -> Finding:
    """A lasting rise, which leads to the latest flight that has the figure."""
    kind: FindingKind = "drift" if rise.is_gradual else "step"
    return _finding(aircraft, series, kind, (rise.onset, len(series.values) - 1), wording, True)


def finding_of_standout(aircraft: Aircraft, series: Series, at: int, wording: Wording) -> Finding:
    """One unusual flight, at this position of the series."""
    is_recent = (
        len(series.values) - at <= RECENT_FLIGHTS
        and flights_since(aircraft, series.positions[at]) < RECENT_FLIGHTS
    )
    return _finding(aircraft, series, "standout", (at, at), wording, is_recent)


def findings_of_causes(aircraft: Aircraft) -> list[Finding]:
    """The causes since which the aircraft has not flown. In unidentified logs, that is unknown."""
    latest = max((i for i, flight in enumerate(aircraft.flights) if flight.flew), default=0)
    position_of = {id(flight): i for i, flight in enumerate(aircraft.flights)}
    findings = []
    for cause in aircraft.causes:
        flight = cause.flight
        position = position_of[id(flight)]
        if not aircraft.is_identified:
            when = "In a flight"
        elif position >= latest:
            when = "In its last flight" if flight.flew else "In a run on the ground"
        elif aircraft.ordering == "dated_only" and not flight.start_utc:
            when = "In a flight without a date, which may be its last"
        else:
            continue
        findings.append(
            Finding(
                aircraft=aircraft.name,
                kind="cause",
                figure=None,
                motor=cause.motor,
                needs_attention=True,
                text=f"{when}: {cause.summary.removesuffix('.')}.",
                advice="For the evidence, give this log to 'mavloom analyze'.",
                usual=None,
                value=None,
                unit=None,
                flights=1,
                path=flight.path,
                flight=flight.flight,
                byte_offset=flight.byte_offset if cause.byte_offset is None else cause.byte_offset,
                start_utc=flight.start_utc,
                first_path=flight.path,
                positions=(position, position),
            )
        )
    return findings


def _finding(
    aircraft: Aircraft,
    series: Series,
    kind: FindingKind,
    span: tuple[int, int],
    wording: Wording,
    needs_attention: bool,
) -> Finding:
    first, last = (int(series.positions[at]) for at in span)
    flight = aircraft.flights[last]
    return Finding(
        aircraft=aircraft.name,
        kind=kind,
        figure=series.name,
        needs_attention=needs_attention,
        flights=span[1] - span[0] + 1,
        path=flight.path,
        flight=flight.flight,
        byte_offset=int(series.byte_offsets[span[1]]),
        start_utc=flight.start_utc,
        first_path=aircraft.flights[first].path,
        positions=(first, last),
        **wording._asdict(),
    )
