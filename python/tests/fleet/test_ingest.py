import bz2
import gzip
import hashlib
import os
import tarfile
import zipfile

import fsspec
import pytest
from pyarrow.fs import FSSpecHandler, PyFileSystem

import mavloom
from fleet.fleet_support import counts_in_files, counts_in_views, files_of, query
from mavloom.fleet import IngestSummary, Store, ingest, location, task

pytestmark = pytest.mark.usefixtures("inline_workers")


def test_the_tables_say_what_the_report_says(add_log, logs, store):
    path = add_log("a.bin")
    report = mavloom.analyze(path).to_dict()
    flight = report["flights"][0]

    assert ingest(logs, store) == IngestSummary(analyzed=1)

    log_id = hashlib.sha256(path.read_bytes()).hexdigest()
    assert query(store, "SELECT log_id, path, status, format, flights FROM logs") == [
        (log_id, str(path), "ok", "dataflash-bin", 1)
    ]
    assert query(store, "SELECT outcome, airborne_s, start_utc::DATE::TEXT FROM flights") == [
        ("impact", flight["flown_s"], "2026-05-01")
    ]
    assert query(store, "SELECT kind, motor FROM causes WHERE rank = 1") == [("motor", 2)]
    assert sorted(query(store, "SELECT rule, instance, state FROM rules")) == sorted(
        (rule["id"], rule.get("instance", 0), rule["state"]) for rule in flight["rules"]
    )
    assert sorted(query(store, "SELECT name, value FROM figures")) == sorted(
        (figure["name"], figure["value"]) for figure in flight["figures"]
    )
    assert (
        dict(query(store, "SELECT name, value FROM parameters WHERE is_last"))
        == (report["sessions"][0]["parameters"])
    )


def test_every_row_leads_to_a_record_of_its_file(add_log, logs, store):
    path = add_log("a.bin")
    ingest(logs, store, signals=True)

    with Store(store).connect() as connection, mavloom.open(path) as log:
        records = {(record.offset, record.length) for record in log.records()}
        for table in ("flights", "causes", "rules", "figures", "parameters", "signals"):
            rows = connection.sql(f"SELECT DISTINCT path, byte_offset, byte_length FROM {table}")
            places = rows.fetchall()
            assert {row[0] for row in places} == {str(path)}, table
            assert {row[1:] for row in places} <= records, table
        named = connection.sql("SELECT name, byte_offset FROM parameters").fetchall()
        assert all(log.record_at(offset)["Name"] == name for name, offset in named)


def test_a_flight_that_no_record_marks_leads_to_the_start_of_its_log(shared, store):
    ingest(shared / "cases" / "gps-week-rollover" / "midnight.bin", store)
    assert query(store, "SELECT byte_offset FROM flights") == [(0,)]
    assert query(store, "FROM rules WHERE byte_offset IS NULL") == []


def test_a_second_run_reads_and_writes_nothing(add_log, logs, store, monkeypatch):
    add_log("a.bin")
    (logs / "bad.bin").write_bytes(b"")
    (logs / "notes.txt").write_text("windy")
    ingest(logs, store)
    before = files_of(store)

    monkeypatch.setattr("mavloom.fleet.ingestion.run_task", None)
    assert ingest(logs, store) == IngestSummary(known=2, passed_over=1)
    assert files_of(store) == before


def test_a_log_is_known_by_its_content(add_log, logs, store, monkeypatch):
    first = add_log("a.bin")
    add_log("b.bin")
    (logs / "c.bin.gz").write_bytes(gzip.compress(first.read_bytes(), 1))
    assert ingest(logs, store) == IngestSummary(analyzed=1, known=2)
    counts = counts_in_views(store)

    for name in ("b.bin", "c.bin.gz"):
        (logs / name).unlink()
    moved = first.rename(logs / "moved.bin")
    monkeypatch.setattr(task, "analyze", None)
    assert ingest(logs, store) == IngestSummary(known=1)
    assert query(store, "SELECT DISTINCT path FROM causes") == [(str(moved),)]

    moved.unlink()
    ingest(logs, store)
    assert counts_in_views(store) == counts_in_files(store) == counts
    assert query(store, "SELECT count(*), bool_or(present) FROM files") == [(4, False)]


def test_rows_follow_a_folder_that_was_moved(add_log, logs, store):
    add_log("a.bin")
    ingest(logs, store)
    moved = logs.rename(logs.with_name("moved"))
    assert ingest(moved, store) == IngestSummary(known=1)
    assert query(store, "SELECT DISTINCT path FROM causes") == [(str(moved / "a.bin"),)]


def test_other_bytes_under_the_same_name_size_and_date_are_another_log(add_log, logs, store):
    path = add_log("a.bin", ending=b"1")
    times = path.stat()
    ingest(logs, store)

    add_log("a.bin", ending=b"2")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))

    assert ingest(logs, store) == IngestSummary(analyzed=1)
    assert query(store, "SELECT count(*) FROM logs") == [(2,)]


def test_bad_logs_are_recorded_and_other_files_passed_over(add_log, samples, logs, store):
    add_log("no extension")
    add_log(os.fsdecode(b"caf\xe9 '[*].BIN"), ending=b"1")
    (logs / "cut.bin").write_bytes((samples / "crash.bin").read_bytes()[:3001])
    (logs / "empty.bin").write_bytes(b"")
    (logs / "junk.ulg").write_bytes(hashlib.shake_128().digest(5000))
    (logs / "console.log").write_text("started\n")
    (logs / "._empty.bin").write_bytes(b"\0\5\26\7")
    (logs / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    os.mkfifo(logs / "pipe.tlog")
    (logs / "loop").symlink_to(logs)

    assert ingest(logs, store) == IngestSummary(analyzed=3, unreadable=2, passed_over=2)

    rows = query(store, "SELECT path, status, flights, reason FROM logs")
    found = {path.removeprefix(f"{logs}/"): rest for path, *rest in rows}
    assert found.pop("junk.ulg")[2].startswith("it is not a flight log")
    assert found == {
        "no extension": ["ok", 1, None],
        "caf\\xe9 '[*].BIN": ["ok", 1, None],
        "cut.bin": ["ok", 0, None],
        "empty.bin": ["unreadable", None, "it is empty"],
    }


def test_each_log_of_an_archive_has_its_rows(samples, logs, store):
    with zipfile.ZipFile(logs / "card.zip", "w") as archive:
        archive.write(samples / "crash.bin", "LOGS/1.BIN")
        archive.write(samples / "px4.ulg", "../2.ulg")
        archive.writestr("notes.txt", "windy")
    with tarfile.open(logs / "one.tar", "w") as archive:
        archive.add(samples / "crash.tlog", "3.tlog")
    with zipfile.ZipFile(logs / "papers.zip", "w") as archive:
        archive.writestr("notes.txt", "windy")
    (logs / "broken.bin.bz2").write_bytes(bz2.compress(b"x")[:12] + bytes(100))

    assert ingest(logs, store) == IngestSummary(analyzed=3, unreadable=1, passed_over=1)
    assert ingest(logs, store) == IngestSummary(known=4, passed_over=1)
    assert query(store, "SELECT format FROM flights ORDER BY ALL") == [
        ("dataflash-bin",),
        ("tlog",),
        ("ulog",),
    ]
    assert (f"{logs}/card.zip/LOGS/1.BIN",) in query(store, "SELECT path FROM logs")


def test_an_object_store_holds_the_logs_and_the_store(samples, tmp_path, monkeypatch):
    memory = fsspec.filesystem("memory")
    bucket = f"/{tmp_path.name}"
    for name, sample in (("alpha/1", "crash.bin"), ("beta/2.ulg", "px4.ulg")):
        memory.pipe(f"{bucket}/logs/{name}", (samples / sample).read_bytes())
    memory.pipe({f"{bucket}/logs/empty.bin": b"", f"{bucket}/logs/notes.txt": b"windy"})
    filesystem = PyFileSystem(FSSpecHandler(memory))
    monkeypatch.setattr(location, "_open_uri", lambda uri: (filesystem, uri.partition("://")[2]))
    logs, store = f"mock://{bucket}/logs", f"mock://{bucket}/store"

    assert ingest(logs, store, aircraft_folder=1) == IngestSummary(2, unreadable=1, passed_over=1)
    assert ingest(logs, store) == IngestSummary(known=3, passed_over=1)
    assert query(store, "SELECT path, aircraft FROM causes WHERE rank = 1 ORDER BY ALL") == [
        (f"{logs}/alpha/1", "alpha"),
        (f"{logs}/beta/2.ulg", "beta"),
    ]
    assert query(store, "SELECT reason FROM logs WHERE status != 'ok'") == [("it is empty",)]


def test_a_store_within_the_logs_is_not_read(add_log, logs):
    add_log("a.bin")
    ingest(logs, logs / "store")
    assert ingest(logs, logs / "store") == IngestSummary(known=1)


def test_new_thresholds_replace_the_rows(add_log, logs, store, tmp_path):
    add_log("a.bin", "good.bin")
    gone = add_log("gone.bin")
    ingest(logs, store)
    gone.unlink()
    (tmp_path / "strict.ini").write_text("[vibration.high]\nthreshold = 0.01\n")

    assert ingest(logs, store, thresholds=tmp_path / "strict.ini") == IngestSummary(analyzed=1)

    sql = "SELECT threshold FROM rules WHERE rule = 'vibration.high' AND instance = 0 ORDER BY path"
    assert query(store, sql) == [(0.01,), (30,)]
    assert query(store, "SELECT kind FROM warnings WHERE path LIKE '%a.bin'") == [("vibration",)]
    assert counts_in_files(store) == counts_in_views(store)


def test_a_new_analyser_replaces_the_rows_and_keeps_signals_and_names(
    add_log, logs, store, monkeypatch
):
    path = add_log("a.bin")
    ingest(logs, store, aircraft="alpha")
    assert query(store, "SELECT count(*) FROM signals") == [(0,)]
    assert ingest(logs, store, signals=True) == IngestSummary(analyzed=1)
    assert ingest(logs, store) == IngestSummary(known=1)
    counts = counts_in_views(store)

    path.rename(logs / "b.bin")
    for module in ("settings", "task"):
        monkeypatch.setattr(f"mavloom.fleet.{module}.analyser_version", lambda: "newer")
    assert ingest(logs, store) == IngestSummary(analyzed=1)

    assert query(store, "SELECT analyzer, aircraft FROM logs") == [("newer", "alpha")]
    assert counts_in_files(store) == counts_in_views(store) == counts


def test_signals_have_the_same_names_for_both_autopilots_and_no_location(add_log, logs, store):
    add_log("a.bin")
    add_log("b.ulg", "px4.ulg")
    sql = "SELECT signal FROM signals GROUP BY signal HAVING count(DISTINCT log_id) = 2"

    ingest(logs, store, signals=True)
    names = {name for (name,) in query(store, sql)}
    assert {"vibration", "motor.1"} <= names
    assert query(store, "FROM signals WHERE signal SIMILAR TO '.*(lat|long)itude.*'") == []


def test_a_worker_with_another_analyser_adds_nothing(add_log, logs, store, monkeypatch):
    add_log("a.bin")
    monkeypatch.setattr(task, "analyser_version", lambda: "older")
    with pytest.raises(mavloom.UnsupportedError, match="a worker has the analyser older"):
        ingest(logs, store)
    assert query(store, "FROM logs") == []


def test_a_passing_fault_is_recorded_and_tried_again(add_log, logs, store, monkeypatch):
    add_log("a.bin")

    def fail_with(error):
        def fail(*_, **__):
            raise error

        return fail

    with monkeypatch.context() as patch:
        patch.setattr(task._Files, "fetch", fail_with(PermissionError(13, "no")))
        assert ingest(logs, store) == IngestSummary(failed=1)
    assert query(store, "SELECT status, reason FROM logs") == [("failed", "Permission denied")]

    with monkeypatch.context() as patch:
        patch.setattr(task, "analyze", fail_with(MemoryError()))
        assert ingest(logs, store) == IngestSummary(failed=1)
    assert query(store, "SELECT reason FROM logs") == [("there was not enough memory",)]

    assert ingest(logs, store) == IngestSummary(analyzed=1)
    counts = counts_in_views(store)
    assert counts_in_files(store) == counts

    monkeypatch.setattr(task._Files, "fetch", fail_with(PermissionError(13, "no")))
    assert ingest(logs, store, signals=True) == IngestSummary(failed=1)
    assert query(store, "SELECT status FROM logs") == [("ok",)]
    assert counts_in_views(store) == counts
