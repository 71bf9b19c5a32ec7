"""A user's choice of records, as the library takes it."""

import re
from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

from mavloom import _core
from mavloom.errors import InvalidArgumentError

Source: TypeAlias = str | int
Names: TypeAlias = str | Iterable[str]
Clock: TypeAlias = Literal["log", "boot", "unix"]

_MAX_ID = 255
_MAX_EPOCH = 2**32 - 1
# The library takes an absolute time for a Unix time from here on.
_FIRST_UNIX_TIME_S = 10**9
_RANGES_S = {
    "log": (0, 10 * _FIRST_UNIX_TIME_S),
    "boot": (0, _FIRST_UNIX_TIME_S - 1),
    "unix": (_FIRST_UNIX_TIME_S, 10 * _FIRST_UNIX_TIME_S),
}


class Choices(TypedDict, total=False):
    """The keywords of `Log.select` and `Log.records`."""

    exclude: Names
    source: Source | Iterable[Source] | None
    start: float | None
    end: float | None
    clock: Clock
    epoch: int | None
    where: Names
    session_time: bool


def parse_source(source: Source) -> tuple[int, int]:
    """Reads "SYSTEM/COMPONENT" or a system alone, whose component is then 0 for any."""
    found = re.fullmatch(r"([0-9]{1,3})(?:/([0-9]{1,3}))?", str(source))
    if not found or max(int(found[1]), int(found[2] or 0)) > _MAX_ID:
        raise InvalidArgumentError(f"a source is a system such as 1, or '1/1', and not {source!r}")
    return int(found[1]), int(found[2] or 0)


def make_query(
    types: Iterable[Names] = (),
    *,
    exclude: Names = (),
    source: Source | Iterable[Source] | None = None,
    start: float | None = None,
    end: float | None = None,
    clock: Clock = "log",
    epoch: int | None = None,
    where: Names = (),
    session_time: bool = False,
) -> _core.LogQuery:
    """Checks the arguments of `Log.select`."""
    if clock not in _RANGES_S:
        raise InvalidArgumentError(f"clock is 'log', 'boot' or 'unix', and not {clock!r}")
    if epoch is not None and not 0 <= epoch <= _MAX_EPOCH:
        raise InvalidArgumentError(f"epochs count from 0 to {_MAX_EPOCH}, so there is no {epoch}")
    groups = [_listed(each) for each in types]
    if groups and not any(groups):
        raise InvalidArgumentError("the list of types is empty: give none to take them all")
    return _core.LogQuery.make(
        types=[name for group in groups for name in group],
        excluded=_listed(exclude),
        sources=[] if source is None else _parse_sources(source),
        start_us=_microseconds(start, clock),
        end_us=_microseconds(end, clock),
        is_absolute=clock != "log",
        epoch=epoch,
        conditions=_listed(where),
        session_time=session_time,
    )


def _parse_sources(given: Source | Iterable[Source]) -> list[tuple[int, int]]:
    sources = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not sources:
        raise InvalidArgumentError("the list of sources is empty: give None to take them all")
    return [parse_source(each) for each in sources]


def _listed(names: Names) -> list[str]:
    listed = [names] if isinstance(names, str) else list(names)
    if not all(isinstance(name, str) for name in listed):
        raise TypeError(f"expected a text or several, and not {names!r}")
    return listed


def _microseconds(seconds: float | None, clock: Clock) -> int | None:
    if seconds is None:
        return None
    first, last = _RANGES_S[clock]
    if not first <= seconds <= last:
        raise InvalidArgumentError(
            f"a time on the clock {clock!r} is from {first} to {last} seconds, and not {seconds}"
        )
    return round(float(seconds) * 1e6)
