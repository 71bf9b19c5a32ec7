import pytest

import mavloom


@pytest.fixture(scope="session")
def sprayer(project):
    return mavloom.Dialect(project / "examples" / "sprayer.xml")


@pytest.fixture
def pair():
    """A listening link, and one that is connected to it."""
    with (
        mavloom.Link("tcpin:127.0.0.1:0", sysid=1, compid=1) as server,
        mavloom.Link(f"tcpout:127.0.0.1:{server.port}") as client,
    ):
        yield server, client


@pytest.fixture
def write_tlog(tmp_path):
    def write(frames):
        path = tmp_path / "flight.tlog"
        stamps = (1_700_000_000_000_000 + 1000 * n for n in range(len(frames)))
        records = zip(stamps, frames, strict=True)
        path.write_bytes(b"".join(stamp.to_bytes(8, "big") + frame for stamp, frame in records))
        return path

    return write
