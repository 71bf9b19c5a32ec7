"""The messages of `mavloom-fleet`."""

import sys

from mavloom._core import printable

PROGRAM = "mavloom-fleet"


def warn(text: str) -> None:
    """Writes a message to standard error, so that the terminal does not act on any of it."""
    lines = [printable(line) for line in text.split("\n")]
    print(f"{PROGRAM}: " + "\n".join(lines), file=sys.stderr)
