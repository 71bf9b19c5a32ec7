import signal

import pytest

import mavloom
from drone.bench import own_aircraft, python
from mavloom.drone.connection import _wait_for_call
from mavloom.links.waiting import wait_for

LANDS_WHEN_INTERRUPTED = """
    import signal, sys, mavloom
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with mavloom.connect(sys.argv[1], target=1, stall_timeout=60) as drone:
        try:
            drone.takeoff(3)
            drone.set_velocity(1, 0)
            print("flying")
            drone.wait(3600)
        finally:
            drone.land()
"""


@pytest.fixture(scope="module")
def drone():
    with own_aircraft() as (_, drone):
        yield drone


def interrupt(call):
    """Has a signal raise KeyboardInterrupt in a call that would otherwise wait for an hour."""
    waits = {_wait_for_call.__code__, wait_for.__code__}

    def raise_in_a_wait(_, frame):
        # Elsewhere it might hit a finalizer of another test's garbage, which would swallow it.
        if frame.f_code in waits:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    usual = signal.signal(signal.SIGALRM, raise_in_a_wait)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
            call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)


def test_connecting_is_interrupted():
    interrupt(lambda: mavloom.connect("udpin:127.0.0.1:0", timeout=3600))


def test_each_kind_of_wait_is_interrupted_and_the_drone_stays_usable(drone):
    interrupt(lambda: drone.wait(3600))
    interrupt(lambda: drone.wait_until(lambda now: False))
    interrupt(lambda: drone.rates.measure("ATTITUDE", 3600))
    interrupt(lambda: next(drone.messages("CAMERA_TRIGGER")))
    interrupt(lambda: list(drone.texts()))
    interrupt(drone.check)
    interrupt(lambda: drone.takeoff(2000, force=True))
    drone.parameters["RTL_ALT"] = 2000
    assert drone.parameters["RTL_ALT"] == 2000


def test_what_a_progress_callback_raises_reaches_the_caller(drone):
    def give_up(done, total):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        drone.files.write("/large.bin", bytes(100_000), progress=give_up)
    drone.files.write("/small.bin", b"small")
    assert drone.files.read("/small.bin") == b"small"


@pytest.mark.background
def test_ctrl_c_leaves_the_script_able_to_land():
    with (
        own_aircraft() as (simulator, watcher),
        python(LANDS_WHEN_INTERRUPTED, simulator.link) as script,
    ):
        assert script.stdout.readline() == "flying\n"
        script.send_signal(signal.SIGINT)
        assert script.communicate(timeout=120)[1].endswith("KeyboardInterrupt\n")
        assert watcher.wait_until(lambda now: not now.in_air, timeout=60).mode == "LAND"
