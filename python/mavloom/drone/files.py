"""A vehicle's files, by MAVLink FTP."""

import builtins
import os
from dataclasses import dataclass
from pathlib import Path

from mavloom._core import DroneCall
from mavloom.dialect import PathLike
from mavloom.drone.connection import ProgressCallback, Service


@dataclass(frozen=True, slots=True)
class FileEntry:
    """A file or a folder on the vehicle."""

    name: str
    """It is the vehicle's word: check it before you make a local path of it."""
    is_folder: bool
    size: int | None
    """In bytes. It is None for a folder."""


class Files(Service):
    """Reads and changes the vehicle's files. Progress is in bytes.

    A copy is checked by its CRC32, gets its name only when it is whole, and resumes if it was cut
    short. A file with other content raises `AlreadyExistsError`, unless `overwrite` is given.
    """

    def list(self, folder: str = "/") -> builtins.list[FileEntry]:
        """Returns what a folder holds, sorted by name."""
        return [FileEntry(**entry) for entry in self._connection.run(DroneCall.list_files(folder))]

    def read(self, path: str, *, progress: ProgressCallback | None = None) -> bytes:
        """Returns a file's content, of at most 64 MiB."""
        return self._connection.run_for_bytes(DroneCall.read_file(path), progress)

    def write(
        self,
        path: str,
        content: bytes | bytearray | memoryview,
        *,
        overwrite: bool = False,
        force: bool = False,
        progress: ProgressCallback | None = None,
    ) -> None:
        """Writes a file. `force` is as for `upload`."""
        call = DroneCall.write_file(path, memoryview(content).tobytes(), overwrite, force)
        self._connection.run(call, progress)

    def download(
        self,
        remote: str,
        local: PathLike = "",
        *,
        recursive: bool = False,
        overwrite: bool = False,
        progress: ProgressCallback | None = None,
    ) -> Path:
        """Copies a file to `local`, or into it if it is a folder, and returns the copy's path.

        With `recursive` it copies a folder and all below it. An older file of other content is
        then kept as NAME.old1.EXT, unless `overwrite` is given.
        """
        call = DroneCall.download_files(remote, local, recursive, overwrite)
        return Path(os.fsdecode(self._connection.run_for_bytes(call, progress)))

    def upload(
        self,
        local: PathLike,
        remote: str = "",
        *,
        overwrite: bool = False,
        force: bool = False,
        progress: ProgressCallback | None = None,
    ) -> str:
        """Copies a file or a folder to `remote`, or into it if it ends in "/". Returns its path.

        `force` allows @PARAM and @MISSION, which bypass every guard and are never confirmed.
        """
        call = DroneCall.upload_files(local, remote, overwrite, force)
        return str(self._connection.run(call, progress))

    def rename(self, path: str, new_path: str, *, overwrite: bool = False) -> None:
        """Renames or moves a file or a folder."""
        self._connection.run(DroneCall.rename_file(path, new_path, overwrite))

    def remove(self, path: str) -> None:
        """Deletes a file."""
        self._connection.run(DroneCall.remove_file(path))

    def make_folder(self, path: str) -> None:
        """Makes a folder, inside one that exists."""
        self._connection.run(DroneCall.make_folder(path))

    def remove_folder(self, path: str) -> None:
        """Deletes a folder that is empty."""
        self._connection.run(DroneCall.remove_folder(path))
