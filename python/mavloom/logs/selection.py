"""Some or all of a log's records, as a mapping from type to table."""

import itertools
import re
import threading
from collections.abc import Iterator, Mapping

from mavloom import _core
from mavloom.logs.log_file import LogFile
from mavloom.logs.names import missing_name
from mavloom.logs.record import Record
from mavloom.logs.table import Table


class Selection(Mapping[str, Table]):
    """A `Table` for each type that has chosen records, in the order of their names.

    The first use as a mapping reads all the tables, and keeps them. `"IMU[1]"` names the rows of
    one instance.
    """

    def __init__(self, file: LogFile, query: _core.LogQuery) -> None:
        self._file = file
        self._query = query
        self._lock = threading.RLock()
        self._cores: dict[str, _core.TypeTable] | None = None
        self._tables: dict[str, Table] = {}

    def records(self) -> Iterator[Record]:
        """Yields the chosen records in file order, in little memory however long the log is."""
        return self._records_of(_core.RecordBatches(self._file.core, self._query))

    def __getitem__(self, name: str) -> Table:
        table = self._tables.get(name)
        if table is None:
            table = self._tables[name] = self._find(name)
        return table

    def __iter__(self) -> Iterator[str]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())

    # A mapping would compare all its values.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __reduce__(self) -> str:
        raise TypeError("an open log cannot be pickled: pass on its path, and open it there")

    def __repr__(self) -> str:
        return f"<Selection of {self._file.name!r}>"

    def _records_of(self, batches: _core.RecordBatches) -> Iterator[Record]:
        while batch := batches.next():
            yield from itertools.starmap(Record, batch)
        self._file.warn_of(*batches.findings())

    def _read(self) -> dict[str, _core.TypeTable]:
        with self._lock:
            if self._cores is None:
                tables, damaged_bytes, types, conditions = self._file.core.tables(self._query)
                self._cores = {table.name: table for table in tables}
                self._file.warn_of(damaged_bytes, types, conditions)
            return self._cores

    def _find(self, name: str) -> Table:
        cores = self._read()
        if name in cores:
            return Table(cores[name])
        if parts := re.fullmatch(r"(.+?)\[(.+)\]", str(name)):
            base, instance = parts.groups()
            if f"{base}#{instance}" in cores:
                return self[f"{base}#{instance}"]
            if base in cores:
                whole = self[base]
                is_only_one = whole.instance_field is None and instance == "0"
                return whole if is_only_one else whole.select(instance=instance)
        raise missing_name(f"{self._subject} has no records of type", name, cores)

    @property
    def _subject(self) -> str:
        return f"this selection of {self._file.name!r}"
