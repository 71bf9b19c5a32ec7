"""Formats the result of a query, so that no terminal or spreadsheet acts on text from a log."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyRelation

from mavloom._core import printable

MAX_TABLE_ROWS = 1000

_ROWS_AT_ONCE = 2048
_NUMERIC_TYPE = re.compile(r"u?(tiny|small|big|huge)int|u?integer|float|double|decimal")
_FORMULA_STARTS = ("=", "+", "-", "@")
_SEPARATORS = frozenset(",;\"'")
# DuckDB takes "inf" for a date, and a spreadsheet "-inf" for a formula.
_CSV_NUMBERS = {"inf": "1e999", "-inf": "-1e999", "-nan": "nan", None: ""}


def as_csv(found: DuckDBPyRelation) -> Iterator[str]:
    """Gives the lines of a header and all rows. Null is an empty cell, and empty text is `""`."""
    cells = [_csv_number if each else _csv_text for each in _numeric_columns(found)]
    texts = _as_text(found)
    # The first rows come before the header, so that a query that fails at once prints nothing.
    rows = texts.fetchmany(_ROWS_AT_ONCE)
    yield ",".join(map(_csv_text, found.columns)) + "\n"
    while rows:
        for row in rows:
            line = ",".join([cell(text) for cell, text in zip(cells, row, strict=True)])
            # An empty line would be no row to most readers.
            yield f"{line}\n" if line else '""\n'
        rows = texts.fetchmany(_ROWS_AT_ONCE)


def as_table(found: DuckDBPyRelation) -> Iterator[str]:
    """Gives lines with aligned columns, for the first `MAX_TABLE_ROWS` rows."""
    rows = _as_text(found).limit(MAX_TABLE_ROWS + 1).fetchall()
    lines = [
        ["NULL" if text is None else _shown(text) for text in row]
        for row in [found.columns, *rows[:MAX_TABLE_ROWS]]
    ]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    numeric = _numeric_columns(found)
    for line in lines:
        cells = []
        for text, width, to_right in zip(line, widths, numeric, strict=True):
            padding = " " * (width - _width(text))
            cells.append(padding + text if to_right else text + padding)
        yield "  ".join(cells).rstrip() + "\n"
    if len(rows) > MAX_TABLE_ROWS:
        yield f"Only {MAX_TABLE_ROWS} rows are shown: pipe the output to get all.\n"


def _as_text(found: DuckDBPyRelation) -> DuckDBPyRelation:
    # DuckDB can write every value, while Python would change or refuse some.
    return found.project(", ".join(f"#{i + 1}::VARCHAR" for i in range(len(found.columns))))


def _numeric_columns(found: DuckDBPyRelation) -> Sequence[bool]:
    return [bool(_NUMERIC_TYPE.fullmatch(kind.id)) for kind in found.types]


def _csv_number(text: str | None) -> str:
    return _CSV_NUMBERS.get(text, text or "")


def _csv_text(value: str | None) -> str:
    if value is None:
        return ""
    text = _shown(value)
    if text.lstrip(" ").startswith(_FORMULA_STARTS):
        text = "'" + text
    if text and text == text.strip() and _SEPARATORS.isdisjoint(text):
        return text
    return '"' + text.replace('"', '""') + '"'


def _shown(text: str) -> str:
    return text if text.isprintable() else printable(text)


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in text
        if not unicodedata.combining(each)
    )
