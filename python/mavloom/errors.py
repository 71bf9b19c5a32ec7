"""The exceptions of mavloom. Each is an `Error`, and also the built-in one that fits its kind."""

import errno
import os
import threading
from typing import ClassVar

# It is set when what was left open begins to be closed, as the interpreter exits.
_exiting = threading.Event()


class Error(Exception):
    """Anything that mavloom raises. Its text says what was wrong, where, and what to do."""

    code: ClassVar[str] = "error"
    """The kind, as the C++ library spells it."""


class InvalidArgumentError(Error, ValueError):
    """A value, an option or a spelling cannot be used."""

    code = "invalid_argument"


class InvalidDataError(Error, ValueError):
    """The content of a file or a message breaks the rules of its format."""

    code = "invalid_data"


class UnsupportedError(Error):
    """It is well formed, but mavloom or the other side cannot do it."""

    code = "unsupported"


class LimitExceededError(Error):
    """It is past a stated limit of size, number or nesting."""

    code = "limit_exceeded"


class NotFoundError(Error, LookupError):
    """Nothing has that name."""

    code = "not_found"


# Dask rebuilds an exception by `__new__`, which works here only with the built-in base first.
class MissingFileError(FileNotFoundError, NotFoundError):
    """No file has that name."""


class MissingKeyError(NotFoundError, KeyError):
    """No type, field or parameter has that name."""

    def __str__(self) -> str:
        # KeyError would put the sentence in quotes.
        return Exception.__str__(self)


class AlreadyExistsError(Error, FileExistsError):
    """Something is there already, and was not replaced."""

    code = "already_exists"


class PermissionDeniedError(Error, PermissionError):
    """The system forbids it."""

    code = "permission_denied"


class BusyError(Error):
    """Another program or operation holds it."""

    code = "busy"


class RefusedError(Error):
    """A safety guard or the other side said no."""

    code = "refused"


class ChangedError(Error):
    """A file changed while it was in use."""

    code = "changed"


class TimedOutError(Error, TimeoutError):
    """Nothing came in time."""

    code = "timed_out"


class CancelledError(Error):
    """Another thread stopped it, or closed what it was using."""

    code = "cancelled"


class OutOfMemoryError(MemoryError, Error):
    """The memory that it needs could not be had."""

    code = "out_of_memory"


class InputOutputError(Error, OSError):
    """A disk, a port or a socket failed in some other way."""

    code = "io"


class RequestError(Error):
    """A request to a vehicle was not confirmed. Its two kinds call for different reactions."""

    reason: str
    """Why, in one word such as "refused", "no_answer" or "mismatch"."""

    def __init__(self, message: str, reason: str = "none") -> None:
        super().__init__(message)
        self.reason = reason


class FailedError(RequestError):
    """It is known not to be done."""

    code = "failed"


class UnconfirmedError(RequestError):
    """It may have been done, or not. Look at the vehicle before you repeat it."""

    code = "unconfirmed"


def _from_library(code: str, message: str, reason: str = "") -> BaseException:
    """Makes the exception for an error of the C++ library."""
    if _exiting.is_set() and threading.current_thread().daemon:
        # Its link was closed under it. This ends the thread without a traceback, whose printing
        # could abort an interpreter that is exiting.
        return SystemExit()
    # The library has one code for all that is not found, and ends with the system's words.
    if code == NotFoundError.code and message.endswith(os.strerror(errno.ENOENT)):
        return MissingFileError(message)
    if reason:
        return (FailedError if code == FailedError.code else UnconfirmedError)(message, reason)
    return next(kind for kind in Error.__subclasses__() if kind.code == code)(message)
