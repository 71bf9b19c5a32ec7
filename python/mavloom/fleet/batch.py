"""Gathers the rows of many logs into one Parquet file for each table."""

import pyarrow as pa
import pyarrow.parquet as pq

from mavloom.fleet.layout import Layout
from mavloom.fleet.tables import SCHEMAS

FULL_BATCH_BYTES = 32 << 20
"""The size of all of a batch's files together, at which no more is added to it."""

# Rows wait uncompressed until they fill a row group, so these bound the memory of a run.
_ROW_GROUP_ROWS = 65_536
_ROW_GROUP_PARTS = 256


class _TableFile:
    def __init__(self, schema: pa.Schema) -> None:
        self._schema = schema
        self._stream = pa.BufferOutputStream()
        self._writer = pq.ParquetWriter(self._stream, schema, compression="zstd")
        self._parts: list[pa.RecordBatch] = []
        self._waiting_rows = 0

    @property
    def size(self) -> int:
        return int(self._stream.tell())

    def add(self, rows: pa.RecordBatch) -> None:
        for start in range(0, rows.num_rows, _ROW_GROUP_ROWS):
            part = rows.slice(start, _ROW_GROUP_ROWS)
            self._parts.append(part if part.schema == self._schema else part.cast(self._schema))
            self._waiting_rows += part.num_rows
            if self._waiting_rows >= _ROW_GROUP_ROWS or len(self._parts) >= _ROW_GROUP_PARTS:
                self._write_row_group()

    def finish(self) -> bytes:
        self._write_row_group()
        self._writer.close()
        return bytes(self._stream.getvalue())

    def _write_row_group(self) -> None:
        if self._waiting_rows:
            self._writer.write_table(pa.Table.from_batches(self._parts))
        self._parts = []
        self._waiting_rows = 0


class Batch:
    """Rows that enter the store together or not at all. Until then they are only in memory."""

    def __init__(self, layout: Layout) -> None:
        self.id = layout.new_batch_id()
        self._layout = layout
        self._files = {table: _TableFile(schema) for table, schema in SCHEMAS.items()}

    @property
    def is_full(self) -> bool:
        """Whether it has reached `FULL_BATCH_BYTES`."""
        return sum(file.size for file in self._files.values()) >= FULL_BATCH_BYTES

    def add(self, table: str, rows: pa.RecordBatch) -> None:
        """Adds rows that have the table's columns, which may be dictionary-encoded."""
        self._files[table].add(rows)

    def commit(self) -> None:
        """Puts the rows into the store."""
        self._layout.commit(self.id, {table: file.finish() for table, file in self._files.items()})
