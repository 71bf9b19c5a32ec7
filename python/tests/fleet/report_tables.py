"""A store's tables in memory, filled with invented figures."""

from datetime import datetime, timedelta

import duckdb
import numpy as np
import pyarrow as pa

from mavloom.fleet.report import assess

FIRST_DAY = datetime(2026, 3, 1, 9)
FIGURE_OFFSET = 4000
CAUSE_OFFSET = 7000

# Each motor's bearing from the nose in degrees, and its direction of spin.
QUAD = [(45, 1), (225, 1), (315, -1), (135, -1)]
HEXA = [(90, -1), (270, 1), (330, -1), (150, 1), (30, 1), (210, -1)]


def motor_figures(needs, load=(0, 0), twist=0, frame=QUAD, is_split=True):
    """The figures of motors that each need some percent more. Load and twist are in percent too."""
    bearings, spins = np.array(frame, dtype=float).T
    axes = np.array([np.cos(np.radians(bearings)), np.sin(np.radians(bearings))])
    needs = np.array([needs.get(motor + 1, 0) for motor in range(len(frame))], dtype=float)
    tilt = (2 * axes @ needs / len(frame) + load) @ axes
    yaw = spins * (spins @ needs / len(frame) + twist)
    parts = {"motor_balance": tilt + yaw}
    if is_split:
        parts |= {"motor_balance_tilt": tilt, "motor_balance_yaw": yaw}
    return {(name, i + 1): value for name, part in parts.items() for i, value in enumerate(part)}


def usual_figures(random, needs=None, twist=0, frame=QUAD, payloads=False):
    """A sound flight with noise, in any wind, and if wished with any of some payloads and packs."""
    weight = random.choice([1, 1.1, 1.3]) if payloads else 1
    load = random.normal(0, 0.4 + 8 * (weight - 1), 2)
    pack = random.choice([0.02, 0.024, 0.032]) if payloads else 0.025
    return motor_figures(needs or {}, load, twist + random.normal(0, 0.1), frame) | {
        ("vibration", None): 8 * weight * random.lognormal(0, 0.08),
        ("battery_resistance", 0): pack * random.lognormal(0, 0.06),
        ("hover_throttle", None): 40 * weight * random.lognormal(0, 0.02),
    }


class Tables:
    def __init__(self):
        self.flights, self.figures, self.causes = [], [], []
        self.days = {}
        self.unread_logs = 0

    def fly(self, figures, aircraft="heron", scale=None, cause=None, **columns):
        """Adds the aircraft's next flight, a day after its last. `columns` are of `flights`."""
        day = self.days[aircraft] = self.days.get(aircraft, 0) + 1
        # Hashes do not sort in the order of flights.
        key = {"log_id": f"{len(self.flights):08}"[::-1], "flight": 0}
        self.flights.append(
            key
            | {
                "path": f"{aircraft}/{day}.bin",
                "aircraft": aircraft,
                "aircraft_source": "user",
                "vehicle": "multicopter",
                "autopilot": "ardupilot",
                "firmware": None,
                "motors": 4,
                "start_utc": FIRST_DAY + timedelta(days=day),
                "armed_s": 620.0,
                "airborne_s": 600.0,
                "flew": True,
                "byte_offset": 100,
                "duplicate_of": None,
            }
            | columns
        )
        for (name, instance), value in figures.items():
            self.figures.append((key["log_id"], name, instance, float(value), scale))
        if cause:
            self.causes.append((key["log_id"], cause))

    def connect(self):
        connection = duckdb.connect(config={"threads": 1})

        def create(table, rows, schema, constants):
            columns = [
                pa.array([row[i] for row in rows], kind) for i, kind in enumerate(schema.values())
            ]
            connection.register("given", pa.table(columns, names=list(schema)))
            connection.execute(f"CREATE TABLE {table} AS SELECT *{constants} FROM given")

        text, whole, real = pa.string(), pa.int64(), pa.float64()
        create(
            "flights",
            [[row[name] for name in _FLIGHT_COLUMNS] for row in self.flights],
            _FLIGHT_COLUMNS,
            "",
        )
        schema = {"log_id": text, "name": text, "instance": whole, "value": real, "scale": text}
        create("figures", self.figures, schema, f", 0 AS flight, {FIGURE_OFFSET} AS byte_offset")
        constants = (
            f", 0 AS flight, 1 AS rank, 'motor' AS kind, 2 AS motor, {CAUSE_OFFSET} AS byte_offset"
        )
        create("causes", self.causes, {"log_id": text, "summary": text}, constants)
        create("logs", [["unreadable"]] * self.unread_logs, {"status": text}, "")
        return connection

    def assess(self):
        with self.connect() as connection:
            return assess(connection)


_FLIGHT_COLUMNS = {
    **dict.fromkeys(["log_id", "path", "aircraft", "aircraft_source", "duplicate_of"], pa.string()),
    **dict.fromkeys(["vehicle", "autopilot", "firmware"], pa.string()),
    **dict.fromkeys(["flight", "motors", "byte_offset"], pa.int64()),
    **dict.fromkeys(["armed_s", "airborne_s"], pa.float64()),
    "start_utc": pa.timestamp("us"),
    "flew": pa.bool_(),
}
