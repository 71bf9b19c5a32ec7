"""The report as a page, as JSON and as text."""

import json
from html.parser import HTMLParser

import numpy as np
import pytest

from fleet.report_tables import FIGURE_OFFSET, Tables, motor_figures, usual_figures
from mavloom import NotFoundError
from mavloom.fleet.report import page, write_report

HOSTILE = "<script>\"'&\x1b[2J\n\N{RIGHT-TO-LEFT OVERRIDE}"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture(scope="module")
def fleet():
    random, tables = np.random.default_rng(1), Tables()
    for need in range(10):
        tables.fly(usual_figures(random), aircraft="avocet")
        tables.fly(usual_figures(random, {4: need}), aircraft="heron")
    tables.fly({}, aircraft="new")
    tables.unread_logs = 2
    return tables


def test_the_page_opens_with_what_needs_attention(fleet):
    shown = Page(fleet.assess().to_html())
    parts = [
        "1 aircraft needs attention.",
        "1 aircraft could not be judged on any trend.",
        "Could not be read: 2 logs",
        "Motor 4 has been weakening",
        f"heron/10.bin, offset {FIGURE_OFFSET}",
        "avocet",
    ]
    places = [shown.text.index(part) for part in parts]
    assert places == sorted(places)
    assert shown.values("data-motor") == ["4"]
    assert len(shown.values("viewbox")) == 10
    assert "Never measured" in shown.text


def test_the_page_needs_nothing_but_itself(fleet):
    html = fleet.assess().to_html()
    shown = Page(html)
    assert sorted(set(shown.values("href"))) == sorted(f"#{each}" for each in shown.values("id"))
    assert not shown.values("src")
    assert "url(" not in html
    assert "<script" not in html


def test_text_from_logs_and_names_stays_text():
    tables = Tables()
    for need in range(10):
        figures = motor_figures({1: need})
        tables.fly(figures, aircraft=HOSTILE, firmware=HOSTILE, cause=HOSTILE, scale=HOSTILE)
    report = tables.assess()
    html = report.to_html()
    assert "script" not in {tag for tag, _ in Page(html).tags}
    assert Page(html).text.count("<script>\"'&") >= 5
    for output in (html, report.to_text(), report.to_json()):
        assert "\x1b" not in output
        assert "\N{RIGHT-TO-LEFT OVERRIDE}" not in output
    assert json.loads(report.to_json())["findings"][0]["aircraft"] == HOSTILE


def test_json_has_the_findings_and_each_aircrafts_state(fleet):
    document = json.loads(fleet.assess().to_json())
    (finding,) = document["findings"]
    assert (
        finding.items()
        >= {
            "aircraft": "heron",
            "kind": "drift",
            "motor": 4,
            "path": "heron/10.bin",
            "byte_offset": FIGURE_OFFSET,
            "start_utc": "2026-03-11T09:00:00+00:00",
        }.items()
    )
    assert [(each["name"], each["state"]) for each in document["aircraft"]] == [
        ("heron", "attention"),
        ("avocet", "steady"),
        ("new", "not_judged"),
    ]


def test_an_empty_or_young_store_is_not_called_well():
    tables = Tables()
    assert "The store holds no flights." in tables.assess().to_html()
    tables.fly(motor_figures({}), airborne_s=None, byte_offset=None, start_utc=None)
    assert "No aircraft has a history that can be judged" in tables.assess().to_html()


def test_motors_that_were_measured_in_different_flights_still_give_a_page():
    tables = Tables()
    for motor in [1] * 6 + [2] * 3:
        tables.fly({key: value for key, value in motor_figures({}).items() if key[1] == motor})
    assert "Motor 2" in Page(tables.assess().to_html()).text


def test_what_a_limit_leaves_out_is_counted(monkeypatch):
    for limit in ("MAX_FINDINGS", "MAX_ROWS", "MAX_SECTIONS"):
        monkeypatch.setattr(page, limit, 3)
    tables = Tables()
    for number in range(5):
        tables.fly({}, aircraft=str(number), cause="Motor 2 failed.")
    report = tables.assess()
    text = Page(report.to_html()).text
    for noun in ("findings", "rows", "sections"):
        assert f"Not shown: 2 more {noun}." in text
    assert len(json.loads(report.to_json())["findings"]) == 5


def test_the_file_is_replaced_whole_and_an_error_names_it(fleet, tmp_path):
    path = tmp_path / "fleet.html"
    path.write_text("old")
    report = write_report(fleet.connect(), path)
    assert path.read_text(encoding="utf-8") == report.to_html()
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(NotFoundError, match=r"fleet\.html"):
        write_report(fleet.connect(), tmp_path / "absent" / "fleet.html")
