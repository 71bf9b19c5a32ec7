"""The drone for asyncio. It has the methods of `mavloom.Drone`, and each that waits is awaited.

    async with mavloom.aio.connect("udpin:0.0.0.0:14550") as drone:
        await drone.takeoff(10)
        async for message in drone.messages("ATTITUDE"): ...

Cancelling a task ends its call and no other. What the vehicle was already told stays in force.
"""

from mavloom.aio.drone import Connecting, Drone, connect
from mavloom.aio.services import Files, Missions, Parameters, Rates, StoredLogs, Texts

__all__ = [
    "Connecting",
    "Drone",
    "Files",
    "Missions",
    "Parameters",
    "Rates",
    "StoredLogs",
    "Texts",
    "connect",
]
