import logging

import pytest

import mavloom
from mavloom import Link, Router

PATIENCE_S = 20


def test_it_routes_records_and_counts_with_a_link_added_later(tmp_path, caplog):
    caplog.set_level(logging.INFO, "mavloom.router")
    with Router("udpin:127.0.0.1:0?name=vehicle", record=tmp_path) as router:
        with (
            Link("udpin:127.0.0.1:0") as station,
            Link(f"udpout:127.0.0.1:{router.ports['vehicle']}", sysid=1, compid=1) as vehicle,
        ):
            assert router.add_link(f"udpout:127.0.0.1:{station.port}?name=station") == "station"
            # The new link takes a moment to come up, and a heartbeat is repeated anyway.
            while (beat := station.receive(timeout=0.02)) is None:
                vehicle.send("HEARTBEAT", custom_mode=5)
            assert (beat.sender, beat.custom_mode) == ("1/1", 5)
            station.send("COMMAND_LONG", target_system=1, param1=7)
            assert vehicle.receive(timeout=PATIENCE_S).param1 == 7
        assert router.statistics()["links"][1]["in"]["delivered"] == 1
        router.remove_link("station")
        assert router.links == ["vehicle"]
        assert not router.wait(0)
    assert router.closed and router.wait()
    assert "vehicle: listening on 127.0.0.1:" in caplog.text
    (recording,) = tmp_path.glob("*.tlog")
    with Link(f"file:{recording}?speed=max") as replay:
        assert {message.message_name for message in replay} == {"HEARTBEAT", "COMMAND_LONG"}


def test_it_opens_the_links_of_a_configuration_file(tmp_path):
    path = tmp_path / "router.conf"
    path.write_text("[UdpEndpoint air]\nMode = Server\nAddress = 127.0.0.1\nPort = 0\n")
    with Router("tcpin:127.0.0.1:0?name=ground", config=path) as router:
        assert list(router.ports) == ["air", "ground"]


def test_a_link_that_cannot_be_opened_is_an_error_and_the_rest_carry_on(tmp_path):
    with Router("tcpin:127.0.0.1:0?name=a") as router:
        with pytest.raises(mavloom.BusyError):
            router.add_link(f"tcpin:127.0.0.1:{router.ports['a']}")
        with pytest.raises(mavloom.InvalidArgumentError, match="named a"):
            router.add_link("tcpin:127.0.0.1:0?name=a")
        with pytest.raises(KeyError):
            router.remove_link("b")
        assert router.links == ["a"]
    with pytest.raises(mavloom.CancelledError):
        router.statistics()
    with pytest.raises(mavloom.NotFoundError):
        Router(config=tmp_path / "absent.conf")
    with pytest.raises(mavloom.InvalidArgumentError, match="record="):
        Router(record_armed=True)
