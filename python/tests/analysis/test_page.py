import shutil
from html.parser import HTMLParser

import pytest

import mavloom


def elements_of(markup):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markup)
    return found


def test_leaves_out_the_location_unless_asked(crash, report, page):
    latitude = str(mavloom.open(crash).track["latitude_deg"][0])[:6]
    located = report.html(with_location=True)
    for secret in (latitude, crash.parent.name):
        assert secret in located
        assert secret not in page


def test_shows_in_a_notebook_in_a_sandbox(report, page):
    [(tag, attributes)] = elements_of(report._repr_html_())
    assert tag == "iframe"
    assert attributes["sandbox"].split() == ["allow-scripts", "allow-downloads"]
    assert attributes["srcdoc"] == page


def test_shows_text_in_a_notebook_if_there_can_be_no_page(crash, tmp_path):
    path = shutil.copy(crash, tmp_path / "<img src=x>.bin")
    report = mavloom.analyze(path)
    path.write_bytes(crash.read_bytes()[:-1])
    with pytest.raises(mavloom.ChangedError):
        report.html()
    shown = report._repr_html_()
    assert elements_of(shown) == [("pre", {})]
    assert "Cause 1: motor 2" in shown
    assert str(tmp_path) not in shown


def test_can_be_made_after_the_log_is_closed_or_the_folder_left(crash, page, monkeypatch):
    with mavloom.open(crash) as log:
        of_log = mavloom.analyze(log)
    monkeypatch.chdir(crash.parent)
    of_path = mavloom.analyze(crash.name)
    monkeypatch.undo()
    assert of_log.html() == of_path.html() == page


def test_saving_replaces_only_an_earlier_report(report, page, tmp_path):
    path = tmp_path / "report.html"
    report.save_html(path, with_location=True)
    report.save_html(path)
    assert path.read_bytes() == page.encode()
    path.write_text("My notes.")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        report.save_html(path)
    assert path.read_text() == "My notes."
    report.save_html(path, overwrite=True)
    assert path.read_bytes() == page.encode()


def test_saving_needs_the_folder(report, tmp_path):
    with pytest.raises(FileNotFoundError, match="cannot write"):
        report.save_html(tmp_path / "absent" / "report.html")


def test_saving_never_replaces_the_log(crash, tmp_path):
    path = shutil.copy(crash, tmp_path / "only-copy.bin")
    for given in (path, mavloom.open(path)):
        with pytest.raises(mavloom.RefusedError):
            mavloom.analyze(given).save_html(path, overwrite=True)
    assert path.read_bytes() == crash.read_bytes()
