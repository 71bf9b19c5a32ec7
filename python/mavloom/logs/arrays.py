"""A table's columns as NumPy's arrays, and as what pandas takes."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mavloom import _core

Array: TypeAlias = NDArray[Any]


def finished_array(table: _core.TypeTable, name: str) -> Array:
    """Gives a column that is more than a view: one of texts, or one that lacks values."""
    values, presence = table.column_parts(name)
    if isinstance(values, list):
        return read_only(np.fromiter(values, object, len(values)))
    array: Array = values
    if presence is None or array.dtype.kind == "f":
        return array
    bits = np.unpackbits(np.frombuffer(presence, np.uint8), count=table.rows, bitorder="little")
    mask = np.repeat(bits == 0, array[0].size).reshape(array.shape)
    return np.ma.MaskedArray(array, read_only(mask))


def read_only(array: Array) -> Array:
    """Protects an array that every caller is given."""
    array.flags.writeable = False
    return array


def with_nan(array: Array) -> Array:
    """Turns a masked array into real numbers, with NaN for what is missing."""
    if type(array) is np.ndarray:
        return array
    filled: Array = np.ma.filled(array.astype(np.float64), np.nan)
    return filled


def flat_column(array: Array) -> Array:
    """Gives one plain value for each row. That of an array field is an array."""
    array = with_nan(array)
    return array if array.ndim == 1 else np.fromiter(array, object, len(array))


def row_objects(columns: Mapping[str, Array]) -> Array:
    """Makes a dataclass instance of each row, which is how `pandas.DataFrame(table)` finds columns.

    That constructor knows nothing of Arrow. It takes an unknown object's array as one column,
    unless the array holds dataclass instances.
    """
    names = [f"field{i}" for i in range(len(columns))]
    row_type = dataclasses.make_dataclass("Row", names, init=False, repr=False, eq=False)
    # A log's names, such as "q[0]", need not be identifiers.
    for field, name in zip(dataclasses.fields(row_type), columns, strict=True):
        field.name = name

    def make_row(*values: object) -> object:
        row: object = object.__new__(row_type)
        vars(row).update(zip(columns, values, strict=True))
        return row

    values = [flat_column(array).tolist() for array in columns.values()]
    return np.array(list(map(make_row, *values)), object)
