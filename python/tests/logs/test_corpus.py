"""Public logs, each beside what pymavlink or pyulog reads in it."""

import json
import math

import numpy as np
import pyarrow as pa
import pytest

import mavloom

pytestmark = pytest.mark.filterwarnings("ignore::mavloom.LogWarning")


def load_expected(path):
    expected = json.loads(path.with_name(path.name + ".expected.json").read_text())
    caveat = expected.get("oracle_caveat", {})
    expected["records"] = caveat.get("records", expected["records"])
    expected["types"] |= caveat.get("types", {})
    return expected


def as_expected(value):
    if isinstance(value, list):
        return [as_expected(each) for each in value]
    if isinstance(value, str):
        return value.encode().decode("ascii", "replace") if "\ufffd" not in value else value
    return value if math.isfinite(value) else str(value)


def without_padding(fields):
    return {name: value for name, value in fields.items() if "_padding" not in name}


def check_table(table, wanted):
    assert len(table) == wanted["count"]
    for end, row in (("first", 0), ("last", -1)):
        found = {name: as_expected(array[[row]].tolist()[0]) for name, array in table.items()}
        assert found == without_padding(wanted[end]), table.name
    for name, total in without_padding(wanted["sums"]).items():
        array = table[name]
        if array.dtype.kind == "f":
            found = math.fsum(array[np.isfinite(array)].tolist())
        else:
            found = sum(array.tolist())
        assert found == total, (table.name, name)


def check_records(log, expected):
    offsets, firsts, lasts = {}, {}, {}
    for record in log.records():
        offsets.setdefault(record.type, []).append(record.offset)
        firsts.setdefault(record.type, record)
        lasts[record.type] = record
    assert offsets.keys() == expected["types"].keys()
    for name, wanted in expected["types"].items():
        table = log[name]
        assert offsets[name] == table.offset.tolist()
        for end, row, record in (("first", 0, firsts[name]), ("last", -1, lasts[name])):
            found = {field: as_expected(value) for field, value in record.fields.items()}
            assert found == without_padding(wanted[end]), name
            place = [each[[row]].tolist()[0] for each in (table.time_us, table.length, table.epoch)]
            assert place == [record.time_us, record.length, record.epoch]


@pytest.mark.parametrize(("folder", "count"), [("tlog", 12), ("dataflash", 10), ("ulog", 7)])
def test_every_log_matches_its_expected_file(shared, folder, count):
    paths = [each for each in (shared / "corpus" / folder).iterdir() if each.suffix != ".json"]
    assert len(paths) >= count
    for path in paths:
        print(path)
        expected = load_expected(path)
        log = mavloom.open(path)
        assert log.format == expected["format"]
        assert list(log) == sorted(expected["types"])
        assert sum(map(len, log.values())) == log.summary.records == expected["records"]
        assert sum(each.length for each in log.summary.damage) == expected.get("bad_bytes", 0)
        senders = {source for table in log.values() for source in table.sources}
        assert senders == set(expected.get("sources", ()))
        for name, table in log.items():
            check_table(table, expected["types"][name])
            pa.table(table).validate(full=True)
        check_records(log, expected)
