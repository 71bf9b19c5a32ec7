import os
import signal

import distributed
import pytest

from fleet import fleet_support
from fleet.fleet_support import counts_in_files, counts_in_views, query, start_program, tables_of
from mavloom.fleet import IngestObserver, IngestSummary, ingest

HOLD_AT_GATE = """
from fleet.fleet_support import hold_at_gate
from mavloom.fleet import commands, ingestion
ingestion.run_task = hold_at_gate
commands._Terminal.progress = lambda self, done, total: print(done, flush=True)
"""


def test_a_log_that_kills_its_process_is_recorded_and_the_rest_go_on(
    add_log, logs, store, monkeypatch
):
    for number, name in enumerate(["a.bin", "b-poison.bin", "c.bin", "d.bin"]):
        add_log(name, ending=b"%d" % number)
    monkeypatch.setattr("mavloom.fleet.ingestion.run_task", fleet_support.crash_on_poison)

    assert ingest(logs, store, jobs=1) == IngestSummary(analyzed=3, failed=1)

    [(path, reason)] = query(store, "SELECT path, reason FROM logs WHERE status = 'failed'")
    assert path.endswith("b-poison.bin")
    assert reason.startswith("the process that read it died: Killed")


def test_a_stopped_run_fails_and_leaves_no_worker(add_log, logs, store, tmp_path, inline_workers):
    for number, name in enumerate(["a.bin", "b.bin", "c-held.bin"]):
        add_log(name, ending=b"%d" % number)
    os.mkfifo(tmp_path / "gate")

    with start_program("ingest", logs, store, "-j1", before=HOLD_AT_GATE) as program:
        worker = int((tmp_path / "gate").read_text())
        # A stop in the middle of recording a log would drop its whole batch, as a kill does.
        assert "2\n" in program.stdout
        program.send_signal(signal.SIGTERM)
        output, errors = program.communicate()
    assert set(output.split()) <= {"2"}
    assert errors == "mavloom-fleet: stopped; run it again to go on\n"
    assert program.returncode == 1
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)

    assert ingest(logs, store) == IngestSummary(analyzed=1, known=2)
    assert query(store, "SELECT count(*) FROM flights") == [(3,)]


def test_a_cluster_that_loses_a_worker_midway_gives_the_same_tables(
    add_log, logs, store, tmp_path, monkeypatch, inline_workers
):
    samples = ["crash.bin", "crash.tlog", "good.bin", "px4.ulg"] * 3
    for number, sample in enumerate(samples):
        add_log(f"{number:02}-{'held-' * (number == 8)}{sample}", sample, ending=b"%d" % number)
    (logs / "bad.bin").write_bytes(b"")
    ingest(logs, tmp_path / "alone")

    # The worker that takes the held log waits at the gate until the test has read who it is.
    os.mkfifo(tmp_path / "gate")
    monkeypatch.setattr("mavloom.fleet.ingestion.run_task", fleet_support.hold_at_gate)
    gate = os.open(tmp_path / "gate", os.O_RDONLY | os.O_NONBLOCK)
    kills = []

    class Killer(IngestObserver):
        def progress(self, done, total):
            if done and not kills and not (tmp_path / "gate").exists():
                os.set_blocking(gate, True)
                worker = int(os.read(gate, 100))
                os.kill(worker, signal.SIGKILL)
                kills.append((worker, done, total))

    with fleet_support.dask_cluster(tmp_path) as (address, workers):
        summary = ingest(logs, store, scheduler=address, observer=Killer())
        with distributed.Client(address, set_as_default=False) as client:
            survivors = set(client.run(os.getpid).values())
    os.close(gate)

    [(killed, done, total)] = kills
    assert 0 < done < total
    assert len(workers) == 2
    assert survivors == workers - {killed}
    assert summary == IngestSummary(analyzed=len(samples), unreadable=1)
    assert tables_of(store) == tables_of(tmp_path / "alone")
    assert counts_in_files(store) == counts_in_views(store)
