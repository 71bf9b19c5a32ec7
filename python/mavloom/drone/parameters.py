"""A vehicle's parameters."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from typing import Any

from mavloom._core import DroneCall
from mavloom.dialect import PathLike
from mavloom.drone.connection import ProgressCallback, Service
from mavloom.drone.flight import number_text
from mavloom.errors import FailedError, MissingKeyError

_LONGEST_NAME_BYTES = 16


@dataclass(frozen=True, slots=True)
class ParameterDescription:
    """What `mavloom param describe` knows of a parameter. What it does not know is None."""

    name: str
    value: float | None
    default: float | None
    documented: bool
    meaning: str | None
    """The name of its value, or of its bits."""
    title: str | None
    description: str | None
    unit: str | None
    min: float | None
    max: float | None
    reboot_required: bool | None
    values: dict[float, str]
    """The values that have names."""
    bits: dict[int, str]


@dataclass(frozen=True, slots=True)
class ParameterLoad:
    """What `Parameters.load` did."""

    changed: dict[str, float]
    """The new values. Each was confirmed or, in a dry run, would be written."""
    already_set: int
    left_out: tuple[str, ...]
    """The autopilot keeps these for itself."""
    needing_reboot: tuple[str, ...]


class Parameters(Service, Mapping[str, float]):
    """Reads and writes parameters by name. An integer parameter is given as an `int`.

        drone.parameters["RTL_ALT"] += 500

    Each look-up asks the vehicle, and each iteration downloads the list. `download` is the quick
    way to a `dict`. A name that the vehicle lacks raises `MissingKeyError`, a `KeyError`.
    """

    _count: int | None = None

    def __getitem__(self, name: str) -> float:
        """Reads a parameter from the vehicle."""
        return _value_of(*self._run_named(name, DroneCall.get_parameter(name))[1:])

    def __setitem__(self, name: str, value: float | str) -> None:
        self.set(name, value)

    def set(self, name: str, value: float | str, *, force: bool = False) -> None:
        """Writes a number or a value's name, and returns when the vehicle shows that it holds it.

        Only with `force` does it write a value outside the documented range, or one that erases
        something, such as FENCE_TOTAL.
        """
        self._count = None  # Switching a feature on brings its parameters.
        self._run_named(name, DroneCall.set_parameter(name, number_text(value), force))

    def download(self, *, progress: ProgressCallback | None = None) -> dict[str, float]:
        """Returns all parameters, in the vehicle's order."""
        values = _values_of(self._connection.run(DroneCall.download_parameters(), progress))
        self._count = len(values)
        return values

    def describe(self, name: str) -> ParameterDescription:
        """Returns a parameter's value, default and documentation."""
        found = self._run_named(name, DroneCall.describe_parameter(name))
        found["values"] = {each["value"]: each["name"] for each in found["values"]}
        found["bits"] = {each["bit"]: each["name"] for each in found["bits"]}
        return ParameterDescription(**found)

    def save(
        self, path: PathLike, *, overwrite: bool = False, progress: ProgressCallback | None = None
    ) -> None:
        """Writes all to a file: QGroundControl's for ".params", and else `NAME,VALUE` lines."""
        self._connection.run(DroneCall.save_parameters(path, overwrite), progress)

    def load(
        self,
        path: PathLike,
        *,
        dry_run: bool = False,
        force: bool = False,
        progress: ProgressCallback | None = None,
    ) -> ParameterLoad:
        """Writes those of a file's values that differ. An error names each that did not take.

        `force` is as for `set`, and also writes what the autopilot keeps for itself.
        """
        self._count = None
        done = self._connection.run(DroneCall.load_parameters(path, dry_run, force), progress)
        return ParameterLoad(
            _values_of(done["changed"]),
            done["already_set"],
            tuple(done["left_out"]),
            tuple(done["needing_reboot"]),
        )

    def items(self) -> ItemsView[str, float]:
        """The names and values, from one download."""
        return self.download().items()

    def values(self) -> ValuesView[float]:
        """The values, from one download."""
        return self.download().values()

    def __iter__(self) -> Iterator[str]:
        return iter(self.download())

    def __len__(self) -> int:
        # `list` asks for the length as well as for the names, and one download is to serve both.
        return len(self.download()) if self._count is None else self._count

    def __bool__(self) -> bool:
        return True

    def _run_named(self, name: str, call: DroneCall) -> Any:
        if not 0 < len(name.encode()) <= _LONGEST_NAME_BYTES:
            raise MissingKeyError(f"no parameter is called {name!r}: a name has 1 to 16 characters")
        try:
            return self._connection.run(call)
        except FailedError as error:
            if error.reason == "not_found":
                raise MissingKeyError(str(error)) from None
            raise


def _value_of(text: str, is_integer: bool) -> float:
    return int(text) if is_integer else float(text)


def _values_of(rows: list[tuple[str, str, bool]]) -> dict[str, float]:
    return {name: _value_of(text, is_integer) for name, text, is_integer in rows}
