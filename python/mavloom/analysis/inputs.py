"""The logs that are given to the analyser, and how to tell them from other files."""

import os
from typing import Literal, cast

from mavloom import _core
from mavloom.dialect import DialectLike, PathLike
from mavloom.errors import InvalidArgumentError, InvalidDataError
from mavloom.logs import Log
from mavloom.logs import open as open_log

LogLike = Log | PathLike | bytes | bytearray | memoryview
NameKind = Literal["log", "raw_capture", "archive", "other"]


def named_reader(
    log: LogLike, dialect: DialectLike = None, name: str | None = None
) -> tuple[_core.Reader, str]:
    """A reader of the log for one call of the library, and the log's name."""
    if not isinstance(log, Log):
        with open_log(log, dialect=dialect, name=name) as opened:
            return opened._reader, opened.name
    if dialect is not None:
        raise InvalidArgumentError("an open log keeps its dialect: give this one to mavloom.open")
    return log._reader, log.name if name is None else name


class AnalysedLog:
    """Lets a report read its log again, for the page."""

    def __init__(self, log: LogLike, dialect: DialectLike, reader: _core.Reader) -> None:
        given = log.path if isinstance(log, Log) else log
        is_path = isinstance(given, str | os.PathLike)
        self._path = os.path.join(os.getcwd(), cast(PathLike, given)) if is_path else None
        self._dialect = dialect
        # A file is opened again, so that thousands of reports need no descriptor each. A pipe
        # cannot be, and an open log has its own dialect.
        can_reopen = given is log and self._file() is not None
        self._reader = None if can_reopen else reader

    def reader(self) -> _core.Reader:
        """A reader of the log as it is now."""
        return self._reader or named_reader(cast(str, self._path), self._dialect)[0]

    def is_in(self, path: PathLike) -> bool:
        """Whether that file is the log, or its archive."""
        file = self._file()
        return file is not None and os.path.exists(path) and os.path.samefile(file, path)

    def _file(self) -> str | None:
        file = self._path and _core.file_behind(self._path)
        return file if file and os.path.isfile(file) else None


def kind_of_name(name: PathLike) -> NameKind:
    """What a file's name suggests, in any case. "flight.bin.gz" is the name of a log."""
    return cast(NameKind, _core.kind_of_name(name))


def logs_in(path: PathLike) -> list[str]:
    """The paths of an archive's logs, as ARCHIVE/MEMBER, which may be none.

    Any other path is given back, as is one that cannot be read, so that opening it says why.
    """
    return _core.logs_in(path)


def is_log(source: PathLike | bytes | bytearray | memoryview) -> bool:
    """Whether the content is that of one log, packed or not. It raises if it cannot be read."""
    try:
        named_reader(source)
    except (InvalidDataError, InvalidArgumentError):
        return False
    return True


def sha256_of(log: LogLike) -> str:
    """The SHA-256 of a log's unpacked bytes, as its report has it."""
    return _core.sha256_of(named_reader(log)[0])


def check_index(name: str, index: int | None) -> None:
    """Refuses an index that counts from the end, as the library has none such."""
    if index is not None and index < 0:
        raise InvalidArgumentError(f"{name} counts from 0, and cannot be {index}")
