"""What a vehicle says, as it says it."""

from mavloom import _core
from mavloom.drone.connection import Connection, Service
from mavloom.drone.status import VehicleText
from mavloom.errors import CancelledError


class Texts(Service):
    """An iterator of the texts that have come since it was made. It ends when the drone closes."""

    dropped: int
    """How many were lost, because 1,000 newer ones had come before they were read."""

    def __init__(self, connection: Connection, timeout_s: float) -> None:
        super().__init__(connection)
        self.dropped = 0
        self._timeout_s = timeout_s
        self._number = connection.session.text_count()

    def __iter__(self) -> "Texts":
        return self

    def __next__(self) -> VehicleText:
        if (found := self._peek()) is None:
            raise StopIteration
        return self._take(*found)

    def _peek(self) -> tuple[int, VehicleText] | None:
        """Waits for the next text and its number. It is not taken, in case the wait is given up."""
        try:
            call = _core.DroneCall.text(self._number, self._timeout_s)
            number, severity, text = self._connection.run(call)
        except CancelledError:
            return None
        return number, VehicleText(severity, text)

    def _take(self, number: int, text: VehicleText) -> VehicleText:
        self.dropped += number - self._number
        self._number = number + 1
        return text
