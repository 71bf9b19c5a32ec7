"""The only files that DuckDB can reach: a store's tables, for reading."""

import datetime
import errno
import re
from typing import Any

from fsspec import AbstractFileSystem

from mavloom.fleet.layout import Layout

PREFIX = "store://"

_NAME = re.compile(rf"(?:{PREFIX})?([a-z]+)/batch=([0-9a-f-]+)/rows\.parquet")


def url_of(table: str, batch: str) -> str:
    """The name by which DuckDB reads a file. It says nothing of where the store is."""
    return f"{PREFIX}{table}/batch={batch}/rows.parquet"


class ReadOnlyFiles(AbstractFileSystem):  # type: ignore[misc]
    """Reads through PyArrow, so that DuckDB needs no extension or credentials for an object store.

    Arrow datasets would need no file system, but DuckDB cannot see their sizes, and then holds the
    larger side of a join in memory.
    """

    protocol = PREFIX.removesuffix("://")
    cachable = False

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self._layout = layout

    def open(self, path: str, mode: str = "rb", *_: object, **__: object) -> Any:
        """Opens a table's file."""
        if mode != "rb":
            raise PermissionError(errno.EROFS, "a query cannot change the store")
        return self._layout.filesystem.open_input_file(self._real_path(path))

    def glob(self, path: str, *_: object, **__: object) -> list[str]:
        """No name is a pattern, and a missing file fails when it is opened."""
        return [path.removeprefix(PREFIX)]

    def info(self, path: str, **_: object) -> dict[str, object]:
        """Describes a table's file."""
        size = self._layout.filesystem.get_file_info(self._real_path(path)).size
        if size is None:
            raise FileNotFoundError(errno.ENOENT, "no such file", path)
        return {"name": path, "type": "file", "size": size}

    def modified(self, path: str) -> datetime.datetime:
        """A file of a store never changes."""
        return datetime.datetime.fromtimestamp(0, datetime.timezone.utc)

    def _real_path(self, path: str) -> str:
        if not (found := _NAME.fullmatch(path)):
            raise FileNotFoundError(errno.ENOENT, "no such file", path)
        return self._layout.path_of(found[1], found[2])
