"""Chooses the rows that count among those in a store's files."""

import os
import secrets
import tempfile
from collections.abc import Iterable

import duckdb
import pyarrow as pa

from mavloom.errors import BusyError
from mavloom.fleet.layout import Layout
from mavloom.fleet.read_only import PREFIX, ReadOnlyFiles, url_of
from mavloom.fleet.tables import SCHEMAS, UNREAD_PREFIX

_MAX_ATTEMPTS = 20

# A row's revision is the batch in which it was first written, and stays when the row is copied.
_CHOOSE_ROWS = f"""
CREATE TABLE chosen.files AS FROM written.files
QUALIFY row_number() OVER (PARTITION BY path, log_id ORDER BY revision DESC, batch DESC) = 1;

CREATE TABLE chosen.logs AS FROM written.logs
WHERE NOT starts_with(log_id, '{UNREAD_PREFIX}')
   OR log_id IN (SELECT log_id FROM chosen.files WHERE present)
QUALIFY row_number() OVER (
    PARTITION BY log_id ORDER BY status = 'failed', revision DESC, batch DESC) = 1;
"""


class Snapshot:
    """A store at one moment, in a database with the tables `chosen.logs` and `chosen.files`.

    The rows of a log in any other table are those in the batch of its row in `chosen.logs`.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        for _ in range(_MAX_ATTEMPTS):
            if self._load():
                return
        raise BusyError(f"the store at {layout.location} keeps changing: try again later")

    def __enter__(self) -> "Snapshot":
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def register(self, table: str, batches: Iterable[str]) -> None:
        """Makes all rows that these batches have of a table the view `written.TABLE`."""
        name = f"written.{table}"
        if urls := [url_of(table, batch) for batch in sorted(batches)]:
            self.database.execute(
                f"CREATE OR REPLACE VIEW {name} AS "
                f"FROM read_parquet({urls}, hive_types = {{batch: VARCHAR}})"
            )
        else:
            empty = SCHEMAS[table].append(pa.field("batch", pa.string())).empty_table()
            self.database.from_arrow(empty).create(name)

    def is_outdated(self) -> bool:
        """Whether a batch has been replaced since, so that its files may be gone."""
        with Snapshot(self._layout) as now:
            return not self.chosen_batches() <= now.chosen_batches()

    def chosen_batches(self) -> set[str]:
        """The batches of which any row counts."""
        query = "SELECT batch FROM chosen.logs UNION SELECT batch FROM chosen.files"
        return {batch for (batch,) in self.database.execute(query).fetchall()}

    def _load(self) -> bool:
        """Returns False if a run added or deleted a batch meanwhile."""
        self.batches = set(self._layout.sizes_in("logs"))
        # A batch that is being deleted may have lost its other files already.
        with_files = self.batches & set(self._layout.sizes_in("files"))
        # A listing takes time, and could miss both a batch and the one that replaces it.
        if self.batches != set(self._layout.sizes_in("logs")):
            return False
        self.database = _new_database(self._layout)
        try:
            self.register("logs", self.batches)
            self.register("files", with_files)
            self.database.execute(_CHOOSE_ROWS)
        except (duckdb.Error, OSError):
            self.database.close()
            if self._layout.has("logs", self.batches) and self._layout.has("files", with_files):
                raise
            return False
        return True


def _new_database(layout: Layout) -> duckdb.DuckDBPyConnection:
    # DuckDB makes this folder only when a query outgrows the memory.
    overflow = os.path.join(tempfile.gettempdir(), f"mavloom-fleet-{secrets.token_hex(8)}")
    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": overflow,
        }
    )
    database.register_filesystem(ReadOnlyFiles(layout))
    database.execute(
        "CREATE SCHEMA written; CREATE SCHEMA chosen;"
        f"SET allowed_directories = ['{PREFIX}'];"
        "SET enable_progress_bar = false; SET python_enable_replacements = false;"
        "SET enable_external_access = false; SET lock_configuration = true"
    )
    return database
