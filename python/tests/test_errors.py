import pickle
import re

import pytest

import mavloom
from mavloom import errors


def test_each_code_of_the_library_has_an_exception(project):
    header = (project / "include/mavloom/base/result.hpp").read_text()
    codes = re.findall(r"^  (\w+), +///<", header, re.MULTILINE)
    assert len(codes) >= 14
    for code in codes:
        error = errors._from_library(code, "why", "")
        assert (error.code, str(error)) == (code, "why")
        assert type(error).__name__ in mavloom.__all__


def test_unconfirmed_is_not_failed():
    unconfirmed = errors._from_library("unconfirmed", "no answer", "no_answer")
    failed = errors._from_library("failed", "denied", "refused")
    assert isinstance(unconfirmed, mavloom.UnconfirmedError)
    assert not isinstance(unconfirmed, mavloom.FailedError)
    assert isinstance(failed, mavloom.FailedError)
    assert not isinstance(failed, mavloom.UnconfirmedError)


@pytest.mark.parametrize("name", [name for name in mavloom.__all__ if name.endswith("Error")])
def test_an_exception_can_pass_between_processes(name):
    kind = getattr(mavloom, name)
    copy = pickle.loads(pickle.dumps(kind("why")))
    assert (type(copy), str(copy)) == (kind, "why")
    # Once Dask is imported, pickle takes this way.
    assert type(kind.__new__(kind)) is kind


def test_the_reason_passes_between_processes():
    assert pickle.loads(pickle.dumps(mavloom.FailedError("why", "refused"))).reason == "refused"


@pytest.mark.parametrize(
    "call",
    [
        mavloom.Dialect,
        mavloom.Plan.read,
        lambda path: mavloom.Link(f"file:{path}"),
        lambda path: mavloom.Router(config=path),
        lambda path: mavloom.simulate_log(path / "flight.bin"),
    ],
)
def test_a_missing_file_is_pythons_own_error_too(call, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        call(tmp_path / "absent")


def test_an_error_that_quotes_bytes_which_are_no_text_is_still_raised(tmp_path):
    with pytest.raises(mavloom.NotFoundError, match="caf\ufffd"):
        mavloom.Dialect(tmp_path / "caf\udce9.xml")
