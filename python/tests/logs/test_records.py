import pickle

import pytest

import mavloom
from logs.log_bytes import heartbeat, small_flight, tlog


def test_a_record_leads_to_its_bytes_and_back(log):
    record = next(log.records("ATT"))
    assert record.fields == {"TimeUS": 1_000_000, "Roll": -1.5, "Yaw": 0}
    assert (record.time_us, record.length, record.source) == (1_000_000, 17, None)
    assert small_flight()[record.offset :][:2] == b"\xa3\x95"
    assert log.record_at(log["ATT"].offset[0] + 16) == record == pickle.loads(pickle.dumps(record))
    with pytest.raises(KeyError, match="Did you mean 'Roll'"):
        record["roll"]
    for offset in (-1, log.size):
        with pytest.raises(ValueError, match="no offset"):
            log.record_at(offset)


@pytest.mark.parametrize(
    ("choices", "seconds"),
    [
        ({}, [1, 2, 3, 4, 5]),
        ({"start": 1, "end": 3}, [2, 3]),
        ({"start": 1, "end": 3, "clock": "boot"}, [1, 2, 3]),
        ({"where": ["Roll>0", "ATT.Yaw<1"]}, [2, 3, 4]),
        ({"epoch": 1}, []),
    ],
)
def test_records_and_tables_are_chosen_alike(log, choices, seconds):
    chosen = log.select("a*", "IMU", exclude="IMU", **choices)
    assert [record.time_us / 1e6 for record in chosen.records()] == seconds
    assert {name: table.time_s.tolist() for name, table in chosen.items()} == (
        {"ATT": seconds} if seconds else {}
    )


def test_a_tlog_is_chosen_by_sender_enum_and_unix_time():
    log = mavloom.open(tlog([heartbeat(1, 1, 2), heartbeat(255, 190, 6)] * 2))

    def senders(**choices):
        return [record.source for record in log.records(**choices)]

    assert senders(source=255) == senders(where="type==GCS") == ["255/190"] * 2
    assert senders(source=["1/1", "255/190"], start=1_700_000_000.2, clock="unix") == [
        "1/1",
        "255/190",
    ]
    with pytest.raises(ValueError, match="time since boot"):
        senders(start=1, clock="boot")
    with pytest.raises(ValueError, match="time since boot"):
        len(log.select(start=1, clock="boot"))


def test_session_times_are_the_analysers(tmp_path):
    log = mavloom.open(mavloom.simulate_log(tmp_path / "flight.tlog", rate_hz=2))
    chosen = log.select("ATTITUDE", session_time=True)
    table = chosen["ATTITUDE"]
    assert table["session_time_s"] == pytest.approx(table["time_boot_ms"] / 1e3)
    for name in ("session", "session_time_s", "boot_us", "utc_us"):
        assert table[name].tolist() == [getattr(record, name) for record in chosen.records()]


@pytest.mark.parametrize(("suffix", "name"), [("bin", "ATT"), ("ulg", "vehicle_attitude")])
def test_a_log_is_dated_also_after_its_tables_were_read_without_dates(tmp_path, suffix, name):
    path = mavloom.simulate_log(tmp_path / f"flight.{suffix}", scenario="motor-failure")
    dates = [record.utc_us for record in mavloom.open(path).records(name)]
    assert dates[-1] > 1e15
    log = mavloom.open(path)
    assert len(log[name]) == len(dates)
    assert log.select(name, session_time=True)[name]["utc_us"].tolist() == dates
    assert log.record_at(log[name].offset[-1]).utc_us == dates[-1]


@pytest.mark.parametrize(
    "choices",
    [
        {"where": "Roll"},
        {"start": 2, "end": 1},
        {"start": float("nan")},
        {"start": 5, "clock": "unix"},
        {"clock": "gps"},
        {"source": "1/256"},
        {"source": []},
        {"epoch": -1},
    ],
)
def test_a_bad_choice_is_refused_at_once(log, choices):
    with pytest.raises(mavloom.InvalidArgumentError):
        log.records(**choices)


def test_a_choice_that_meets_nothing_warns_at_the_callers_line(log):
    with pytest.warns(mavloom.LogWarning, match="'ATTT'") as warned:
        assert not log.select("ATTT")
    assert warned[0].filename == __file__
    with pytest.warns(mavloom.LogWarning, match="'Rol>1'"):
        assert not list(log.records(where="Rol>1"))


def test_a_selection_does_not_say_that_the_log_lacks_what_it_left_out(log):
    with pytest.raises(KeyError, match=r"this selection of .* has no records of type 'ATT'"):
        log.select(where="Roll>999")["ATT"]


def test_parameters_track_and_summary(log):
    assert log.parameters == {"GAIN": 0.25, "RTL_ALT": 2750}
    assert log.initial_parameters["RTL_ALT"] == 1500
    (change,) = log.parameter_changes
    assert (change.name, change.previous, change.value) == ("RTL_ALT", 1500, 2750)
    assert log.record_at(change.offset)["Value"] == 2750
    assert log.read_parameters()[0].default == 0.5
    assert log.track["latitude_deg"].tolist() == log["GPS"]["Lat"].tolist()
    assert log.track["altitude_m"].tolist() == [488.12] * 5
    assert log.track["utc_us"].tolist() == [None] * 5
    assert log.summary.complete
    assert log.summary.types["IMU"].count == log.summary.to_dict()["types"]["IMU"]["count"] == 10
    assert str(log.summary).startswith("Format    dataflash-bin")


def test_damage_warns_once_and_marks_the_record_before_it(log):
    at = int(log["ATT"].offset[2] + log["ATT"].length[2])
    damaged = mavloom.open(small_flight()[:at] + b"noise" + small_flight()[at:])
    with pytest.warns(mavloom.LogWarning, match="5 bytes") as warned:
        assert damaged["ATT"].doubtful.tolist() == [False, False, True, False, False]
        assert [record.doubtful for record in damaged.records("ATT")].index(True) == 2
    assert len(warned) == 1
    assert [(each.offset, each.length) for each in damaged.summary.damage] == [(at, 5)]
    assert damaged.record_at(at) is None
