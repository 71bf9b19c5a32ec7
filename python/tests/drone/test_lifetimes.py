import pytest

import mavloom
from drone.bench import own_aircraft, python

# Each must run to its end, and then exit without a word.
SCRIPTS = {
    "closed by two threads while others call": """
        drone = connect()
        calls = [lambda: drone.wait(3600), drone.check, lambda: drone.rates.measure("AHRS", 3600)]
        def read_status():
            while True:
                drone.status
        with ThreadPoolExecutor(8) as pool:
            ended = [pool.submit(call) for call in [*calls, read_status]]
            iterated = [pool.submit(list, drone.messages()), pool.submit(list, drone.texts())]
            drone.receive("HEARTBEAT")
            pool.submit(drone.close)
            drone.close()
        assert all(isinstance(each.exception(), mavloom.Error) for each in ended)
        assert iterated[0].result() and iterated[1].exception() is None
    """,
    "an iterator and a service outlive the drone": """
        drone = connect()
        messages, parameters = drone.messages("ATTITUDE"), drone.parameters
        del drone
        gc.collect()
        assert parameters["RTL_ALT"] == 1500
        del parameters
        assert len(list(itertools.islice(messages, 50))) == 50
    """,
    "collected in a cycle, and closed by its own condition": """
        drone = connect()
        drone.itself = drone
        del drone
        gc.collect()
        drone = connect()
        with contextlib.suppress(mavloom.CancelledError):
            drone.wait_until(lambda now: drone.close())
    """,
    "left open with daemon threads": """
        drone = connect()
        def for_ever(call):
            while True:
                call()
        for call in [
            lambda: drone.status,
            lambda: drone.wait(3600),
            lambda: drone.parameters["RTL_ALT"],
            lambda: list(drone.messages()),
            lambda: mavloom.connect("udpin:127.0.0.1:0", timeout=None),
        ]:
            threading.Thread(target=for_ever, args=[call], daemon=True).start()
        drone.receive("HEARTBEAT")
    """,
    "used by an exit handler, and not by a child": """
        drone = connect()
        atexit.register(drone.parameters.get, "RTL_ALT")
        warnings.simplefilter("ignore", DeprecationWarning)
        if os.fork() == 0:
            atexit.unregister(drone.parameters.get)
            with contextlib.suppress(mavloom.UnsupportedError), drone:
                print(drone.status)
            sys.exit()
        assert os.wait()[1] == 0
    """,
    "left open by asyncio, with a task waiting": """
        import asyncio
        async def main():
            global drone, waiting
            drone = await mavloom.aio.connect(sys.argv[1], target=1)
            waiting = asyncio.create_task(drone.wait_until(lambda now: False))
            await drone.receive("HEARTBEAT")
        asyncio.run(main())
    """,
}

PRELUDE = """
        import atexit, contextlib, gc, itertools, os, sys, threading, warnings
        from concurrent.futures import ThreadPoolExecutor
        import mavloom
        def connect(link=sys.argv[1]):
            return mavloom.connect(link, target=1, stall_timeout=60)
"""


@pytest.mark.background
@pytest.mark.parametrize("name", SCRIPTS)
def test_no_order_of_ending_crashes_or_hangs(name):
    with (
        mavloom.Simulator(speed=2) as simulator,
        python(PRELUDE + SCRIPTS[name] + "    print('done')", simulator.link) as script,
    ):
        assert (*script.communicate(timeout=120), script.returncode) == ("done\n", "", 0)


@pytest.mark.background
def test_a_drone_left_open_makes_a_steered_vehicle_hold_through_a_router_left_open():
    steering = """
        router = mavloom.Router(sys.argv[1], "tcpin:127.0.0.1:0?name=in")
        drone = connect(f"tcpout:127.0.0.1:{router.ports['in']}")
        drone.takeoff(3)
        drone.set_velocity(1, 0)
    """
    with (
        own_aircraft() as (simulator, watcher),
        python(PRELUDE + steering, simulator.link) as script,
    ):
        assert script.communicate(timeout=120) == ("", "")
        assert watcher.wait_until(lambda now: now.mode != "GUIDED", timeout=60).mode == "BRAKE"
