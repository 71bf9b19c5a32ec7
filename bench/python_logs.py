"""Reads every field of each log with mavloom, and with pymavlink or pyulog, and prints the ratio.

    PYTHONPATH=PEERS build/python/bin/python bench/python_logs.py LOG...

PEERS holds pymavlink and pyulog, unless they are installed. Each time is the least processor time
of several runs, from opening the file until every field of every type is an array or a list. The
status is 1 if the two differ by over 1% in their records, or if the peer fails.
"""

import argparse
import contextlib
import io
import math
import os
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from table import print_row

import mavloom

MIN_RUNS = 2
MAX_RUNS = 21


def with_mavloom(path: Path) -> int:
    with mavloom.open(path) as log:
        columns = {name: {field: log[name][field] for field in log[name]} for name in log}
        return sum(len(log[name]) for name in columns)


def with_records(path: Path) -> int:
    with mavloom.open(path) as log:
        return sum(1 for _ in log.records())


def with_pymavlink(path: Path) -> int:
    from pymavlink import mavutil

    log = mavutil.mavlink_connection(str(path), dialect="all")
    columns: dict[str, dict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    count = 0
    while (message := log.recv_msg()) is not None:
        if message.get_type() == "BAD_DATA":
            continue
        count += 1
        table = columns[message.get_type()]
        for field in message.get_fieldnames():
            table[field].append(getattr(message, field))
    return count


def with_pyulog(path: Path) -> int:
    from pyulog import ULog

    return sum(len(topic.data["timestamp"]) for topic in ULog(str(path)).data_list)


def measure(read: Callable[[Path], int], path: Path, budget_s: float) -> tuple[float, int]:
    """Gives the least time, and the number of records."""
    times: list[float] = []
    while len(times) < MIN_RUNS or (sum(times) < budget_s and len(times) < MAX_RUNS):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            start = time.process_time()
            count = read(path)
            times.append(time.process_time() - start)
    return min(times), count


def compare(path: Path, budget_s: float) -> bool:
    with mavloom.open(path) as log:
        form, megabytes = log.format, log.size / 1e6
    peer, read = ("pyulog", with_pyulog) if form == "ulog" else ("pymavlink", with_pymavlink)
    # Loading a peer and its dialect is no part of reading a log.
    if peer == "pyulog":
        import pyulog  # noqa: F401
    else:
        from pymavlink import DFReader, mavutil  # noqa: F401

        mavutil.set_dialect("all")
    ours_s, count = measure(with_mavloom, path, budget_s)
    records_s, _ = measure(with_records, path, budget_s)
    try:
        peer_s, peer_count = measure(read, path, budget_s)
    except Exception as error:  # The peers have no exceptions of their own.
        print(f"{peer} cannot read {path.name}: {type(error).__name__}", file=sys.stderr)
        return False
    for how, seconds in (("arrays", ours_s), ("records()", records_s)):
        work = f"Python, {how} of {path.name}, {megabytes:.1f} MB"
        print_row(work, seconds * 1e3, "ms", (peer, peer_s * 1e3))
    if peer_count != count:
        print(f"{path.name}: {count} records, and {peer_count} in {peer}", file=sys.stderr)
    return math.isclose(count, peer_count, rel_tol=0.01)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=2, help="how long to repeat each reader")
    arguments = parser.parse_args()
    os.environ["MAVLINK20"] = "1"
    warnings.simplefilter("ignore", mavloom.LogWarning)
    results = [compare(path, arguments.seconds) for path in arguments.logs]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
