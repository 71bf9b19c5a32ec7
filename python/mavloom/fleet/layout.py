"""The files of a store, and the order of writes that keeps it whole.

    mavloom-fleet.json            the version
    TABLE/batch=ID/rows.parquet   a batch has a file in every table, and is never changed
    pending/ID.zip                a batch whose files are being put in place
    pending/RANDOM.tmp            a file that is being written

There are no locks, which an object store could not give. Instead:

- A file gets its name only when it is whole. A move is one step at its target, even where it is a
  copy and a deletion.
- A batch is first stored as one file in `pending`. Any run can finish it from there, so rows that
  reach a table are never abandoned.
- A batch counts once its file in `logs` is there, which is written last and deleted last.
- Of two versions of a log's rows, every reader chooses the same, and a batch is deleted only when
  none of its rows is chosen. So the chosen version is never deleted.
"""

import contextlib
import io
import json
import os
import re
import secrets
import time
import zipfile
from collections.abc import Mapping

import pyarrow as pa
from pyarrow.fs import FileInfo, FileSelector, FileType

from mavloom.errors import (
    InvalidDataError,
    MissingFileError,
    RefusedError,
    UnsupportedError,
)
from mavloom.fleet.location import Location
from mavloom.fleet.tables import SCHEMAS

VERSION = 1
VERSION_FILE = "mavloom-fleet.json"

_ABANDONED_AFTER_S = 3600
_BATCH_ID = r"(\d{10}-[0-9a-f]{12})"
_TABLE_FILE = re.compile(rf"/batch={_BATCH_ID}/rows\.parquet$")
_PENDING_BATCH = re.compile(rf"/{_BATCH_ID}\.zip$")
_TEMPORARY_FILE = re.compile(r"[0-9a-f]{32}\.tmp")
_MADE_BY_SYSTEMS = {"lost+found", ".DS_Store"}
_LOGS_LAST = sorted(SCHEMAS, key=lambda table: table == "logs")


class Layout:
    """Reads and writes the files of one store."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.filesystem = location.filesystem
        self._version_file = f"{location.path}/{VERSION_FILE}"
        self._pending = f"{location.path}/pending"

    def open(self, *, create: bool) -> None:
        """Checks that this is a store that can be read, or an empty folder."""
        kind = self.filesystem.get_file_info(self.location.path).type
        if kind == FileType.NotFound and not create:
            raise MissingFileError(f"there is no store at {self.location}: ingest makes one")
        # The folder is listed first, because another run writes the version before any table.
        is_empty = kind != FileType.File and self._is_empty()
        if kind != FileType.File and self._exists(self._version_file):
            self._check_version()
        elif not is_empty:
            raise RefusedError(
                f"{self.location} is not a fleet store, and holds something else: "
                "name a store, or a new or empty folder"
            )
        elif create:
            self._put(self._version_file, json.dumps({"version": VERSION}).encode() + b"\n")

    def path_of(self, table: str, batch: str) -> str:
        """The file with a batch's rows of a table."""
        return f"{self.location.path}/{table}/batch={batch}/rows.parquet"

    def sizes_in(self, table: str) -> dict[str, int]:
        """The bytes of each batch's file in a table."""
        return {
            found[1]: info.size
            for info in self._list(f"{self.location.path}/{table}", recursive=True)
            if (found := _TABLE_FILE.search(info.path))
        }

    def has(self, table: str, batches: set[str]) -> bool:
        """Whether none of these batches has lost its file in a table."""
        return batches <= set(self.sizes_in(table))

    def new_batch_id(self) -> str:
        """An id that sorts after those of all batches so far, whatever the clocks say."""
        newest = max(self.sizes_in("logs"), default="0")
        return f"{int(newest.partition('-')[0]) + 1:010}-{secrets.token_hex(6)}"

    def commit(self, batch: str, files: Mapping[str, bytes]) -> None:
        """Adds a batch, given the Parquet file of each table."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for table, content in files.items():
                archive.writestr(table, content)
        self._put(f"{self._pending}/{batch}.zip", packed.getvalue())
        self._publish(batch, files)

    def finish_pending(self) -> None:
        """Finishes the batches of runs that were killed. Those of running ones come to no harm."""
        for info in self._list(self._pending):
            with contextlib.suppress(FileNotFoundError):
                if found := _PENDING_BATCH.search(info.path):
                    self._publish(found[1], self._read_pending(info.path))
                elif _TEMPORARY_FILE.fullmatch(info.base_name) and _is_abandoned(info):
                    self.filesystem.delete_file(info.path)

    def delete(self, batch: str) -> None:
        """Deletes a batch of which no row is chosen any more."""
        for table in _LOGS_LAST:
            folder = self.path_of(table, batch).rpartition("/")[0]
            try:
                self.filesystem.delete_dir(folder)
            except OSError:
                # Another run may be deleting it too.
                if self._exists(self.path_of(table, batch)):
                    raise

    def _publish(self, batch: str, files: Mapping[str, bytes]) -> None:
        pending = f"{self._pending}/{batch}.zip"
        try:
            for table in _LOGS_LAST:
                self._put(self.path_of(table, batch), files[table])
            self.filesystem.delete_file(pending)
        except OSError:
            # Only a run that has finished this batch deletes that file.
            if self._exists(pending):
                raise

    def _read_pending(self, path: str) -> dict[str, bytes]:
        try:
            with zipfile.ZipFile(io.BytesIO(self._read(path))) as archive:
                return {table: archive.read(table) for table in SCHEMAS}
        except (zipfile.BadZipFile, KeyError) as error:
            raise InvalidDataError(
                f"{self.location.name_of(path)} is damaged: delete it, and ingest its logs again"
            ) from error

    def _put(self, path: str, content: bytes) -> None:
        temporary = f"{self._pending}/{secrets.token_hex(16)}.tmp"
        if self.location.is_local:
            os.makedirs(self._pending, exist_ok=True)
            os.makedirs(os.path.dirname(path), exist_ok=True)
        try:
            with self.filesystem.open_output_stream(temporary, compression=None) as stream:
                stream.write(content)
            if self.location.is_local:
                # After a power cut, a name must not stand for bytes that never reached the disk.
                with open(temporary, "rb+") as written:
                    os.fsync(written.fileno())
            self.filesystem.move(temporary, path)
        except BaseException:
            with contextlib.suppress(OSError):
                self.filesystem.delete_file(temporary)
            raise

    def _read(self, path: str) -> bytes:
        with self.filesystem.open_input_stream(path, compression=None) as stream:
            return bytes(stream.read())

    def _exists(self, path: str) -> bool:
        return bool(self.filesystem.get_file_info(path).type != FileType.NotFound)

    def _list(self, folder: str, *, recursive: bool = False) -> list[FileInfo]:
        selector = FileSelector(folder, allow_not_found=True, recursive=recursive)
        return list(self.filesystem.get_file_info(selector))

    def _is_empty(self) -> bool:
        names = {info.base_name for info in self._list(self.location.path)} - _MADE_BY_SYSTEMS
        # A run that was killed while it wrote the version leaves only a temporary file.
        return names <= {"pending"} and all(
            _TEMPORARY_FILE.fullmatch(info.base_name) for info in self._list(self._pending)
        )

    def _check_version(self) -> None:
        try:
            version = json.loads(self._read(self._version_file))["version"]
        except (ValueError, KeyError, TypeError, pa.ArrowInvalid):
            version = None
        if not isinstance(version, int) or version < 1:
            name = self.location.name_of(self._version_file)
            raise InvalidDataError(f"{name} is damaged: it does not give the store's version")
        if version > VERSION:
            raise UnsupportedError(
                f"the store at {self.location} has version {version}, and this mavloom reads "
                f"version {VERSION}: install a newer one"
            )


def _is_abandoned(info: FileInfo) -> bool:
    return bool(time.time() - info.mtime.timestamp() > _ABANDONED_AFTER_S)
