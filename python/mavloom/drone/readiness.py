"""Whether a vehicle is ready to fly."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class CheckItem:
    """One line of `mavloom check`."""

    id: str
    """Such as "gps" or "battery"."""
    state: str
    """One of "pass", "warning", "unknown" and "fail"."""
    findings: tuple[str, ...]
    """What was measured, or why nothing was."""
    remedies: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Readiness:
    """It is true if the vehicle is ready to fly. `str` gives the table of `mavloom check`."""

    ready: bool
    """False if something that bears on safety has failed, or could not be measured."""
    source: str
    items: tuple[CheckItem, ...]
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ready

    def __str__(self) -> str:
        return self.text


def readiness_of(found: dict[str, Any]) -> Readiness:
    """Makes the verdict of the library's JSON."""
    items = tuple(
        CheckItem(item["id"], item["state"], tuple(item["findings"]), tuple(item["remedies"]))
        for item in found["items"]
    )
    return Readiness(found["ready"], found["source"], items, found["text"])
