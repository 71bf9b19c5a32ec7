"""An open flight log."""

import json
import operator
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from mavloom import _core
from mavloom.dialect import DialectLike, PathLike, as_dialect
from mavloom.errors import InvalidArgumentError, MissingFileError, NotFoundError
from mavloom.logs.contents import Information, Parameter, Summary, Text, items_from, summary_from
from mavloom.logs.log_file import LogFile
from mavloom.logs.query import Choices, Names, Source, make_query, parse_source
from mavloom.logs.record import Record
from mavloom.logs.selection import Selection
from mavloom.logs.table import Table
from mavloom.logs.warning import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

# They are in the order of the library's `ParameterSelection::Values`.
_PARAMETER_VALUES = ("last", "initial", "changes")


class Log(Selection):
    """A flight log, as `mavloom.open` gives it: `log["ATT"]["Roll"]` is a NumPy array.

    It maps the name of each type to its `Table`. Any number of threads may use it at once. What it
    has given stays valid when it is closed, and whatever then happens to its file.
    """

    path: Path | None
    """It is None for a log that was given as bytes."""
    format: str
    """One of "tlog", "mavlink-raw", "dataflash-bin", "dataflash-text" and "ulog"."""
    size: int
    """In bytes, once it is unpacked."""

    def __init__(self, core: _core.OpenLog, name: str, path: Path | None) -> None:
        super().__init__(LogFile(core, name), make_query())
        self.path = path
        self.format = core.format
        self.size = core.size
        # Before Python 3.12, a cached property would make the threads of all logs take turns.
        self._parameters: dict[str, dict[str, int | float]] = {}
        self._summary: Summary | None = None
        self._texts: list[Text] | None = None
        self._track: Table | None = None

    @property
    def name(self) -> str:
        """What messages and reports call it."""
        return self._file.name

    def select(self, *types: Names, **choices: "Unpack[Choices]") -> Selection:
        """Chooses records as `mavloom log dump` does. Only their tables take memory.

        A record must pass every choice that is given:

        - `types`, `exclude`: names of types in either case, with the wildcards `*` and `?`.
        - `source`: a tlog's sender such as "1/1", a whole system such as 1, or several.
        - `start`, `end`: seconds, both included, on the `clock`. That is "log" for the time into
          the log, "boot" for the analyser's time since boot, or "unix" for a tlog's stamps.
        - `epoch`: what comes after this many reboots or steps of the clock.
        - `where`: one condition or several, such as "Roll>30" or "HEARTBEAT.type==QUADROTOR".

        `session_time=True` adds the columns "boot_us", "utc_us", "session" and "session_time_s".
        """
        return Selection(self._file, make_query(types, **choices))

    def records(self, *types: Names, **choices: "Unpack[Choices]") -> Iterator[Record]:
        """Yields records in file order, in little memory. It takes the arguments of `select`."""
        return self.select(*types, **choices).records()

    def record_at(self, offset: int) -> Record | None:
        """The record that holds this byte. It is None for a header or damage."""
        offset = operator.index(offset)
        if not 0 <= offset < self.size:
            raise InvalidArgumentError(
                f"{self.name!r} has {self.size} bytes, and so no offset {offset}"
            )
        arguments: Any = self._file.core.record_at(offset)
        return None if arguments is None else Record(*arguments)

    @property
    def summary(self) -> Summary:
        """The vehicle, the duration, the types and their rates, the gaps and the damage."""
        if self._summary is None:
            self._summary = summary_from(*self._file.core.summary_json_and_text())
        return self._summary

    @property
    def parameters(self) -> dict[str, int | float]:
        """Each parameter's last value. In a tlog they are of the sender that reported the most."""
        return self._parameter_values("last")

    @property
    def initial_parameters(self) -> dict[str, int | float]:
        """Each parameter's first value."""
        return self._parameter_values("initial")

    @property
    def parameter_changes(self) -> list[Parameter]:
        """Every change of a parameter, in file order."""
        return self.read_parameters("changes")

    def read_parameters(
        self,
        values: Literal["last", "initial", "changes"] = "last",
        *,
        source: Source | None = None,
    ) -> list[Parameter]:
        """One sender's parameters, each with its default, time and offset.

        It warns if a tlog holds only some of them, or those of other senders too.
        """
        if values not in _PARAMETER_VALUES:
            raise InvalidArgumentError(f"values is one of {_PARAMETER_VALUES}, and not {values!r}")
        found = self._file.core.parameters(
            _PARAMETER_VALUES.index(values), None if source is None else parse_source(source)
        )
        if found["other_sources"]:
            warn(
                f"these are the parameters of {found['source']}: for those of "
                f"{', '.join(found['other_sources'])}, call read_parameters(source=...)"
            )
        if found["is_partial"]:
            warn(
                f"{self.name!r} holds only {found['logged_count']} of the "
                f"{found['announced_count']} parameters of {found['source']}"
            )
        return [Parameter(*(*row, found["source"])) for row in found["rows"]]

    @property
    def texts(self) -> list[Text]:
        """What the vehicle said, in file order, with chunks joined and PX4's events in words."""
        if self._texts is None:
            self._texts = items_from(Text, json.loads(self._file.core.texts_json()))
        return self._texts

    @property
    def information(self) -> list[Information]:
        """A ULog's versions, console and hard faults, or a text log's title lines."""
        return items_from(Information, json.loads(self._file.core.information_json()))

    @property
    def track(self) -> Table:
        """Each sender's positions: "latitude_deg", "longitude_deg", "altitude_m" and "utc_us".

        They are its estimates, or else the fixes of its first GPS. Altitudes are above sea level.
        """
        if self._track is None:
            self._track = Table(self._file.core.track())
        return self._track

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._file.closed

    def close(self) -> None:
        """Closes the file. What has been read stays at hand, and nothing more can be read."""
        self._file.close()

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __bool__(self) -> bool:
        # The length would read the whole log.
        return True

    def __repr__(self) -> str:
        state = ", closed" if self.closed else ""
        return f"<Log {self.name!r}: {self.format}, {self.size} bytes{state}>"

    @property
    def _subject(self) -> str:
        return repr(self.name)

    @property
    def _reader(self) -> _core.Reader:
        """A reader that no one else uses."""
        return self._file.core.take_reader()

    def _parameter_values(self, values: Literal["last", "initial"]) -> dict[str, int | float]:
        if values not in self._parameters:
            found = self.read_parameters(values)
            self._parameters[values] = {each.name: each.value for each in found}
        return self._parameters[values]


def open(
    source: PathLike | bytes | bytearray | memoryview,
    *,
    dialect: DialectLike = None,
    name: str | None = None,
) -> Log:
    """Opens a tlog, a raw capture, a DataFlash log or a ULog. The format is told from the content.

    `source` is a path, or the log's bytes. Either may be compressed or an archive, and
    "day.zip/42.BIN" names one log of several. `dialect` adds a tlog's own messages, and `name` is
    what to call the log in place of its path.

    It raises `MissingFileError`, or `InvalidDataError` for what is no log. Damage is no error:
    reading goes on after it, with one `LogWarning`.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        name = name or "the log"
        return Log(_core.OpenLog.from_bytes(bytes(source), name, as_dialect(dialect)), name, None)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a path or a log's bytes, and not {type(source).__name__}")
    path = os.fsdecode(source)
    if "\0" in path:
        raise InvalidArgumentError("a path cannot hold a NUL: give a log's content as bytes")
    messages = as_dialect(dialect)
    try:
        return Log(_core.OpenLog.from_path(path, messages), name or path, Path(path))
    except NotFoundError as error:
        raise MissingFileError(str(error)) from None
