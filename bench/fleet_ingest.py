"""Compares `mavloom-fleet ingest` with `mavloom analyze` on one folder of distinct logs.

Usage: fleet_ingest.py MAVLOOM SAMPLE_LOG [--logs 2000] [--rounds 3] [--dask]

The logs are copies of the sample, each with other bytes appended. They are made in a temporary
folder, which needs room for them all. Memory is the peak of all processes together, on Linux.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from table import print_row

SAMPLE_EVERY_S = 0.1
FLEET = [sys.executable, "-m", "mavloom.fleet"]


class Run(NamedTuple):
    seconds: float
    memory_mib: float


def make_logs(sample: Path, count: int, folder: Path) -> None:
    content = sample.read_bytes()
    for number in range(count):
        path = folder / f"{number * 10 // count}" / f"{number:07}{sample.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content + b"%08d" % number)
    os.sync()


def note_peaks(pid: int, peaks_kib: dict[int, int]) -> None:
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peaks_kib[pid] = int(line.split()[1])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(int(child), peaks_kib)


def measure(command: list[str], output: Path) -> Run:
    peaks_kib: dict[int, int] = {}
    begun = time.perf_counter()
    with output.open("wb") as file, subprocess.Popen(command, stdout=file) as process:
        while process.poll() is None:
            note_peaks(process.pid, peaks_kib)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_EVERY_S)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Run(time.perf_counter() - begun, sum(peaks_kib.values()) / 1024)


def analyze(mavloom: str, logs: Path, jobs: int) -> Run:
    return measure([mavloom, "analyze", "--json", f"--jobs={jobs}", str(logs)], Path(os.devnull))


def ingest(logs: Path, store: Path, flag: str, expected: int) -> Run:
    if expected:
        shutil.rmtree(store, ignore_errors=True)
    counts = store.with_suffix(".json")
    run = measure([*FLEET, "ingest", str(logs), str(store), flag, "--json"], counts)
    if json.loads(counts.read_text())["analyzed"] != expected:
        sys.exit(f"ingest was to analyse {expected} logs: {counts.read_text()}")
    return run


@contextlib.contextmanager
def cluster(workers: int) -> Iterator[str]:
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as running:
        yield running.scheduler_address


def show(title: str, count: int, runs: list[Run], peer: list[Run] | None = None) -> None:
    work = f"{title}, {count} logs"
    beside = ("analyze", statistics.median(run.seconds for run in peer)) if peer else None
    print_row(work, statistics.median(run.seconds for run in runs), "s", beside)
    print_row(f"{work}: peak memory", max(run.memory_mib for run in runs), "MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mavloom")
    parser.add_argument("sample", type=Path)
    parser.add_argument("--logs", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dask", action="store_true", help="also on a cluster on loopback")
    options = parser.parse_args()
    count, rounds = options.logs // 10 * 10, range(options.rounds)

    with tempfile.TemporaryDirectory() as folder:
        logs, store = Path(folder, "logs"), Path(folder, "store")
        make_logs(options.sample, count, logs)
        for jobs in (1, 2):
            flag = f"--jobs={jobs}"
            tenth = [ingest(logs / "0", store, flag, count // 10) for _ in rounds]
            peer, ours = [], []
            for _ in rounds:
                peer.append(analyze(options.mavloom, logs, jobs))
                ours.append(ingest(logs, store, flag, count))
            show(f"ingest -j {jobs}", count, ours, peer)
            show(f"ingest -j {jobs}", count // 10, tenth)
            if options.dask:
                with cluster(jobs) as address:
                    ours = [ingest(logs, store, f"--scheduler={address}", count) for _ in rounds]
                show(f"The client of {jobs} Dask workers", count, ours, peer)
        show("ingest again", count, [ingest(logs, store, "--jobs=2", 0) for _ in rounds])
        size = sum(file.stat().st_size for file in store.rglob("*.parquet"))
        print_row("The fleet's store, for each log", size / count / 1000, "kB")


if __name__ == "__main__":
    main()
