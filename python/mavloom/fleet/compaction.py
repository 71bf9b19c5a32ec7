"""Removes rows that were replaced, and merges small batches."""

from collections import Counter
from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mavloom.fleet.batch import FULL_BATCH_BYTES, Batch
from mavloom.fleet.layout import Layout
from mavloom.fleet.snapshot import Snapshot
from mavloom.fleet.tables import DETAIL_TABLES, SCHEMAS

MAX_SMALL_BATCHES = 16

_SMALL_BATCH_BYTES = FULL_BATCH_BYTES // 2
_ROWS_AT_ONCE = 16_384
# One round copies rows and the next deletes their sources. More are needed only beside other runs.
_MAX_ROUNDS = 10


def compact(layout: Layout) -> None:
    """Leaves each row in the files once, for those who read them directly."""
    for _ in range(_MAX_ROUNDS):
        with Snapshot(layout) as snapshot:
            try:
                if not _compact_once(layout, snapshot):
                    return
            except (OSError, duckdb.Error):
                # It is no fault if another run has replaced a batch that this one was reading.
                if not snapshot.is_outdated():
                    raise


def _compact_once(layout: Layout, snapshot: Snapshot) -> bool:
    """Returns whether it wrote a batch."""
    chosen = _count_rows(snapshot, "chosen.")
    for batch in snapshot.batches - set(chosen):
        layout.delete(batch)
    if not chosen:
        return False
    for table in ("logs", "files"):
        snapshot.register(table, chosen)
    stored = _count_rows(snapshot, "written.")

    sizes: Counter[str] = Counter()
    for table in SCHEMAS:
        sizes.update(layout.sizes_in(table))
    sources = {batch for batch in chosen if chosen[batch] < stored[batch]}
    small = {batch for batch in chosen if sizes[batch] < _SMALL_BATCH_BYTES}
    if len(small) > MAX_SMALL_BATCHES:
        sources |= small

    merged: Batch | None = None
    for source in sorted(sources):
        merged = merged or Batch(layout)
        for table, rows in _chosen_rows(layout, snapshot, source):
            merged.add(table, rows)
        if merged.is_full:
            merged.commit()
            merged = None
    if merged:
        merged.commit()
    return bool(sources)


def _count_rows(snapshot: Snapshot, prefix: str) -> dict[str, int]:
    counts = snapshot.database.execute(f"""
        SELECT batch, count(*)
        FROM (SELECT batch FROM {prefix}logs UNION ALL SELECT batch FROM {prefix}files)
        GROUP BY batch""")
    return dict(counts.fetchall())


def _chosen_rows(
    layout: Layout, snapshot: Snapshot, batch: str
) -> Iterator[tuple[str, pa.RecordBatch]]:
    chosen = {}
    for table in ("logs", "files"):
        query = f"SELECT * EXCLUDE (batch) FROM chosen.{table} WHERE batch = $batch ORDER BY path"
        found = snapshot.database.sql(query, params={"batch": batch})
        chosen[table] = pa.table(found).cast(SCHEMAS[table])
        yield from ((table, rows) for rows in chosen[table].to_batches())

    log_ids = chosen["logs"]["log_id"].combine_chunks()
    for table in DETAIL_TABLES:
        with layout.filesystem.open_input_file(layout.path_of(table, batch)) as file:
            for rows in pq.ParquetFile(file).iter_batches(_ROWS_AT_ONCE, use_threads=False):
                yield table, rows.filter(pc.is_in(rows["log_id"], log_ids))
