"""What a store knows of files and logs, so that a run reads only what is new."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb

from mavloom.fleet.listing import File
from mavloom.fleet.settings import Settings

# Past this many logs in files of one size, a copy is recognised only after its analysis.
_MAX_LOGS_OF_A_SIZE = 10_000
_ROWS_AT_ONCE = 10_000


class FileRow(NamedTuple):
    """A row of the table `files`, without its revision."""

    path: str
    log_id: str | None
    present: bool
    aircraft: str | None
    file: str
    file_size: int
    file_stamp: str
    logs_in_file: int
    analyzer: str


class LogState(NamedTuple):
    """The columns of `logs` that tell whether a log is to be analysed again."""

    status: str
    reason: str | None
    analyzer: str
    settings: str
    has_signals: bool


class Catalog:
    """The store's logs and present files. A run keeps it up to date as it adds rows."""

    def __init__(self, database: duckdb.DuckDBPyConnection, settings: Settings) -> None:
        self._settings = settings
        self._states: dict[LogState, LogState] = {}
        self.logs: dict[str, LogState] = {}
        self.files: dict[str, dict[str, FileRow]] = {}
        """The rows of each file by their paths. Only an archive has several."""
        self.outdated: list[FileRow] = []
        """Rows for a path that a later row also has, which two runs at once can leave."""
        self._current_by_size: dict[int, set[str]] = defaultdict(set)

        columns = ", ".join(LogState._fields)
        for log_id, *state in _rows(database, f"SELECT log_id, {columns} FROM chosen.logs"):
            self.set_log(log_id, LogState(*state))
        columns = ", ".join(FileRow._fields)
        for values in _rows(database, f"SELECT {columns} FROM chosen.files ORDER BY revision"):
            row = FileRow(*values)
            if row.present and (earlier := self.rows_of(row.file).get(row.path)):
                self.outdated.append(earlier)
            self.set_file(row)
            if row.log_id and self.is_current(row.log_id):
                same_size = self._current_by_size[row.file_size]
                if len(same_size) < _MAX_LOGS_OF_A_SIZE:
                    same_size.add(row.log_id)

    def set_log(self, log_id: str, state: LogState) -> None:
        """Notes a log's row."""
        # Nearly all logs have one of a few states, which they share to save memory.
        self.logs[log_id] = self._states.setdefault(state, state)

    def set_file(self, row: FileRow) -> None:
        """Notes a file's row."""
        if row.present:
            self.files.setdefault(row.file, {})[row.path] = row
        elif (held := self.rows_of(row.file).get(row.path)) and held.log_id == row.log_id:
            del self.files[row.file][row.path]

    def rows_of(self, file: str) -> dict[str, FileRow]:
        """The present rows of a file."""
        return self.files.get(file, {})

    def is_current(self, log_id: str) -> bool:
        """Whether the store has what this run would make of a log."""
        state = self.logs.get(log_id)
        wanted = self._settings
        if state is None or state.status == "failed" or state.analyzer != wanted.analyzer:
            return False
        return state.status == "unreadable" or (
            state.settings == wanted.digest and state.has_signals >= wanted.signals
        )

    def is_done(self, name: str, file: File) -> bool:
        """Whether a file is unchanged, and all its logs are current."""
        rows = self.rows_of(name)
        return bool(rows) and all(
            row.file_stamp == file.stamp
            and row.logs_in_file == len(rows)
            and row.analyzer == self._settings.analyzer
            and (row.log_id is None or self.is_current(row.log_id))
            for row in rows.values()
        )

    def possible_copies(self, file: File) -> set[str]:
        """The current logs that earlier runs found in files of this size."""
        return self._current_by_size.get(file.size, set())


def _rows(database: duckdb.DuckDBPyConnection, query: str) -> Iterator[tuple[Any, ...]]:
    database.execute(query)
    while rows := database.fetchmany(_ROWS_AT_ONCE):
        yield from rows
