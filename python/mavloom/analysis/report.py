"""`analyze`, and the report that it gives."""

import html
import json
import numbers
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypedDict

from mavloom import _core
from mavloom.analysis.findings import Cause, Rule
from mavloom.analysis.flights import Flight, find_rule
from mavloom.analysis.inputs import AnalysedLog, LogLike, named_reader
from mavloom.analysis.json_object import JsonObject
from mavloom.analysis.sessions import File, Session
from mavloom.dialect import DialectLike, PathLike
from mavloom.errors import (
    AlreadyExistsError,
    Error,
    InvalidArgumentError,
    MissingFileError,
    NotFoundError,
    RefusedError,
    UnsupportedError,
)

_FRAME_HEIGHT_PX = 720
_PAGE_START_BYTES = 64 << 10  # This much of a file tells whether it is a report's page.


class Threshold(TypedDict, total=False):
    """A rule's threshold, in its unit, and its hold time, in seconds."""

    threshold: float
    hold: float


Thresholds = PathLike | Mapping[str, float | Threshold]


class Report(JsonObject):
    """What `analyze` found. Its attributes are the keys of `mavloom analyze --json`.

    `print` gives the verdict, and a notebook shows the page.
    """

    version: int
    """Of the JSON's format."""
    files: list[File]
    causes: list[Cause]
    """Ranked. It is empty if nothing was seen to go wrong."""
    warnings: list[Cause]
    """What was out of bounds without consequence."""
    rules: list[Rule]
    """Over all flights: triggered if in any, and clear only if in each that flew."""
    sessions: list[Session]

    def __init__(self, report: _core.Report, logs: list[AnalysedLog]) -> None:
        self._report = report
        self._logs = logs

    @cached_property
    def _json(self) -> dict[str, Any]:  # type: ignore[override]
        parsed: dict[str, Any] = json.loads(self.to_json())
        return parsed

    @cached_property
    def flights(self) -> list[Flight]:
        """Each time from arming to disarming."""
        return [Flight(each, self._report, i) for i, each in enumerate(self._json["flights"])]

    def rule(self, id: str, instance: int = 0) -> Rule:
        """What the rule with that id found. It raises `KeyError` if there is none."""
        return find_rule(self.rules, id, instance)

    def to_json(self, *, points: bool = False) -> str:
        """The line that `mavloom analyze --json` prints; with `points`, every signal's too."""
        return self._report.to_json(points)

    def to_text(self, *, rules: bool = False) -> str:
        """The verdict for a person. With `rules`, it says why each rule has its state."""
        return self._report.to_text(rules)

    def parameter_columns(self) -> dict[str, Any]:
        """Each parameter's first value and every change, as columns for a data frame.

        `name` is a list. The arrays are `session`, `value`, `default` (NaN if the log does not
        tell), `time_s`, `file`, `offset`, `length`, `is_first` and `is_last`.
        """
        return self._report.parameter_columns()

    def signal_columns(self) -> Iterator[dict[str, Any]]:
        """Each signal of each flight, one at a time, as columns for a data frame.

        `flight`, `id`, `instance`, `unit`, `file` and `message` are single values. The arrays are
        `time_s`, `value`, `offset` and `length`.
        """
        for flight, count in enumerate(self._report.signal_counts()):
            for index in range(count):
                yield self._report.signal_columns(flight, index)

    def html(self, *, with_location: bool = False) -> str:
        """The report as one page that needs no other file and no network.

        Coordinates and the logs' folders are left out, unless `with_location` is set. It reads the
        logs again, and raises `ChangedError` if one is no longer the same, or `UnsupportedError` if
        the package was built without Node.
        """
        return self._report.page([log.reader() for log in self._logs], with_location)

    def save_html(
        self, path: PathLike, *, with_location: bool = False, overwrite: bool = False
    ) -> None:
        """Writes `html()` to a file, whole or not at all.

        An earlier report is replaced. Any other file raises `FileExistsError`, unless `overwrite`
        is set. The log itself is never replaced.
        """
        if any(log.is_in(path) for log in self._logs):
            raise RefusedError(f"{os.fspath(path)} is the log itself: name another file")
        replaces = overwrite or _is_page(path)
        page = self.html(with_location=with_location)
        try:
            _core.write_page(path, page, replaces)
        except AlreadyExistsError:
            raise AlreadyExistsError(
                f"{os.fspath(path)} exists: name another file, or pass overwrite=True"
            ) from None
        except NotFoundError as error:
            raise MissingFileError(str(error)) from None

    def _repr_html_(self) -> str:
        try:
            page = self.html()
        except Error as error:
            is_built_in = not isinstance(error, UnsupportedError)
            why = "the log can no longer be read" if is_built_in else "it was built without Node"
            text = f"{self.to_text()}\nmavloom shows no page, as {why}."
            # The folder of a log may tell where it was flown, so it is left out as on the page.
            for file in self.files:
                text = text.replace(file.name, os.path.basename(file.name))
            return f"<pre>{html.escape(text)}</pre>"
        # Without allow-same-origin, the page and the notebook cannot touch each other.
        document = page.replace("&", "&amp;").replace("'", "&#39;").replace("<", "&lt;")
        return (
            '<iframe sandbox="allow-scripts allow-downloads" title="Flight report" '
            f'style="width:100%;height:{_FRAME_HEIGHT_PX}px;border:0;resize:vertical" '
            f"srcdoc='{document}'></iframe>"
        )

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        names = " and ".join(repr(file.name) for file in self.files)
        outcomes = [flight.outcome for flight in self.flights]
        causes, warnings = ([each.kind for each in found] for found in (self.causes, self.warnings))
        return f"<Report of {names}: flights={outcomes}, {causes=}, {warnings=}>"


def _is_page(path: PathLike) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return _core.is_html_report(file.read(_PAGE_START_BYTES))


def _rule_changes(thresholds: Thresholds | None) -> list[tuple[str, float | None, float | None]]:
    if isinstance(thresholds, str | os.PathLike):
        try:
            return _core.read_thresholds(thresholds)
        except NotFoundError as error:
            if os.path.exists(thresholds):
                raise
            raise MissingFileError(str(error)) from None
    changes = []
    for rule, given in (thresholds or {}).items():
        change = given if isinstance(given, Mapping) else Threshold(threshold=given)
        if unknown := set(change) - {"threshold", "hold"}:
            raise InvalidArgumentError(
                f"{rule} has no {unknown.pop()!r}: give its 'threshold' or its 'hold'"
            )
        if not all(isinstance(each, numbers.Real) for each in change.values()):
            raise TypeError(f"the threshold and hold time of {rule} are numbers, not {given!r}")
        changes.append((rule, change.get("threshold"), change.get("hold")))
    return changes


def analyze(
    log: LogLike,
    joined_with: LogLike | None = None,
    *,
    thresholds: Thresholds | None = None,
    dialect: DialectLike = None,
    name: str | None = None,
    threads: bool = True,
) -> Report:
    """Finds the flights in a log, judges each by every rule, and ranks the causes.

    Args:
        log: A path, a log's bytes, or an open `Log`, in any format, packed or not.
        joined_with: The other log of the same flight: one is a tlog, and one from on board.
        thresholds: A threshold file, or such as
            `{"vibration.high": 45, "battery.sag": {"threshold": 12, "hold": 3}}`.
        dialect: Your own message definitions, for a tlog.
        name: What the report calls `log`, if not its path.
        threads: Whether one large log may use several cores.
    """
    changes = _rule_changes(thresholds)
    first = named_reader(log, dialect, name)
    logs = [AnalysedLog(log, dialect, first[0])]
    second = None
    if joined_with is not None:
        second = named_reader(joined_with, dialect)
        logs.append(AnalysedLog(joined_with, dialect, second[0]))
    return Report(_core.analyze(first, second, changes, threads), logs)


def analyser_version() -> str:
    """Sixteen hexadecimal digits that change whenever the code that decides a report does."""
    return _core.analyser_version()
