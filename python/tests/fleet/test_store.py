import errno
import itertools
import os
import re
import shutil
from pathlib import Path

import pytest

import mavloom
from fleet.fleet_support import counts_in_files, counts_in_views, files_of, query
from mavloom.fleet import IngestSummary, Store, compaction, ingest, recorder
from mavloom.fleet.layout import VERSION_FILE, Layout
from mavloom.fleet.location import Location

pytestmark = pytest.mark.usefixtures("inline_workers")

# The pending batch, `files`, `causes`, `logs`, and the deletion of the pending batch.
STEPS_OF_A_COMMIT = 5


class WatchedFileSystem:
    """Calls `before_change` before each step that changes a file."""

    def __init__(self, filesystem, before_change):
        self._filesystem = filesystem
        self._before_change = before_change

    def __getattr__(self, name):
        method = getattr(self._filesystem, name)
        if name not in ("move", "delete_file", "delete_dir"):
            return method

        def change(*paths):
            # The tables of details are all treated alike, so `causes` stands for them.
            if not re.search(r"/(flights|warnings|rules|figures|parameters|signals)/", paths[-1]):
                self._before_change()
            return method(*paths)

        return change


@pytest.fixture
def watch(monkeypatch):
    """Gives a function that has the next run call a function before each step of its writing."""

    def set_up(before_change):
        def make_layout(location):
            monkeypatch.setattr("mavloom.fleet.ingestion.Layout", Layout)
            layout, watched = Layout(location), Layout(location)
            watched.filesystem = WatchedFileSystem(layout.filesystem, before_change)
            for name in ("open", "commit", "delete", "finish_pending"):
                setattr(layout, name, getattr(watched, name))
            return layout

        monkeypatch.setattr("mavloom.fleet.ingestion.Layout", make_layout)

    return set_up


def test_a_run_killed_at_any_step_loses_nothing_and_repeats_no_row(
    add_log, logs, store, tmp_path, watch
):
    # A copy of the store before each step is what a kill there would leave. The second run commits
    # a batch, copies the rows that stay out of the first, and deletes that.
    states = []

    def keep_state():
        states.append(shutil.copytree(store, tmp_path / f"killed-{len(states)}"))

    add_log("a.bin")
    gone = add_log("gone.bin", ending=b"1")
    (tmp_path / "other.ini").write_text("[vibration.high]\nthreshold = 31\n")
    ingest(logs, store)
    counts = counts_in_views(store)
    gone.unlink()
    watch(keep_state)
    ingest(logs, store, thresholds=tmp_path / "other.ini")
    assert len(states) == 2 * STEPS_OF_A_COMMIT + 3

    for state in states:
        assert counts_in_views(state) == counts, state
        ingest(logs, state, thresholds=tmp_path / "other.ini")
        assert counts_in_files(state) == counts, state
        assert not list(state.glob("pending/*.zip"))
    assert query(states[0], "SELECT count(DISTINCT settings) FROM logs") == [(2,)]


@pytest.mark.parametrize("step", [0, 1, STEPS_OF_A_COMMIT - 1])
def test_a_first_run_on_a_full_disk_is_finished_by_the_next(add_log, logs, store, watch, step):
    steps = itertools.count()

    def fill_disk():
        if next(steps) >= step:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    add_log("a.bin")
    watch(fill_disk)
    with pytest.raises(OSError, match="No space"):
        ingest(logs, store)
    assert query(store, "FROM logs") == query(store, "FROM flights") == []

    ingest(logs, store)
    assert query(store, "SELECT count(*) FROM flights") == [(1,)]
    assert counts_in_files(store) == counts_in_views(store)


@pytest.mark.parametrize("step", range(1 + STEPS_OF_A_COMMIT))
def test_another_run_in_the_middle_of_one_repeats_no_row(add_log, logs, store, watch, step):
    steps = itertools.count()

    def run_another():
        if next(steps) == step:
            add_log("b.bin", ending=b"1")
            ingest(logs, store)

    add_log("a.bin")
    watch(run_another)
    ingest(logs, store)

    assert query(store, "SELECT count(*) FROM flights") == [(2,)]
    assert counts_in_files(store) == counts_in_views(store)


def test_small_batches_are_merged(add_log, logs, store, monkeypatch):
    monkeypatch.setattr(recorder, "COMMIT_AFTER_S", 0)
    for number in range(3):
        add_log(f"{number}.bin", ending=b"%d" % number)
    ingest(logs, store)
    counts = counts_in_views(store)
    assert len(list(store.glob("flights/*"))) == 3

    monkeypatch.setattr(compaction, "MAX_SMALL_BATCHES", 2)
    assert ingest(logs, store) == IngestSummary(known=3)

    assert len(list(store.glob("flights/*"))) == 1
    assert counts_in_views(store) == counts_in_files(store) == counts


def test_only_old_temporary_files_are_deleted(logs, store):
    ingest(logs, store)
    old, new = (store / "pending" / f"{digit * 32}.tmp" for digit in "01")
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    ingest(logs, store)
    assert list(store.glob("pending/*")) == [new]


@pytest.mark.parametrize(
    ("name", "content", "error", "words"),
    [
        (VERSION_FILE, '{"version": 2}', mavloom.UnsupportedError, "has version 2"),
        (VERSION_FILE, "[", mavloom.InvalidDataError, "is damaged"),
        ("thesis.tex", "", mavloom.RefusedError, "holds something else"),
        ("pending/bills.tmp", "", mavloom.RefusedError, "holds something else"),
    ],
)
def test_what_is_no_store_of_this_version_is_left_alone(logs, store, name, content, error, words):
    (store / name).parent.mkdir(parents=True)
    (store / name).write_text(content)
    before = files_of(store)
    with pytest.raises(error, match=words):
        ingest(logs, store)
    with pytest.raises(error, match=words):
        Store(store)
    assert files_of(store) == before


def test_a_mistyped_path_makes_no_store(logs, store):
    with pytest.raises(FileNotFoundError):
        ingest(logs / "typo", store)
    with pytest.raises(FileNotFoundError):
        Store(store)
    assert not store.exists()


def test_an_address_is_shown_without_its_credentials(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    options = "region=here&scheme=http&endpoint_override=127.0.0.1:0"
    location = Location.parse(f"s3://key:hidden@bucket/logs/?{options}")
    assert str(location) == "s3://bucket/logs"
    assert "hidden" not in repr(location)

    for wrong in ("s3://key:hid/den@bucket", "s4://key:hidden@bucket", "s3://key:hid den@bucket"):
        with pytest.raises(mavloom.InvalidArgumentError) as raised:
            Location.parse(f"{wrong}?{options}")
        assert "hid" not in str(raised.value)


def test_a_store_of_version_1_opens_and_grows(add_log, logs, store):
    shutil.copytree(Path(__file__).with_name("version_1"), store)
    assert query(store, "SELECT path, status FROM logs ORDER BY path") == [
        ("/srv/logs/alpha/1.bin", "ok"),
        ("/srv/logs/alpha/1.tlog", "ok"),
        ("/srv/logs/empty.bin", "unreadable"),
    ]
    sql = """SELECT aircraft, kind, motor FROM causes JOIN flights USING (log_id, flight, aircraft)
             WHERE duplicate_of IS NULL"""
    assert query(store, sql) == [("alpha", "motor", 2)]

    add_log("new.bin", "good.bin")
    ingest(logs, store)
    assert query(store, "SELECT count(*) FROM flights") == [(3,)]
    assert counts_in_files(store) == counts_in_views(store)
