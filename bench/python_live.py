"""Compares how fast mavloom and pymavlink receive live messages and read their fields, in one run.

Usage: python_live.py [--messages N] [--rounds N], with pymavlink on the PYTHONPATH.

Another process sends over loopback, never further ahead than a socket's buffer holds, so that
neither receiver loses a frame. Both read the same fields, and their sums must agree. The processor
time is that of the whole receiving process, mavloom's own thread included.
"""

import argparse
import multiprocessing
import os
import socket
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from table import print_row

import mavloom

os.environ["MAVLINK20"] = "1"
from pymavlink import mavutil

SILENCE_S = 10
UDP_SEGMENT = 103  # Linux: one call sends several datagrams of one size.
FRAMES_IN_A_BURST = 16
WINDOWS_AHEAD = 2


class Case(NamedTuple):
    title: str
    protocol: str
    frames_in_a_datagram: int
    window: int
    """How many frames the sender may add each time the receiver has read that many."""


CASES = (
    Case("UDP, a frame a datagram", "udp", 1, 128),
    Case("UDP, 16 frames a datagram", "udp", 16, 1024),
    Case("TCP", "tcp", 16, 1024),
)


class Result(NamedTuple):
    processor_s: float
    checksum: float


def burst(number: int) -> list[bytes]:
    """Frames of one of four messages, which all have one size."""
    make = mavloom.Message
    frames = []
    for n in range(number * FRAMES_IN_A_BURST, (number + 1) * FRAMES_IN_A_BURST):
        message = (
            make("ATTITUDE", time_boot_ms=n, roll=n / 8, pitch=-0.25, yaw=1.5, yawspeed=0.5),
            make("GLOBAL_POSITION_INT", time_boot_ms=n, lat=473977420, lon=85455940, hdg=9000),
            make("VFR_HUD", airspeed=12, groundspeed=n / 4, alt=488, heading=90, throttle=40),
            make("SYS_STATUS", load=n, voltage_battery=12100, battery_remaining=80),
        )[number % 4]
        frames.append(message.to_bytes(sysid=1, compid=1, sequence=n % 256))
    return frames


def send(case: Case, credits: Connection, count: int) -> None:
    bursts = [burst(number) for number in range(256)]
    blocks = [(b"".join(frames), len(frames[0])) for frames in bursts]
    kind = socket.SOCK_DGRAM if case.protocol == "udp" else socket.SOCK_STREAM
    credits.send("ready")
    with socket.socket(type=kind) as out:
        out.connect(("127.0.0.1", credits.recv()))
        if case.protocol == "tcp":
            out.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for sent in range(0, count, FRAMES_IN_A_BURST):
            if sent % case.window == 0 and sent >= WINDOWS_AHEAD * case.window:
                os.read(credits.fileno(), 1)
            block, frame_size = blocks[sent // FRAMES_IN_A_BURST % len(blocks)]
            if case.frames_in_a_datagram == 1:
                size = frame_size.to_bytes(2, sys.byteorder)
                out.sendmsg([block], [(socket.IPPROTO_UDP, UDP_SEGMENT, size)])
            else:
                out.sendall(block)
        while os.read(credits.fileno(), case.window):
            pass


@contextmanager
def with_mavloom(case: Case) -> Iterator[tuple[int, Iterator[Any]]]:
    with mavloom.Link(f"{case.protocol}in:127.0.0.1:0") as link:
        assert link.port is not None
        yield link.port, link.messages(timeout=SILENCE_S)


@contextmanager
def with_pymavlink(case: Case) -> Iterator[tuple[int, Iterator[Any]]]:
    link = mavutil.mavlink_connection(f"{case.protocol}in:127.0.0.1:0")
    listener = link.port if case.protocol == "udp" else link.listen
    # mavloom asks for as large a buffer.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**21)
    messages = iter(lambda: link.recv_match(blocking=True, timeout=SILENCE_S), None)
    yield listener.getsockname()[1], messages
    link.close()


def read_fields(peer: str, messages: Iterator[Any], count: int) -> float:
    total = 0.0
    is_mavloom = peer == "mavloom"
    for _ in range(count):
        m = next(messages)
        name = m.message_name if is_mavloom else m.get_type()
        if name == "ATTITUDE":
            total += m.roll + m.pitch + m.yaw
        elif name == "GLOBAL_POSITION_INT":
            total += m.lat + m.lon + m.time_boot_ms
        elif name == "VFR_HUD":
            total += m.groundspeed + m.alt + m.throttle
        else:
            total += m.load + m.voltage_battery + m.battery_remaining
    return total


def measure(peer: str, case: Case, count: int) -> Result:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    sender = context.Process(target=send, args=(case, theirs, count), daemon=True)
    sender.start()
    theirs.close()
    ours.recv()
    with (with_mavloom if peer == "mavloom" else with_pymavlink)(case) as (port, messages):
        ours.send(port)
        checksum = 0.0
        processor = time.process_time()
        for _ in range(count // case.window):
            checksum += read_fields(peer, messages, case.window)
            os.write(ours.fileno(), b"+")
        result = Result(time.process_time() - processor, checksum)
    ours.close()
    sender.join()
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=102_400)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for case in CASES:
        count = max(arguments.messages // case.window, 1) * case.window
        rounds = [
            (measure("mavloom", case, count), measure("pymavlink", case, count))
            for _ in range(arguments.rounds)
        ]
        if len({result.checksum for pair in rounds for result in pair}) != 1:
            sys.exit(f"{case.title}: the receivers read different values")
        cost = [statistics.median(pair[i].processor_s for pair in rounds) / count for i in (0, 1)]
        print_row(
            f"Python receives, {case.title}", cost[0] * 1e6, "us", ("pymavlink", cost[1] * 1e6)
        )


if __name__ == "__main__":
    main()
