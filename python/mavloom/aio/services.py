"""A vehicle's services, for asyncio."""

from collections.abc import Coroutine
from typing import Any

from mavloom import drone as blocking
from mavloom.aio.calls import Awaiting, awaited, in_thread


class Parameters(Awaiting[blocking.Parameters]):
    """Read with `await drone.parameters["RTL_ALT"]`, and write with `set`."""

    set = awaited(blocking.Parameters.set)
    download = awaited(blocking.Parameters.download)
    describe = awaited(blocking.Parameters.describe)
    save = awaited(blocking.Parameters.save)
    load = awaited(blocking.Parameters.load)

    # Python would otherwise take `__getitem__` for a way to iterate, and do so for ever.
    __iter__ = None

    def __getitem__(self, name: str) -> Coroutine[Any, Any, float]:
        """Reads a parameter. A name that the vehicle lacks raises `MissingKeyError`."""
        return in_thread(lambda: self._blocking[name])

    async def get(self, name: str, default: float | None = None) -> float | None:
        """Reads a parameter, or gives `default` if the vehicle lacks it."""
        return await in_thread(lambda: self._blocking.get(name, default))


class Missions(Awaiting[blocking.Missions]):
    """Uploads and downloads plans, as `mavloom.drone.Missions` does."""

    upload = awaited(blocking.Missions.upload)
    download = awaited(blocking.Missions.download)
    verify = awaited(blocking.Missions.verify)
    clear = awaited(blocking.Missions.clear)
    set_current = awaited(blocking.Missions.set_current)


class Files(Awaiting[blocking.Files]):
    """Reads and changes the vehicle's files, as `mavloom.drone.Files` does."""

    list = awaited(blocking.Files.list)
    read = awaited(blocking.Files.read)
    write = awaited(blocking.Files.write)
    download = awaited(blocking.Files.download)
    upload = awaited(blocking.Files.upload)
    rename = awaited(blocking.Files.rename)
    remove = awaited(blocking.Files.remove)
    make_folder = awaited(blocking.Files.make_folder)
    remove_folder = awaited(blocking.Files.remove_folder)


class StoredLogs(Awaiting[blocking.StoredLogs]):
    """Lists, fetches and erases logs, as `mavloom.drone.StoredLogs` does."""

    list = awaited(blocking.StoredLogs.list)
    fetch = awaited(blocking.StoredLogs.fetch)
    fetch_all = awaited(blocking.StoredLogs.fetch_all)
    erase = awaited(blocking.StoredLogs.erase)


class Rates(Awaiting[blocking.Rates]):
    """Reads and sets the rates of messages, as `mavloom.drone.Rates` does."""

    get = awaited(blocking.Rates.get)
    set = awaited(blocking.Rates.set)
    measure = awaited(blocking.Rates.measure)


class Texts(Awaiting[blocking.Texts]):
    """The texts that have come since it was made, for `async for`. A cancelled wait loses none."""

    @property
    def dropped(self) -> int:
        """How many were lost, because 1,000 newer ones had come before they were read."""
        return self._blocking.dropped

    def __aiter__(self) -> "Texts":
        return self

    async def __anext__(self) -> blocking.VehicleText:
        if (found := await in_thread(self._blocking._peek)) is None:
            raise StopAsyncIteration
        return self._blocking._take(*found)
