"""The part of the page that shows one aircraft: its charts, causes and findings."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mavloom.fleet.report.charts import Line, draw_chart
from mavloom.fleet.report.markup import folded, more_words, shown, source_html
from mavloom.fleet.report.measures import MEASURES
from mavloom.fleet.report.model import Aircraft, Finding, Trend
from mavloom.fleet.report.motors import BALANCE, YAW, list_motors, split_by_spin
from mavloom.fleet.report.ordering import ORDERING_WORDS
from mavloom.fleet.report.words import (
    TITLES,
    UNIDENTIFIED_HINT,
    counted,
    duration_words,
    trend_words,
)

MAX_LISTED = 10
"""An aircraft's section lists this many findings, and as many causes."""

_BALANCE_RANGE_PERCENT = (-4, 4)
_SPIN_RANGE_PERCENT = (-2, 2)
_HEADROOM = 1.25
_CAUSES_AT_FIRST = 2


def aircraft_section(aircraft: Aircraft, anchor: str, is_open: bool) -> str:
    """A section that opens without a script."""
    flown = aircraft.flights_flown
    facts = [counted(flown, "flight"), f"{duration_words(aircraft.hours)} in the air"]
    if ground_runs := len(aircraft.flights) - flown:
        facts.append(f"{counted(ground_runs, 'time')} armed without a flight seen")
    if aircraft.description:
        facts.append(shown(aircraft.description))
    findings = [finding for finding in aircraft.findings if finding.kind != "cause"]
    cards = [card for trend in aircraft.trends for card in _trend_cards(aircraft, trend)]
    note = ORDERING_WORDS[aircraft.ordering] if aircraft.is_identified else UNIDENTIFIED_HINT
    return (
        f'<details class="aircraft"{" open" if is_open else ""}><summary>'
        f"<h3>{shown(aircraft.name)}</h3>{state_badge(aircraft)}"
        f'<span class="facts">{" · ".join(facts)}</span></summary>'
        f'<div class="body" id="{anchor}">{_findings_list(findings)}'
        f'<div class="cards">{"".join(cards)}{_causes_card(aircraft)}</div>'
        f'<p class="note">{note}</p></div></details>'
    )


def state_badge(aircraft: Aircraft) -> str:
    """The aircraft's state, in words and colour."""
    words = {
        "attention": "Needs attention",
        "steady": "Steady",
        "partly_judged": "Partly judged",
        "not_judged": "Not judged",
    }[aircraft.state]
    return f'<span class="badge {aircraft.state}">{words}</span>'


def _findings_list(findings: Sequence[Finding]) -> str:
    items = "".join(
        f'<li class="{"now" if each.needs_attention else "past"}">{shown(each.text)}'
        f"{source_html(each.path, each.byte_offset, each.start_utc)}</li>"
        for each in findings[:MAX_LISTED]
    )
    more = more_words(len(findings) - MAX_LISTED, "finding")
    return f'<ul class="listed">{items}</ul>{more}' if items else ""


def _card(title: str, unit: str, state: str, content: str) -> str:
    return (
        f'<section class="card"><header><h4>{title} <small>{unit}</small></h4>{state}</header>'
        f"{content}</section>"
    )


def _trend_cards(aircraft: Aircraft, trend: Trend) -> list[str]:
    title = TITLES[trend.figure]
    state = f'<span class="state {trend.state}">{trend_words(trend)}</span>'
    own = [series for series in trend.series if series.name == trend.figure]
    if not own:
        empty = '<p class="empty">No flight has this figure, so nothing is known of it.</p>'
        return [_card(title, "", state, empty)]
    findings = [finding for finding in aircraft.findings if finding.figure == trend.figure]
    note = ""
    if others := trend.flights_on_other_scales:
        note = f'<p class="note">Not drawn: {counted(others, "flight")} on another scale.</p>'
    if trend.figure != BALANCE:
        measure = MEASURES[trend.figure]
        lines = [
            Line(
                f"Pack {(each.instance or 0) + 1}" if len(own) > 1 else "",
                each.positions,
                each.values * measure.shown_factor,
            )
            for each in own
        ]
        least = (0, _HEADROOM * float(np.median(lines[0].values)))
        chart = draw_chart(aircraft, title, lines, findings, least)
        return [_card(title, measure.shown_unit.strip(), state, chart + note)]

    lines = [Line(f"Motor {s.instance}", s.positions, s.values, s.instance) for s in own]
    chart = draw_chart(aircraft, title, lines, findings, _BALANCE_RANGE_PERCENT)
    cards = [_card(title, "%", state, chart + note)]
    yaw = [series for series in trend.series if series.name == YAW]
    if groups := yaw and split_by_spin(yaw):
        title = "Balance by spin"
        lines = [
            Line(f"Motors {list_motors(motors)}", series.positions, series.values)
            for motors, series in groups
        ]
        chart = draw_chart(aircraft, title, lines, findings, _SPIN_RANGE_PERCENT)
        meaning = '<span class="state">A weak motor moves it, and a load does not</span>'
        cards.append(_card(title, "%", meaning, chart))
    return cards


def _causes_card(aircraft: Aircraft) -> str:
    if not aircraft.causes:
        return _card("Causes", "", "", '<p class="empty">The analyser gave no cause.</p>')
    kinds = Counter(cause.kind for cause in aircraft.causes).most_common()
    chips = "".join(f'<span class="badge">{n:,} &times; {shown(kind)}</span>' for kind, n in kinds)
    items = [
        f"<li>{shown(cause.summary)}"
        f"{source_html(cause.flight.path, cause.byte_offset, cause.flight.start_utc)}</li>"
        for cause in aircraft.causes[: -MAX_LISTED - 1 : -1]
    ]
    more = more_words(len(aircraft.causes) - MAX_LISTED, "cause", "the table 'causes'")
    listed = folded(items, _CAUSES_AT_FIRST, "ul", "causes")
    content = f'<p class="chips">{chips}</p>{listed}{more}'
    return _card("Causes", "the first of each flight, latest first", "", content)
