"""What each command of `mavloom-fleet` does. Each returns whether it did all of its job."""

import dataclasses
import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
from tqdm import tqdm

from mavloom._core import printable
from mavloom.errors import AlreadyExistsError, InvalidArgumentError
from mavloom.fleet import output
from mavloom.fleet.ingestion import IngestObserver, ingest
from mavloom.fleet.standard_error import warn
from mavloom.fleet.store import Store

_MAX_QUERY_ATTEMPTS = 3
_DEFAULT_PAGE = "fleet-report.html"
_PAGE_TITLE = b"<title>Fleet report</title>"
_PAGE_HEAD_BYTES = 1024


class _Terminal(IngestObserver):
    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def progress(self, done: int, total: int) -> None:
        if self._bar is None:
            self._bar = tqdm(total=total, unit=" files", leave=False, disable=None)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def problem(self, path: str, reason: str) -> None:
        self.notice(printable(f"{path}: {reason}"))

    def notice(self, text: str) -> None:
        with tqdm.external_write_mode(file=sys.stderr):
            warn(text)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _ingest(options: Namespace) -> bool:
    terminal = _Terminal()
    try:
        summary = ingest(
            options.logs,
            options.store,
            aircraft=options.aircraft,
            aircraft_folder=options.aircraft_folder,
            signals=options.signals,
            thresholds=options.thresholds,
            jobs=options.jobs,
            scheduler=options.scheduler,
            observer=terminal,
        )
    finally:
        terminal.close()
    if options.json:
        print(json.dumps(dataclasses.asdict(summary)))
    else:
        print(
            f"Logs: {summary.analyzed} analysed, {summary.known} known, "
            f"{summary.unreadable} unreadable, {summary.failed} to try again. "
            f"Other files: {summary.passed_over}."
        )
    return summary.failed == 0


def _query(options: Namespace) -> bool:
    store = Store(options.store)
    has_printed = False
    for _ in range(_MAX_QUERY_ATTEMPTS):
        try:
            with store.connect() as connection:
                for text in _result_of(connection, options.sql):
                    has_printed = True
                    sys.stdout.write(text)
            return True
        except duckdb.Error as error:
            # A run of ingest may have merged the files that the query was reading.
            if FileNotFoundError.__name__ not in str(error) or has_printed:
                raise
            missing = error
    raise missing


def _result_of(connection: duckdb.DuckDBPyConnection, sql: str) -> Iterator[str]:
    found = connection.sql(sql)
    if found is None:
        raise InvalidArgumentError("the SQL gives no rows to print: end it with a SELECT")
    return output.as_table(found) if sys.stdout.isatty() else output.as_csv(found)


def _report(options: Namespace) -> bool:
    from mavloom.fleet.report import assess, write_report

    page = Path(options.html or _DEFAULT_PAGE) if options.html or not options.json else None
    if page and not options.overwrite and not _is_replaceable(page):
        raise AlreadyExistsError(f"{page} is no fleet report: give --overwrite to replace it")
    with Store(options.store).connect() as connection:
        report = write_report(connection, page) if page else assess(connection)
    print(report.to_json() if options.json else report.to_text())
    if page:
        warn(f"wrote {page}")
    return True


def _is_replaceable(page: Path) -> bool:
    if not page.is_file():
        return True
    with page.open("rb") as file:
        start = file.read(_PAGE_HEAD_BYTES)
    return not start or _PAGE_TITLE in start


def run(options: Namespace) -> bool:
    """Runs the command that the options name."""
    command = {"ingest": _ingest, "query": _query, "report": _report}[options.command]
    try:
        return command(options)
    except duckdb.PermissionException:
        warn("a query reads only the store, and writes no file: redirect its output instead")
    except (duckdb.Error, pa.ArrowException) as error:
        # DuckDB appends the Python stack to an error of the store's file system.
        warn(str(error).partition("\n\nAt:\n")[0].strip())
    except RuntimeError as error:
        # This is how DuckDB passes on a Ctrl-C.
        if str(error) != "Query interrupted":
            raise
        raise KeyboardInterrupt from error
    return False
