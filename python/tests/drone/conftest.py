"""A flight is mostly waiting, so the tests marked `background` run beside the rest of their file.

Each of those has a thread and an aircraft of its own, and takes parameters but no fixtures.
"""

from concurrent.futures import Future, ThreadPoolExecutor

import pytest

OUTCOME = pytest.StashKey[Future]()


def pytest_configure(config):
    config.addinivalue_line("markers", "background: runs beside the other tests of its file")


def is_background(item):
    return item.get_closest_marker("background") is not None


@pytest.fixture(scope="module", autouse=True)
def _background_tests(request, tmp_path_factory):
    # Each of xdist's workers collects every test, but is given whole files to run.
    tests = [
        each for each in request.session.items if each.path == request.path and is_background(each)
    ]
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(len(tests) + 1) as pool:
        # The user's cached documentation of parameters is neither read nor written.
        for name in "XDG_CACHE_HOME", "XDG_DATA_HOME":
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        for test in tests:
            parameters = test.callspec.params if hasattr(test, "callspec") else {}
            test.stash[OUTCOME] = pool.submit(test.function, **parameters)
        yield


def pytest_pyfunc_call(pyfuncitem):
    if not is_background(pyfuncitem):
        return None
    pyfuncitem.stash[OUTCOME].result()
    return True
