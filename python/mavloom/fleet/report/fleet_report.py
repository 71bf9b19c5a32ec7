"""A whole fleet's report, as data, JSON, text or a page."""

import json
import os
from collections import Counter
from dataclasses import dataclass, fields
from datetime import datetime
from html import escape

from duckdb import DuckDBPyConnection

from mavloom._core import printable, write_page
from mavloom.fleet.report.assessment import FIGURES, judge_aircraft, urgency_of
from mavloom.fleet.report.history import count_unread_logs, read_histories
from mavloom.fleet.report.model import Aircraft, Finding, Trend
from mavloom.fleet.report.ordering import name_key
from mavloom.fleet.report.page import render_page
from mavloom.fleet.report.words import caveats, counted, duration_words, headline

JSON_VERSION = 1
MAX_TEXT_FINDINGS = 20


@dataclass(frozen=True, repr=False)
class FleetReport:
    """Each aircraft's history, and what was found in it. A notebook shows it as its page."""

    aircraft: tuple[Aircraft, ...]
    """Those that need attention come first."""
    findings: tuple[Finding, ...]
    """Those of all aircraft, the most urgent first."""
    unread_logs: int

    def to_html(self) -> str:
        """One page, which needs no other file, no network and no script."""
        return render_page(self.aircraft, self.findings, self.unread_logs)

    def to_json(self) -> str:
        """Every finding, and each aircraft's totals and the state of its trends."""
        document = {
            "version": JSON_VERSION,
            "unread_logs": self.unread_logs,
            "findings": [_plain_fields(finding) for finding in self.findings],
            "aircraft": [_aircraft_json(each) for each in self.aircraft],
        }
        return json.dumps(document, allow_nan=False, default=datetime.isoformat)

    def to_text(self) -> str:
        """A summary for a terminal, with what needs attention."""
        lines = [f"{self._totals()}. {headline(self.aircraft, self.findings)}"]
        lines += caveats(self.aircraft, self.unread_logs)
        urgent = [finding for finding in self.findings if finding.needs_attention]
        for finding in urgent[:MAX_TEXT_FINDINGS]:
            lines += ["", f"{finding.aircraft}: {finding.text}"]
            offset = "" if finding.byte_offset is None else f", offset {finding.byte_offset}"
            lines.append(f"  {finding.path}{offset}")
        if rest := len(self.findings) - len(urgent[:MAX_TEXT_FINDINGS]):
            lines += ["", f"The page and --json have {counted(rest, 'more finding')}."]
        return "\n".join(map(printable, lines))

    def __repr__(self) -> str:
        return f"<FleetReport: {self._totals()}, {counted(len(self.findings), 'finding')}>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles out of the notebook, and the base its links within it.
        page = self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe sandbox srcdoc="{escape(page)}" title="Fleet report" '
            'style="width:100%;height:720px;border:0"></iframe>'
        )

    def _totals(self) -> str:
        flights = counted(sum(each.flights_flown for each in self.aircraft), "flight")
        time = duration_words(sum(each.hours for each in self.aircraft))
        count = sum(each.is_identified for each in self.aircraft)
        return f"{count:,} aircraft, {flights}, {time} in the air"


def assess(connection: DuckDBPyConnection) -> FleetReport:
    """Judges each aircraft of a store by its own history. `Store.connect` gives the connection."""
    names = [name for needed in FIGURES.values() for name in needed]
    aircraft = [judge_aircraft(*history) for history in read_histories(connection, names)]
    aircraft.sort(key=lambda a: (not a.is_identified, a.state != "attention", name_key(a.name)))
    findings = sorted((finding for each in aircraft for finding in each.findings), key=urgency_of)
    return FleetReport(tuple(aircraft), tuple(findings), count_unread_logs(connection))


def write_report(connection: DuckDBPyConnection, path: str | os.PathLike[str]) -> FleetReport:
    """Writes the page. A file at `path` is replaced, but only once the new one is whole."""
    report = assess(connection)
    write_page(path, report.to_html(), replaces=True)
    return report


def _plain_fields(record: Finding | Trend) -> dict[str, object]:
    return {each.name: getattr(record, each.name) for each in fields(record) if each.repr}


def _aircraft_json(aircraft: Aircraft) -> dict[str, object]:
    return {
        "name": aircraft.name,
        "is_identified": aircraft.is_identified,
        "description": aircraft.description,
        "state": aircraft.state,
        "hours": aircraft.hours,
        "flights_flown": aircraft.flights_flown,
        "last_flown_utc": aircraft.last_flown_utc,
        "ordering": aircraft.ordering,
        "causes": Counter(cause.kind for cause in aircraft.causes),
        "trends": [_plain_fields(trend) for trend in aircraft.trends],
    }
