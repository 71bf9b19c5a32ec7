"""Lists the files in and below a folder."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyarrow.fs import FileSelector, FileType

from mavloom.analysis import kind_of_name
from mavloom.errors import InvalidArgumentError, MissingFileError
from mavloom.fleet.layout import VERSION_FILE
from mavloom.fleet.location import Location


@dataclass(frozen=True, slots=True)
class File:
    """A file that may hold logs."""

    path: str
    size: int
    stamp: str
    """It changes whenever the content may have."""


@dataclass
class Listing:
    """The files of a folder, sorted by path."""

    folder: str
    files: list[File] = field(default_factory=list)
    unlisted: dict[str, str] = field(default_factory=dict)
    """The folders that could not be looked into, each with the reason."""


def list_files(logs: Location) -> Listing:
    """Lists all that `logs` holds, but for stores. It may also name one file."""
    kind = logs.filesystem.get_file_info(os.fsencode(logs.path)).type
    if kind == FileType.NotFound:
        raise MissingFileError(f"there is no folder or file {logs}")
    if kind not in (FileType.File, FileType.Directory):
        raise InvalidArgumentError(f"{logs} is neither a folder nor a regular file")

    listing = Listing(logs.path if kind == FileType.Directory else os.path.dirname(logs.path))
    if logs.is_local:
        found = list(_local_files(logs.path, listing.unlisted))
    else:
        selector = FileSelector(logs.path, recursive=True)
        asked = selector if kind == FileType.Directory else [logs.path]
        found = [
            File(info.path, info.size, f"{info.size}:{info.mtime_ns}")
            for info in logs.filesystem.get_file_info(asked)
            if info.type == FileType.File
        ]

    paths = {file.path for file in found}
    stores = tuple(
        path.removesuffix(VERSION_FILE) for path in paths if os.path.basename(path) == VERSION_FILE
    )
    listing.files = sorted(
        (
            file
            for file in found
            if not file.path.startswith(stores) and not _is_companion(file.path, paths)
        ),
        key=lambda file: file.path,
    )
    return listing


def _is_companion(path: str, paths: set[str]) -> bool:
    """Whether a file only goes with another: macOS's attributes, or a tlog's raw capture."""
    if os.path.basename(path).startswith("._"):
        return True
    stem = os.path.splitext(path)[0]
    return (stem in paths or f"{stem}.tlog" in paths) and kind_of_name(path) == "raw_capture"


def _local_files(root: str, unlisted: dict[str, str]) -> Iterator[File]:
    # PyArrow's own listing gives up at one closed folder, and at a name that is not UTF-8.
    waiting = [root]
    visited = set()
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                # A copy can keep the time of modification, but not that of the last change.
                stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
                yield File(path, status.st_size, stamp)
            elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                waiting += sorted(os.path.join(path, name) for name in os.listdir(path))[::-1]
        except FileNotFoundError:
            continue
        except OSError as error:
            unlisted[path] = error.strerror or str(error)
