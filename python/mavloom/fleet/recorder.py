"""Writes the results of a run to the store, a batch at a time."""

import time

import pyarrow as pa

from mavloom.fleet.batch import Batch
from mavloom.fleet.catalog import Catalog, FileRow, LogState
from mavloom.fleet.layout import Layout
from mavloom.fleet.rows import Details, Row, unpacked
from mavloom.fleet.tables import SCHEMAS

COMMIT_AFTER_S = 10.0
"""A run that is killed has at most about this much work to do again."""

_MAX_FILES_IN_BATCH = 20_000


class Recorder:
    """Adds rows to the store, and to the catalog."""

    def __init__(self, layout: Layout, catalog: Catalog) -> None:
        self._layout = layout
        self._catalog = catalog
        self._batch: Batch | None = None
        self._begun_at = 0.0
        self._logs: dict[str, Row] = {}
        self._files: dict[tuple[str, str | None], FileRow] = {}

    def add_log(self, row: Row, details: Details) -> bool:
        """Adds a log's rows, unless the store has rows that are as good. Says whether it did."""
        log_id = row["log_id"]
        state = LogState(*(row.get(column) for column in LogState._fields))  # type: ignore[arg-type]
        held = self._catalog.logs.get(log_id)
        if self._catalog.is_current(log_id):
            return False
        if held and state.status == "failed" and (held.status != "failed" or held == state):
            return False
        batch = self._open_batch()
        for table, rows in unpacked(details):
            batch.add(table, rows)
        self._logs[log_id] = row
        self._catalog.set_log(log_id, state)
        return True

    def add_file(self, row: FileRow) -> None:
        """Notes what a path holds. What it held before, its file no longer does."""
        held = self._catalog.rows_of(row.file)
        if held.get(row.path) == row:
            return
        # All present rows of a file have one stamp, so one of them speaks for all.
        some = next(iter(held.values()), row)
        if (some.file_stamp, some.logs_in_file) != (row.file_stamp, row.logs_in_file):
            self.remove_file(row.file)
        elif row.path in held:
            self.remove_row(held[row.path])
        self._set_file(row)

    def remove_file(self, file: str) -> None:
        """Notes that a file is gone. The rows of its logs stay."""
        for row in list(self._catalog.rows_of(file).values()):
            self.remove_row(row)

    def remove_row(self, row: FileRow) -> None:
        """Notes that a path no longer holds a log."""
        self._set_file(row._replace(present=False))

    def commit_if_due(self) -> None:
        """Commits a batch that is large or old enough."""
        if self._batch and (
            self._batch.is_full
            or len(self._files) >= _MAX_FILES_IN_BATCH
            or time.monotonic() - self._begun_at >= COMMIT_AFTER_S
        ):
            self.commit()

    def commit(self) -> None:
        """Puts all that was added into the store."""
        batch, self._batch = self._batch, None
        if batch is None:
            return
        files = [row._asdict() for row in self._files.values()]
        for table, rows in (("logs", list(self._logs.values())), ("files", files)):
            for row in rows:
                row["revision"] = batch.id
            batch.add(table, pa.RecordBatch.from_pylist(rows, SCHEMAS[table]))
        self._logs, self._files = {}, {}
        batch.commit()

    def _set_file(self, row: FileRow) -> None:
        self._open_batch()
        self._files[row.path, row.log_id] = row
        self._catalog.set_file(row)

    def _open_batch(self) -> Batch:
        if self._batch is None:
            self._batch = Batch(self._layout)
            self._begun_at = time.monotonic()
        return self._batch
