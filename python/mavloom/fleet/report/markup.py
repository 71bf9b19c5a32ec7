"""Small pieces of the page. All text from a log or a file's name passes through `shown`."""

from collections.abc import Sequence
from datetime import datetime
from html import escape

from mavloom._core import printable
from mavloom.fleet.report.words import counted


def shown(text: str) -> str:
    """Text that can neither be markup nor turn the direction of what follows it."""
    return f"<bdi>{escape(printable(text))}</bdi>"


def source_html(path: str, byte_offset: int | None, start_utc: datetime | None) -> str:
    """The line that leads to a log's record."""
    date = f"{start_utc:%Y-%m-%d %H:%M} UTC · " if start_utc else ""
    offset = "" if byte_offset is None else f", <span>offset {byte_offset}</span>"
    return f'<span class="source">{date}<code>{shown(path)}</code>{offset}</span>'


def folded(items: Sequence[str], at_first: int, tag: str, style: str) -> str:
    """A list that shows its first items, and the others on a click."""

    def listed(some: Sequence[str]) -> str:
        return f'<{tag} class="{style}">{"".join(some)}</{tag}>'

    html = listed(items[:at_first])
    if rest := items[at_first:]:
        summary = f"<summary>Show {len(rest)} more</summary>"
        html += f'<details class="more">{summary}{listed(rest)}</details>'
    return html


def more_words(count: int, noun: str, where: str = "'report --json'") -> str:
    """Says what a limit left out, if anything."""
    if count <= 0:
        return ""
    return f'<p class="note">Not shown: {counted(count, f"more {noun}")}. See {where}.</p>'
