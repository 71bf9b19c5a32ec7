"""Judges one aircraft's history."""

from collections.abc import Sequence
from dataclasses import replace

from mavloom.fleet.report.findings import RECENT_FLIGHTS, findings_of_causes, flights_since
from mavloom.fleet.report.history import UNIDENTIFIED
from mavloom.fleet.report.measures import (
    MEASURES,
    judge_measure,
    latest_change_percent,
    least_measure_rise_percent,
)
from mavloom.fleet.report.model import Aircraft, Finding, Series, Trend, TrendState
from mavloom.fleet.report.motors import (
    BALANCE,
    GRADUAL_FLOOR_PERCENT,
    TILT,
    YAW,
    judge_motors,
    least_motor_rise_percent,
)
from mavloom.fleet.report.statistics import MIN_FLIGHTS

FIGURES = {BALANCE: (BALANCE, TILT, YAW), **{name: (name,) for name in MEASURES}}
"""Each trend, and the store's figures that it needs."""
MOST_HIDDEN_FLOORS = 3
"""A figure is not steady if its scatter could hide this many times the least drift that matters."""


def judge_aircraft(aircraft: Aircraft, series: Sequence[Series]) -> Aircraft:
    """Gives the aircraft its trends and findings."""
    findings = findings_of_causes(aircraft)
    trends = []
    for figure, names in FIGURES.items() if aircraft.is_identified else ():
        trend, found = _judge_trend(aircraft, figure, [s for s in series if s.name in names])
        trends.append(trend)
        findings += found
    findings.sort(key=lambda finding: (urgency_of(finding), -finding.positions[1]))
    return replace(aircraft, trends=tuple(trends), findings=tuple(findings))


def urgency_of(finding: Finding) -> tuple[bool, ...]:
    """A key that sorts first what may bring an aircraft down and is not yet known to its owner."""
    return (
        not finding.needs_attention,
        finding.aircraft == UNIDENTIFIED,
        finding.figure != BALANCE,
        finding.kind == "standout",
        finding.kind == "cause",
    )


def _judge_trend(
    aircraft: Aircraft, figure: str, series: Sequence[Series]
) -> tuple[Trend, list[Finding]]:
    scales: dict[tuple[str | None, int | None], list[Series]] = {}
    for each in series:
        scales.setdefault((each.scale, each.motors), []).append(each)
    # A scale's main series is the figure itself, and of several packs the one measured most often.
    judged = [
        (max(own, key=lambda each: len(each.values)), group)
        for group in scales.values()
        if (own := [each for each in group if each.name == figure])
    ]
    if not judged:
        return Trend(figure, "not_measured", 0, 0, None, None, ()), []

    findings: list[Finding] = []
    for main, group in judged:
        if figure == BALANCE:
            found = judge_motors(aircraft, group)
        else:
            found = [finding for each in group for finding in judge_measure(aircraft, each)]
        # After a change of autopilot or frame, a long enough history on the new scale decides.
        if any((other.positions > main.positions[-1]).sum() >= MIN_FLIGHTS for other, _ in judged):
            found = [replace(finding, needs_attention=False) for finding in found]
        findings += found

    def preference(main: Series) -> tuple[bool, bool, int]:
        is_current = flights_since(aircraft, main.positions[-1]) < RECENT_FLIGHTS
        return is_current, is_current and len(main.values) >= MIN_FLIGHTS, main.positions[-1]

    main, group = max(judged, key=lambda each: preference(each[0]))
    state, least, change = _state_of(aircraft, main, group)
    if any(finding.needs_attention for finding in findings):
        state = "attention"
    others = sum(len(other.values) for other, _ in judged if other is not main)
    return Trend(figure, state, len(main.values), others, least, change, tuple(group)), findings


def _state_of(
    aircraft: Aircraft, main: Series, group: Sequence[Series]
) -> tuple[TrendState, float | None, float | None]:
    """A trend's state if it has no finding, the least rise that would show, and its change."""
    if len(main.values) < MIN_FLIGHTS:
        return "too_few_flights", None, None
    if main.name == BALANCE:
        floor, least, change = GRADUAL_FLOOR_PERCENT, least_motor_rise_percent(group), None
    else:
        floor = 100 * (MEASURES[main.name].gradual_ratio - 1)
        least, change = least_measure_rise_percent(main), round(latest_change_percent(main), 1)
    state: TrendState = "steady"
    if flights_since(aircraft, main.positions[-1]) >= RECENT_FLIGHTS:
        state = "not_measured_lately"
    elif change is not None and change >= floor:
        state = "higher"
    elif least > MOST_HIDDEN_FLOORS * floor:
        state = "too_scattered"
    return state, round(least, 1), change
