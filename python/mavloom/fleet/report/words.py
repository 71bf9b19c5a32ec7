"""The words that the page and the terminal's summary share."""

from collections import Counter
from collections.abc import Sequence

from mavloom.fleet.report.findings import RECENT_FLIGHTS
from mavloom.fleet.report.measures import MEASURES
from mavloom.fleet.report.model import Aircraft, Finding, Trend
from mavloom.fleet.report.motors import BALANCE
from mavloom.fleet.report.statistics import MIN_FLIGHTS

TITLES = {BALANCE: "Motor balance", **{name: each.title for name, each in MEASURES.items()}}
UNIDENTIFIED_HINT = (
    "These logs do not say which aircraft wrote them, so they have no trends. Name it with "
    "'mavloom-fleet ingest --aircraft NAME' or '--aircraft-folder 1'."
)


def counted(count: int, noun: str) -> str:
    """As "1 flight" or "1,200 flights"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration_words(hours: float) -> str:
    """As "20 s", "17 min" or "1,204.5 h"."""
    if 0 < hours * 60 < 1:
        return f"{hours * 3600:.0f} s"
    return f"{hours * 60:.0f} min" if hours < 1 else f"{hours:,.1f} h"


def trend_words(trend: Trend) -> str:
    """The state of a trend, which says why if it was not judged."""
    return {
        "attention": "Needs attention",
        "steady": f"No drift found above {trend.least_rise_percent or 0:.0f}%",
        "higher": f"Up {trend.change_percent or 0:.0f}%, which may be scatter or load",
        "too_scattered": "Not judged: it scatters too much",
        "too_few_flights": f"Not judged: {trend.flights} of the {MIN_FLIGHTS} flights it needs",
        "not_measured": "Never measured",
        "not_measured_lately": f"Not measured in the last {RECENT_FLIGHTS} flights",
    }[trend.state]


def headline(aircraft: Sequence[Aircraft], findings: Sequence[Finding]) -> str:
    """The fleet's state in one sentence, which calls nothing well that was not judged."""
    states = Counter(each.state for each in aircraft if each.is_identified)
    if count := states["attention"]:
        return f"{count:,} aircraft need{'s' if count == 1 else ''} attention."
    if count := sum(finding.needs_attention for finding in findings):
        return f"{counted(count, 'flight')} need{'s' if count == 1 else ''} attention."
    if not aircraft:
        return "The store holds no flights."
    if states["steady"] + states["partly_judged"] == 0:
        return "No aircraft has a history that can be judged yet."
    return "Nothing that was judged needs attention."


def caveats(aircraft: Sequence[Aircraft], unread_logs: int) -> list[str]:
    """What the report could not judge."""
    unjudged = partly = unidentified = 0
    for each in aircraft:
        judged = [trend.state in ("steady", "attention") for trend in each.trends]
        if not each.is_identified:
            unidentified += len(each.flights)
        elif not any(judged):
            unjudged += 1
        elif not all(judged):
            partly += 1
    sentences = [
        (unjudged, f"{unjudged:,} aircraft could not be judged on any trend."),
        (partly, f"{partly:,} aircraft could be judged on only some trends."),
        (
            unidentified,
            f"In logs that name no aircraft: {counted(unidentified, 'flight')}. "
            "They have no trends until 'ingest' is given their aircraft's name.",
        ),
        (
            unread_logs,
            f"Could not be read: {counted(unread_logs, 'log')}, whose reasons are in the "
            "table 'logs'.",
        ),
    ]
    return [sentence for count, sentence in sentences if count]
