"""The records of one type, as columns."""

import re
from collections.abc import Iterator, KeysView, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from mavloom import _core
from mavloom.errors import InvalidArgumentError
from mavloom.logs import arrays
from mavloom.logs.arrays import Array
from mavloom.logs.names import missing_name
from mavloom.logs.query import Source, parse_source

if TYPE_CHECKING:
    import pandas

# These places come first in every table. Only a tlog's has the last two.
_TIME, _EPOCH, _OFFSET, _LENGTH, _SYSTEM, _COMPONENT = range(6)
_COMPONENTS_PER_SYSTEM = 256
_MAX_SHOWN = 8


class Table:
    """The records of one type in file order, from all its senders and instances.

    `table["Roll"]` is a read-only NumPy array. As in a data frame, iterating gives the names of the
    fields, `len` the number of rows, and `table[mask]` or `table[10:20]` some of the rows. PyArrow,
    pandas, Polars and DuckDB take a table as it is. Neither it nor its arrays need the log.
    """

    __slots__ = ("__weakref__", "_core", "_fields", "_made_places")

    def __init__(self, core: _core.TypeTable) -> None:
        self._core = core
        # A column that is more than a view is None until it is asked for.
        self._fields: dict[str, Array | None] = core.plain_arrays(False)
        self._made_places: dict[str, Array | None] | None = None

    @property
    def name(self) -> str:
        """The name of the type."""
        return self._core.name

    def __len__(self) -> int:
        return self._core.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def keys(self) -> KeysView[str]:
        """The names of the fields, in the log's order."""
        return self._fields.keys()

    def values(self) -> list[Array]:
        """The array of each field."""
        return [self[name] if array is None else array for name, array in self._fields.items()]

    def items(self) -> list[tuple[str, Array]]:
        """The name and the array of each field."""
        return list(zip(self._fields, self.values(), strict=True))

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: slice | Array | list[int] | list[bool]) -> "Table": ...
    def __getitem__(self, key: str | slice | Array | list[int] | list[bool]) -> "Array | Table":
        if not isinstance(key, str):
            return self._take(key)
        array = self._fields.get(key)
        return self._other_column(key) if array is None else array

    @property
    def units(self) -> dict[str, str | None]:
        """The unit of each field's values, such as "deg" or "1e-06 s", if the log tells it."""
        units = self._core.field_units()
        return {name: unit or None for name, unit in zip(self._fields, units, strict=True)}

    @property
    def time_us(self) -> Array:
        """Each row's time on the log's own clock. If a row has none, the array is a masked one."""
        return self._place(_TIME)

    @property
    def time_s(self) -> Array:
        """The same in seconds, with NaN for a row without a time."""
        return arrays.with_nan(self.time_us) / 1e6

    @property
    def epoch(self) -> Array:
        """How many reboots or steps of the clock came before each row."""
        return self._place(_EPOCH)

    @property
    def offset(self) -> Array:
        """Where each row's record begins in the log, for `Log.record_at`."""
        return self._place(_OFFSET)

    @property
    def length(self) -> Array:
        """The size of each row's record in bytes."""
        return self._place(_LENGTH)

    @property
    def doubtful(self) -> Array:
        """For each row, whether damage follows it at once, so that its values may be wrong."""
        return np.isin(self.offset, np.array(self._core.doubtful_offsets, np.int64))

    @property
    def instance_field(self) -> str | None:
        """The field that tells one sensor from another, if the type has one."""
        index = self._core.instance_field
        return None if index is None else list(self._fields)[index]

    @property
    def instances(self) -> list[Any]:
        """The values of `instance_field` that occur, in order."""
        field = self.instance_field
        return [] if field is None else sorted(set(self[field].tolist()) - {None})

    @property
    def sources(self) -> list[str]:
        """The senders that occur in a tlog's table, as "SYSTEM/COMPONENT"."""
        if not self._has_sources():
            return []
        senders = np.unique(self._place(_SYSTEM) * _COMPONENTS_PER_SYSTEM + self._place(_COMPONENT))
        return ["{}/{}".format(*divmod(each, _COMPONENTS_PER_SYSTEM)) for each in senders.tolist()]

    def select(self, *, instance: int | str | None = None, source: Source | None = None) -> "Table":
        """Copies the rows of one instance, of one sender such as "1/1", or of a whole system.

        It raises `MissingKeyError` if the table has no such instance or sender.
        """
        chosen = np.ones(len(self), bool)
        if instance is not None:
            known = {str(each): each for each in self.instances}
            if str(instance) not in known:
                raise missing_name(f"{self.name!r} has no instance", str(instance), known)
            chosen &= np.ma.filled(self[self.instance_field or ""] == known[str(instance)], False)
        if source is not None:
            chosen &= self._is_from(source)
        return self._take(chosen)

    def to_pandas(self) -> "pandas.DataFrame":
        """Copies the table into a data frame, with the units in its `attrs["units"]`."""
        import pandas

        columns = self._all_columns().items()
        frame = pandas.DataFrame({name: arrays.flat_column(array) for name, array in columns})
        frame.attrs["units"] = self.units
        return frame

    def __arrow_c_schema__(self) -> object:
        return self._core.arrow_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # The interface lets a producer ignore the requested schema, and the consumer then casts.
        return self._core.arrow_stream()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise InvalidArgumentError("a table becomes one array only as a copy")
        return arrays.row_objects(self._all_columns())

    def __reduce__(self) -> str:
        raise TypeError("a Table cannot be pickled: pass on dict(table) or table.to_pandas()")

    def __repr__(self) -> str:
        parts = [f"{len(self)} rows"]
        if len(sources := self.sources) > 1:
            parts.append(f"sources {_abridged(sources)}")
        if len(instances := self.instances) > 1:
            parts.append(f"instances {_abridged(instances)} by {self.instance_field!r}")
        return f"<Table {self.name!r}: {'; '.join(parts)}; fields {_abridged(list(self))}>"

    @property
    def _places(self) -> dict[str, Array | None]:
        if self._made_places is None:
            self._made_places = self._core.plain_arrays(True)
        return self._made_places

    def _place(self, index: int) -> Array:
        return self[list(self._places)[index]]

    def _all_columns(self) -> dict[str, Array]:
        return {name: self[name] for name in [*self._places, *self._fields]}

    def _other_column(self, name: str) -> Array:
        columns = self._fields if name in self._fields else self._places
        if name in columns:
            array = columns[name]
            if array is None:
                array = columns[name] = arrays.finished_array(self._core, name)
            return array
        # A ULog names each element of an array, and the other formats the whole array.
        element = re.fullmatch(r"(.+)\[([0-9]{1,9})\]", name)
        if element and element[1] in self._fields:
            whole = self[element[1]]
            if whole.ndim == 2 and int(element[2]) < whole.shape[1]:
                return whole[:, int(element[2])]
        elements: list[Array] = []
        while (part := f"{name}[{len(elements)}]") in self._fields:
            elements.append(arrays.with_nan(self[part]))
        if elements:
            return arrays.read_only(np.column_stack(elements))
        raise missing_name(f"{self.name!r} has no field", name, self._fields)

    def _take(self, key: slice | Array | list[int] | list[bool]) -> "Table":
        rows = np.arange(len(self), dtype=np.uint64)
        if not isinstance(key, slice):
            key = np.ma.filled(key, False) if np.size(key) else np.array([], int)
            if key.ndim != 1 or key.dtype.kind not in "biu":
                raise TypeError("a table takes a field's name, a slice, a mask or a list of rows")
        return Table(self._core.take(np.ascontiguousarray(rows[key])))

    def _has_sources(self) -> bool:
        return any(name.endswith("source_system") for name in self._places)

    def _is_from(self, source: Source) -> Array:
        system, component = parse_source(source)
        if self._has_sources():
            chosen: Array = self._place(_SYSTEM) == system
            if component:
                chosen &= self._place(_COMPONENT) == component
            if chosen.any():
                return chosen
        raise missing_name(f"{self.name!r} has no rows from", source, self.sources)


def _abridged(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MAX_SHOWN} more" if len(items) > _MAX_SHOWN else ""
    return ", ".join(map(repr, items[:_MAX_SHOWN])) + more
