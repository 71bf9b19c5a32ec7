import signal

import pytest

import mavloom

LANDS_WHEN_INTERRUPTED = """
    import signal, sys, mavloom
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with mavloom.connect(sys.argv[1], target=1) as drone:
        try:
            drone.takeoff(3)
            drone.set_velocity(1, 0)
            print("flying")
            drone.wait(3600)
        finally:
            drone.land()
"""


def interrupt(call):
    """Has a signal raise KeyboardInterrupt in a call that would otherwise wait for an hour."""
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.01)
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
    interrupt(lambda: drone.takeoff(2000))
    drone.parameters["RTL_ALT"] = 2000
    assert drone.parameters["RTL_ALT"] == 2000


def test_what_a_progress_callback_raises_ends_the_transfer(drone):
    def give_up(done, total):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        drone.files.write("/large.bin", bytes(30_000_000), progress=give_up)
    assert "large.bin" not in [each.name for each in drone.files.list()]


def test_ctrl_c_leaves_the_script_able_to_land(simulator, drone, start_python):
    script = start_python(LANDS_WHEN_INTERRUPTED, simulator.link)
    assert script.stdout.readline() == "flying\n"
    script.send_signal(signal.SIGINT)
    errors = script.communicate(timeout=120)[1]
    assert errors.endswith("KeyboardInterrupt\n")
    assert drone.wait_until(lambda now: not now.in_air, timeout=60).mode == "LAND"
