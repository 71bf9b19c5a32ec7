"""The command line, `mavloom-fleet`: its arguments, its errors and its exit status."""

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from mavloom.errors import Error, InvalidArgumentError
from mavloom.fleet.standard_error import PROGRAM, warn

_FAILED = 1
_WRONG_USAGE = 2
_EXTRA = {"pyarrow", "duckdb", "dask", "distributed", "fsspec", "tqdm"}
_STORE_HELP = "the store's folder, or a URI such as s3://bucket/folder"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The message may quote an argument, and a URI may hold credentials.
        warn(re.sub(r"://\S+", "://...", message) + f"\nSee {self.prog} --help.")
        sys.exit(_WRONG_USAGE)


def _make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog=PROGRAM, description="Turn a fleet's flight logs into tables.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, job: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=job, description=job[0].upper() + job[1:] + ".")

    add = add_command("ingest", "analyse the logs that a store lacks, and add them").add_argument
    add("logs", metavar="LOGS", help="a folder of logs, one log, or a URI")
    add("store", metavar="STORE", help=_STORE_HELP)
    add("--aircraft", metavar="NAME", help="all these logs are of this aircraft")
    add(
        "--aircraft-folder",
        metavar="DEPTH",
        type=int,
        help="the folder at this depth below LOGS names the aircraft: 1 for LOGS/NAME/...",
    )
    add("--signals", action="store_true", help="also store every point of every signal")
    add("--thresholds", metavar="FILE", help="override thresholds, as for mavloom analyze")
    add("-j", "--jobs", metavar="N", type=int, help="processes; by default, one a core")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")
    add("--json", action="store_true", help="print the counts as JSON")

    add = add_command("query", "run SQL on a store: a table, or CSV when piped").add_argument
    add("store", metavar="STORE", help=_STORE_HELP)
    add("sql", metavar="SQL", help='DuckDB\'s SQL; try "SHOW TABLES" and "DESCRIBE flights"')

    add = add_command("report", "write a page of each aircraft's hours and trends").add_argument
    add("store", metavar="STORE", help=_STORE_HELP)
    add("--html", metavar="OUT", help="the page; by default, fleet-report.html")
    add("--json", action="store_true", help="print the report as JSON; a page only with --html")
    add("--overwrite", action="store_true", help="replace a file that is not such a page")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and gives its exit status: 0 done, 1 failed, 2 wrong usage."""
    options = _make_parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from mavloom.fleet.commands import run

        is_done = run(options)
        sys.stdout.flush()
        return 0 if is_done else _FAILED
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        warn(f'{error.name} is missing: install the fleet tools with pip install "mavloom[fleet]"')
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Python would complain at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        warn("stopped; run it again to go on" if options.command == "ingest" else "stopped")
    except (Error, OSError, MemoryError) as error:
        warn(str(error) or "there is not enough memory")
        return _WRONG_USAGE if isinstance(error, InvalidArgumentError) else _FAILED
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    return _FAILED
