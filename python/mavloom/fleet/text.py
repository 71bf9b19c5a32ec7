"""Text from a log or a file's name, made safe to show."""

import re

_STEERS_TERMINAL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""Writes control characters and direction overrides as `\xNN`, as `mavloom` does."""
    return _STEERS_TERMINAL.sub(lambda x: "".join(f"\\x{byte:02x}" for byte in x[0].encode()), text)
