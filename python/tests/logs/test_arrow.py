import gc
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import mavloom
from logs.log_bytes import Dataflash

ROLLS = [-1.5, 8.5, 18.5, 28.5, 38.5]
COLUMNS = ["time_us", "epoch", "offset", "length", "TimeUS", "Roll", "Yaw"]


def test_pyarrow_shares_the_arrays_memory_and_gets_the_units(log):
    table = pa.table(log["ATT"])
    assert table.schema.equals(pa.schema(log["ATT"]), check_metadata=True)
    assert table.column_names == COLUMNS
    assert table.schema.field("Roll").metadata == {b"unit": b"deg"}
    assert table["Roll"].to_pylist() == ROLLS
    assert table["Roll"].chunk(0).buffers()[1].address == log["ATT"]["Roll"].ctypes.data


def test_a_missing_time_is_null(log):
    assert pa.table(log["FMT"])["time_us"].null_count == len(log["FMT"])
    assert log["FMT"].to_pandas()["time_us"].isna().all()


@pytest.mark.parametrize("convert", [pd.DataFrame, mavloom.Table.to_pandas, pl.DataFrame])
def test_a_data_frame_has_the_same_columns(log, convert):
    frame = convert(log["ATT"])
    assert list(frame.columns) == COLUMNS
    assert list(frame["Roll"]) == ROLLS
    odd = Dataflash().define("A", "Na", "q[0],class").add("A", b"\xff", *range(32))
    frame = convert(mavloom.open(odd.bytes)["A"])
    assert list(frame["q[0]"]) == ["\ufffd"]
    assert list(frame["class"][0]) == list(range(32))


def test_duckdb_finds_a_table_by_its_variable_and_can_read_it_twice(log):
    att = log["ATT"]  # noqa: F841
    query = "select max(Roll) from att where Yaw < (select max(Yaw) from att)"
    assert duckdb.connect().sql(query).fetchall() == [(28.5,)]


def test_a_table_without_rows_or_fields_is_valid(log):
    bare = mavloom.open(Dataflash().define("A", "", "").add("A").bytes)["A"]
    for table, rows in ((log["MSG"][:0], 0), (log["ATT"][:0], 0), (bare, 1)):
        pa.table(table).validate(full=True)
        assert len(pa.table(table)) == len(pl.DataFrame(table)) == len(table.to_pandas()) == rows


def test_a_stream_outlives_its_log_and_ends_on_another_thread(path):
    streams = [pa.RecordBatchReader.from_stream(mavloom.open(path)["ATT"]) for _ in range(8)]
    mavloom.open(path)["ATT"].__arrow_c_stream__()
    gc.collect()
    with ThreadPoolExecutor(2) as pool:
        rolls = pool.map(lambda _: streams.pop().read_all()["Roll"].to_pylist(), range(8))
        assert list(rolls) == [ROLLS] * 8
