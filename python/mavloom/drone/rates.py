"""How often a vehicle sends its messages."""

from mavloom._core import DroneCall
from mavloom.drone.connection import Service
from mavloom.links.message import ids_of


class Rates(Service):
    """Reads and sets the rates of messages on this link, in hertz. 0 is off."""

    def get(self, name: str) -> float:
        """Returns the rate that the vehicle aims at. A crowded link may carry less."""
        return float(self._connection.run(DroneCall.get_rate(self._id_of(name))))

    def set(self, name: str, hz: float | None) -> float | None:
        """Sets a rate, or the vehicle's own choice for None.

        It returns the rate as it was read back, or None if the vehicle cannot tell it. The drone
        asks again for a message that its status needs.
        """
        held = self._connection.run(DroneCall.set_rate(self._id_of(name), hz))
        return None if held is None else float(held)

    def measure(self, name: str, seconds: float = 3) -> float:
        """Returns the rate at which a message really arrives."""
        return float(self._connection.run(DroneCall.measure_rate(self._id_of(name), seconds)))

    def _id_of(self, name: str) -> int:
        return ids_of(self._connection.dialect, [name])[0]
