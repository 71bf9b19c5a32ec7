"""A place in a local folder or an object store."""

import functools
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.fs

from mavloom.dialect import PathLike
from mavloom.errors import InvalidArgumentError

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


def text_of_path(path: str) -> str:
    """Makes valid text of a file's name, which may be any bytes."""
    return os.fsencode(path).decode(errors="backslashreplace")


@functools.lru_cache(maxsize=8)
def _open_uri(uri: str) -> tuple[pyarrow.fs.FileSystem, str]:
    scheme, _, rest = uri.partition("://")
    hint = "in a key, write / as %2F, + as %2B and @ as %40"
    try:
        authority = urlsplit(uri).netloc
    except ValueError:
        raise InvalidArgumentError(f"the {scheme}:// address cannot be read: {hint}") from None
    # A slash in a secret would make a part of that secret the name of the bucket.
    if ":" in authority and "@" not in authority and "@" in rest:
        raise InvalidArgumentError(f"the {scheme}:// address cannot be read: {hint}")
    try:
        filesystem, path = pyarrow.fs.FileSystem.from_uri(uri)
    except (pa.ArrowException, OSError, ValueError, ImportError) as error:
        # PyArrow's message may quote the address, and with it a secret.
        reason = str(error).replace(uri, "it")
        if (rest and rest in reason) or "Cannot parse URI" in reason:
            reason = f"it is malformed; {hint}"
        raise InvalidArgumentError(f"the {scheme}:// address cannot be used: {reason}") from None
    return filesystem, path


@dataclass(frozen=True)
class Location:
    """A path and its file system. Workers get a copy, and open the file system themselves."""

    path: str
    uri: str | None = field(default=None, repr=False)
    """None for a local path. It may hold credentials, so it is never shown or stored."""

    @classmethod
    def parse(cls, given: PathLike) -> "Location":
        """Takes a local path, or a URI that PyArrow knows, such as `s3://bucket/folder`."""
        text = os.fspath(given)
        if not text:
            raise InvalidArgumentError("the path is empty: write . for the current folder")
        if not _URI.match(text):
            return cls(os.path.abspath(text))
        filesystem, path = _open_uri(text)
        if isinstance(filesystem, pyarrow.fs.LocalFileSystem):
            return cls(os.path.abspath(path))
        return cls(path.rstrip("/"), text)

    @property
    def is_local(self) -> bool:
        """Whether the operating system can open the path."""
        return self.uri is None

    @property
    def filesystem(self) -> pyarrow.fs.FileSystem:
        """The file system in which `path` lies."""
        return _open_uri(self.uri)[0] if self.uri else pyarrow.fs.LocalFileSystem()

    def name_of(self, path: str) -> str:
        """How tables and messages name a path of this file system."""
        if self.uri is None:
            return text_of_path(path)
        return f"{self.uri.partition('://')[0]}://{path}"

    def __str__(self) -> str:
        return self.name_of(self.path)
