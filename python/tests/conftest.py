from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def project():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def shared(project):
    """The folder of public logs and recordings, which lies beside the project."""
    folder = project.parent / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("../shared is absent")
    return folder
