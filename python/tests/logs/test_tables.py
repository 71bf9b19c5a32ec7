import random
import struct

import numpy as np
import pytest

import mavloom
from logs.log_bytes import Dataflash, frame, heartbeat, text_log, tlog, ulog


def test_scaled_fields_come_in_their_units(log):
    assert log["ATT"]["Roll"].tolist() == [-1.5, 8.5, 18.5, 28.5, 38.5]
    assert log["ATT"].units == {"TimeUS": "1e-06 s", "Roll": "deg", "Yaw": None}
    assert (log["GPS"]["Lat"][0], log["GPS"]["Lng"][0]) == (47.397742, -8.545594)


def test_an_array_is_shared_and_cannot_be_written(log):
    yaw = log["ATT"]["Yaw"]
    assert yaw.dtype == np.float32
    assert yaw is log["ATT"]["Yaw"]
    assert not yaw.flags.owndata
    for array in (yaw, log["ATT"]["Roll"], log["MSG"]["Message"], log["ATT"].time_us):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(ValueError, match="WRITEABLE"):
        yaw.flags.writeable = True


def test_every_format_character_keeps_its_value():
    log = Dataflash().define("A", "bBhHiIqQfdg", "b,B,h,H,i,I,q,Q,f,d,g")
    limits = [-128, 255, -32768, 65535, -(2**31), 2**32 - 1, -(2**63), 2**64 - 1, 0.5, 0.1, -1.5]
    log.add("A", *limits).define("B", "CEna", "C,E,n,a").add("B", 65535, 1, "four", *range(32))
    read = mavloom.open(log.bytes)
    assert [array.tolist()[0] for array in read["A"].values()] == limits
    assert [array.tolist()[0] for array in read["B"].values()] == [
        *(655.35, 0.01, "four"),
        list(range(32)),
    ]
    assert read["B"]["a"].shape == (1, 32)
    assert read["B"]["a[7]"].tolist() == [7]
    assert list(next(read.records("A")).fields.values()) == limits
    with pytest.raises(KeyError):
        read["B"]["a[32]"]


@pytest.mark.parametrize("rows", [1, 3, 4, 7, 600])
def test_floats_side_by_side_keep_their_rows_and_columns(rows):
    log = Dataflash().define("A", "B" + "f" * 9, "B," + ",".join("abcdefghi"))
    values = np.arange(rows * 9).reshape(rows, 9)
    for row in values:
        log.add("A", 0, *row)
    assert np.column_stack(mavloom.open(log.bytes)["A"].values()[1:]).tolist() == values.tolist()


def test_a_text_logs_numbers_are_read_as_python_reads_them():
    chance = random.Random(1)
    texts = ["-0.0", "5.", ".5", "1e3", "2.5E-7", "0.1234567890123456789", "9007199254740993"]
    texts += [f"{chance.uniform(-1e5, 1e5):.{chance.randrange(13)}f}" for _ in range(2000)]
    table = text_log("FMT, 1, 9, A, dq, x,n", *(f"A, {each}, -{2**63}" for each in texts[:2]))["A"]
    assert table["n"].tolist() == [-(2**63)] * 2
    table = text_log("FMT, 1, 9, A, dq, x,n", *(f"A, {each}, -12" for each in texts))["A"]
    assert list(map(repr, table["x"].tolist())) == [repr(float(each)) for each in texts]
    assert set(table["n"].tolist()) == {-12}


def test_a_text_logs_times_are_read_however_they_are_spelt():
    lines = ["A, 1000, 1", "A,1001,1", "A,  1002 , 1", "A, +1003, 1", 'A, "1004", 1', "A;1005;1"]
    table = text_log("FMT, 1, 9, A, QB, TimeUS,x", *lines)["A"]
    assert table.time_us.tolist() == list(range(1000, 1006))


def test_text_is_the_same_valid_string_everywhere(log):
    wanted = "caf\ufffd \ufffd\ufffd"
    assert log["MSG"]["Message"].tolist() == [wanted]
    assert next(log.records("MSG"))["Message"] == log.texts[0].text == wanted


def test_a_row_without_a_time_is_masked(log):
    assert log["FMT"].time_us.tolist() == [None] * len(log["FMT"])
    assert np.isnan(log["FMT"].time_s).all()
    assert log["ATT"].time_s.tolist() == [1, 2, 3, 4, 5]
    assert log["ATT"]["time_us"] is log["ATT"].time_us


def test_instances_share_a_table_and_can_be_told_apart(log):
    imu = log["IMU"]
    assert imu["GyrX"].tolist()[:4] == [0, 10, 1, 11]
    assert (imu.instance_field, imu.instances) == ("I", [0, 1])
    assert "instances 0, 1" in repr(imu)
    assert log["IMU[1]"]["GyrX"].tolist() == [10, 11, 12, 13, 14]
    assert imu.select(instance=0).offset.tolist() == imu.offset[::2].tolist()
    assert log["ATT[0]"] is log["ATT"]
    assert "IMU[2]" not in log
    assert "ATT[1]" not in log


def test_senders_share_a_table_and_can_be_told_apart():
    senders = [(1, 1, 2), (255, 190, 6), (1, 100, 30)]
    table = mavloom.open(tlog([heartbeat(*each) for each in senders] * 2))["HEARTBEAT"]
    assert table["type"].tolist() == [2, 6, 30] * 2
    assert table["source_system"].tolist() == [1, 255, 1] * 2
    assert table.sources == ["1/1", "1/100", "255/190"]
    assert table.select(source="1/1")["type"].tolist() == [2, 2]
    assert table.select(source=1)["type"].tolist() == [2, 30] * 2
    with pytest.raises(KeyError, match="255/190"):
        table.select(source="255/191")


def test_a_text_can_name_an_instance():
    names = [b"Tilt", b"Pan", b"Tilt"]
    payloads = [struct.pack("<If", 1000, i) + name for i, name in enumerate(names)]
    log = mavloom.open(tlog([frame(1, 1, 251, 170, each) for each in payloads]))
    assert log["NAMED_VALUE_FLOAT[Tilt]"]["value"].tolist() == [0, 2]


def test_a_ulog_is_named_as_pyulog_names_it():
    definitions = ["esc:int32_t rpm;", "motors:uint64_t timestamp;float[2] q;esc[2] esc;"]
    rows = [(i % 2, struct.pack("<Q2f2i", 1000 + i, i, -i, 7, 8 + i)) for i in range(4)]
    log = mavloom.open(ulog(definitions, [("motors", 0), ("motors", 1)], rows))
    assert list(log) == ["motors", "motors#1"]
    assert list(log["motors"]) == ["timestamp", "q[0]", "q[1]", "esc[0].rpm", "esc[1].rpm"]
    assert log["motors#1"]["esc[1].rpm"].tolist() == [9, 11]
    assert log["motors[1]"] is log["motors#1"]
    assert log["motors"]["q"].tolist() == [[0, 0], [2, -2]]


def test_a_name_that_is_defined_twice_loses_no_row():
    log = Dataflash().define("BAT", "QfB", "TimeUS,Volt,Old").add("BAT", 1000, 12.5, 3)
    log.define("BAT", "QcN", "TimeUS,Volt,New").add("BAT", 2000, 1175, "low")
    table = mavloom.open(log.bytes)["BAT"]
    found = {name: array.tolist() for name, array in table.items()}
    assert found == {
        "TimeUS": [1000, 2000],
        "Volt": [12.5, 11.75],
        "Old": [3, None],
        "New": [None, "low"],
    }
    assert table[1:]["Old"].tolist() == [None]


def test_a_text_log_keeps_words_long_texts_and_large_integers():
    table = text_log(
        "FMT, 1, 9, MODE, QMfhZ, Big,Mode,Alt,Count,Note",
        f"MODE, {2**64 - 1}, Loiter, 1.5, 4, {'x' * 100}",
        "MODE, 1, 27, oops, 4.5, short",
    )["MODE"]
    assert table["Big"].tolist() == [2**64 - 1, 1]
    assert table["Mode"].tolist() == ["Loiter", "27"]
    np.testing.assert_equal(table["Alt"], [1.5, np.nan])
    assert table["Count"].tolist() == [4, 4.5]
    assert table["Note"].tolist() == ["x" * 100, "short"]


def test_a_field_keeps_its_name_beside_a_place():
    log = Dataflash().define("A", "QI", "TimeUS,offset").add("A", 1000, 7)
    table = mavloom.open(log.bytes)["A"]
    assert table["offset"].tolist() == [7]
    assert table.offset.tolist() == table["record_offset"].tolist() == [178]


def test_rows_are_taken_by_mask_slice_or_number(log):
    att = log["ATT"]
    assert att[att["Roll"] > 20].time_s.tolist() == [4, 5]
    assert att[::-2]["Roll"].tolist() == [38.5, 18.5, -1.5]
    assert att[[-1, 0]].units == att.units
    assert att[[]]["Roll"].tolist() == []
    with pytest.raises(IndexError):
        att[[5]]
    with pytest.raises(TypeError, match="field's name"):
        att[0]


def test_a_missing_name_is_answered_with_near_ones(log):
    with pytest.raises(KeyError, match="Did you mean 'ATT'"):
        log["att"]
    with pytest.raises(mavloom.MissingKeyError, match="Did you mean 'Roll'"):
        log["ATT"]["rol"]
    with pytest.raises(KeyError, match="It has 'TimeUS', 'Roll', 'Yaw'"):
        log["ATT"]["zzz"]
    assert log.get("BARO") is None
    assert 7 not in log
    assert list(dict(log["ATT"])) == ["TimeUS", "Roll", "Yaw"]
