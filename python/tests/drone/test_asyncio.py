import asyncio
import inspect
import threading

import pytest

import mavloom
from drone.bench import SPEED


def public_names(kind):
    return {name for name in [*dir(kind), *kind.__annotations__] if not name.startswith("_")}


@pytest.mark.parametrize(
    "name", ["Drone", "Missions", "Files", "StoredLogs", "Rates", "Parameters"]
)
def test_it_has_the_blocking_methods_with_their_arguments(name):
    blocking, awaiting = getattr(mavloom.drone, name), getattr(mavloom.aio, name)
    assert public_names(blocking) - {"keys", "items", "values"} == public_names(awaiting)
    for method, function in inspect.getmembers(awaiting, inspect.isfunction):
        if not method.startswith("_") and (name, method) != ("Parameters", "get"):
            assert function.__doc__
            arguments = inspect.signature(getattr(blocking, method)).parameters
            assert inspect.signature(function).parameters == arguments


@pytest.mark.background
def test_a_flight_beside_other_tasks():
    with mavloom.Simulator(speed=SPEED) as simulator:

        async def highest(drone):
            return max([each.relative_alt async for each in drone.messages("GLOBAL_POSITION_INT")])

        async def main():
            threads = set()
            async with mavloom.aio.connect(simulator.link, target=1, stall_timeout=2) as drone:
                watching = asyncio.create_task(highest(drone))
                texts = drone.texts()
                await asyncio.gather(drone.takeoff(4), drone.parameters.set("RTL_ALT", 1800))
                assert await drone.parameters["RTL_ALT"] == 1800
                assert (await anext(texts)).text
                await drone.set_velocity(2, 0)
                await asyncio.wait_for(drone.wait(2.2), 60)
                await drone.wait_until(lambda now: threads.add(threading.get_ident()) or now.in_air)

                async def is_high(now):
                    return now.height_m > 1000

                with pytest.raises(TypeError, match="plain"):
                    await drone.wait_until(is_high)

                async def only_wait():
                    await drone.wait(60)

                with pytest.raises(mavloom.FailedError, match="no setpoint"):
                    await asyncio.create_task(only_wait())
                await drone.land()
            assert threads == {threading.get_ident()}
            assert await watching == pytest.approx(4000, abs=1500)

        asyncio.run(main())


@pytest.mark.background
def test_cancelling_ends_that_call_alone():
    with mavloom.Simulator(speed=SPEED) as simulator:

        async def main():
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(mavloom.aio.connect("udpin:127.0.0.1:0", timeout=None), 0.01)
            drone = await asyncio.create_task(mavloom.aio.connect(simulator.link, target=1))
            climb = asyncio.create_task(drone.takeoff(5))
            waits = [asyncio.create_task(drone.wait(3600)) for _ in range(50)]
            for call in drone.wait(3600), drone.check(), drone.receive("CAMERA_TRIGGER"):
                with pytest.raises(asyncio.TimeoutError):
                    await asyncio.wait_for(call, 0.02)
            await drone.parameters.set("RTL_ALT", 1800)
            await climb
            assert drone.status.height_m > 3
            assert not any(each.done() for each in waits)

            await drone.close()
            ends = await asyncio.gather(*waits, return_exceptions=True)
            assert {each.reason for each in ends} == {"cancelled"}
            with pytest.raises(mavloom.CancelledError):
                await drone.land()

        asyncio.run(main())
