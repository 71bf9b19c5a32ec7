"""A fleet's store, as those who query it see it."""

import duckdb

from mavloom.dialect import PathLike
from mavloom.fleet.layout import Layout
from mavloom.fleet.location import Location
from mavloom.fleet.snapshot import Snapshot
from mavloom.fleet.tables import DETAIL_TABLES
from mavloom.fleet.views import CREATE_VIEWS


class Store:
    """The tables that `ingest` has written to a folder or an object store.

    A folder that holds something else raises `RefusedError`, and a store of a newer version
    `UnsupportedError`. An empty folder is an empty store.
    """

    def __init__(self, location: PathLike) -> None:
        self._layout = Layout(Location.parse(location))
        self._layout.open(create=False)

    def connect(self) -> duckdb.DuckDBPyConnection:
        """Opens a DuckDB database in memory, with a view of each table as it is now.

        No statement can change the store, reach another file or load an extension. If `ingest`
        later merges or replaces the files behind a view, a query fails: connect again.
        """
        while True:
            snapshot = Snapshot(self._layout)
            try:
                _create_views(snapshot)
                return snapshot.database
            except duckdb.Error:
                with snapshot:
                    if not snapshot.is_outdated():
                        raise

    def __repr__(self) -> str:
        return f"Store({str(self._layout.location)!r})"


def _create_views(snapshot: Snapshot) -> None:
    batches = snapshot.chosen_batches()
    for table in DETAIL_TABLES:
        snapshot.register(table, batches)
    snapshot.database.execute(CREATE_VIEWS)
