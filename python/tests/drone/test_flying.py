import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mavloom
from drone.bench import SPEED, own_aircraft, python

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/python/fly.py"


@pytest.mark.background
@pytest.mark.parametrize("autopilot", ["ardupilot", "px4"])
def test_the_example_flies(autopilot):
    assert len(EXAMPLE.read_text().splitlines()) < 20
    with (
        mavloom.Simulator(speed=SPEED, autopilot=autopilot) as simulator,
        python(EXAMPLE, simulator.link) as flight,
        mavloom.connect(simulator.link, target=1) as watcher,
    ):
        output, errors = flight.communicate(timeout=120)
        assert (flight.returncode, errors, len(output.splitlines())) == (0, "", 4)
        landed = watcher.wait_until(lambda now: now.in_air is False, timeout=60)
        assert landed.distance_from_home_m == pytest.approx(30, abs=3)


@pytest.mark.background
def test_each_manoeuvre_is_done_when_it_returns():
    with own_aircraft() as (simulator, drone):
        assert (drone.status.source, drone.status.mode, drone.status.armed) == (
            "1/1",
            "STABILIZE",
            False,
        )
        drone.arm()
        assert simulator.armed
        drone.takeoff(5)
        assert drone.status.height_m == pytest.approx(5, abs=1.5)
        with pytest.raises(mavloom.FailedError):
            drone.disarm()
        with pytest.raises(mavloom.FailedError, match="force=True"):
            drone.go_to(1, 1)
        drone.set_speed(8)
        drone.set_height(9)
        assert drone.status.height_m == pytest.approx(9, abs=1.5)
        drone.command("reposition", altitude=4)
        assert drone.wait_until(lambda now: now.height_m < 5, timeout=60).height_m < 5
        drone.hold()
        drone.return_home(wait=False)
        assert (drone.status.mode, simulator.armed) == ("RTL", True)
        drone.land()
        assert drone.status.in_air is False


@pytest.mark.background
def test_setpoints_steer_and_closing_makes_the_vehicle_hold():
    with own_aircraft() as (simulator, drone):
        drone.takeoff(5)
        drone.set_velocity(2, -1, 0.5)
        drone.wait_until(lambda now: now.north_m_s > 1.5 > -0.7 > now.east_m_s, timeout=60)
        drone.set_position(0, 0, 8, yaw_rad=math.pi / 2)
        drone.wait_until(lambda now: now.distance_from_home_m < 1 and now.yaw_rad > 1.4, timeout=60)
        drone.set_attitude(0.2, 0)
        drone.wait_until(lambda now: now.roll_rad > 0.15, timeout=60)
        with pytest.raises(mavloom.FailedError):
            drone.set_velocity(math.nan, 0)
        drone.set_body_velocity(2)
        drone.wait_until(lambda now: now.east_m_s > 1.5, timeout=60)
        drone.close()
        with mavloom.connect(simulator.link, target=1) as again:
            assert again.status.mode == "BRAKE"


@pytest.mark.background
def test_another_threads_wait_keeps_no_setpoint_alive():
    with own_aircraft(stall_timeout=1) as (_, drone), ThreadPoolExecutor() as pool:
        drone.takeoff(3)
        drone.set_velocity(1, 0)
        with pytest.raises(mavloom.FailedError, match="no setpoint"):
            pool.submit(drone.wait, 60).result()


@pytest.mark.background
def test_silence_is_unconfirmed_and_a_refusal_is_failed():
    with own_aircraft(patience=2) as (simulator, drone):
        with pytest.raises(mavloom.FailedError) as refusal:
            drone.set_mode("NO_SUCH_MODE")
        assert refusal.value.reason == "bad_request"
        with pytest.raises(mavloom.TimedOutError):
            drone.wait_until(lambda now: now.armed, timeout=0)
        simulator.close()
        with pytest.raises(mavloom.UnconfirmedError) as silence:
            drone.command("DO_SET_SERVO", 9, 1500)
        assert silence.value.reason == "no_answer"


@pytest.mark.background
def test_a_thread_does_not_keep_alive_the_setpoint_of_one_that_has_ended():
    def on_new_thread(*call):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(*call).result()

    with own_aircraft(stall_timeout=1) as (_, drone):
        drone.takeoff(3)
        on_new_thread(drone.set_velocity, 1, 0)
        with pytest.raises(mavloom.FailedError, match="no setpoint"):
            on_new_thread(drone.wait, 60)


def test_a_port_that_cannot_be_opened_is_named_as_the_reason(tmp_path):
    with pytest.raises(TimeoutError, match="is not open: No such file"):
        mavloom.connect(f"serial:{tmp_path}/ttyUSB0:57600", timeout=0.2)


def test_nobody_there():
    with pytest.raises(TimeoutError):
        mavloom.connect("udpin:127.0.0.1:0", timeout=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {"link": "udp:127.0.0.1:1"},
        {"target": "1/x"},
        {"target": 0},
        {"sysid": 256},
        {"timeout": math.nan},
        {"patience": 0},
        {"stall_timeout": math.inf},
        {"motion_hz": math.nan},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(mavloom.InvalidArgumentError):
        mavloom.connect(**{"link": "udpin:127.0.0.1:0"} | options)
