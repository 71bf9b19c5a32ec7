"""Manoeuvres, setpoints and commands."""

import json
import math
import numbers
import time
from collections.abc import Callable
from functools import partial

from mavloom._core import DroneCall
from mavloom.drone.caller import this_thread
from mavloom.drone.connection import Service
from mavloom.drone.status import Status, status_of
from mavloom.errors import TimedOutError
from mavloom.links.waiting import checked_timeout

_CONDITION_PERIOD_S = 0.05


def number_text(value: float | str) -> str:
    """A number as the library reads it, without loss. A value's name stays as it is."""
    if isinstance(value, str):
        return value
    return str(int(value)) if isinstance(value, numbers.Integral) else repr(float(value))


class Flight(Service):
    """The part of `Drone` that flies."""

    @property
    def status(self) -> Status:
        """The latest of what the vehicle has sent. Each reading gives a new object."""
        return status_of(json.loads(self._connection.session.status_json()))

    def _fly(self, call: DroneCall) -> str:
        return str(self._connection.run(call))

    def arm(self) -> str:
        """Arms, in a mode in which the vehicle stays where it is. A refusal quotes its reasons."""
        return self._fly(DroneCall.arm(wait=True, force=False))

    def disarm(self) -> None:
        """Disarms. The autopilot refuses this in flight."""
        self._connection.run(DroneCall.disarm())

    def takeoff(self, height_m: float, *, wait: bool = True, force: bool = False) -> str:
        """Arms if need be, and climbs to this height above home.

        Like each manoeuvre, it returns in words where the vehicle then is. With `wait=False` it
        returns once the vehicle is seen to have begun. `force` allows an implausible target.
        Interrupting the call ends the wait and not the flight: `hold` stops the vehicle.
        """
        return self._fly(DroneCall.takeoff(height_m, wait, force))

    def go_to(
        self,
        latitude_deg: float,
        longitude_deg: float,
        height_m: float | None = None,
        *,
        wait: bool = True,
        force: bool = False,
    ) -> str:
        """Goes to a place, and hovers, circles or stops there. Without a height it keeps its own.

        `force` allows a target that is far off, very high or very low.
        """
        return self._fly(DroneCall.go_to(latitude_deg, longitude_deg, height_m, wait, force))

    def set_height(self, height_m: float, *, wait: bool = True, force: bool = False) -> str:
        """Climbs or descends to this height above home."""
        return self._fly(DroneCall.set_height(height_m, wait, force))

    def set_speed(self, speed_m_s: float, *, wait: bool = True, force: bool = False) -> str:
        """Sets the speed: through the air for flight on wings, and otherwise over the ground."""
        return self._fly(DroneCall.set_speed(speed_m_s, wait, force))

    def hold(self, *, wait: bool = True) -> str:
        """Hovers, circles or stops where it is, whatever the pilot's throttle."""
        return self._fly(DroneCall.hold(wait, force=False))

    def fly_mission(self, *, wait: bool = True, force: bool = False) -> str:
        """Arms if need be, and flies the stored mission from its current item to its end."""
        return self._fly(DroneCall.fly_mission(wait, force))

    def return_home(self, *, wait: bool = True) -> str:
        """Returns as the autopilot is set up to, which for a copter ends in a landing."""
        return self._fly(DroneCall.return_home(wait, force=False))

    def land(self, *, wait: bool = True) -> str:
        """Lands where it is."""
        return self._fly(DroneCall.land(wait, force=False))

    def set_mode(self, name: str) -> None:
        """Changes to a mode of this autopilot, such as "LOITER". A heartbeat confirms it."""
        self._connection.run(DroneCall.set_mode(name))

    def command(
        self,
        name: str | int,
        /,
        *values: float | str,
        frame: str | None = None,
        force: bool = False,
        **named_values: float | str,
    ) -> None:
        """Sends a MAV_CMD as `mavloom command` does, and returns when it is accepted.

            drone.command("DO_SET_SERVO", 9, 1500)
            drone.command("reposition", altitude=20)

        Values are in order, by label, or `param1` to `param7`, and NaN is unset. Heights are above
        home, unless `frame` is "global". `force` allows a target that is implausible, and a
        command that would bring an armed vehicle down.
        """
        words = [number_text(value) for value in values]
        words += [f"{label}={number_text(value)}" for label, value in named_values.items()]
        self._connection.run(DroneCall.command(number_text(name), words, frame or "", force))

    def set_position(
        self, north_m: float, east_m: float, height_m: float, yaw_rad: float | None = None
    ) -> None:
        """Steers to a place measured from home, as a setpoint: see `set_velocity`."""
        self._connection.run(DroneCall.set_position(north_m, east_m, height_m, yaw_rad))

    def set_velocity(
        self, north_m_s: float, east_m_s: float, climb_m_s: float = 0, yaw_rad: float | None = None
    ) -> None:
        """Steers by a velocity, which is repeated until the next setpoint or manoeuvre.

        Without a yaw, the vehicle keeps its heading. The first setpoint waits for GUIDED or
        OFFBOARD. Give the next within a second, or pass the time in `wait` or `wait_until`.
        Otherwise the vehicle is made to hold, and setpoints fail until a manoeuvre is given. They
        do so too after a pilot has taken over.
        """
        self._connection.run(DroneCall.set_velocity(north_m_s, east_m_s, climb_m_s, yaw_rad))

    def set_body_velocity(
        self,
        forward_m_s: float,
        right_m_s: float = 0,
        climb_m_s: float = 0,
        yaw_rate_rad_s: float = 0,
    ) -> None:
        """Steers by a velocity along the vehicle's heading, as a setpoint: see `set_velocity`."""
        call = DroneCall.set_body_velocity(forward_m_s, right_m_s, climb_m_s, yaw_rate_rad_s)
        self._connection.run(call)

    def set_attitude(
        self,
        roll_rad: float,
        pitch_rad: float,
        yaw_rad: float | None = None,
        thrust: float | None = None,
    ) -> None:
        """Steers by an attitude, as a setpoint: see `set_velocity`.

        `thrust` is from 0 to 1. ArduCopter takes none and holds its height, unless its
        GUID_OPTIONS say so. Every other vehicle needs one.
        """
        self._connection.run(DroneCall.set_attitude(roll_rad, pitch_rad, yaw_rad, thrust))

    def wait(self, seconds: float) -> None:
        """Passes the time, and keeps alive a setpoint that this thread or task gave.

        It fails early if the setpoints end.
        """
        self._connection.run(DroneCall.pass_time(seconds))

    def wait_until(
        self, condition: Callable[[Status], object], timeout: float | None = None
    ) -> Status:
        """Waits as `wait` does, and returns the first status for which `condition` is true.

        That is a plain function, also with asyncio. It is asked twenty times a second, and not
        while the vehicle is lost. After `timeout` seconds, it raises `TimedOutError`.
        """
        end = time.monotonic() + checked_timeout(timeout)
        left_s = math.inf
        while left_s > 0:
            left_s = end - time.monotonic()
            status = self.status
            if not status.is_lost and this_thread.caller.call_back(partial(condition, status)):
                return status
            self.wait(min(max(left_s, 0), _CONDITION_PERIOD_S))
        raise TimedOutError(f"the condition was not met in {timeout:g} s")
