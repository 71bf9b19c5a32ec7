"""MAVLink links, ArduPilot and PX4 vehicles, and their flight logs."""

from mavloom import aio
from mavloom.analysis import Report, analyze, response, spectrum
from mavloom.dialect import Dialect
from mavloom.drone import Drone, MissionItem, Plan, connect
from mavloom.errors import (
    AlreadyExistsError,
    BusyError,
    CancelledError,
    ChangedError,
    Error,
    FailedError,
    InputOutputError,
    InvalidArgumentError,
    InvalidDataError,
    LimitExceededError,
    MissingFileError,
    MissingKeyError,
    NotFoundError,
    OutOfMemoryError,
    PermissionDeniedError,
    RefusedError,
    RequestError,
    TimedOutError,
    UnconfirmedError,
    UnsupportedError,
)
from mavloom.links.inbox import AsyncInbox, Inbox
from mavloom.links.link import AsyncLink, Link
from mavloom.links.message import Decoder, Message, decode
from mavloom.links.router import Router
from mavloom.links.simulator import AircraftOptions, Simulator, simulate_log
from mavloom.logs import Log, LogWarning, Record, Table, open

__all__ = [
    "AircraftOptions",
    "AlreadyExistsError",
    "AsyncInbox",
    "AsyncLink",
    "BusyError",
    "CancelledError",
    "ChangedError",
    "Decoder",
    "Dialect",
    "Drone",
    "Error",
    "FailedError",
    "Inbox",
    "InputOutputError",
    "InvalidArgumentError",
    "InvalidDataError",
    "LimitExceededError",
    "Link",
    "Log",
    "LogWarning",
    "Message",
    "MissingFileError",
    "MissingKeyError",
    "MissionItem",
    "NotFoundError",
    "OutOfMemoryError",
    "PermissionDeniedError",
    "Plan",
    "Record",
    "RefusedError",
    "Report",
    "RequestError",
    "Router",
    "Simulator",
    "Table",
    "TimedOutError",
    "UnconfirmedError",
    "UnsupportedError",
    "aio",
    "analyze",
    "connect",
    "decode",
    "open",
    "response",
    "simulate_log",
    "spectrum",
]
