import datetime
import gzip
import hashlib
import json
import math
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mavloom
from mavloom import analysis


def test_names_the_cause_with_evidence_that_leads_to_its_record(crash, report):
    cause = report.causes[0]
    assert (cause.kind, cause.motor) == ("motor", 2)
    assert cause.onset_s == pytest.approx(35, abs=0.5)
    assert report.flights[0].outcome == "impact"
    quoted = cause.for_[0].evidence[0]
    record = mavloom.open(crash).record_at(quoted.offset)
    assert (record.type, record[quoted.field]) == (quoted.message, quoted.value)


def test_takes_bytes_an_open_log_and_packed_logs(crash, report, tmp_path):
    packed = tmp_path / "crash.bin.gz"
    packed.write_bytes(gzip.compress(crash.read_bytes(), 1))
    assert mavloom.analyze(crash.read_bytes(), name=str(crash)).to_json() == report.to_json()
    assert mavloom.analyze(mavloom.open(crash)) == report
    assert mavloom.analyze(packed).causes == report.causes


def test_joins_a_tlog(crash):
    joined = mavloom.analyze(crash, crash.with_suffix(".tlog"))
    assert [file.format for file in joined.files] == ["dataflash-bin", "tlog"]
    assert joined.sessions[0].joined_file == 1
    assert joined.sessions[0].identity.system_id == 1
    with pytest.raises(mavloom.Error, match="tlog"):
        mavloom.analyze(crash, crash)


def test_thresholds_come_from_a_mapping_or_a_file(crash, report, tmp_path):
    assert report.rule("vibration.high").state != "triggered"
    path = tmp_path / "thresholds.ini"
    path.write_text("[vibration.high]\nthreshold = 2\nhold = 3\n")
    for given, hold_s in [
        ({"vibration.high": 2}, 2),
        ({"vibration.high": {"threshold": 2, "hold": 3}}, 3),
        (path, 3),
    ]:
        rule = mavloom.analyze(crash, thresholds=given).rule("vibration.high")
        assert (rule.state, rule.threshold, rule.hold_s) == ("triggered", 2, hold_s)


@pytest.mark.parametrize(
    ("thresholds", "error"),
    [
        ({"no.such": 1}, LookupError),
        ({"vibration.high": math.nan}, ValueError),
        ({"vibration.high": {"treshold": 1}}, ValueError),
        ({"vibration.high": "45"}, TypeError),
        ({"vibration.high": None}, TypeError),
        ("no-such-file.ini", FileNotFoundError),
    ],
)
def test_refuses_bad_thresholds(crash, thresholds, error):
    with pytest.raises(error):
        mavloom.analyze(crash, thresholds=thresholds)


def test_raises_by_kind(report, tmp_path):
    with pytest.raises(FileNotFoundError):
        mavloom.analyze(tmp_path / "absent.bin")
    with pytest.raises(mavloom.InvalidDataError):
        mavloom.analyze(b"These are only notes.")
    with pytest.raises(KeyError, match="vibration"):
        report.flights[0].signal("vibrations")
    with pytest.raises(KeyError):
        report.rule("no.such")


def test_prints_the_verdict(report):
    assert "Cause 1: motor 2" in str(report)
    assert len(report.to_text(rules=True)) > len(report.to_text())
    assert "causes=['motor']" in repr(report)
    assert repr(report.causes[0]).startswith("Cause(kind='motor', motor=2,")


def test_signals_are_the_logs_values_and_outlive_the_report(crash):
    signal = mavloom.analyze(crash).flights[0].signal("motor.2")
    value, time_s, offset = signal.value, signal.time_s, signal.offset
    assert len(value) == signal.count > 100
    del signal
    table = mavloom.open(crash)["RCOU"]
    assert offset.dtype == table.offset.dtype
    rows = np.searchsorted(table.offset, offset)
    np.testing.assert_array_equal(table.offset[rows], offset)
    np.testing.assert_array_equal(table["C2"][rows], value)
    np.testing.assert_allclose(table.time_us[rows] / 1e6, time_s)


def test_columns_hold_what_the_json_has(report):
    flight = json.loads(report.to_json(points=True))["flights"][0]
    for columns, signal in zip(report.signal_columns(), flight["signals"], strict=True):
        assert (columns["id"], columns["unit"]) == (signal["id"], signal["unit"])
        assert columns["offset"].tolist() == [point[2] for point in signal["points"]]
    parameters, session = report.parameter_columns(), report.sessions[0]
    last, first = parameters["is_last"], parameters["is_first"]
    assert np.array(parameters["name"])[last].tolist() == list(session.parameters)
    np.testing.assert_allclose(parameters["value"][last], list(session.parameters.values()), 1e-6)
    assert parameters["offset"][first].tolist() == [each[1] for each in session.parameter_records]


def test_both_logs_of_a_flight_give_its_aircraft_date_and_figures(crash, report):
    received = mavloom.analyze(crash.with_suffix(".tlog"))
    for each in (report, received):
        assert each.sessions[0].identity.board_id == f"{42:024X}"
        assert each.flights[0].figure("max_height").value == pytest.approx(20, abs=0.5)
        assert each.flights[0].figure("motor_balance", 4).instance == 4
        assert each.flights[0].figure("motor_balance", 5) is None
    apart = report.flights[0].start_utc - received.flights[0].start_utc
    assert abs(apart) < datetime.timedelta(seconds=1)


def test_tells_logs_from_other_files(crash, report, tmp_path):
    archive = tmp_path / "day.zip"
    with zipfile.ZipFile(archive, "w") as packer:
        packer.write(crash, "1.BIN")
        packer.write(crash, "2.BIN")
        packer.writestr("notes.txt", "Windy.")
    members = analysis.logs_in(archive)
    assert members == [f"{archive}/1.BIN", f"{archive}/2.BIN"]
    assert analysis.is_log(members[0])
    assert not any(map(analysis.is_log, (b"", b"Windy.", archive)))
    with pytest.raises(FileNotFoundError):
        analysis.is_log(tmp_path / "absent.bin")
    digest = hashlib.sha256(crash.read_bytes()).hexdigest()
    assert analysis.sha256_of(members[1]) == report.files[0].sha256 == digest
    names = ["a.BIN.gz", "a.rlog", "a.zip", "a.txt"]
    assert list(map(analysis.kind_of_name, names)) == ["log", "raw_capture", "archive", "other"]


def test_takes_any_name_of_a_file(crash, tmp_path):
    path = shutil.copy(crash, tmp_path / os.fsdecode(b"\xff\x1b[2J.bin"))
    odd = mavloom.analyze(path)
    assert odd.causes[0].kind == "motor"
    assert "\x1b" not in str(odd) + repr(odd)


def test_keeps_no_file_open(crash):
    before = len(os.listdir("/proc/self/fd"))
    kept = mavloom.analyze(crash)
    assert len(os.listdir("/proc/self/fd")) <= before
    assert kept.flights


def test_threads_may_share_a_log(crash, report):
    with mavloom.open(crash) as log, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(mavloom.analyze, [log] * 3)) == [report] * 3
