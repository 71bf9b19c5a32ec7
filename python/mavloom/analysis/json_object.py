"""The library's JSON as objects with typed attributes."""

import functools
import inspect
import types
import typing
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Convert = Callable[[Any], Any]


def _converter(hint: Any) -> Convert:
    """How a value of the JSON becomes one of that type."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        kinds = [kind for kind in arguments if kind is not type(None)]
        if len(kinds) == 1:
            present = _converter(kinds[0])
            return lambda value: None if value is None else present(value)
    elif origin is list:
        item = _converter(arguments[0])
        return lambda values: [item(each) for each in values]
    elif origin is tuple:
        part = _converter(arguments[0])
        return lambda values: tuple(part(each) for each in values)
    elif origin is dict:
        member = _converter(arguments[1])
        return lambda values: {key: member(each) for key, each in values.items()}
    elif hint == NDArray[np.float64]:
        return lambda values: np.array(values, dtype=np.float64)
    elif hint is float or (inspect.isclass(hint) and issubclass(hint, JsonObject)):
        # The JSON writes NaN and the infinities as the words that `float` reads.
        return typing.cast(Convert, hint)
    return lambda value: value


@functools.cache
def _converter_of(owner: type, name: str) -> Convert:
    return _converter(typing.get_type_hints(owner)[name])


class _Member:
    """Converts one key's value when it is first asked for, which keeps large reports cheap."""

    def __init__(self, name: str, default: Any) -> None:
        self._name = name
        self._default = default

    def __get__(self, instance: "JsonObject | None", owner: type) -> Any:
        if instance is None:
            return self
        given = instance._json.get(self._name.removesuffix("_"), self._default)
        value = instance.__dict__[self._name] = _converter_of(owner, self._name)(given)
        return value


class JsonObject:
    """An object of the JSON. Each key is an attribute; Python's keyword `for` becomes `for_`."""

    _shown: ClassVar[tuple[str, ...]] = ()
    """The attributes that its `repr` has. If none are named, it has all."""

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    def __init_subclass__(cls) -> None:
        names = [name for name in inspect.get_annotations(cls) if not name.startswith("_")]
        for name in names:
            setattr(cls, name, _Member(name, cls.__dict__.get(name)))
        cls._shown = cls._shown or tuple(names)

    def to_dict(self) -> dict[str, Any]:
        """Its part of the JSON, as `json.loads` gives it. Do not change it: it is no copy."""
        return self._json

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._json == other._json

    def __repr__(self) -> str:
        members = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown)
        return f"{type(self).__name__}({members})"
