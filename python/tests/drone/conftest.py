import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import mavloom


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """Keeps the user's cached documentation out of the tests, and their files out of the tree."""
    for name in "XDG_CACHE_HOME", "XDG_DATA_HOME":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def simulator():
    with mavloom.Simulator(speed=20) as simulator:
        yield simulator


@pytest.fixture
def drone(simulator):
    with mavloom.connect(simulator.link, target=1) as drone:
        yield drone


@pytest.fixture
def start_python():
    """Starts Python with these arguments, or with this script, and pipes its output."""
    started = []

    def start(*arguments):
        if "\n" in str(arguments[0]):
            arguments = ("-c", textwrap.dedent(arguments[0]), *arguments[1:])
        package_folder = Path(mavloom.__file__).parents[1]
        started.append(
            subprocess.Popen(
                [sys.executable, "-u", "-X", "faulthandler", *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                env=os.environ | {"PYTHONPATH": str(package_folder)},
            )
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()
        process.stderr.close()
