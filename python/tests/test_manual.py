"""Runs the examples of the manual's pages as they are written, but on the simulator's link."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import mavloom

DOCS = Path(__file__).resolve().parents[2] / "docs"
LINK = "udpin:0.0.0.0:14550"
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)


def examples():
    for page in "python.md", "python-migrating.md":
        found = EXAMPLE.findall((DOCS / page).read_text())
        assert found, page
        for number, (code, output) in enumerate(found, 1):
            yield pytest.param(code, output, id=f"{page}-{number}")


@pytest.mark.parametrize(("code", "output"), list(examples()))
def test_an_example_prints_what_the_page_shows(code, output, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in set(re.findall(r"flight\.(?:bin|ulg)", code)):
        mavloom.simulate_log(tmp_path / name)
    with mavloom.Simulator(speed=20) as simulator:
        script = [sys.executable, "-c", code.replace(LINK, simulator.link)]
        run = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stderr) == (0, "")
    assert output
    assert run.stdout == output
