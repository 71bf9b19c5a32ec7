"""What the report finds in invented figures, and what it leaves alone."""

from datetime import timedelta

import numpy as np
import pytest

from fleet.report_tables import (
    CAUSE_OFFSET,
    FIGURE_OFFSET,
    FIRST_DAY,
    HEXA,
    QUAD,
    Tables,
    motor_figures,
    usual_figures,
)

WEAR = list(range(1, 11))
VIBRATION = ("vibration", None)


def motor_history(needs, motor=3, seed=1, **options):
    random, tables = np.random.default_rng(seed), Tables()
    for need in needs:
        tables.fly(usual_figures(random, {motor: need}, **options))
    return tables


def figure_history(figure, values):
    tables = Tables()
    for value in values:
        tables.fly({figure: value})
    return tables


def found(tables):
    return [(each.kind, each.figure, each.motor) for each in tables.assess().findings]


def states(aircraft):
    return {trend.figure: trend.state for trend in aircraft.trends}


@pytest.mark.parametrize("sound_flights", [0, 40, 400])
def test_a_weakening_motor_is_named_with_its_numbers_and_its_log(sound_flights):
    (finding,) = motor_history([0] * sound_flights + WEAR).assess().findings
    assert (finding.kind, finding.motor, finding.needs_attention) == ("drift", 3, True)
    assert finding.text.startswith("Motor 3 has been weakening over the last ")
    assert 8 <= finding.flights <= 12
    assert finding.value == pytest.approx(0.75 * 9, abs=1)
    assert f"{finding.value:+.1f}%" in finding.text
    assert (finding.path, finding.byte_offset) == (f"heron/{sound_flights + 10}.bin", FIGURE_OFFSET)


@pytest.mark.parametrize("frame", [QUAD, HEXA])
@pytest.mark.parametrize("twist", [-4, 0, 4])
def test_each_motor_is_named_however_lopsided_the_aircraft_is(frame, twist):
    random, tables = np.random.default_rng(2), Tables()
    motors = range(1, len(frame) + 1)
    for motor in motors:
        for need in [0] * 10 + WEAR:
            tables.fly(
                usual_figures(random, {motor: 1.5 * need}, twist, frame), aircraft=str(motor)
            )
    findings = tables.assess().findings
    assert [(each.aircraft, each.motor) for each in findings] == [(str(m), m) for m in motors]


def test_wear_over_a_hundred_flights_is_seen():
    assert found(motor_history(np.linspace(0, 8, 100))) == [("drift", "motor_balance", 3)]


def test_a_motor_that_lost_thrust_at_once_is_a_step_and_one_flight_of_it_stands_out():
    assert found(motor_history([0] * 20 + [12] * 4)) == [("step", "motor_balance", 3)]
    assert found(motor_history([0] * 20 + [12])) == [("standout", "motor_balance", 3)]


def hidden_by_loads(needs, twist):
    """A history of motor 3 in which the tilt parts say nothing."""
    random, tables = np.random.default_rng(7), Tables()
    for need in needs:
        tilts = {("motor_balance_tilt", m): random.normal(0, 30) for m in (1, 2, 3, 4)}
        tables.fly(motor_figures({3: need}, twist=twist) | tilts)
    return tables


@pytest.mark.parametrize("twist", [-5, 5])
def test_a_sudden_loss_is_no_repair_just_because_it_evens_out_a_twist(twist):
    assert found(hidden_by_loads([0] * 20 + [12] * 4, twist)) == [("step", "motor_balance", None)]


def test_ten_flights_of_wear_are_seen_though_they_scatter():
    yaw_parts = [1.6, 2.3, 2.2, 2.8, 2.8, 4.2, 3.8, 4.2, 4.4, 5.4]
    tables = Tables()
    for part in yaw_parts:
        tables.fly(motor_figures({3: 4 * part}, load=(5 * (-1) ** len(tables.flights),) * 2))
    assert found(tables) == [("drift", "motor_balance", 3)]


def test_a_second_motor_that_fails_while_one_wears_is_no_repair():
    tables = Tables()
    for needs in [{3: need} for need in WEAR] + [{3: 10, 1: 14}]:
        tables.fly(motor_figures(needs))
    assert ("standout", "motor_balance", 1) in found(tables)


def test_a_fault_that_grows_within_the_last_two_flights_is_seen():
    assert found(hidden_by_loads([0] * 20 + [5.5, 10], 0)) == [("standout", "motor_balance", None)]


@pytest.mark.parametrize(
    "values",
    [[24, 20, 15, 12, 9, 8, 8, 8, 8, 8, 8], [8] * 8 + [9, 14, 13, 13.5, 12] + [8] * 10],
)
def test_no_flight_of_a_past_ramp_stands_out(values):
    assert found(figure_history(VIBRATION, values)) == []


@pytest.mark.parametrize("flights_since", [1, 2, 3, 10])
@pytest.mark.parametrize("before", [WEAR, [0] * 20 + WEAR, [10] * 12])
def test_a_replaced_motor_raises_nothing(before, flights_since):
    for twist in (-3, 0, 3):
        assert found(motor_history(before + [0] * flights_since, twist=twist)) == []


@pytest.mark.parametrize("flights_since", range(1, 6))
def test_a_replacement_is_known_also_when_changing_loads_hide_which_motor_it_was(flights_since):
    assert found(hidden_by_loads([1.5 * need for need in WEAR] + [0] * flights_since, 3)) == []


def test_a_new_motor_that_is_stronger_than_the_others_raises_nothing():
    assert found(motor_history([0] * 20 + [-8] * 5)) == []


def test_a_replaced_motor_that_wears_again_is_seen_again():
    assert found(motor_history(WEAR + [0] * 15 + WEAR)) == [("drift", "motor_balance", 3)]


def test_a_load_that_creeps_is_no_weak_motor_and_an_arm_that_twists_names_none():
    creeping, twisting = Tables(), Tables()
    for step in WEAR:
        creeping.fly(motor_figures({}, load=(step, step)))
        twisting.fly(motor_figures({}, twist=step / 2))
    assert found(creeping) == []
    (finding,) = twisting.assess().findings
    assert finding.motor is None
    assert "motors 1 and 2" in finding.text


def test_wear_shows_in_the_tilt_when_the_yaw_part_scatters_as_it_does_outdoors():
    random, tables = np.random.default_rng(5), Tables()
    for need in [0] * 10 + WEAR:
        tables.fly(usual_figures(random, {2: 1.5 * need}, twist=random.normal(0, 3)))
    assert found(tables) == [("drift", "motor_balance", 2)]


def test_a_steady_trend_says_how_large_a_drift_it_could_hide():
    def least_rise(scatter):
        values = 8 * np.random.default_rng(6).lognormal(0, scatter, 20)
        return figure_history(VIBRATION, values).assess().aircraft[0].trends[1].least_rise_percent

    assert least_rise(0.01) == pytest.approx(35)
    assert least_rise(0.3) > 100


def test_a_figure_that_scatters_widely_or_is_higher_is_not_called_steady():
    def trend(figure, values):
        (aircraft,) = figure_history(figure, values).assess().aircraft
        assert aircraft.state == "not_judged"
        return next(each for each in aircraft.trends if each.figure == figure[0])

    assert trend(VIBRATION, [9, 18, 15, 13, 8, 3, 12]).state == "too_scattered"
    laden = trend(("hover_throttle", None), [40] * 10 + [55] * 6)
    assert (laden.state, laden.change_percent) == ("higher", 37.5)


def test_without_the_layout_a_motor_is_named_with_a_doubt():
    tables = Tables()
    for need in WEAR:
        tables.fly(motor_figures({2: 1.5 * need}, is_split=False))
    (finding,) = tables.assess().findings
    assert finding.motor == 2
    assert "or the load may have moved" in finding.text


def test_few_sound_aircraft_are_flagged_though_payloads_and_packs_change():
    random, tables = np.random.default_rng(3), Tables()
    for number in range(200):
        twist = random.normal(0, 2)
        for _ in range(random.integers(6, 40)):
            tables.fly(usual_figures(random, twist=twist, payloads=True), aircraft=str(number))
    assert len({finding.aircraft for finding in tables.assess().findings}) <= 2


@pytest.mark.parametrize(
    ("figure", "values", "kinds"),
    [
        (VIBRATION, np.linspace(8, 16, 10), ["drift"]),
        (VIBRATION, np.linspace(16, 8, 10), []),
        (VIBRATION, np.linspace(8, 9, 10), []),
        (VIBRATION, [8] * 10 + [16] * 3, ["step"]),
        (VIBRATION, [8] * 10 + [11] * 8, []),
        (VIBRATION, [0] * 10 + [0.1], []),
        (("battery_resistance", 0), np.linspace(0.02, 0.04, 20), ["drift"]),
        (("battery_resistance", 0), [0.02] * 8 + [0.033] * 8, []),
        (("battery_resistance", 0), [0.02] * 8 + [0.06], ["standout"]),
        (("hover_throttle", None), np.linspace(40, 50, 12), ["drift"]),
        (("hover_throttle", None), [40] * 10 + [55] * 6, []),
        (("hover_throttle", None), [40] * 10 + [75], ["standout"]),
    ],
)
def test_only_a_rise_that_matters_is_found(figure, values, kinds):
    assert found(figure_history(figure, values)) == [(kind, figure[0], None) for kind in kinds]


def test_packs_that_age_together_are_seen_though_they_take_turns():
    random, tables = np.random.default_rng(8), Tables()
    for aircraft in "abcde":
        for ageing in [1] * 60 + list(np.linspace(1, 2, 130)):
            pack = random.choice([0.02, 0.024, 0.032]) * random.lognormal(0, 0.06)
            tables.fly({("battery_resistance", 0): pack * ageing}, aircraft=aircraft)
    assert found(tables) == [("drift", "battery_resistance", None)] * 5


def test_an_unusual_flight_is_kept_but_needs_attention_only_while_it_is_recent():
    for flights_since, needs_attention in [(4, True), (5, False)]:
        (finding,) = (
            figure_history(VIBRATION, [8] * 6 + [24] + [8] * flights_since).assess().findings
        )
        assert (finding.path, finding.needs_attention) == ("heron/7.bin", needs_attention)
        assert (finding.usual, finding.value) == pytest.approx((8, 24))


def test_each_aircraft_has_its_own_usual():
    tables = Tables()
    for _ in range(8):
        tables.fly({VIBRATION: 25}, aircraft="rough")
        tables.fly({VIBRATION: 4}, aircraft="smooth")
    tables.fly({VIBRATION: 12}, aircraft="smooth")
    assert [finding.aircraft for finding in tables.assess().findings] == ["smooth"]


def test_two_scales_are_not_mixed():
    tables = Tables()
    for scale, value in [("px4", 1.0)] * 10 + [("ardupilot", 9.0)] * 3:
        tables.fly({VIBRATION: value}, scale=scale)
    (aircraft,) = tables.assess().aircraft
    assert aircraft.findings == ()
    assert aircraft.trends[1].flights_on_other_scales in (3, 10)


def test_what_was_not_judged_is_not_called_steady():
    (aircraft,) = figure_history(VIBRATION, [8] * 5).assess().aircraft
    assert aircraft.state == "not_judged"
    assert states(aircraft)["vibration"] == "too_few_flights"
    assert states(aircraft)["motor_balance"] == "not_measured"
    assert figure_history(VIBRATION, [8] * 6).assess().aircraft[0].state == "partly_judged"

    tables = motor_history([0] * 6)
    assert tables.assess().aircraft[0].state == "steady"
    for _ in range(5):
        tables.fly({})
    (aircraft,) = tables.assess().aircraft
    assert aircraft.state == "not_judged"
    assert set(states(aircraft).values()) == {"not_measured_lately"}


def test_a_cause_needs_attention_until_the_aircraft_has_flown_again():
    tables = Tables()
    tables.fly({}, cause="Motor 2 failed.")
    tables.fly({}, flew=False, airborne_s=0)
    (finding,) = tables.assess().findings
    assert finding.text == "In its last flight: Motor 2 failed."
    assert (finding.motor, finding.byte_offset) == (2, CAUSE_OFFSET)
    tables.fly({})
    report = tables.assess()
    assert report.findings == ()
    assert [cause.flight.path for cause in report.aircraft[0].causes] == ["heron/1.bin"]


def test_a_flight_in_two_logs_counts_once():
    tables = figure_history(VIBRATION, [8] * 6)
    tables.fly({VIBRATION: 50}, duplicate_of="other", cause="Motor 2 failed.")
    (aircraft,) = tables.assess().aircraft
    assert (aircraft.flights_flown, aircraft.hours) == (6, 1)
    assert aircraft.findings == aircraft.causes == ()


def test_logs_that_name_no_aircraft_are_never_compared():
    tables = Tables()
    for number, value in enumerate([8] * 9 + [50]):
        tables.fly({VIBRATION: value}, aircraft=f"unknown-{number}", aircraft_source="unknown")
    report = tables.assess()
    assert [(each.is_identified, each.flights_flown) for each in report.aircraft] == [(False, 10)]
    assert report.findings == ()
    assert "In logs that name no aircraft: 10 flights." in report.to_text()


@pytest.mark.parametrize(
    ("ordering", "name_of", "day_of"),
    [
        ("date", lambda n: f"{99 - n}.bin", lambda n: n),
        ("name", lambda n: f"log{n}.bin", lambda n: None),
        ("name", lambda n: f"log{n}.bin", lambda n: -n / 86400),
        ("date_and_name", lambda n: f"log{n}.bin", lambda n: n if n % 3 else None),
        ("dated_only", lambda n: f"{99 - n}.bin", lambda n: n if n % 5 != 1 else None),
    ],
)
def test_flights_are_ordered_by_what_can_be_trusted(ordering, name_of, day_of):
    tables = Tables()
    for number in np.random.default_rng(4).permutation(range(1, 13)).tolist():
        day = day_of(number)
        start = None if day is None else FIRST_DAY + timedelta(days=day)
        tables.fly(motor_figures({1: number}), path=name_of(number), start_utc=start)
    (aircraft,) = tables.assess().aircraft
    assert (aircraft.ordering, aircraft.flights_flown) == (ordering, 12)
    assert [(each.motor, each.path) for each in aircraft.findings] == [(1, name_of(12))]
