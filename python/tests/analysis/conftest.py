import pytest

import mavloom


@pytest.fixture(scope="session")
def crash(tmp_path_factory):
    """An on-board log in which motor 2 fails. Its tlog lies beside it."""
    folder = tmp_path_factory.mktemp("private-folder")
    for name in ("crash.tlog", "crash.bin"):
        mavloom.simulate_log(folder / name, scenario="motor-failure", motor=2, board_id=42)
    return folder / "crash.bin"


@pytest.fixture(scope="session")
def report(crash):
    return mavloom.analyze(crash)


@pytest.fixture(scope="session")
def page(report):
    try:
        return report.html()
    except mavloom.UnsupportedError:
        pytest.skip("the package was built without the page")
