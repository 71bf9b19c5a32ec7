import datetime
import shutil

import pytest

import mavloom

for module in ("pyarrow", "duckdb", "distributed", "tqdm"):
    pytest.importorskip(module)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A crash of board 42 as .bin and .tlog, and two flights of unknown aircraft."""
    folder = tmp_path_factory.mktemp("samples")

    def day(number):
        return datetime.datetime(2026, 5, number, 10, tzinfo=datetime.timezone.utc)

    crash = {"scenario": "motor-failure", "at": 8, "motor": 2, "board_id": 42, "boot_time": day(1)}
    mavloom.simulate_log(folder / "crash.bin", **crash)
    mavloom.simulate_log(folder / "crash.tlog", **crash)
    mavloom.simulate_log(folder / "good.bin", boot_time=day(2))
    mavloom.simulate_log(folder / "px4.ulg", scenario="motor-failure", at=8, boot_time=day(3))
    return folder


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def add_log(samples, logs):
    """Copies a sample into `logs`. With `ending`, it becomes a log of its own."""

    def add(name, sample="crash.bin", ending=b""):
        path = logs / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(samples / sample, path)
        with path.open("ab") as file:
            file.write(ending)
        return path

    return add


@pytest.fixture
def inline_workers(monkeypatch):
    from fleet.fleet_support import InlineWorkers

    monkeypatch.setattr("mavloom.fleet.ingestion.LocalWorkers", InlineWorkers)
