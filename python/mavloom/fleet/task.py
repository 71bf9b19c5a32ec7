"""What a worker does: it reads some files and gives their rows. It never touches the store."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from mavloom import errors
from mavloom.analysis import analyser_version, analyze, is_log, kind_of_name, logs_in, sha256_of
from mavloom.fleet.listing import File
from mavloom.fleet.location import Location, text_of_path
from mavloom.fleet.rows import Details, Row, aircraft_columns, rows_of
from mavloom.fleet.settings import Settings
from mavloom.fleet.tables import UNREAD_PREFIX
from mavloom.logs import open as open_log

# This much of a file tells whether it is a log.
_START_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 20
# The same bytes would fail in the same way again.
_FAULTS_OF_CONTENT = (
    errors.InvalidArgumentError,
    errors.InvalidDataError,
    errors.LimitExceededError,
    errors.UnsupportedError,
)

Status = Literal["ok", "unreadable", "failed"]


@dataclass(frozen=True)
class Item:
    """A file to read, or one of the logs in an archive."""

    file: File
    label: str | None
    """The aircraft, if the user has named it. Empty text removes an earlier name."""
    settings: Settings
    member: str = ""
    logs_in_file: int = 1
    crash: str | None = None
    """If it is set, this item has killed a worker, and is only to be recorded with this reason."""


@dataclass(frozen=True)
class Task:
    """The items that one call reads."""

    logs: Location
    items: tuple[Item, ...]
    known: frozenset[str]
    """Logs that need no analysis, and that these files may be copies of."""


@dataclass
class Result:
    """What became of an item. Without a `log_id` or `members`, it is no log."""

    item: Item
    log_id: str | None = None
    log: Row | None = None
    """The row for `logs`. It is None for a log that was known."""
    details: Details = field(default_factory=dict)
    members: list[Item] = field(default_factory=list)
    """For an archive of several logs, the items that take its place."""


def name_of(logs: Location, item: Item) -> str:
    """The item's `path` in the tables."""
    return logs.name_of(item.file.path) + text_of_path(item.member)


def run_task(task: Task) -> list[Result]:
    """Gives a result for each item, whatever is wrong with its file."""
    results = []
    with contextlib.closing(_Files(task.logs)) as files:
        for item in task.items:
            if item.settings.analyzer != analyser_version():
                raise errors.UnsupportedError(
                    f"a worker has the analyser {analyser_version()}, and this program "
                    f"{item.settings.analyzer}: install the same mavloom on all machines"
                )
            try:
                results.append(_read(task, item, files))
            except Exception as error:
                reason = _reason_of(error, files.path)
                results.append(failure(task.logs, item, "failed", reason, files.hash_of(item)))
    return results


def failure(
    logs: Location, item: Item, status: Status, reason: str, log_id: str | None = None
) -> Result:
    """The result for a log that could not be analysed."""
    log_id = log_id or UNREAD_PREFIX + hashlib.sha256(name_of(logs, item).encode()).hexdigest()
    row = {"log_id": log_id, "size": None if item.member else item.file.size}
    return _result(logs, item, row | {"status": status, "reason": reason}, {})


def _result(logs: Location, item: Item, row: Row, details: Details) -> Result:
    row |= aircraft_columns(row["log_id"], item.label, row, row.get("systems", 0))
    row |= {"path": name_of(logs, item), **item.settings.columns()}
    return Result(item, row["log_id"], row, details)


def _read(task: Task, item: Item, files: "_Files") -> Result:
    if item.crash:
        return failure(task.logs, item, "failed", item.crash, files.hash_of(item))
    if not item.member and not _may_hold_logs(item.file, files):
        return Result(item)

    path = files.fetch(item.file)
    members = [item.member] if item.member else [each[len(path) :] for each in logs_in(path)]
    members = list(dict.fromkeys(members))
    if not members:
        return Result(item)
    if len(members) > 1:
        parts = [replace(item, member=each, logs_in_file=len(members)) for each in members]
        return Result(item, members=parts)

    item = replace(item, member=members[0])
    settings = item.settings
    try:
        with open_log(path + item.member) as log:
            if task.known and (log_id := sha256_of(log)) in task.known:
                return Result(item, log_id)
            report = analyze(log, thresholds=settings.thresholds, threads=False)
    except _FAULTS_OF_CONTENT as error:
        reason = _reason_of(error, path + item.member)
        return failure(task.logs, item, "unreadable", reason, files.hash_of(item))
    row, details = rows_of(report, item.label, signals=settings.signals)
    return _result(task.logs, item, row | {"status": "ok"}, details)


def _may_hold_logs(file: File, files: "_Files") -> bool:
    # All kinds of programs call their output ".log", so that name alone makes no flight log.
    if kind_of_name(file.path) != "other" and not file.path.lower().endswith(".log"):
        return True
    return is_log(files.start_of(file))


def _reason_of(error: Exception, path: str) -> str:
    """Says what went wrong without the path, which may be that of a temporary copy."""
    if isinstance(error, MemoryError):
        return "there was not enough memory"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    text = text_of_path(str(error))
    if not isinstance(error, errors.Error | OSError):
        return f"{type(error).__name__}: {text}"
    return text.partition(f"{text_of_path(path)}: ")[2] or text


class _Files:
    """Gives local paths. It keeps the last download, as an archive's logs come in a row."""

    def __init__(self, logs: Location) -> None:
        self._logs = logs
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._downloaded: File | None = None
        self.path = ""

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def fetch(self, file: File) -> str:
        if self._logs.is_local:
            self.path = file.path
        elif file != self._downloaded:
            self._downloaded = None
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="mavloom-fleet-")
            self.path = os.path.join(self._folder.name, "log")
            source = self._logs.filesystem.open_input_stream(file.path, compression=None)
            with source, open(self.path, "wb") as copy:
                shutil.copyfileobj(source, copy, 8 * _BLOCK_BYTES)
            self._downloaded = file
        return self.path

    def start_of(self, file: File) -> bytes:
        filesystem = self._logs.filesystem
        with filesystem.open_input_stream(os.fsencode(file.path), compression=None) as source:
            return bytes(source.read(_START_BYTES))

    def hash_of(self, item: Item) -> str | None:
        """Identifies a log without the library, which has failed on it. None if this fails too."""
        digest = hashlib.sha256()
        try:
            for block in _blocks_of(self.fetch(item.file)):
                digest.update(block)
        except OSError:
            return None
        digest.update(os.fsencode(item.member))
        return digest.hexdigest()


def _blocks_of(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while block := file.read(_BLOCK_BYTES):
            yield block
