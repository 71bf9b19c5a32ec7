"""Puts one aircraft's flights in order, also when some have no date that can be trusted."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mavloom.fleet.report.model import Flight, Ordering

ORDERING_WORDS: dict[Ordering, str] = {
    "date": "Flights are in order of date.",
    "date_and_name": "Some flights have no date. All are in order of file name, which agrees with "
    "the dates that there are.",
    "dated_only": "Flights are in order of date. Those without one cannot be placed, so they count "
    "in the hours and causes but not in the trends.",
    "name": "Flights are in order of file name, since most have no date or share one.",
}

# Digits are padded to this width, so that "log9" comes before "log10".
_NUMBER_WIDTH = 24


def name_key(name: str) -> str:
    """A key that sorts the numbers within names by their value."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(_NUMBER_WIDTH), name)


def put_in_order(flights: Sequence[Flight]) -> tuple[list[int], Ordering]:
    """Gives the indices of the flights from first to last. Those that have no place come first."""
    by_name = sorted(
        range(len(flights)), key=lambda i: (name_key(flights[i].path), flights[i].flight)
    )
    starts = {i: start.timestamp() for i in by_name if (start := flights[i].start_utc)}
    by_date = sorted(starts, key=starts.__getitem__)
    # One aircraft cannot fly twice at once, so such dates come from a clock that was never set.
    overlaps = sum(starts[b] < starts[a] + flights[a].armed_s for a, b in pairwise(by_date))
    if 2 * len(starts) < len(flights) or (overlaps and 2 * overlaps >= len(starts)):
        return by_name, "name"
    if len(starts) == len(flights):
        return by_date, "date"
    if by_date == list(starts):
        return by_name, "date_and_name"
    return [i for i in by_name if i not in starts] + by_date, "dated_only"
