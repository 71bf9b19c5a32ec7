"""A flight is mostly waiting, so the tests marked `background` run beside each other and the rest.

Each of those has a thread and an aircraft of its own, and takes parameters but no fixtures.
"""

from concurrent.futures import Future, ThreadPoolExecutor

import pytest

OUTCOME = pytest.StashKey[Future]()


def pytest_configure(config):
    config.addinivalue_line("markers", "background: runs beside the drone's other tests")


def is_background(item):
    return item.get_closest_marker("background") is not None


def pytest_collection_modifyitems(items):
    places = [i for i, item in enumerate(items) if "_background_tests" in item.fixturenames]
    for place, item in zip(
        places, sorted((items[i] for i in places), key=is_background), strict=True
    ):
        items[place] = item


@pytest.fixture(scope="session", autouse=True)
def _background_tests(request, tmp_path_factory):
    tests = list(filter(is_background, request.session.items))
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
