import csv
import io
import json
import sys

import pytest

from fleet.fleet_support import files_of, start_program
from mavloom.fleet import Store, ingest
from mavloom.fleet.cli import main
from mavloom.fleet.tables import SCHEMAS

pytestmark = pytest.mark.usefixtures("inline_workers")


@pytest.fixture
def run(capsys):
    def run_main(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run_main


@pytest.fixture
def empty_store(store):
    store.mkdir()
    return store


def test_ingest_prints_counts_and_warns_of_bad_logs(run, add_log, logs, store):
    add_log("a.bin")
    (logs / "\x1b[2J\n.bin").write_bytes(b"")

    assert run("ingest", logs, store) == (
        0,
        "Logs: 1 analysed, 0 known, 1 unreadable, 0 to try again. Other files: 0.\n",
        f"mavloom-fleet: {logs}/\\x1b[2J\\x0a.bin: it is empty\n",
    )
    assert json.loads(run("ingest", logs, store, "--json")[1])["known"] == 2
    sql = "SELECT kind, motor FROM causes WHERE rank = 1"
    assert run("query", store, sql) == (0, "kind,motor\nmotor,2\n", "")


def test_an_empty_store_has_every_table(run, empty_store):
    counts = ", ".join(f"(SELECT count(*) FROM {table}) AS {table}" for table in SCHEMAS)
    _, out, _ = run("query", empty_store, f"SELECT {counts}")
    assert list(csv.DictReader(io.StringIO(out))) == [dict.fromkeys(SCHEMAS, "0")]
    assert run("query", empty_store, "SHOW TABLES")[1].split() == ["name", *sorted(SCHEMAS)]


def test_text_stays_text_in_csv(run, empty_store):
    sql = """SELECT ' =1+1' AS "@a", 'x,"y"' || chr(10) || chr(27) AS b, '' AS c, NULL AS c,
                    -1.5 AS e, '-inf'::DOUBLE AS f, ['-x'] AS g, TIMESTAMP '2026-05-01' AS h"""
    assert run("query", empty_store, sql)[1].splitlines() == [
        '"\'@a",b,c,c,e,f,g,h',
        '"\' =1+1","x,""y""\\x0a\\x1b","",,-1.5,-1e999,[-x],2026-05-01 00:00:00',
    ]


def test_a_terminal_gets_a_table(run, empty_store, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    sql = "FROM (VALUES (chr(27) || '[2J', 5), (NULL, 1000)) AS t(name, n)"
    assert run("query", empty_store, sql)[1].splitlines() == [
        "name        n",
        "-------  ----",
        "\\x1b[2J     5",
        "NULL     1000",
    ]
    assert "Only 1000 rows are shown" in run("query", empty_store, "FROM range(1001)")[1]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELEC 1", "syntax error"),
        ("SELECT nothing_here FROM logs", "nothing_here"),
        ("DELETE FROM logs", "base table"),
        ("COPY (SELECT 1) TO '{store}/mavloom-fleet.json'", "writes no file"),
        ("COPY (SELECT 1) TO 'store://logs/batch=0/rows.parquet'", "cannot change the store"),
        ("ATTACH '{store}/new.db'", "writes no file"),
        ("SET enable_external_access = true", "configuration"),
    ],
)
def test_wrong_sql_is_one_message_and_changes_nothing(run, logs, store, sql, words):
    run("ingest", logs, store)
    before = files_of(store)
    status, out, err = run("query", store, sql.format(store=store))
    assert (status, out) == (1, "")
    assert err.count("mavloom-fleet: ") == 1
    assert words in err
    assert files_of(store) == before


def test_a_query_begins_again_if_its_files_are_replaced(run, add_log, logs, store, monkeypatch):
    add_log("a.bin")
    run("ingest", logs, store)
    connect = Store.connect

    def connect_just_before_a_run(self):
        connection = connect(self)
        ingest(logs, store, signals=True)
        return connection

    monkeypatch.setattr(Store, "connect", connect_just_before_a_run)
    assert run("query", store, "SELECT outcome FROM flights") == (0, "outcome\nimpact\n", "")


def test_report_replaces_only_its_own_page(run, empty_store, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("my notes")
    assert run("report", empty_store, "--html", page)[0] == 1
    assert page.read_text() == "my notes"
    assert run("report", empty_store, "--html", page, "--overwrite")[0] == 0
    assert run("report", empty_store, "--html", page)[0] == 0


def test_a_query_cannot_fetch_extensions(run, empty_store):
    names = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
    sql = f"SELECT DISTINCT value FROM duckdb_settings() WHERE name IN {names}"
    assert run("query", empty_store, sql)[1] == "value\nfalse\n"


def test_wrong_usage_has_its_own_status_and_shows_no_secret(run, logs, store):
    assert run("ingest", logs)[0] == 2
    assert run("ingest", logs, store, "--jobs", "0")[0] == 2
    assert run("ingest", logs, store, "--aircraft", "a", "--aircraft-folder", "1")[0] == 2
    assert run("ingest", logs / "typo", store)[0] == 1
    status, _, err = run("query", store, "SELECT 1", "s3://key:hidden@bucket")
    assert status == 2
    assert "hidden" not in err
    assert not store.exists()


def test_without_the_extra_it_says_what_to_install(empty_store):
    without = "sys.modules['duckdb'] = None"
    with start_program("query", empty_store, "SELECT 1", before=without) as program:
        _, err = program.communicate()
    assert program.returncode == 1
    assert err == (
        "mavloom-fleet: duckdb is missing: install the fleet tools with "
        'pip install "mavloom[fleet]"\n'
    )
