import gc
import gzip
import os
import signal
import struct
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mavloom
from logs.log_bytes import checksum, frame, small_flight, tlog

ROLLS = [-1.5, 8.5, 18.5, 28.5, 38.5]


@pytest.mark.parametrize("pack", [bytes, memoryview, gzip.compress])
def test_bytes_are_a_log(pack):
    log = mavloom.open(pack(small_flight()), name="upload")
    assert log["ATT"]["Roll"].tolist() == ROLLS
    assert repr(log) == f"<Log 'upload': dataflash-bin, {len(small_flight())} bytes>"


def test_an_archive_of_several_logs_needs_a_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.writestr("a.bin", small_flight())
        archive.writestr("b.bin", small_flight())
    with pytest.raises(mavloom.Error, match=r"b\.bin"):
        mavloom.open(tmp_path / "day.zip")
    log = mavloom.open(tmp_path / "day.zip" / "b.bin")
    assert log["ATT"]["Roll"].tolist() == ROLLS
    assert log.summary.packing["member"] == "b.bin"


def test_a_dialect_adds_its_messages(tmp_path):
    (tmp_path / "own.xml").write_text(
        '<mavlink><messages><message id="60123" name="TANK">'
        '<field type="float" name="level" units="L"/></message></messages></mavlink>'
    )
    high, low = divmod(checksum(b"TANK float level "), 256)
    content = tlog([frame(1, 1, 60123, high ^ low, struct.pack("<f", 2.5))] * 4)
    table = mavloom.open(content, dialect=tmp_path / "own.xml")["TANK"]
    assert (table["level"].tolist(), table.units) == ([2.5] * 4, {"level": "L"})


def test_what_is_no_log_raises_by_kind(tmp_path):
    odd = tmp_path / os.fsdecode(b"\xff.bin")
    with pytest.raises(FileNotFoundError):
        mavloom.open(odd)
    for content in (b"", b"Dear diary, today I flew.\n"):
        odd.write_bytes(content)
        for source in (content, odd):
            with pytest.raises(mavloom.InvalidDataError):
                mavloom.open(source)
    with pytest.raises(mavloom.Error):
        mavloom.open(tmp_path)
    with pytest.raises(TypeError):
        mavloom.open(3)


def test_arrays_outlive_the_log_and_its_file_and_do_not_keep_it_open(path):
    log = mavloom.open(path)
    table, yaw = log["ATT"], log["ATT"]["Yaw"]
    del log
    gc.collect()
    assert path.resolve() not in [each.resolve() for each in Path("/proc/self/fd").glob("*")]
    path.write_bytes(b"")
    assert table["Roll"].tolist() == ROLLS
    del table
    path.unlink()
    assert yaw.tolist() == [0, 0.25, 0.5, 0.75, 1]


def test_one_read_gives_every_table_and_a_changed_file_gives_nothing_more(log, path):
    log["ATT"]
    path.write_bytes(b"short")
    assert log["IMU"]["GyrX"].sum() == 70
    for read in (lambda: log.summary, lambda: list(log.records()), lambda: log.select()["ATT"]):
        with pytest.raises(mavloom.ChangedError) as raised:
            read()
        assert str(raised.value).count("cannot read") == 1


def test_closing_lets_a_pass_that_has_begun_go_on(log):
    records = log.records("ATT")
    log.close()
    assert [record["Roll"] for record in records] == ROLLS
    with pytest.raises(ValueError, match="is closed"):
        log["ATT"]


def test_threads_share_a_log(log):
    def read(_):
        offset = log["ATT"].offset[1]
        return log.select("ATT")["ATT"]["Roll"][1], log.record_at(offset)["Roll"]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(read, range(100))) == {(8.5, 8.5)}


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the system does not count reads")
def test_a_signal_ends_a_long_pass_and_the_log_can_be_read_again(path):
    # Units are sought in the first 2 MiB. The hole after them is slow to read, and takes no room.
    path.write_bytes(small_flight() * 2000)
    os.truncate(path, 20 << 30)
    log = mavloom.open(path)
    before = bytes_read()
    previous = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_PROF, 0.02)
            len(log)
    finally:
        signal.signal(signal.SIGPROF, previous)
    assert bytes_read() - before < log.size / 2
    assert log.record_at(0).type == "FMT"


def test_daemon_threads_that_read_do_not_disturb_the_exit(path):
    script = """if True:
        import sys, threading, mavloom
        log, started = mavloom.open(sys.argv[1]), threading.Barrier(3)
        def read():
            started.wait()
            while True:
                list(log.records()), log.select()["ATT"]["Roll"]
        for _ in range(2):
            threading.Thread(target=read, daemon=True).start()
        started.wait()
        kept = log["ATT"]["Roll"], log["ATT"].__arrow_c_stream__(), log.records()
    """
    ended = subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")
