"""The error for a name that a log or a table lacks."""

import difflib
from collections.abc import Iterable

from mavloom.errors import MissingKeyError

_MAX_LISTED = 20


def missing_name(sentence: str, name: object, known: Iterable[str]) -> MissingKeyError:
    """Makes an error that goes on from `sentence` with the nearest of the known names."""
    names = {each.lower(): each for each in known}
    wanted = str(name).lower()
    near = difflib.get_close_matches(wanted, names)
    near += [each for each in names if wanted and wanted in each and each not in near][:3]
    if near:
        choices = " or ".join(repr(names[each]) for each in near)
        return MissingKeyError(f"{sentence} {name!r}. Did you mean {choices}?")
    listed = ", ".join(map(repr, list(names.values())[:_MAX_LISTED])) or "none"
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return MissingKeyError(f"{sentence} {name!r}. It has {listed}{more}.")
