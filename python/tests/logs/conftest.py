import pytest

import mavloom
from logs.log_bytes import small_flight


@pytest.fixture
def path(tmp_path):
    (tmp_path / "flight.bin").write_bytes(small_flight())
    return tmp_path / "flight.bin"


@pytest.fixture
def log(path):
    with mavloom.open(path) as opened:
        yield opened
