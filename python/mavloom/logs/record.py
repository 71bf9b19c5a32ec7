"""One record of a log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mavloom.logs.names import missing_name


@dataclass(slots=True)
class Record:
    """One record, with the keys of `mavloom log dump --format jsonl`. It needs its log no more.

    `record["Roll"]` is short for `record.fields["Roll"]`.
    """

    type: str
    fields: dict[str, Any]
    """Each is an `int`, a `float`, a `str` or a list of numbers."""
    offset: int
    """Where its bytes begin in the log, once that is unpacked."""
    length: int
    time_us: int | None
    """The log's own clock: in a tlog the Unix time of reception, and otherwise since boot."""
    source: str | None
    """The sender in a tlog, as "SYSTEM/COMPONENT"."""
    epoch: int
    """How many reboots or steps of the clock came before."""
    boot_us: int | None
    """The time since the sender's boot. In a tlog, only messages that carry it have it."""
    utc_us: int | None
    """The Unix time by the vehicle's GPS or clock, from its first such reading on."""
    doubtful: bool
    """Damage follows at once, so its last values may be wrong."""
    session: int | None
    """Which vehicle and boot, from 0. It is set with `session_time=True`, as is the next."""
    session_time_s: float | None
    """The time that the analyser and the viewer give it."""

    def __getitem__(self, name: str) -> Any:
        try:
            return self.fields[name]
        except KeyError:
            raise missing_name(f"{self.type!r} has no field", name, self.fields) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)
