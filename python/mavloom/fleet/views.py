"""The tables as a query sees them: the chosen rows, with each log's present path and aircraft."""

from mavloom.fleet.tables import DETAIL_TABLES

# The analyser joins two logs whose boots are this close.
_SAME_BOOT_S = 3
# A ground station learns of arming and disarming from heartbeats, which come once a second.
_SAME_ARMING_S = 1.5

_FILES = """
CREATE VIEW files AS
SELECT * EXCLUDE (batch, revision) FROM chosen.files
WHERE present OR log_id IN (SELECT log_id FROM chosen.logs);

CREATE TABLE chosen.places AS
SELECT log_id,
       first(path ORDER BY NOT present, aircraft IS NULL, path) AS path,
       first(aircraft ORDER BY aircraft IS NULL, NOT present, path) AS label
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

# The better log of a flight is the one with its end, then the on-board one, then the longer one.
# Candidates are found by equal time slots, so that no flight is compared with all others.
_FLIGHTS = f"""
CREATE VIEW chosen.flights AS
SELECT log_id, flight, path, {_AIRCRAFT.format(session=_LATER_SESSION)},
       stored.* EXCLUDE (log_id, flight, aircraft, aircraft_source, batch)
FROM stored_flights AS stored JOIN chosen.sources USING (log_id, batch);

CREATE VIEW chosen.duplicates AS
WITH ranked AS MATERIALIZED (
    SELECT log_id, flight, path, format, aircraft, aircraft_source, autopilot, board_id,
           serial_number, system_id, begin_s, end_s, epoch(boot_utc) AS boot_s,
           row_number() OVER (
               ORDER BY NOT end_seen, format IN ('tlog', 'mavlink-raw'), armed_s DESC,
                        format, log_id, flight) AS place
    FROM chosen.flights),
neighbours AS (SELECT *, unnest([-1, 0, 1]) AS step FROM ranked),
pairs AS (
    SELECT a, b FROM neighbours AS a JOIN neighbours AS b
      ON floor(a.boot_s / {_SAME_BOOT_S}) = floor(b.boot_s / {_SAME_BOOT_S}) + b.step
    WHERE a.step = 0 AND b.place < a.place AND abs(a.boot_s - b.boot_s) < {_SAME_BOOT_S}
      AND least(a.end_s, b.end_s) - greatest(a.begin_s, b.begin_s)
          >= least(a.end_s - a.begin_s, b.end_s - b.begin_s) / 2
      AND (a.format != b.format OR a.path = b.path OR a.board_id = b.board_id
           OR a.serial_number = b.serial_number)
    UNION ALL
    SELECT if(a.place > b.place, a, b), if(a.place > b.place, b, a)
    FROM neighbours AS a JOIN neighbours AS b
      ON a.aircraft = b.aircraft
     AND floor(a.end_s / {_SAME_ARMING_S}) = floor(b.end_s / {_SAME_ARMING_S}) + b.step
    WHERE a.step = 0 AND b.boot_s IS NULL AND a.format != b.format
      AND abs(a.begin_s - b.begin_s) < {_SAME_ARMING_S}
      AND abs(a.end_s - b.end_s) < {_SAME_ARMING_S})
SELECT a.log_id, a.flight, arg_min(b.log_id, b.place) AS duplicate_of
FROM pairs
WHERE a.log_id != b.log_id
  AND (a.autopilot = b.autopilot OR 'other' IN (a.autopilot, b.autopilot))
  AND (a.system_id = b.system_id) IS NOT FALSE
  AND coalesce(a.board_id = b.board_id, a.serial_number = b.serial_number,
               a.aircraft = b.aircraft OR a.aircraft_source != 'user'
                                       OR b.aircraft_source != 'user')
GROUP BY ALL;

CREATE VIEW flights AS
SELECT * FROM chosen.flights LEFT JOIN chosen.duplicates USING (log_id, flight);
"""

_PARAMETERS = """
CREATE VIEW parameters AS
SELECT log_id, session, path, stored.* EXCLUDE (log_id, session, batch)
FROM stored_parameters AS stored JOIN chosen.sources USING (log_id, batch);
"""

_OF_A_FLIGHT = """
CREATE VIEW {table} AS
SELECT log_id, flight, flights.path, aircraft, stored.* EXCLUDE (log_id, flight, batch)
FROM stored_{table} AS stored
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
