"""Finds the flights that are in several logs, such as a tlog and the log from on board.

Logs are analysed one by one, on any machine and in any run. So each flight keeps a few samples of
its attitude, and a view compares those of flights whose times agree.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

ANGLES = ("roll", "pitch")

_SAMPLED_S = 60
_MAX_GAP_S = 1.1
_MIN_SAMPLES = 10

# The analyser joins two logs whose boots and attitudes are this close.
_SAME_BOOT_S = 3
_SAME_ATTITUDE_DEG = 5
# Without a date, more must rest on the attitudes. The two logs of a simulated flight differ by less
# than 0.06 degrees, and two flights of one script by more than 0.1.
_SAME_ATTITUDE_OF_AN_AIRCRAFT_DEG = 1
_SAME_ATTITUDE_ALONE_DEG = 0.25
_RIVAL_RATIO = 2
# A ground station learns of arming and disarming from heartbeats, which come once a second.
_SAME_ARMING_S = 2


def sample_attitude(
    angles: Sequence[Mapping[str, Any]], begin_s: float, end_s: float
) -> list[float | None] | None:
    """Roll and pitch in turn, at the first whole seconds of a flight. None stands for a gap."""
    if len(angles) != len(ANGLES) or any(len(each["time_s"]) < 2 for each in angles):
        return None
    first_s = math.ceil(begin_s)
    times = np.arange(first_s, min(end_s, first_s + _SAMPLED_S), dtype=np.float64)
    samples = np.column_stack([_values_at(times, x["time_s"], x["value"]) for x in angles])
    return [each if math.isfinite(each) else None for each in samples.ravel().round(3).tolist()]


def _values_at(
    times: NDArray[np.float64], known_times: NDArray[np.float64], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    after = np.searchsorted(known_times, times).clip(1, len(known_times) - 1)
    is_covered = known_times[after] - known_times[after - 1] <= _MAX_GAP_S
    between = np.interp(times, known_times, values, left=np.nan, right=np.nan)
    return np.where(is_covered, between, np.nan)


# The better log of a flight is the one with its end, then the on-board one, then the longer one.
# Candidates are found by equal time slots, so that no flight is compared with all others. Logs of
# one format must also share a name or an identity: simulators give many flights the same times.
CREATE_DUPLICATES = f"""
CREATE VIEW chosen.duplicates AS
WITH ranked AS MATERIALIZED (
    SELECT log_id, flight, path, format, aircraft, aircraft_source, autopilot, board_id,
           serial_number, system_id, begin_s, end_s, epoch(boot_utc) AS boot_s,
           row_number() OVER (
               ORDER BY NOT end_seen, format IN ('tlog', 'mavlink-raw'), armed_s DESC,
                        format, log_id, flight) AS place
    FROM chosen.flights),
neighbours AS (FROM ranked, (VALUES (-1), (0), (1)) AS steps(step)),
candidates AS (
    SELECT a, b, true AS is_dated FROM ranked AS a JOIN neighbours AS b
      ON floor(a.boot_s / {_SAME_BOOT_S}) = floor(b.boot_s / {_SAME_BOOT_S}) + b.step
    WHERE b.place < a.place AND abs(a.boot_s - b.boot_s) < {_SAME_BOOT_S}
      AND least(a.end_s, b.end_s) - greatest(a.begin_s, b.begin_s)
          >= least(a.end_s - a.begin_s, b.end_s - b.begin_s) / 2
      AND (a.format != b.format OR a.path = b.path OR a.board_id = b.board_id
           OR a.serial_number = b.serial_number)
    UNION ALL
    SELECT a, b, false FROM ranked AS a
    JOIN (FROM neighbours, (VALUES (-1), (0), (1)) AS steps(end_step) WHERE boot_s IS NULL) AS b
      ON floor(a.begin_s / {_SAME_ARMING_S}) = floor(b.begin_s / {_SAME_ARMING_S}) + b.step
     AND floor(a.end_s / {_SAME_ARMING_S}) = floor(b.end_s / {_SAME_ARMING_S}) + b.end_step
    WHERE a.format != b.format AND abs(a.begin_s - b.begin_s) < {_SAME_ARMING_S}
      AND abs(a.end_s - b.end_s) < {_SAME_ARMING_S}),
pairs AS MATERIALIZED (
    SELECT a.place AS a, b.place AS b, a.format AS a_format, b.format AS b_format, is_dated,
           a.aircraft = b.aircraft AS is_one_aircraft
    FROM candidates
    WHERE a.log_id != b.log_id
      AND (a.autopilot = b.autopilot OR 'other' IN (a.autopilot, b.autopilot))
      AND (a.system_id = b.system_id) IS NOT FALSE
      AND coalesce(a.board_id = b.board_id, a.serial_number = b.serial_number,
                   a.aircraft = b.aircraft OR a.aircraft_source != 'user'
                                           OR b.aircraft_source != 'user')),
attitudes AS MATERIALIZED (
    SELECT place, {len(ANGLES)} * ceil(ranked.begin_s)::BIGINT AS first, attitude_deg AS angles
    FROM ranked JOIN chosen.flights USING (log_id, flight)
    WHERE place IN (SELECT unnest([a, b]) FROM pairs WHERE a_format != b_format)),
compared AS (
    SELECT pairs.*,
           [abs(x.angles[i] - y.angles[i + x.first - y.first])
            FOR i IN generate_series(greatest(1, 1 + y.first - x.first), len(x.angles))] AS gaps,
           if(list_count(gaps) >= {_MIN_SAMPLES},
              list_aggregate(gaps, 'quantile_cont', 0.75), NULL) AS mismatch_deg
    FROM pairs JOIN attitudes AS x ON a = x.place JOIN attitudes AS y ON b = y.place
    WHERE a_format != b_format),
plausible AS MATERIALIZED (
    SELECT a, b, a_format, b_format, coalesce(mismatch_deg, {_SAME_ATTITUDE_DEG}) AS mismatch
    FROM compared
    WHERE mismatch <= CASE WHEN is_dated THEN {_SAME_ATTITUDE_DEG}
                           WHEN is_one_aircraft THEN {_SAME_ATTITUDE_OF_AN_AIRCRAFT_DEG}
                           ELSE {_SAME_ATTITUDE_ALONE_DEG} END),
closest AS (
    SELECT a, b FROM (
        SELECT a, b, b_format, mismatch FROM plausible
        UNION SELECT b, a, a_format, mismatch FROM plausible)
    QUALIFY mismatch <= {_RIVAL_RATIO} * min(mismatch) OVER (PARTITION BY a, b_format)),
matches AS (
    SELECT greatest(a, b) AS a, least(a, b) AS b FROM closest GROUP BY ALL HAVING count(*) = 2
    UNION ALL
    SELECT a, b FROM pairs WHERE a_format = b_format)
SELECT worse.log_id, worse.flight, better.log_id AS duplicate_of
FROM (SELECT a, min(b) AS b FROM matches GROUP BY a)
JOIN ranked AS worse ON a = worse.place JOIN ranked AS better ON b = better.place;
"""
