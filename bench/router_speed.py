#!/usr/bin/env python3
"""Compares `mavloom route` with mavlink-routerd under the load generator routeload, in one run.

Usage: router_speed.py MAVLOOM MAVLINK_ROUTERD ROUTELOAD [cpu] [latency] [loss] [idle]
It uses fixed loopback ports, so give it a network namespace of its own.
"""

import contextlib
import json
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

INPUT_PORT = 24000
FIRST_OUTPUT_PORT = 24100
ROUNDS = 3
ROUTERS = ("mavlink-router", "coalescing", "one a datagram")

mavloom, peer, routeload, *chosen = sys.argv[1:]


def command(router: str, outputs: int) -> list[str]:
    listener = f"127.0.0.1:{INPUT_PORT}"
    destinations = [f"127.0.0.1:{FIRST_OUTPUT_PORT + i}" for i in range(outputs)]
    if router == "mavlink-router":
        flags = [word for destination in destinations for word in ("-e", destination)]
        return [peer, "-t", "0", "-c", "/nonexistent", "-d", "/nonexistent", *flags, listener]
    option = "" if router == "coalescing" else "?coalesce=off"
    return [mavloom, "route", f"udpin:{listener}", *(f"udpout:{d}{option}" for d in destinations)]


@contextlib.contextmanager
def running(router: str, outputs: int) -> Iterator[int]:
    process = subprocess.Popen(command(router, outputs), stderr=subprocess.DEVNULL)
    try:
        while f":{INPUT_PORT:04X} " not in pathlib.Path("/proc/net/udp").read_text():
            if process.poll() is not None:
                sys.exit(f"{router} did not start")
            time.sleep(0.01)
        yield process.pid
    finally:
        process.terminate()
        process.wait()


def load(pid: int, outputs: int, rate: int) -> dict[str, float]:
    options = {"udp": INPUT_PORT, "listen": FIRST_OUTPUT_PORT, "outputs": outputs, "rate": rate,
               "seconds": 1, "pid": pid}
    flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    result = json.loads(subprocess.check_output([routeload, *flags]))
    return {"cpu_us_per_frame": result["router_cpu_us_per_frame"],
            "p50_us": result["latency_us"]["p50"],
            "loss_pct": 100 * result["lost"] / (result["sent"] * outputs)}


def medians(key: str, outputs: int, rate: int) -> list[float]:
    readings: dict[str, list[float]] = {router: [] for router in ROUTERS}
    for _ in range(ROUNDS):
        for router in ROUTERS:
            with running(router, outputs) as pid:
                readings[router].append(load(pid, outputs, rate)[key])
    return [statistics.median(readings[router]) for router in ROUTERS]


def compare(title: str, key: str, outputs: int, rate: int) -> None:
    theirs, *ours = medians(key, outputs, rate)
    cells = [f"{value:.2f}" + (f" ({theirs / value:.1f}x)" if value else "") for value in ours]
    print(f"{title}, {outputs} outputs | {theirs:.2f} | {' | '.join(cells)}", flush=True)


def status_total(pid: int, name: str, threads: str = "*") -> int:
    lines = (line for path in pathlib.Path(f"/proc/{pid}/task").glob(f"{threads}/status")
             for line in path.read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(name))


def measure_idle() -> None:
    for router in ROUTERS:
        with running(router, 7) as pid:
            load(pid, 7, 0)
            time.sleep(1)
            before = status_total(pid, "voluntary_ctxt_switches")
            time.sleep(5)
            wake_ups = status_total(pid, "voluntary_ctxt_switches") - before
            peak = status_total(pid, "VmHWM", str(pid))
            print(f"{router}, 8 links: {peak} kB at most, {wake_ups} wake-ups in 5 idle seconds")


parts = chosen or ["cpu", "latency", "loss", "idle"]
print(" | ".join(("Measure", *ROUTERS)))
if "cpu" in parts:
    for count in (1, 4, 16):
        compare("CPU us a frame at saturation", "cpu_us_per_frame", count, 0)
if "latency" in parts:
    for count in (1, 4):
        compare("Median us at 1,000 frames/s", "p50_us", count, 1000)
if "loss" in parts:
    compare("Per cent lost at 20,000 frames/s", "loss_pct", 16, 20000)
if "idle" in parts:
    measure_idle()
