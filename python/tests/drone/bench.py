"""What the drone's tests are built of."""

import contextlib
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import mavloom

# ArduPilot disarms after ten idle seconds of its own, which a loaded machine must not use up.
SPEED = 10


@contextlib.contextmanager
def own_aircraft(stall_timeout=60, **options):
    """Gives a new simulator, and a drone that is connected to it with these options."""
    with (
        mavloom.Simulator(speed=SPEED) as simulator,
        mavloom.connect(simulator.link, target=1, stall_timeout=stall_timeout, **options) as drone,
    ):
        yield simulator, drone


@contextlib.contextmanager
def python(program, *arguments):
    """Starts Python with a file or with the text of a script, and pipes its output."""
    program = [program] if isinstance(program, Path) else ["-c", textwrap.dedent(program)]
    with subprocess.Popen(
        [sys.executable, "-u", "-X", "faulthandler", *program, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(mavloom.__file__).parents[1])},
    ) as process:
        try:
            yield process
        finally:
            process.kill()
