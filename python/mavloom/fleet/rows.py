"""Turns the report of one log into rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mavloom.analysis import Report
from mavloom.fleet.duplicates import ANGLES, sample_attitude
from mavloom.fleet.tables import SCHEMAS

Row = dict[str, Any]
Json = Mapping[str, Any]
Details = dict[str, bytes]
"""A log's rows of each table as an Arrow stream, which travels faster than pickled columns."""

# SQL and Python agree on dates only within the years 1970 to 9999.
_MAX_UTC_US = 253_402_300_800_000_000
# A larger whole number needs all its digits.
_MAX_SHORT_FLOAT = 1e7
_ROW_TYPES = {table: pa.struct(schema) for table, schema in SCHEMAS.items()}


def aircraft_columns(log_id: str, label: str | None, row: Row, systems: int) -> Row:
    """Names the aircraft of a row of `logs` or `flights`, as the views do."""
    if label:
        is_one_of_several = systems > 1 and row.get("system_id") is not None
        name = f"{label}/{row['system_id']}" if is_one_of_several else label
        return {"aircraft": name, "aircraft_source": "user"}
    for column, prefix in (("board_id", "board"), ("serial_number", "serial")):
        if row.get(column) is not None:
            return {"aircraft": f"{prefix}-{row[column]}", "aircraft_source": "log"}
    # One ground station's log may hold several aircraft, one after another.
    session = f"-{row['session']}" if row.get("session") else ""
    return {"aircraft": f"unknown-{log_id[:12]}{session}", "aircraft_source": "unknown"}


def rows_of(report: Report, label: str | None, *, signals: bool) -> tuple[Row, Details]:
    """Gives what the report says for the log's row in `logs`, and its rows in the other tables."""
    content = report.to_dict()
    log = _log_row(content)
    log_id = log["log_id"]

    rows: dict[str, list[Row]] = {
        table: [] for table in ("flights", "causes", "warnings", "rules", "figures")
    }
    for number, flight in enumerate(content["flights"]):
        # A flight that no record marks, as in a log without attitudes, leads to the log's start.
        place = _range_of(flight["record"] or {"offset": 0, "length": 0})
        key = {"log_id": log_id, "flight": number, **place}
        row = key | _flight_row(flight, content["sessions"][flight["session"]])
        row |= aircraft_columns(log_id, label, row, log["systems"]) | {"format": log["format"]}
        angles = _angles_of(report, number, flight)
        row["attitude_deg"] = sample_attitude(angles, row["begin_s"], row["end_s"])
        rows["flights"].append(row)
        # A row without evidence of its own, such as a clear rule's, leads to its flight's start.
        for table in ("causes", "warnings"):
            rows[table] += [
                key | _cause_row(cause, rank) for rank, cause in enumerate(flight[table], 1)
            ]
        rows["rules"] += [key | _rule_row(rule) for rule in flight["rules"]]
        rows["figures"] += [key | _figure_row(figure) for figure in flight["figures"]]

    details = {
        table: _packed([pa.RecordBatch.from_struct_array(pa.array(each, _ROW_TYPES[table]))])
        for table, each in rows.items()
        if each
    }
    details["parameters"] = _packed([_parameter_rows(report, log_id)])
    if signals and (points := list(_signal_rows(report, log_id))):
        details["signals"] = _packed(points)
    return log, details


def unpacked(details: Details) -> Iterator[tuple[str, pa.RecordBatch]]:
    """The rows of each table, in one or more parts."""
    for table, stream in details.items():
        for part in pa.ipc.open_stream(stream):
            yield table, part


def _packed(parts: Sequence[pa.RecordBatch]) -> bytes:
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, parts[0].schema) as writer:
        for part in parts:
            writer.write_batch(part)
    return bytes(stream.getvalue())


def _log_row(content: Json) -> Row:
    file, sessions, flights = content["files"][0], content["sessions"], content["flights"]
    # A tlog may also hold a moment of some other vehicle. Those that were armed speak for it.
    armed = [sessions[flight["session"]] for flight in flights] or sessions
    vehicles = [_vehicle_columns(session) for session in armed]
    shared = {
        column: _only_value([each[column] for each in vehicles])
        for column in (vehicles[0] if vehicles else ())
    }
    starts = [_utc(flight["start_utc_us"]) for flight in flights]
    return {
        **shared,
        "log_id": file["sha256"],
        "format": file["format"],
        "size": file["size"],
        "damaged_bytes": file["damaged_bytes"],
        "packing": file["packing"]["format"] if file["packing"] else None,
        "systems": len({session["source"] for session in armed}),
        "flights": len(flights),
        "start_utc": min((each for each in starts if each is not None), default=None),
    }


def _only_value(values: Sequence[object]) -> object:
    known = set(values) - {None}
    return known.pop() if len(known) == 1 else None


def _vehicle_columns(session: Json) -> Row:
    return {
        "autopilot": session["autopilot"],
        "vehicle": session["vehicle"],
        "firmware": session["firmware"] or None,
        "board_id": session["identity"]["board_id"],
        "serial_number": session["identity"]["serial_number"],
        "system_id": session["identity"]["system_id"],
    }


def _flight_row(flight: Json, session: Json) -> Row:
    begin_s, end_s = float(flight["armed"]["begin_s"]), float(flight["armed"]["end_s"])
    return {
        **_vehicle_columns(session),
        **{key: flight[key] for key in ("session", "outcome", "story", "flew")},
        "start_seen": flight["start_seen"],
        "end_seen": flight["end_seen"],
        "start_utc": _utc(flight["start_utc_us"]),
        "boot_utc": _utc(session["boot_utc_us"]),
        "begin_s": begin_s,
        "end_s": end_s,
        "armed_s": round(end_s - begin_s, 3),
        "airborne_s": _real(flight["flown_s"]),
        "motors": session["motors"] or None,
    }


def _angles_of(report: Report, number: int, flight: Json) -> list[Json]:
    # `report.flights` would write and parse the report's JSON a second time.
    keys = [(signal["id"], signal.get("instance", 0)) for signal in flight["signals"]]
    places = [keys.index((angle, 0)) for angle in ANGLES if (angle, 0) in keys]
    return [report._report.signal_columns(number, place) for place in places]


def _cause_row(cause: Json, rank: int) -> Row:
    evidence = _first(cause["evidence"])
    return {
        **{key: cause[key] for key in ("kind", "motor", "confidence", "summary", "onset_boot_ms")},
        "rank": rank,
        "advice": cause["check"] or None,
        "onset_s": _real(cause["onset_s"]),
        "message": evidence.get("message"),
        "field": evidence.get("field"),
        "value": None if "text" in evidence else _real(evidence.get("value")),
        **_range_of(evidence),
    }


def _rule_row(rule: Json) -> Row:
    peaks = [float(each["peak"]) for each in rule["findings"] if each["peak"] is not None]
    worst = min if rule["fault"] == "below" else max
    return {
        "rule": rule["id"],
        "instance": rule.get("instance", 0),
        "state": rule["state"],
        "reason": rule["reason"],
        "needs": rule["needs"],
        "unit": rule["unit"] or None,
        "threshold": _real(rule["threshold"]),
        "findings": len(rule["findings"]),
        "peak": worst(peaks, default=None),
        **_range_of(_first(rule["evidence"])),
    }


def _figure_row(figure: Json) -> Row:
    return {
        **{key: figure[key] for key in ("name", "instance", "unit", "scale", "source")},
        "value": _real(figure["value"]),
        "basis_s": _real(figure["basis_s"]),
        **_range_of(_first(figure["evidence"])),
    }


def _parameter_rows(report: Report, log_id: str) -> pa.RecordBatch:
    columns = report.parameter_columns()
    defaults = columns["default"]
    return _from_columns(
        "parameters",
        columns,
        constants={"log_id": log_id},
        arrays={
            "name": pa.array(columns["name"], pa.string()),
            "default_value": pa.array(_as_typed(defaults), mask=np.isnan(defaults)),
            "session": columns["session"],
            "value": _as_typed(columns["value"]),
            "is_first": columns["is_first"],
            "is_last": columns["is_last"],
        },
    )


def _as_typed(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Gives 0.135 for the 0.135000005 of a 32-bit float, as the report's JSON does."""
    singles = np.where(np.abs(values) < _MAX_SHORT_FLOAT, values, 0).astype(np.float32)
    is_widened = (singles == values) & (singles != np.floor(singles))
    shortest = values.copy()
    shortest[is_widened] = pa.array(singles[is_widened]).cast(pa.string()).cast(pa.float64())
    return shortest


def _signal_rows(report: Report, log_id: str) -> Iterator[pa.RecordBatch]:
    for signal in report.signal_columns():
        yield _from_columns(
            "signals",
            signal,
            constants={
                "log_id": log_id,
                "flight": signal["flight"],
                "signal": signal["id"],
                "instance": signal["instance"],
                "unit": signal["unit"] or None,
            },
            arrays={"value": pa.array(signal["value"], mask=np.isnan(signal["value"]))},
        )


def _from_columns(table: str, records: Json, constants: Row, arrays: Row) -> pa.RecordBatch:
    schema = SCHEMAS[table]
    # A constant takes one byte a row in this form. Written out, the log's id alone would take 68.
    zeros = pa.array(np.zeros(len(records["offset"]), np.int8))
    repeated = {
        name: pa.DictionaryArray.from_arrays(zeros, pa.array([value], schema.field(name).type))
        for name, value in constants.items()
    }
    placed = {
        "time_s": records["time_s"],
        "byte_offset": records["offset"].astype(np.int64),
        "byte_length": records["length"].astype(np.int64),
    }
    columns = repeated | placed | arrays
    return pa.RecordBatch.from_pydict({name: columns[name] for name in schema.names})


def _first(evidence: Sequence[Json]) -> Json:
    return evidence[0] if evidence else {}


def _range_of(record: Json | None) -> Row:
    return {"byte_offset": record["offset"], "byte_length": record["length"]} if record else {}


def _real(value: float | str | None) -> float | None:
    # The report's JSON has "nan" and "inf" as text.
    return None if value is None else float(value)


def _utc(microseconds: int | None) -> int | None:
    return microseconds if microseconds is not None and 0 <= microseconds < _MAX_UTC_US else None
