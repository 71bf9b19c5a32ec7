"""A fleet's logs as tables. It needs the package's extra: `pip install "mavloom[fleet]"`.

mavloom.fleet.ingest("logs", "store")
mavloom.fleet.Store("store").connect().sql("SELECT kind, count(*) FROM causes GROUP BY kind")
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mavloom.fleet.ingestion import IngestObserver, IngestSummary, ingest
    from mavloom.fleet.store import Store

__all__ = ["IngestObserver", "IngestSummary", "Store", "ingest"]


def __getattr__(name: str) -> object:
    # The command line must start without the extra to say that it is missing, and a worker need
    # not load DuckDB.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "store" if name == "Store" else "ingestion"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
