"""The logs that a vehicle has stored."""

import builtins
import os
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from mavloom._core import DroneCall
from mavloom.dialect import PathLike
from mavloom.drone.connection import ProgressCallback, Service


@dataclass(frozen=True, slots=True)
class StoredLog:
    """A log, as the vehicle lists it."""

    id: int
    """It shifts as logs come and go."""
    size: int
    """In bytes. It may be approximate."""
    time: datetime | None
    """None if the vehicle's clock was not set."""


class StoredLogs(Service):
    """Lists, fetches and erases logs. ArduPilot answers only while it is disarmed."""

    def list(self) -> builtins.list[StoredLog]:
        """Returns the logs, oldest first."""
        return [
            StoredLog(log["id"], log["size"], _time_of(log["time_s"]))
            for log in self._connection.run(DroneCall.list_logs())
        ]

    def fetch(
        self,
        local: PathLike = "",
        *,
        id: int | None = None,
        overwrite: bool = False,
        progress: ProgressCallback | None = None,
    ) -> Path:
        """Downloads the latest log, or the one with this id, and returns the copy's path.

        `local` is the file, or a folder in which the copy is named by its id and time. A download
        that was cut short resumes. A file with other content raises `AlreadyExistsError`, unless
        `overwrite` is given. Progress is in bytes.
        """
        return self._fetch("latest" if id is None else f"{id:d}", local, overwrite, progress)[-1]

    def fetch_all(
        self, folder: PathLike = "", *, progress: ProgressCallback | None = None
    ) -> builtins.list[Path]:
        """Downloads each log that the folder lacks, and returns the paths of all.

        Progress is in bytes of the log under way.
        """
        return self._fetch("all", folder, False, progress)

    def erase(self, *, force: bool = False) -> None:
        """Erases all logs. Only with `force` does it so on an armed vehicle."""
        self._connection.run(DroneCall.erase_logs(force))

    def _fetch(
        self, which: str, local: PathLike, overwrite: bool, progress: ProgressCallback | None
    ) -> builtins.list[Path]:
        call = DroneCall.fetch_logs(which, local, overwrite)
        paths = self._connection.run_for_bytes(call, progress).split(b"\0")[:-1]
        return [Path(os.fsdecode(path)) for path in paths]


def _time_of(unix_s: int | None) -> datetime | None:
    return None if unix_s is None else datetime.fromtimestamp(unix_s, timezone.utc)
