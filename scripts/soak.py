#!/usr/bin/env python3
"""Routes 100 vehicles to 8 clients while links drop, clients stall, the configuration reloads and
the recording disk fills. Fails unless the healthy clients lose nothing, the counters add up, and
memory and descriptors stay flat.

Usage: soak.py MAVLOOM [MINUTES]
It runs in network and mount namespaces of its own, with only loopback and a small disk.
"""

import collections
import json
import os
import pathlib
import pty
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable

VEHICLES, ROUNDS_PER_S = 100, 10
SWARM_PORT, TCP_PORT, WEB_PORT, FIRST_UDP_PORT, SPARE_PORT = 14550, 5760, 8080, 14600, 14700
ATTITUDE_ID, ATTITUDE_CRC_EXTRA = 30, 39
FRAME = struct.Struct("<5xB4xI26x")  # Of an ATTITUDE frame: its system, and its time.
MEMORY_SLACK_KB, DESCRIPTOR_SLACK = 1024, 3


def crc_of_byte(byte: int) -> int:
    for _ in range(8):
        byte = byte >> 1 ^ (0x8408 if byte & 1 else 0)
    return byte


CRC_TABLE = [crc_of_byte(byte) for byte in range(256)]


def attitude(system: int, number: int) -> bytes:
    body = struct.pack("<6BHBI6f", 28, 0, 0, number % 256, system, 1, ATTITUDE_ID, 0, number, *[1] * 6)
    crc = 0xFFFF
    for byte in body + bytes([ATTITUDE_CRC_EXTRA]):
        crc = crc >> 8 ^ CRC_TABLE[(crc ^ byte) & 0xFF]
    return b"\xfd" + body + struct.pack("<H", crc)


class HealthyClient:
    """Reads all the time, and counts frames that are out of their vehicle's order."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.connection = connection
        self.rest = b""
        self.next = collections.Counter[int]()
        self.frames = self.gaps = 0

    def read(self) -> None:
        try:
            while block := self.connection.recv(1 << 16):
                self.rest += block
        except BlockingIOError:
            pass
        whole = len(self.rest) - len(self.rest) % FRAME.size
        for system, number in FRAME.iter_unpack(self.rest[:whole]):
            self.gaps += number != self.next[system]
            self.next[system] = number + 1
        self.frames += whole // FRAME.size
        self.rest = self.rest[whole:]


class Soak:
    def __init__(self, mavloom: str, folder: pathlib.Path) -> None:
        self.folder = folder
        self.disk = folder / "disk"
        self.disk.mkdir()
        subprocess.check_call(["mount", "-t", "tmpfs", "-o", "size=2m", "none", self.disk])
        self.healthy = [HealthyClient(self.udp_client(FIRST_UDP_PORT + i)) for i in range(3)]
        self.events = collections.Counter[str]()
        self.write_configuration()
        with open(folder / "messages", "wb") as messages:
            command = [mavloom, "route", "--config", folder / "conf", "--web", str(WEB_PORT)]
            self.router = subprocess.Popen(command, stderr=messages)
        while b"tcp: listening" not in (folder / "messages").read_bytes():
            if self.router.poll() is not None:
                sys.exit((folder / "messages").read_text())
            time.sleep(0.05)
        self.healthy += [HealthyClient(self.tcp_client()) for _ in range(2)]
        self.stalled, self.flapping = self.tcp_client(), self.tcp_client()
        self.serial: tuple[int, int] | None = None
        self.vehicles = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(VEHICLES)]
        self.samples: list[tuple[int, int]] = []
        self.problems: set[str] = set()
        time.sleep(0.5)

    @staticmethod
    def udp_client(port: int) -> socket.socket:
        client = socket.socket(type=socket.SOCK_DGRAM)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        client.bind(("127.0.0.1", port))
        return client

    @staticmethod
    def tcp_client() -> socket.socket:
        return socket.create_connection(("127.0.0.1", TCP_PORT))

    def write_configuration(self) -> None:
        turn = self.events["reload"] % 3
        links = {"swarm": f"udpin:127.0.0.1:{SWARM_PORT}?isolate",
                 "tcp": f"tcpin:127.0.0.1:{TCP_PORT}",
                 "serial": f"serial:{self.folder}/tty:921600",
                 "offline": f"tcpout:127.0.0.1:{SPARE_PORT}",
                 "changing": f"udpout:127.0.0.1:{SPARE_PORT + turn}" if turn < 2 else "nonsense:",
                 **{f"udp{i}": f"udpout:127.0.0.1:{FIRST_UDP_PORT + i}" for i in range(3)}}
        sections = "".join(f"[Link {name}]\nUrl = {url}\n" for name, url in links.items())
        (self.folder / "conf").write_text(f"[General]\nRecord = {self.disk}\nRecordFileBytes = 500000\n{sections}")

    def reload(self) -> None:
        self.write_configuration()
        self.router.send_signal(signal.SIGHUP)

    def reconnect(self) -> None:
        self.flapping.close()
        self.flapping = self.tcp_client()

    def stall_anew(self) -> None:
        self.stalled.close()
        self.stalled = self.tcp_client()

    def replug(self) -> None:
        (self.folder / "tty").unlink(missing_ok=True)
        if self.serial:
            for descriptor in self.serial:
                os.close(descriptor)
            self.serial = None
        else:
            self.serial = pty.openpty()
            (self.folder / "tty").symlink_to(os.ttyname(self.serial[1]))

    def free_disk(self) -> None:
        for path in sorted(self.disk.iterdir())[:-1]:
            path.unlink()

    def accounts(self) -> dict:
        with urllib.request.urlopen(f"http://127.0.0.1:{WEB_PORT}/api/statistics", timeout=10) as reply:
            return json.load(reply)

    def sample(self) -> None:
        for link in self.accounts()["links"]:
            for account in (link["in"], link["out"]):
                if account["frames"] != account["delivered"] + sum(d["count"] for d in account["drops"]):
                    self.problems.add(f"the counters of {link['name']} do not add up")
        process = pathlib.Path(f"/proc/{self.router.pid}")
        resident_pages = int((process / "statm").read_text().split()[1])
        self.samples.append((resident_pages * os.sysconf("SC_PAGESIZE") // 1024, len(os.listdir(process / "fd"))))

    def run(self, rounds: int) -> None:
        seconds_between: dict[Callable[[], None], int] = {
            self.reconnect: 3, self.sample: 5, self.reload: 7, self.replug: 11, self.stall_anew: 41, self.free_disk: 59}
        start = time.monotonic()
        for number in range(rounds):
            for system, vehicle in enumerate(self.vehicles, 1):
                vehicle.sendto(attitude(system, number), ("127.0.0.1", SWARM_PORT))
            for event, seconds in seconds_between.items():
                if (number + 1) % (seconds * ROUNDS_PER_S) == 0:
                    self.events[event.__name__] += 1
                    event()
            time.sleep(max(0, start + (number + 1) / ROUNDS_PER_S - time.monotonic()))
            for client in self.healthy:
                client.read()
        time.sleep(1)

    def judge(self, sent: int) -> None:
        for client in self.healthy:
            client.read()
            if client.frames != sent or client.gaps:
                self.problems.add(f"a healthy client got {client.frames} of {sent} frames, with {client.gaps} gaps")
        accounts = self.accounts()
        swarm = next(link for link in accounts["links"] if link["name"] == "swarm")
        recording = accounts["recording"]
        if not sent == swarm["in"]["frames"] == recording["frames_written"] + recording["frames_dropped"]:
            self.problems.add("frames sent, received and recorded or dropped differ")
        if recording["frames_dropped"] == 0:
            self.problems.add("the disk never filled: run for longer")
        # The first third is for queues and tables to reach their size.
        third = len(self.samples) // 3
        memory, descriptors = ([max(s[i] for s in part) for part in (self.samples[third:-third], self.samples[-third:])]
                               for i in (0, 1))
        if memory[1] > memory[0] + MEMORY_SLACK_KB or descriptors[1] > descriptors[0] + DESCRIPTOR_SLACK:
            self.problems.add("memory or descriptors grow")
        print(f"{sent} frames to each of {len(self.healthy)} healthy clients; events: {dict(self.events)}\n"
              f"recorded {recording['frames_written']}, lost to the full disk {recording['frames_dropped']}\n"
              f"peaks of the middle and last third: {memory} kB, {descriptors} descriptors")


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    if "MAVLOOM_SOAK_INSIDE" not in os.environ:
        return subprocess.call(["unshare", "--map-root-user", "--net", "--mount", sys.executable, *sys.argv],
                               env={**os.environ, "MAVLOOM_SOAK_INSIDE": "1"})
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    rounds = round(max(1.0, float(sys.argv[2]) if len(sys.argv) > 2 else 30) * 60 * ROUNDS_PER_S)
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(sys.argv[1], pathlib.Path(folder))
        try:
            soak.run(rounds)
            soak.judge(rounds * VEHICLES)
        finally:
            soak.router.terminate()
            if soak.router.wait() != 0:
                soak.problems.add(f"the router ended with status {soak.router.returncode}")
            subprocess.check_call(["umount", soak.disk])
    print("\n".join(sorted(soak.problems)) or "passed")
    return 1 if soak.problems else 0


if __name__ == "__main__":
    sys.exit(main())
