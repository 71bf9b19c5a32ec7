#!/usr/bin/env python3
"""Compares our routers with mavlink-routerd under the load generator routeload, in one run.

Usage: router_speed.py MAVLOOM MAVLINK_ROUTERD ROUTELOAD [cpu] [latency] [loss] [idle]
If MAVLINK_ROUTERD is empty, ours run alone.
It uses fixed ports, one of them on all interfaces, so give it a network namespace of its own.
"""

import contextlib
import json
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from table import print_row

INPUT_PORT = 24000
FIRST_OUTPUT_PORT = 24100
ROUNDS = 3
PEER = "mavlink-router"
OURS = ("route", "routerd")  # Only `mavloom route` lets frames share a datagram.

mavloom, peer, routeload, *chosen = sys.argv[1:]
ROUTERS = (PEER, *OURS) if peer else OURS


def command(router: str, outputs: int) -> list[str]:
    listener = f"127.0.0.1:{INPUT_PORT}"
    destinations = [f"127.0.0.1:{FIRST_OUTPUT_PORT + i}" for i in range(outputs)]
    if router == "route":
        return [mavloom, "route", f"tcpin:{listener}", f"udpin:{listener}",
                *(f"udpout:{d}" for d in destinations)]
    flags = [word for destination in destinations for word in ("-e", destination)]
    program = peer if router == PEER else f"{mavloom}-routerd"
    files = ["-c", "/nonexistent", "-d", "/nonexistent"]
    return [program, "-t", str(INPUT_PORT), *files, *flags, listener]


def is_listening(table: str) -> bool:
    rows = (line.split() for line in pathlib.Path("/proc/net", table).read_text().splitlines())
    return any(row[1].endswith(f":{INPUT_PORT:04X}") and row[2].endswith(":0000") for row in rows)


@contextlib.contextmanager
def running(router: str, outputs: int) -> Iterator[int]:
    process = subprocess.Popen(command(router, outputs), stderr=subprocess.DEVNULL)
    try:
        while not (is_listening("udp") and (is_listening("tcp") or is_listening("tcp6"))):
            if process.poll() is not None:
                sys.exit(f"{router} did not start")
            time.sleep(0.01)
        yield process.pid
    finally:
        process.terminate()
        process.wait()


def load(pid: int, outputs: int, rate: int, way: str = "udp") -> dict[str, float]:
    options = {way: INPUT_PORT, "listen": FIRST_OUTPUT_PORT, "outputs": outputs, "rate": rate,
               "seconds": 1, "pid": pid}
    flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    result = json.loads(subprocess.check_output([routeload, *flags]))
    return {"cpu_us_per_frame": result["router_cpu_us_per_frame"],
            "p50_us": result["latency_us"]["p50"],
            "loss_pct": 100 * result["lost"] / (result["sent"] * outputs)}


def show(title: str, unit: str, values: dict[str, float]) -> None:
    beside = (PEER, values[PEER]) if peer else None
    for router in OURS:
        print_row(f"{router}: {title}", values[router], unit, beside)


def compare(title: str, key: str, unit: str, outputs: int, rate: int, way: str = "udp") -> None:
    readings: dict[str, list[float]] = {router: [] for router in ROUTERS}
    for _ in range(ROUNDS):
        for router in ROUTERS:
            with running(router, outputs) as pid:
                readings[router].append(load(pid, outputs, rate, way)[key])
    show(f"{title}, {way.upper()} to {outputs} outputs", unit,
         {router: statistics.median(readings[router]) for router in ROUTERS})


def status_total(pid: int, name: str, threads: str = "*") -> int:
    lines = (line for path in pathlib.Path(f"/proc/{pid}/task").glob(f"{threads}/status")
             for line in path.read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(name))


def measure_idle() -> None:
    peaks, wake_ups = {}, {}
    for router in ROUTERS:
        with running(router, 7) as pid:
            load(pid, 7, 0)
            time.sleep(1)
            before = status_total(pid, "voluntary_ctxt_switches")
            time.sleep(5)
            wake_ups[router] = status_total(pid, "voluntary_ctxt_switches") - before
            peaks[router] = status_total(pid, "VmHWM", str(pid))
    show("most resident memory, 8 links at saturation", "kB", peaks)
    show("5 idle seconds", "wake-ups", wake_ups)


parts = chosen or ["cpu", "latency", "loss", "idle"]
if "cpu" in parts:
    compare("CPU a frame at 1,000 frames/s", "cpu_us_per_frame", "us", 3, 1000)
    # Over UDP the generator is the limit.
    for way in ("tcp", "udp"):
        for count in (1, 4, 16):
            compare("CPU a frame at saturation", "cpu_us_per_frame", "us", count, 0, way)
if "latency" in parts:
    compare("median latency at 1,000 frames/s", "p50_us", "us", 3, 1000)
if "loss" in parts:
    compare("lost at 20,000 frames/s", "loss_pct", "%", 16, 20000)
if "idle" in parts:
    measure_idle()
