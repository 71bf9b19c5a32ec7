#!/usr/bin/env python3
"""Measures how early the fleet's report sees a weakening motor, and its false alarms.

It simulates histories, ingests them, and asks for the report after each day of flying.
Usage: fleet_trends.py FOLDER [AIRCRAFT_OF_EACH_KIND [FIRST_SEED]]
"""

import re
import statistics
import sys
import time
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from pathlib import Path

import duckdb
import numpy as np

import mavloom
from mavloom.fleet import Store, ingest
from mavloom.fleet.report import Finding, assess

FIRST_DAY = datetime(2026, 1, 1, 9, tzinfo=timezone.utc)
WEAR = [0.01 * flight for flight in range(1, 11)]
SOUND_FLIGHTS = 20

# Each kind has the share of one motor's thrust that is lost in each flight, and whether the payload
# and the pack change from flight to flight.
KINDS = {
    "wear alone": (WEAR, False),
    "wear alone, changing loads": (WEAR, True),
    "wear after 20 sound flights": ([0.0] * SOUND_FLIGHTS + WEAR, False),
    "wear after 20 sound flights, changing loads": ([0.0] * SOUND_FLIGHTS + WEAR, True),
    "sound, changing loads": ([0.0] * 30, True),
    "sound after a replacement, changing loads": (WEAR + [0.0] * 10, True),
}


def fly_history(folder: Path, kind: str, seed: int) -> int:
    """Writes one aircraft's logs, and gives the motor that wears."""
    losses, loads_change = KINDS[kind]
    random = np.random.default_rng(seed)
    motor = int(random.integers(1, 5))
    new_strength = random.normal(1, 0.02, 4)
    folder.mkdir(parents=True, exist_ok=True)
    for day, loss in enumerate(losses):
        mavloom.simulate_log(
            folder / f"{day + 1}.{'bin' if seed % 2 else 'ulg'}",
            seed=1000 * seed + day,
            board_id=seed,
            boot_time=FIRST_DAY + timedelta(days=day),
            motor_strength=[new_strength[i] * (1 - loss * (i + 1 == motor)) for i in range(4)],
            payload_kg=random.uniform(0, 0.4) * loads_change,
            payload_forward_m=random.uniform(-0.03, 0.03),
            payload_right_m=random.uniform(-0.03, 0.03),
            battery_resistance_ohm=float(random.choice([0.02, 0.025, 0.033]))
            if loads_change
            else 0.025,
            overwrite=True,
        )
    return motor


def findings_by_day(store: Path, days: int) -> dict[str, dict[int, list[Finding]]]:
    """For each aircraft, what the report would have said after each number of flights."""
    stored = Store(store).connect()
    past = duckdb.connect()
    for table in ("logs", "flights", "causes", "figures"):
        past.register("given", stored.sql(f"FROM {table}").arrow())
        past.execute(f"CREATE TABLE {table} AS FROM given")
    found: dict[str, dict[int, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for day in range(days, 0, -1):
        end = FIRST_DAY.replace(tzinfo=None) + timedelta(days=day)
        past.execute("DELETE FROM flights WHERE start_utc >= ?", [end])
        for finding in assess(past).findings:
            # A cause is the analyser's, and says nothing of the trends.
            if finding.kind != "cause":
                found[finding.aircraft][day].append(finding)
    return found


def motors_named(finding: Finding) -> set[int]:
    """The one motor that a finding singles out or calls the likeliest, or else those of a spin."""
    if finding.motor:
        return {finding.motor}
    named = re.search(r"Motor \d is the likeliest", finding.text) or re.search(
        r"motors \d and \d", finding.text
    )
    assert named
    return set(map(int, re.findall(r"\d", named[0])))


def print_wear(kind: str, histories: list[tuple[int, dict[int, list[Finding]]]]) -> None:
    last = len(KINDS[kind][0])
    first_seen = []
    seen = named = likeliest = wrong = 0
    for motor, found in histories:
        of_motors = [
            (day, each)
            for day in range(1, last + 1)
            for each in found[day]
            if each.figure == "motor_balance"
        ]
        right = [(day, each) for day, each in of_motors if motor in motors_named(each)]
        first_seen += [min(day for day, _ in right) - last + len(WEAR)] if right else []
        at_end = [each for day, each in of_motors if day == last]
        seen += bool(at_end)
        named += any(each.motor == motor for each in at_end)
        likeliest += any(not each.motor and motors_named(each) == {motor} for each in at_end)
        wrong += len(right) < len(of_motors)
    print(f"{kind}: of {len(histories)}, at the tenth worn flight {seen} are seen,")
    print(f"  {named} with the right motor named, and {likeliest} more with it as the likeliest;")
    print(f"  first seen at worn flight {statistics.median(first_seen):g} at the median;")
    print(f"  in {wrong}, some report pointed at other motors")


def print_sound(kind: str, histories: list[tuple[int, dict[int, list[Finding]]]]) -> None:
    losses = KINDS[kind][0]
    days = [day + 1 for day, loss in enumerate(losses) if loss == 0 and day + 1 >= 6]
    alarms = [[day for day in days if found[day]] for _, found in histories]
    print(f"{kind}: {sum(map(bool, alarms))} of {len(histories)} ever flagged,", end=" ")
    print(f"in {sum(map(len, alarms))} of {len(days) * len(histories)} reports")


def print_causes(store: Path, sound: list[int]) -> None:
    """Counts the analyser's own false alarms, which the page shows beside the trends."""
    query = "SELECT count(DISTINCT log_id) FROM {} WHERE list_contains(?, aircraft::INT)"
    with Store(store).connect() as tables:
        causes, flights = (
            tables.execute(query.format(table), [sound]).fetchall()[0][0]
            for table in ("causes", "flights")
        )
    print(f"the analyser gives a cause for {causes} of {flights} flights of sound aircraft")


def print_scale(aircraft: int, flights: int) -> None:
    """Times the report of a large fleet, whose figures are noise."""
    tables = duckdb.connect()
    tables.execute(
        f"""
        CREATE TABLE flights AS SELECT sha256(i::TEXT) AS log_id, 0 AS flight, i || '.bin' AS path,
            'aircraft ' || i % {aircraft} AS aircraft, 'user' AS aircraft_source, 4 AS motors,
            'multicopter' AS vehicle, 'px4' AS autopilot, NULL::TEXT AS firmware, true AS flew,
            TIMESTAMP '2020-01-01' + to_minutes(20 * i) AS start_utc, 0 AS byte_offset,
            600::DOUBLE AS armed_s, 600::DOUBLE AS airborne_s, NULL::TEXT AS duplicate_of
        FROM range({flights}) AS numbers(i);
        CREATE TABLE figures AS SELECT log_id, flight, byte_offset, NULL::TEXT AS scale, name,
            i AS instance, (random() - 0.5) * sign(i - 2.5) AS value
        FROM flights, range(1, 5) AS motors(i),
            unnest(['motor_balance', 'motor_balance_tilt', 'motor_balance_yaw']) AS names(name);
        INSERT INTO figures SELECT log_id, flight, byte_offset, NULL, name, NULL,
            usual * (1 + random() / 4)
        FROM flights,
            (VALUES ('vibration', 8), ('battery_resistance', 0.02), ('hover_throttle', 40))
            AS levels(name, usual);
        CREATE TABLE causes AS SELECT log_id, flight, byte_offset, 1 AS rank, 'motor' AS kind,
            1 AS motor, 'Motor 1 failed.' AS summary FROM flights WHERE random() < 0.01;
        CREATE TABLE logs AS SELECT 'ok' AS status;
        """
    )
    start = time.process_time()
    size = len(assess(tables).to_html().encode())
    seconds = time.process_time() - start
    print(
        f"{aircraft} aircraft, {flights} flights: {seconds:.1f} s of processor, {size / 1e6:.1f} MB"
    )


def main(folder: Path, count: int = 20, first_seed: int = 1) -> None:
    seeds = iter(range(first_seed, first_seed + count * len(KINDS)))
    names = {kind: [next(seeds) for _ in range(count)] for kind in KINDS}
    motors = {
        seed: fly_history(folder / "logs" / str(seed), kind, seed)
        for kind in KINDS
        for seed in names[kind]
    }
    ingest(folder / "logs", folder / "store", aircraft_folder=1, jobs=1)
    found = findings_by_day(folder / "store", max(len(losses) for losses, _ in KINDS.values()))
    for kind in KINDS:
        histories = [(motors[seed], found[str(seed)]) for seed in names[kind]]
        (print_wear if kind.startswith("wear") else print_sound)(kind, histories)
    print_causes(folder / "store", names["sound, changing loads"])
    print_scale(500, 100_000)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
