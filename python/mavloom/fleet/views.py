"""The tables as a query sees them: the chosen rows, with each log's present path and aircraft."""

from mavloom.fleet.duplicates import CREATE_DUPLICATES
from mavloom.fleet.tables import DETAIL_TABLES

_FILES = """
CREATE VIEW files AS
SELECT * EXCLUDE (batch, revision) FROM chosen.files
WHERE present OR log_id IN (SELECT log_id FROM chosen.logs);

CREATE TABLE chosen.places AS
SELECT log_id,
       first(path ORDER BY NOT present, aircraft IS NULL, path) AS path,
       nullif(first(aircraft ORDER BY aircraft IS NULL, NOT present,
                                      if(present, '', revision) DESC, path), '') AS label
FROM chosen.files GROUP BY log_id;

CREATE VIEW chosen.sources AS
SELECT log_id, batch, systems, places.path, label
FROM chosen.logs JOIN chosen.places USING (log_id);
"""

# `rows.aircraft_columns` gives the same names at the time of the analysis, for the files.
_AIRCRAFT = """
CASE WHEN label IS NULL
     THEN coalesce('board-' || board_id, 'serial-' || serial_number,
                   'unknown-' || left(log_id, 12) || {session})
     WHEN systems > 1 THEN concat(label, '/' || system_id)
     ELSE label END AS aircraft,
CASE WHEN label IS NOT NULL THEN 'user'
     WHEN board_id IS NOT NULL OR serial_number IS NOT NULL THEN 'log'
     ELSE 'unknown' END AS aircraft_source
"""
_LATER_SESSION = "if(session > 0, '-' || session, '')"

_LOGS = f"""
CREATE VIEW logs AS
SELECT log_id, places.path, {_AIRCRAFT.format(session="''")},
       stored.* EXCLUDE (log_id, path, aircraft, aircraft_source, revision, batch)
FROM chosen.logs AS stored JOIN chosen.places USING (log_id);
"""

_FLIGHTS = f"""
CREATE VIEW chosen.flights AS
SELECT log_id, flight, path, {_AIRCRAFT.format(session=_LATER_SESSION)},
       stored.* EXCLUDE (log_id, flight, aircraft, aircraft_source, batch)
FROM written.flights AS stored JOIN chosen.sources USING (log_id, batch);

{CREATE_DUPLICATES}
CREATE VIEW flights AS
SELECT * EXCLUDE (attitude_deg)
FROM chosen.flights LEFT JOIN chosen.duplicates USING (log_id, flight);
"""

_PARAMETERS = """
CREATE VIEW parameters AS
SELECT log_id, session, path, stored.* EXCLUDE (log_id, session, batch)
FROM written.parameters AS stored JOIN chosen.sources USING (log_id, batch);
"""

_OF_A_FLIGHT = """
CREATE VIEW {table} AS
SELECT log_id, flight, flights.path, aircraft, stored.* EXCLUDE (log_id, flight, batch)
FROM written.{table} AS stored
JOIN (SELECT log_id, batch FROM chosen.logs) USING (log_id, batch)
JOIN chosen.flights USING (log_id, flight);
"""

CREATE_VIEWS = "".join(
    [_FILES, _LOGS, _FLIGHTS, _PARAMETERS]
    + [
        _OF_A_FLIGHT.format(table=table)
        for table in DETAIL_TABLES
        if table not in ("flights", "parameters")
    ]
)
