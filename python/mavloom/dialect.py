"""Message definitions: the built-in ones, and a user's own."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from mavloom import _core

PathLike = str | os.PathLike[str]


class FieldDefinition(NamedTuple):
    """What the XML says of one field."""

    name: str
    type: str
    """As the XML spells one element: "uint8_t", "float", "char"."""
    length: int | None
    """How many elements an array or a text holds. None for a single value."""
    units: str | None
    enum: str | None
    """The key in `Dialect.enums` of its values' names."""
    is_bitmask: bool
    is_extension: bool
    """MAVLink 1 and older senders leave it out, and it then reads as zero."""
    invalid: str | None
    """The value that means "no reading", as the XML spells it: "UINT16_MAX"."""


class MessageDefinition(NamedTuple):
    """What the XML says of one message."""

    name: str
    id: int
    file: str
    """Which XML file defines it."""
    fields: Mapping[str, FieldDefinition]


class Dialect:
    """The built-in messages, and those of the XML files given.

    A message of those files replaces a built-in one of the same name or id.

        dialect = mavloom.Dialect("sprayer.xml")
        dialect.messages["SPRAYER_STATUS"].fields["flow"].units     # "l/min"
        dialect.message("SPRAYER_STATUS", flow=1.5)
    """

    def __init__(self, *paths: PathLike) -> None:
        self._core = _core.Dialect.load(paths) if paths else _core.Dialect.builtin()
        self._paths = tuple(os.path.abspath(path) for path in paths)

    @cached_property
    def messages(self) -> Mapping[str, MessageDefinition]:
        """Each message's definition by its name, in the order of their ids."""
        definitions = {}
        for name, number, file, rows in self._core.message_rows():
            fields = {row[0]: FieldDefinition(*row) for row in rows}
            definitions[name] = MessageDefinition(name, number, file, MappingProxyType(fields))
        return MappingProxyType(definitions)

    @cached_property
    def enums(self) -> Mapping[str, Mapping[str, int]]:
        """Each enum's values by their full names: `enums["MAV_TYPE"]["MAV_TYPE_GCS"]` is 6."""
        enums = self._core.enum_values()
        return MappingProxyType({name: MappingProxyType(each) for name, each in enums.items()})

    def message(self, name: str, /, **fields: object) -> _core.Message:
        """Makes a message of this dialect, as `Message` makes a built-in one."""
        return _core.compose_message(self._core, name, fields)

    def __reduce__(self) -> tuple[type["Dialect"], tuple[str, ...]]:
        return Dialect, self._paths

    def __repr__(self) -> str:
        return f"mavloom.Dialect({', '.join(map(repr, self._paths))})"


DialectLike = Dialect | PathLike | Sequence[PathLike] | None


def as_dialect(given: DialectLike) -> _core.Dialect:
    """Turns a `dialect=` argument into the library's dialect."""
    if isinstance(given, Dialect):
        return given._core
    if isinstance(given, str | os.PathLike):
        return Dialect(given)._core
    return Dialect(*given or ())._core
