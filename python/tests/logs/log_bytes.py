"""Small logs, written byte by byte so that the tests do not rest on the product's own writers."""

import struct

import mavloom

CODES = dict(zip("bBhHiIqQfdgcCeELM", "bBhHiIqQfdehHiIiB", strict=True))
CODES |= {"n": "4s", "N": "16s", "Z": "64s", "a": "32h"}


class Dataflash:
    def __init__(self):
        self.bytes = b""
        self.types = {"FMT": (128, "BBnNZ")}
        self.define("FMT", "BBnNZ", "Type,Length,Name,Format,Columns", number=128)

    def define(self, name, characters, labels, number=None):
        number = len(self.types) if number is None else number
        self.types[name] = (number, characters)
        length = 3 + struct.calcsize(self.layout(characters))
        return self.add("FMT", number, length, name, characters, labels)

    def add(self, name, *values):
        number, characters = self.types[name]
        values = [each.encode() if isinstance(each, str) else each for each in values]
        self.bytes += bytes([0xA3, 0x95, number]) + struct.pack(self.layout(characters), *values)
        return self

    @staticmethod
    def layout(characters):
        return "<" + "".join(CODES[each] for each in characters)


def small_flight():
    """ATT at 1 to 5 s with Roll from -1.5 to 38.5, and two IMUs that read 10 apart."""
    log = Dataflash()
    log.define("FMTU", "QBNN", "TimeUS,FmtType,UnitIds,MultIds")
    log.define("UNIT", "QbZ", "TimeUS,Id,Label")
    log.define("ATT", "Qcf", "TimeUS,Roll,Yaw")
    log.define("IMU", "QBf", "TimeUS,I,GyrX")
    log.define("PARM", "QNff", "TimeUS,Name,Value,Default")
    log.define("MSG", "QZ", "TimeUS,Message")
    log.define("GPS", "QBLLe", "TimeUS,Status,Lat,Lng,Alt")
    log.add("UNIT", 900_000, ord("s"), "s").add("UNIT", 900_000, ord("d"), "deg")
    log.add("FMTU", 900_000, log.types["ATT"][0], "sd-", "FB-")
    log.add("FMTU", 900_000, log.types["IMU"][0], "s#-", "F--")
    log.add("PARM", 900_000, "RTL_ALT", 1500, 1500).add("PARM", 900_000, "GAIN", 0.25, 0.5)
    log.add("MSG", 900_000, b"caf\xe9 \xe2\x82")
    for i in range(5):
        time_us = (i + 1) * 1_000_000
        log.add("ATT", time_us, 1000 * i - 150, i / 4)
        log.add("IMU", time_us, 0, i).add("IMU", time_us, 1, 10 + i)
        log.add("GPS", time_us, 3, 473977420 + i, -85455940, 48812)
    return log.add("PARM", 5_000_000, "RTL_ALT", 2750, 1500).bytes


def ulog(definitions, subscriptions, rows):
    """`subscriptions` holds (topic, multi id), and `rows` (subscription's index, payload)."""

    def message(letter, body):
        return struct.pack("<Hc", len(body), letter) + body

    parts = [b"ULog\x01\x12\x35\x01" + bytes(8)]
    parts += [message(b"F", each.encode()) for each in definitions]
    for number, (topic, multi_id) in enumerate(subscriptions):
        parts.append(message(b"A", struct.pack("<BH", multi_id, number) + topic.encode()))
    parts += [message(b"D", struct.pack("<H", number) + payload) for number, payload in rows]
    return b"".join(parts)


def checksum(content):
    crc = 0xFFFF
    for byte in content:
        mixed = (byte ^ crc) & 0xFF
        mixed = (mixed ^ mixed << 4) & 0xFF
        crc = crc >> 8 ^ mixed << 8 ^ mixed << 3 ^ mixed >> 4
    return crc


def frame(system, component, number, extra, payload):
    """A MAVLink 2 frame. `extra` is its message's CRC_EXTRA."""
    body = (
        bytes([len(payload), 0, 0, 0, system, component]) + number.to_bytes(3, "little") + payload
    )
    return b"\xfd" + body + struct.pack("<H", checksum([*body, extra]))


def heartbeat(system, component, kind):
    return frame(system, component, 0, 50, struct.pack("<IBBBBB", 0, kind, 3, 0, 4, 3))


def tlog(frames):
    """The frames are a tenth of a second apart, from the Unix time 1,700,000,000."""
    stamps = range(1_700_000_000_000_000, 2**62, 100_000)
    return b"".join(struct.pack(">Q", at) + each for at, each in zip(stamps, frames, strict=False))


def text_log(*lines):
    header = "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns"
    return mavloom.open("".join(f"{line}\n" for line in (header, *lines)).encode())
