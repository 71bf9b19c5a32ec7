"""The columns of the store's Parquet files. A change here needs a new `layout.VERSION`."""

import pyarrow as pa

UNREAD_PREFIX = "unread-"
"""Begins the `log_id` of a file whose bytes could not be read, and so have no hash."""

_TEXT = pa.string()
_REAL = pa.float64()
_SMALL = pa.int32()
_LARGE = pa.int64()
_FLAG = pa.bool_()
_UTC = pa.timestamp("us")

_FLIGHT = {"log_id": _TEXT, "flight": _SMALL}
_RECORD = {"byte_offset": _LARGE, "byte_length": _LARGE}
_AIRCRAFT = {"aircraft": _TEXT, "aircraft_source": _TEXT}
_VEHICLE = {"autopilot": _TEXT, "vehicle": _TEXT, "firmware": _TEXT}
_IDENTITY = {"board_id": _TEXT, "serial_number": _LARGE, "system_id": _LARGE}

_CAUSES = {
    **_FLIGHT,
    "rank": _SMALL,
    "kind": _TEXT,
    "motor": _SMALL,
    "confidence": _TEXT,
    "summary": _TEXT,
    "advice": _TEXT,
    "onset_s": _REAL,
    "onset_boot_ms": _LARGE,
    "message": _TEXT,
    "field": _TEXT,
    "value": _REAL,
    **_RECORD,
}

_COLUMNS = {
    "logs": {
        "log_id": _TEXT,
        "path": _TEXT,
        **_AIRCRAFT,
        "status": _TEXT,
        "reason": _TEXT,
        "format": _TEXT,
        "size": _LARGE,
        "damaged_bytes": _LARGE,
        "packing": _TEXT,
        **_VEHICLE,
        **_IDENTITY,
        "systems": _SMALL,
        "flights": _SMALL,
        "start_utc": _UTC,
        "analyzer": _TEXT,
        "settings": _TEXT,
        "has_signals": _FLAG,
        "revision": _TEXT,
    },
    "files": {
        "path": _TEXT,
        "log_id": _TEXT,
        "present": _FLAG,
        "aircraft": _TEXT,
        "file": _TEXT,
        "file_size": _LARGE,
        "file_stamp": _TEXT,
        "logs_in_file": _SMALL,
        "analyzer": _TEXT,
        "revision": _TEXT,
    },
    "flights": {
        **_FLIGHT,
        **_AIRCRAFT,
        "start_utc": _UTC,
        "airborne_s": _REAL,
        "armed_s": _REAL,
        "outcome": _TEXT,
        "story": _TEXT,
        "flew": _FLAG,
        "start_seen": _FLAG,
        "end_seen": _FLAG,
        "format": _TEXT,
        **_VEHICLE,
        "motors": _SMALL,
        **_IDENTITY,
        "session": _SMALL,
        "boot_utc": _UTC,
        "begin_s": _REAL,
        "end_s": _REAL,
        **_RECORD,
        "attitude_deg": pa.list_(pa.float32()),
    },
    "causes": _CAUSES,
    "warnings": _CAUSES,
    "rules": {
        **_FLIGHT,
        "rule": _TEXT,
        "instance": _SMALL,
        "state": _TEXT,
        "reason": _TEXT,
        "needs": _TEXT,
        "unit": _TEXT,
        "threshold": _REAL,
        "findings": _SMALL,
        "peak": _REAL,
        **_RECORD,
    },
    "figures": {
        **_FLIGHT,
        "name": _TEXT,
        "instance": _SMALL,
        "value": _REAL,
        "unit": _TEXT,
        "scale": _TEXT,
        "source": _TEXT,
        "basis_s": _REAL,
        **_RECORD,
    },
    "parameters": {
        "log_id": _TEXT,
        "session": _SMALL,
        "name": _TEXT,
        "value": _REAL,
        "default_value": _REAL,
        "time_s": _REAL,
        "is_first": _FLAG,
        "is_last": _FLAG,
        **_RECORD,
    },
    "signals": {
        **_FLIGHT,
        "signal": _TEXT,
        "instance": _SMALL,
        "unit": _TEXT,
        "time_s": _REAL,
        "value": _REAL,
        **_RECORD,
    },
}

SCHEMAS: dict[str, pa.Schema] = {table: pa.schema(each) for table, each in _COLUMNS.items()}

DETAIL_TABLES = tuple(table for table in SCHEMAS if table not in ("logs", "files"))
"""The tables that hold what the analysis of a log found."""
