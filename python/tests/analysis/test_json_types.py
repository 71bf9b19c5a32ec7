"""The classes must name every key of the library's JSON, with the right type."""

import gzip
import math
import subprocess
import types
import typing

import numpy as np
import pytest
from numpy.typing import NDArray

import mavloom
from mavloom.analysis import Evidence, Session
from mavloom.analysis.json_object import JsonObject

# The JSON leaves these out at times.
OPTIONAL_KEYS = {"instance", "value", "text"}


def fits(value, hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return value in arguments
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in arguments)
    if origin in (list, tuple):
        return type(value) is origin and all(fits(each, arguments[0]) for each in value)
    if origin is dict:
        return type(value) is dict and all(fits(each, arguments[1]) for each in value.values())
    return type(value) is (np.ndarray if hint == NDArray[np.float64] else hint)


def classes_checked_in(value):
    if isinstance(value, list):
        return set().union(*map(classes_checked_in, value))
    if not isinstance(value, JsonObject):
        return set()
    kind, keys = type(value), value.to_dict().keys()
    hints = {name: hint for name, hint in typing.get_type_hints(kind).items() if name[0] != "_"}
    assert {name.removesuffix("_") for name in hints} - OPTIONAL_KEYS <= keys
    checked = {kind}
    for key in keys:
        name = "for_" if key == "for" else key
        assert hasattr(kind, name), f"{kind.__name__} lacks the key {key}"
        hint = hints.get(name) or typing.get_type_hints(getattr(kind, name).func)["return"]
        member = getattr(value, name)
        assert fits(member, hint), f"{kind.__name__}.{name} is {member!r}"
        checked |= classes_checked_in(member)
    return checked


def subclasses_of(kind):
    return set().union(*({each} | subclasses_of(each) for each in kind.__subclasses__()))


def test_simulated_logs_fit_the_types(crash):
    tlog = crash.with_suffix(".tlog")
    packed = gzip.compress(crash.read_bytes(), 1)
    results = [mavloom.analyze(packed, tlog), mavloom.spectrum(crash), mavloom.response(crash)]
    checked = {kind.__name__ for kind in classes_checked_in(results)}
    assert {"Report", "Packing", "Figure", "Identity", "Signal", "Argument", "Finding"} <= checked


def test_public_logs_fit_the_types_and_use_them_all(crash, shared):
    flights = shared / "ardupilot/more-flights"
    results = [
        mavloom.analyze(gzip.compress(crash.read_bytes(), 1)),
        mavloom.analyze(shared / "ardupilot/flights/motor_failure.bin"),
        mavloom.analyze(shared / "px4/flights/quad_healthy.tlog"),
        mavloom.spectrum(flights / "copter-spectrum.bin"),
        mavloom.response(flights / "copter-steps.bin"),
        mavloom.response(crash),
    ]
    unused = subclasses_of(JsonObject) - classes_checked_in(results)
    assert [kind.__name__ for kind in unused] == ["Loop"]


def test_words_become_numbers_only_where_the_value_is_a_number():
    evidence = Evidence({"message": "nan", "field": "inf", "value": "-inf", "text": "nan"})
    assert (evidence.message, evidence.field, evidence.text) == ("nan", "inf", "nan")
    assert evidence.value == -math.inf
    assert math.isnan(Session({"parameters": {"inf": "nan"}}).parameters["inf"])


def test_the_json_is_the_programs(crash, report, project):
    programs = sorted(project.glob("build*/mavloom"))
    if not programs:
        pytest.skip("the program has not been built")
    for command, result in [
        (["analyze"], report),
        (["log", "spectrum"], mavloom.spectrum(crash)),
        (["log", "response"], mavloom.response(crash)),
    ]:
        printed = subprocess.check_output([programs[0], *command, crash, "--json"], text=True)
        assert printed == result.to_json() + "\n"


def test_curves_are_arrays():
    curve = mavloom.analysis.Curve({"value": [0, 0.5, "nan"]})
    np.testing.assert_array_equal(curve.value, [0, 0.5, np.nan])
