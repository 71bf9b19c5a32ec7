"""What logs of every format hold besides their records. The names are those of the JSON's keys."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

_Item = TypeVar("_Item", bound=Any)


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter's value, and where the log gives it."""

    name: str
    value: int | float
    previous: int | float | None
    """It is set if this is a change."""
    default: int | float | None
    offset: int
    length: int
    time_us: int | None
    epoch: int
    source: str | None


@dataclass(frozen=True, slots=True)
class Text:
    """A STATUSTEXT, a MSG, a ULog's logged text or a PX4 event. It may hold control characters."""

    text: str
    severity: str | None
    """From "emergency" to "debug". DataFlash logs have none."""
    time_us: int | None
    source: str | None
    epoch: int
    offset: int
    length: int
    tag: int | None
    event_id: int | None


@dataclass(frozen=True, slots=True)
class Information:
    """An item of a ULog's information, or a "title" line of a text log. A key may be repeated."""

    key: str
    value: str
    time_us: int | None
    offset: int
    length: int


@dataclass(frozen=True, slots=True)
class Damage:
    """A range of the log that gave no record."""

    offset: int
    length: int
    reason: str


@dataclass(frozen=True, slots=True)
class Gap:
    """A time without records. `dropout` is set if the logger itself said that it lost data."""

    source: str | None
    offset: int
    time_us: int | None
    duration_s: float
    dropout: bool


@dataclass(frozen=True, slots=True)
class Epoch:
    """A part of the log in which one sender's clocks run on without a jump."""

    source: str | None
    epoch: int
    cause: str
    offset: int
    first_time_us: int | None
    last_time_us: int | None
    utc_minus_boot_us: int | None


@dataclass(frozen=True, slots=True)
class TypeSummary:
    """How many records a type has, and the rate of one of its senders and instances."""

    count: int
    hz: float | None


@dataclass(frozen=True, slots=True)
class Summary:
    """What a log holds and where it is damaged. It prints as `mavloom log summary` does."""

    format: str
    records: int
    complete: bool
    vehicle: str | None
    firmware: str | None
    duration_s: float | None
    start_utc_us: int | None
    damage_count: int
    vehicle_source: str | None = field(repr=False)
    first_time_us: int | None = field(repr=False)
    last_time_us: int | None = field(repr=False)
    utc_source: str | None = field(repr=False)
    packing: dict[str, Any] | None = field(repr=False)
    bytes: dict[str, int] = field(repr=False)
    sources: dict[str, int] = field(repr=False)
    types: dict[str, TypeSummary] = field(repr=False)
    epochs: list[Epoch] = field(repr=False)
    gaps: list[Gap] = field(repr=False)
    damage: list[Damage] = field(repr=False)
    passed_limits: list[str] = field(repr=False)
    _json: str = field(repr=False)
    _text: str = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The same as `mavloom log summary --json` gives."""
        members: dict[str, Any] = json.loads(self._json)
        return members

    def __str__(self) -> str:
        return self._text.rstrip("\n")


def items_from(kind: type[_Item], objects: list[dict[str, Any]]) -> list[_Item]:
    """Makes one of the classes above from each of the library's JSON objects."""
    names = [each.name for each in fields(kind)]
    return [kind(*(members[name] for name in names)) for members in objects]


def summary_from(json_text: str, text: str) -> Summary:
    """Makes the summary from its two forms."""
    members = json.loads(json_text) | {"_json": json_text, "_text": text}
    types = members["types"]
    members["types"] = dict(zip(types, items_from(TypeSummary, list(types.values())), strict=True))
    for key, kind in (("epochs", Epoch), ("gaps", Gap), ("damage", Damage)):
        members[key] = items_from(kind, members[key])
    return items_from(Summary, [members])[0]
