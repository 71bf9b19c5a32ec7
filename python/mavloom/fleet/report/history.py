"""Reads each aircraft's flights, causes and figures from a store's tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timezone

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from mavloom.fleet.report.model import Aircraft, Cause, Flight, Series
from mavloom.fleet.report.ordering import put_in_order

UNIDENTIFIED = "Logs that name no aircraft"

# Every query numbers the flights alike. The logs that name no aircraft have the owner NULL.
_COUNTED = """
WITH counted AS (
  SELECT *, row_number() OVER (ORDER BY log_id, flight) - 1 AS id,
         CASE WHEN aircraft_source <> 'unknown' THEN aircraft END AS owner
  FROM flights WHERE duplicate_of IS NULL)
"""
_FLIGHTS = """
SELECT owner, concat_ws(', ', vehicle, coalesce(firmware, autopilot)),
       path, flight, start_utc, coalesce(armed_s, 0), airborne_s, flew, byte_offset
FROM counted ORDER BY id
"""
_CAUSES = """
SELECT id, kind, motor, summary, causes.byte_offset
FROM causes JOIN counted USING (log_id, flight) WHERE rank = 1
"""
_FIGURES = """
SELECT owner, name, instance, scale, motors,
       list(id) AS ids, list(value::DOUBLE) AS values,
       list(figures.byte_offset::BIGINT) AS byte_offsets
FROM figures JOIN counted USING (log_id, flight)
WHERE owner IS NOT NULL AND flew AND isfinite(value) AND list_contains(?, name)
GROUP BY ALL ORDER BY owner, name, instance, scale, motors
"""


@dataclass
class _Rows:
    """One aircraft's share of each table. Flights are given by their number in `counted`."""

    ids: list[int] = field(default_factory=list)
    causes: dict[int, Cause] = field(default_factory=dict)
    series: list[Series] = field(default_factory=list)


def read_histories(
    connection: DuckDBPyConnection, figures: list[str]
) -> Iterator[tuple[Aircraft, list[Series]]]:
    """Gives each aircraft, as yet without trends or findings, and its series of those figures."""
    rows: dict[str | None, _Rows] = defaultdict(_Rows)
    flights: list[Flight] = []
    labels: list[tuple[str | None, str]] = []
    for row in connection.execute(_COUNTED + _FLIGHTS).fetchall():
        owner, description, path, number, start, *rest = row
        rows[owner].ids.append(len(flights))
        labels.append((owner, description))
        flights.append(Flight(path, number, start and start.replace(tzinfo=timezone.utc), *rest))
    for id_, kind, motor, summary, offset in connection.execute(_COUNTED + _CAUSES).fetchall():
        rows[labels[id_][0]].causes[id_] = Cause(kind, motor, summary, flights[id_], offset)
    columns = connection.execute(_COUNTED + _FIGURES, [figures]).fetchnumpy()
    # A masked array's `tolist` gives None for NULL, and leaves each list an array.
    for owner, *series in zip(*(column.tolist() for column in columns.values()), strict=True):
        rows[owner].series.append(Series(*series))

    position_of = np.full(len(flights), -1, dtype=np.int64)
    for owner, own in rows.items():
        order, ordering = put_in_order([flights[id_] for id_ in own.ids])
        ids = [own.ids[i] for i in order]
        for position, id_ in enumerate(ids):
            if ordering != "dated_only" or flights[id_].start_utc:
                position_of[id_] = position
        aircraft = Aircraft(
            name=UNIDENTIFIED if owner is None else owner,
            is_identified=owner is not None,
            description="" if owner is None else labels[ids[-1]][1],
            ordering=ordering,
            flights=tuple(flights[id_] for id_ in ids),
            causes=tuple(own.causes[id_] for id_ in ids if id_ in own.causes),
        )
        placed = (_placed(series, position_of[series.positions]) for series in own.series)
        yield aircraft, [series for series in placed if len(series.values)]


def _placed(series: Series, positions: NDArray[np.int64]) -> Series:
    order = np.argsort(positions)
    order = order[positions[order] >= 0]
    return replace(
        series,
        positions=positions[order],
        values=series.values[order],
        byte_offsets=series.byte_offsets[order],
    )


def count_unread_logs(connection: DuckDBPyConnection) -> int:
    """How many of the store's logs could not be analysed."""
    return int(
        connection.execute("SELECT count(*) FROM logs WHERE status <> 'ok'").fetchall()[0][0]
    )
