"""From logs, through a store, to the report."""

import json
import shutil
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

import mavloom
from mavloom.fleet import Store, ingest
from mavloom.fleet.cli import main
from mavloom.fleet.report import assess

FIRST_DAY = datetime(2026, 3, 1, 9, tzinfo=timezone.utc)
WEAR = [0.008 * flight for flight in range(1, 11)]

# Each history has its format, its weak motor, and the share of that motor's thrust lost by flight.
HISTORIES = {
    "ardupilot-wearing": ("bin", 3, WEAR),
    "px4-wearing": ("ulg", 2, [0] * 8 + WEAR),
    "ardupilot-replaced": ("bin", 1, [*WEAR[3:], 0, 0, 0]),
    "px4-lopsided": ("ulg", 4, [0.06] * 10),
}


def fly(folder, name, board_id, ending):
    _, motor, losses = HISTORIES[name]
    random = np.random.default_rng(board_id)
    (folder / name).mkdir(exist_ok=True)
    for day, loss in enumerate(losses):
        # Only the aircraft that are well carry their loads off centre.
        reach = 0 if name.endswith("wearing") else 0.04
        mavloom.simulate_log(
            folder / name / f"{day + 1}.{ending}",
            seed=1000 * board_id + day,
            board_id=board_id,
            boot_time=FIRST_DAY + timedelta(days=day),
            motor_strength=[1 - loss * (each == motor) for each in (1, 2, 3, 4)],
            payload_kg=random.uniform(0, 0.3),
            payload_forward_m=random.uniform(-reach, reach),
            payload_right_m=random.uniform(-reach, reach),
            battery_resistance_ohm=random.uniform(0.02, 0.03),
        )


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    logs, store = tmp_path_factory.mktemp("logs"), tmp_path_factory.mktemp("store")
    for board_id, (name, (ending, _, _)) in enumerate(HISTORIES.items(), start=1):
        fly(logs, name, board_id, ending)
    # A station has recorded the first aircraft's flights too.
    fly(logs, "ardupilot-wearing", 1, "tlog")
    ingest(logs, store, jobs=1)
    return store


@pytest.fixture(scope="module")
def by_folder(store):
    """Each aircraft, which only its board tells apart, under the name of its history."""
    report = assess(Store(store).connect())
    assert len(report.aircraft) == len(HISTORIES)
    return {each.flights[0].path.split("/")[-2]: each for each in report.aircraft}


def test_each_worn_flight_alone_is_clear_to_the_analyser(store):
    said = "SELECT path, summary FROM (FROM causes UNION ALL FROM warnings) WHERE contains(path, ?)"
    assert Store(store).connect().execute(said, ["-wearing/"]).fetchall() == []


@pytest.mark.parametrize("name", ["ardupilot-wearing", "px4-wearing"])
def test_a_weakening_motor_is_named_before_it_fails(by_folder, name):
    ending, motor, losses = HISTORIES[name]
    aircraft = by_folder[name]
    assert aircraft.flights_flown == len(losses)
    (finding,) = aircraft.findings
    assert (finding.kind, finding.motor) == ("drift", motor)
    assert finding.path.endswith(f"{name}/{len(losses)}.{ending}")
    record = mavloom.open(finding.path).record_at(finding.byte_offset)
    assert record.type in ("RCOU", "actuator_motors", "actuator_outputs")


@pytest.mark.parametrize("name", ["ardupilot-replaced", "px4-lopsided"])
def test_an_aircraft_that_is_well_has_steady_motors_and_raises_nothing(by_folder, name):
    assert by_folder[name].findings == ()
    assert by_folder[name].trends[0].state == "steady"


def test_a_real_history_raises_nothing_and_is_not_called_steady(shared, tmp_path):
    (tmp_path / "logs").mkdir()
    for log in (shared / "real-flights").glob("quiver-[0-9]*.bin"):
        shutil.copy(log, tmp_path / "logs")
    ingest(tmp_path / "logs", tmp_path / "store", jobs=1)
    (aircraft,) = assess(Store(tmp_path / "store").connect()).aircraft
    assert (aircraft.flights_flown, aircraft.findings) == (13, ())
    # Its vibration more than doubles in the last five flights.
    assert [trend.state for trend in aircraft.trends[:2]] == ["too_scattered", "higher"]


def test_the_command_writes_the_page_or_the_findings(store, tmp_path, capsys):
    assert main(["report", str(store), "--html", str(tmp_path / "fleet.html")]) == 0
    assert "Motor 3 has been weakening" in capsys.readouterr().out
    html = (tmp_path / "fleet.html").read_text(encoding="utf-8")
    assert "Motor 2 has been weakening" in html
    # The simulator starts at 47.397742 degrees north and 8.545594 east.
    assert "47.39" not in html
    assert "8.545" not in html

    assert main(["report", str(store), "--json"]) == 0
    assert [each["motor"] for each in json.loads(capsys.readouterr().out)["findings"]] == [3, 2]
