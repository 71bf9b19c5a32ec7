import duckdb
import pytest

from fleet.fleet_support import query
from mavloom.fleet import IngestSummary, ingest

pytestmark = pytest.mark.usefixtures("inline_workers")

BOARD = "board-00000000000000000000002A"
AIRCRAFT = "SELECT aircraft, aircraft_source FROM flights ORDER BY path"
COUNTED = "SELECT parse_filename(path) FROM flights WHERE duplicate_of IS NULL ORDER BY ALL"


def test_a_log_names_its_aircraft_and_unknown_ones_stay_apart(add_log, logs, store):
    add_log("a.bin")
    add_log("b.bin", "good.bin")
    add_log("c.bin", "good.bin", ending=b"1")
    ingest(logs, store)

    known, first, second = query(store, AIRCRAFT)
    assert known == (BOARD, "log")
    assert first[1] == second[1] == "unknown"
    assert first[0] != second[0]
    in_files = duckdb.sql(f"SELECT aircraft, aircraft_source FROM '{store}/flights/*/*.parquet'")
    assert set(in_files.fetchall()) == {known, first, second}


def test_the_user_names_aircraft_without_another_analysis(add_log, logs, store):
    add_log("a.bin")
    add_log("o'brien; --/may/b.bin", "good.bin")
    ingest(logs, store)

    assert ingest(logs, store, aircraft_folder=1) == IngestSummary(known=2)
    named = [(BOARD, "log"), ("o'brien; --", "user")]
    assert query(store, AIRCRAFT) == named
    ingest(logs, store)
    assert query(store, AIRCRAFT) == named

    ingest(logs / "a.bin", store, aircraft="../alpha")
    assert query(store, "SELECT aircraft FROM causes") == [("../alpha",)]
    ingest(logs / "a.bin", store, aircraft="")
    assert query(store, AIRCRAFT) == named


def test_a_named_log_keeps_its_aircraft_when_it_is_moved(add_log, logs, store):
    path = add_log("a.bin")
    ingest(logs, store, aircraft="alpha")
    path.rename(logs / "b.bin")
    ingest(logs, store)
    assert query(store, AIRCRAFT) == [("alpha", "user")]


def test_the_last_name_holds_wherever_a_log_has_been(add_log, logs, store):
    path = add_log("a.bin")
    for name, given, expected in [
        ("b.bin", "alpha", "alpha"),
        ("c.bin", "beta", "beta"),
        ("d.bin", None, "beta"),
        ("e.bin", "", BOARD),
    ]:
        path = path.rename(logs / name)
        ingest(logs, store, aircraft=given)
        assert query(store, "SELECT aircraft FROM flights") == [(expected,)]

    ingest(path, store, aircraft="alpha")
    ingest(add_log("z/copy.bin"), store, aircraft="beta")
    assert query(store, AIRCRAFT) == [("beta", "user")]


def test_a_name_does_not_pass_to_the_next_log_under_the_same_path(add_log, logs, store):
    add_log("1.bin", "good.bin")
    ingest(logs, store, aircraft="alpha")
    add_log("1.bin", "good.bin")
    ingest(logs, store)
    add_log("1.bin")
    ingest(logs, store)
    assert sorted(query(store, AIRCRAFT)) == [("alpha", "user"), (BOARD, "log")]


def test_a_flight_in_a_tlog_and_on_board_counts_once(add_log, logs, store):
    add_log("a.tlog", "crash.tlog")
    add_log("c.ulg", "px4.ulg")
    ingest(logs, store)
    assert query(store, COUNTED) == [("a.tlog",), ("c.ulg",)]

    add_log("b.bin")
    ingest(logs, store)
    assert query(store, COUNTED) == [("b.bin",), ("c.ulg",)]
    assert query(store, "SELECT duplicate_of FROM flights WHERE format = 'tlog'") == query(
        store, "SELECT log_id FROM logs WHERE format = 'dataflash-bin'"
    )


def test_a_log_that_has_grown_counts_once(add_log, logs, store):
    path = add_log("a.bin", "good.bin")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    ingest(logs, store)
    path.write_bytes(whole)
    ingest(logs, store)

    sql = "SELECT end_seen, duplicate_of IS NULL FROM flights ORDER BY ALL"
    assert query(store, sql) == [(False, False), (True, True)]


def test_two_on_board_logs_are_not_one_flight_by_their_times_alone(add_log, logs, store):
    add_log("a.bin", "good.bin")
    add_log("b.bin", "good.bin", ending=b"1")
    ingest(logs, store, aircraft="alpha")
    assert query(store, COUNTED) == [("a.bin",), ("b.bin",)]


def test_flights_with_equal_or_no_dates_are_told_apart_by_their_attitude(shared, logs, store):
    # ArduPilot's flights ran side by side with one date, and PX4's tlogs have none.
    pairs = {
        "ardupilot": ("healthy", "compass", ".bin"),
        "px4": ("quad_healthy", "quad_mag_offset", ".ulg"),
    }
    for autopilot, (paired, alone, ending) in pairs.items():
        for name in (paired + ending, f"{paired}.tlog", f"{alone}.tlog"):
            (logs / name).symlink_to(shared / autopilot / "flights" / name)
    ingest(logs, store)

    counted = {name for (name,) in query(store, COUNTED)}
    assert counted == {"healthy.bin", "compass.tlog", "quad_healthy.ulg", "quad_mag_offset.tlog"}
