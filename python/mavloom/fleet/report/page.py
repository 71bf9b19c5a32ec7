"""The report's page: what needs attention, a table of the fleet, and each aircraft's section."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from mavloom.fleet.report import motors
from mavloom.fleet.report.aircraft_section import aircraft_section, state_badge
from mavloom.fleet.report.markup import folded, more_words, shown, source_html
from mavloom.fleet.report.measures import MEASURES
from mavloom.fleet.report.model import Aircraft, Finding, Trend
from mavloom.fleet.report.statistics import (
    HORIZON_FLIGHTS,
    LINE_FLIGHTS,
    MIN_FLIGHTS,
    RISE_ERRORS,
    STANDOUT_SCATTERS,
)
from mavloom.fleet.report.words import TITLES, caveats, duration_words, headline, trend_words

MAX_FINDINGS = 200
MAX_ROWS = 5000
MAX_SECTIONS = 500

_FINDINGS_AT_FIRST = 6
_EARLIER_AT_FIRST = 3
_MOST_OPEN_SECTIONS = 5
_LEVEL_FLIGHTS = 3
_KINDS = {"cause": "Cause", "drift": "Drift", "step": "Lasting jump", "standout": "Unusual flight"}


def render_page(aircraft: Sequence[Aircraft], findings: Sequence[Finding], unread_logs: int) -> str:
    """The whole document. `aircraft` and `findings` are in order of urgency."""
    detailed = aircraft[:MAX_SECTIONS]
    anchors = {each.name: f"aircraft-{i + 1}" for i, each in enumerate(detailed)}
    sections = "".join(
        aircraft_section(
            each,
            f"aircraft-{i + 1}",
            i < _MOST_OPEN_SECTIONS
            and (each.state == "attention" or len(aircraft) <= _MOST_OPEN_SECTIONS),
        )
        for i, each in enumerate(detailed)
    )
    urgent = [finding for finding in findings if finding.needs_attention]
    earlier = [finding for finding in findings if not finding.needs_attention]
    body = _header(aircraft, findings, unread_logs)
    if urgent:
        body += "<h2>Needs attention</h2>" + _finding_cards(urgent, anchors, _FINDINGS_AT_FIRST)
    if earlier:
        body += "<h2>Stood out earlier</h2>"
        body += _finding_cards(earlier, anchors, _EARLIER_AT_FIRST)
    if aircraft:
        body += f"<h2>The fleet</h2>{_table(aircraft, anchors)}<h2>Each aircraft</h2>{sections}"
        body += more_words(len(aircraft) - MAX_SECTIONS, "section")
    folder = files("mavloom.fleet.report")
    style = "".join((folder / name).read_text("utf-8") for name in ("colours.css", "page.css"))
    # The command line knows a page that it may replace by its title.
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>Fleet report</title><style>\n{style}</style></head>\n"
        f"<body><main>{body}{_method()}</main></body></html>\n"
    )


def _header(aircraft: Sequence[Aircraft], findings: Sequence[Finding], unread_logs: int) -> str:
    dates = [date for each in aircraft if (date := each.last_flown_utc)]
    until = f" · flights up to {max(dates):%Y-%m-%d}" if dates else ""
    totals = {
        "Aircraft": f"{sum(each.is_identified for each in aircraft):,}",
        "Flights": f"{sum(each.flights_flown for each in aircraft):,}",
        "In the air": duration_words(sum(each.hours for each in aircraft)),
        "Causes found": f"{sum(len(each.causes) for each in aircraft):,}",
    }
    tiles = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in totals.items())
    notes = "".join(f'<p class="note">{each}</p>' for each in caveats(aircraft, unread_logs))
    return (
        f'<header class="top"><div><p class="brand">mavloom fleet report{until}</p>'
        f"<h1>{headline(aircraft, findings)}</h1>{notes}</div><dl>{tiles}</dl></header>"
    )


def _link(name: str, anchors: dict[str, str]) -> str:
    return f'<a href="#{anchors[name]}">{shown(name)}</a>' if name in anchors else shown(name)


def _finding_cards(findings: Sequence[Finding], anchors: dict[str, str], at_first: int) -> str:
    cards = []
    for each in findings[:MAX_FINDINGS]:
        motor = f' data-motor="{each.motor}"' if each.motor else ""
        title = f"{TITLES[each.figure]} · " if each.figure else ""
        advice = f'<p class="advice">{shown(each.advice)}</p>' if each.needs_attention else ""
        cards.append(
            f'<article class="finding {"now" if each.needs_attention else "past"}" '
            f'data-finding="{each.kind}"{motor}><header><h3>{_link(each.aircraft, anchors)}</h3>'
            f'<span class="kind">{title}{_KINDS[each.kind]}</span></header>'
            f"<p>{shown(each.text)}</p>{advice}"
            f"{source_html(each.path, each.byte_offset, each.start_utc)}</article>"
        )
    html = folded(cards, at_first, "div", "findings")
    return html + more_words(len(findings) - MAX_FINDINGS, "finding")


def _table(aircraft: Sequence[Aircraft], anchors: dict[str, str]) -> str:
    wide = ["Causes", "Last flight", *TITLES.values()]
    head = '<th>Aircraft</th><th>State</th><th class="n">Flights</th><th class="n">In the air</th>'
    head += "".join(f'<th class="n wide">{title}</th>' for title in wide)
    rows = []
    for each in aircraft[:MAX_ROWS]:
        last = each.last_flown_utc
        trends = "".join(_trend_cell(trend, each.findings) for trend in each.trends)
        trends = trends or f'<td class="wide" colspan="{len(TITLES)}"></td>'
        rows.append(
            f"<tr><th>{_link(each.name, anchors)}</th><td>{state_badge(each)}</td>"
            f'<td class="n">{each.flights_flown:,}</td>'
            f'<td class="n">{duration_words(each.hours)}</td>'
            f'<td class="n wide">{len(each.causes):,}</td>'
            f'<td class="n wide">{last.date() if last else "no date"}</td>{trends}</tr>'
        )
    return (
        f'<div class="table"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
        f'<p class="note wide">Each figure is the median of the last {_LEVEL_FLIGHTS} flights, or '
        "the value that needs attention. The balance is that of the motor which works hardest. "
        "One in italics was not judged, and one in amber is higher than it was. "
        "ArduPilot's and PX4's vibration and throttle are on different scales.</p>"
        + more_words(len(aircraft) - MAX_ROWS, "row")
    )


def _trend_cell(trend: Trend, findings: Sequence[Finding]) -> str:
    levels = [
        float(np.median(series.values[-_LEVEL_FLIGHTS:]))
        for series in trend.series
        if series.name == trend.figure
    ]
    levels += [
        each.value
        for each in findings
        if each.figure == trend.figure and each.needs_attention and each.value is not None
    ]
    if not levels:
        text = "not measured"
    elif trend.figure == motors.BALANCE:
        text = motors.signed_percent(max(levels))
    else:
        text = MEASURES[trend.figure].show(max(levels))
    return f'<td class="n wide {trend.state}" title="{trend_words(trend)}">{text}</td>'


def _method() -> str:
    floors = [
        f"One motor's need of drive: {motors.GRADUAL_FLOOR_PERCENT:g}% more by degrees, "
        f"{motors.SUDDEN_FLOOR_PERCENT:g}% at once, or {motors.STANDOUT_FLOOR_PERCENT:g}% in one "
        "flight."
    ]
    for each in MEASURES.values():
        above = f", if it ends above {each.sudden_above:g}{each.unit}" if each.sudden_above else ""
        floors.append(
            f"{each.title}: {each.gradual_ratio - 1:.0%} more by degrees, or "
            f"{each.sudden_ratio - 1:.0%} at once{above}."
        )
    return (
        "<footer><h2>How it is judged</h2>"
        f"<p>Each aircraft is compared only with its own history, from {MIN_FLIGHTS} measured "
        "flights on. So a fault that it has always had is not found here, and this page is no "
        f"inspection. A lasting rise within the last {HORIZON_FLIGHTS} flights must be "
        f"{RISE_ERRORS:g} standard errors, or a steady climb over the last {LINE_FLIGHTS}. "
        f"A single flight must lie {STANDOUT_SCATTERS:g} "
        "times the usual scatter above its neighbours. Short histories need more. "
        "A change must also be large enough to matter:</p>"
        f"<ul>{''.join(f'<li>{each}</li>' for each in floors)}</ul>"
        "<p>A flight that is in two logs counts once. Figures on different scales, such as two "
        "autopilots' vibration, are judged apart.</p></footer>"
    )
