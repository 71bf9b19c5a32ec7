"""Flight logs of every format, as arrays, as Arrow tables and record by record."""

from mavloom.logs.contents import (
    Damage,
    Epoch,
    Gap,
    Information,
    Parameter,
    Summary,
    Text,
    TypeSummary,
)
from mavloom.logs.log import Log, open
from mavloom.logs.record import Record
from mavloom.logs.selection import Selection
from mavloom.logs.table import Table
from mavloom.logs.warning import LogWarning

__all__ = [
    "Damage",
    "Epoch",
    "Gap",
    "Information",
    "Log",
    "LogWarning",
    "Parameter",
    "Record",
    "Selection",
    "Summary",
    "Table",
    "Text",
    "TypeSummary",
    "open",
]
