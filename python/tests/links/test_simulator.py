import pytest

import mavloom
from mavloom import Link, Simulator, simulate_log

PATIENCE_S = 20
CRASH = {"scenario": "motor-failure", "at": 5}


@pytest.mark.parametrize(("autopilot", "number"), [("ardupilot", 3), ("px4", 12)])
def test_it_listens_on_loopback_and_answers_as_its_autopilot(autopilot, number):
    with Simulator(autopilot=autopilot, sysid=5, speed=10) as simulator:
        assert simulator.link.startswith("tcpout:127.0.0.1:")
        with Link(simulator.link) as link:
            beat = link.receive("HEARTBEAT", timeout=PATIENCE_S)
            assert (beat.sender, beat.autopilot) == ("5/1", number)
            link.send("TIMESYNC", ts1=2**62 + 1)
            answers = (m for m in link.messages("TIMESYNC", timeout=PATIENCE_S) if m.tc1)
            assert next(answers).ts1 == 2**62 + 1
        assert (simulator.armed, simulator.fault_onset_s) == (False, None)


def test_it_flies_by_itself_into_its_fault():
    with (
        Link("udpin:127.0.0.1:0") as link,
        Simulator(
            f"udpout:127.0.0.1:{link.port}", fly=True, speed=20, scenario="compass", at=1
        ) as sim,
    ):
        assert sim.link == f"udpin:127.0.0.1:{link.port}"
        next(m for m in link.messages("ATTITUDE", timeout=PATIENCE_S) if m.time_boot_ms > 8000)
        assert sim.armed and 4 <= sim.fault_onset_s <= 8


@pytest.mark.parametrize(
    ("name", "start"), [("a.bin", b"\xa3\x95\x80"), ("a.ulg", b"ULog"), ("a.tlog", b"\x00")]
)
def test_a_log_has_the_format_of_its_name(tmp_path, name, start):
    assert simulate_log(tmp_path / name, **CRASH).read_bytes().startswith(start)


def test_the_arguments_alone_decide_the_bytes_and_a_file_is_not_lost(tmp_path):
    path = tmp_path / "a.bin"
    first = simulate_log(path, **CRASH).read_bytes()
    with pytest.raises(FileExistsError):
        simulate_log(path, seed=2, **CRASH)
    assert path.read_bytes() == first == simulate_log(path, overwrite=True, **CRASH).read_bytes()
    for change in ({"seed": 2}, {"payload_kg": 0.3}, {"board_id": 42}):
        assert simulate_log(path, overwrite=True, **change, **CRASH).read_bytes() != first


def test_a_fault_that_never_began_gives_a_warning(tmp_path):
    with pytest.warns(RuntimeWarning, match="ended before the fault"):
        simulate_log(tmp_path / "a.bin", scenario="compass", at=1000, rate_hz=1)


@pytest.mark.parametrize(
    ("name", "options", "kind", "text"),
    [
        ("a.txt", {}, mavloom.UnsupportedError, ".tlog, .bin or .ulg"),
        ("a.bin", {"autopilot": "px4"}, ValueError, "PX4 writes .ulg"),
        ("a.ulg", {"autopilot": "ardupilot"}, ValueError, "ArduPilot writes .bin"),
        ("a.bin", {"scenario": "fire"}, ValueError, "one of nominal, motor-failure"),
        ("a.bin", {"motor": 2}, ValueError, "motor-failure"),
        ("a.bin", {"severity": float("nan")}, ValueError, "severity"),
        ("a.bin", {"loss": 0.5}, ValueError, "needs a .tlog"),
        ("a.bin", {"payload_kg": 50}, ValueError, "payload"),
        ("a.bin", {"motor_strength": [1]}, ValueError, "4 numbers"),
        ("a.bin", {"sede": 1}, TypeError, "unexpected keyword 'sede'"),
    ],
)
def test_a_wrong_option_is_refused_and_leaves_no_file(tmp_path, name, options, kind, text):
    with pytest.raises(kind, match=text):
        simulate_log(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
