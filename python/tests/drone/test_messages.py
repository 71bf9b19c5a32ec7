import itertools
import tempfile
from pathlib import Path

import pytest

import mavloom
from drone.bench import SPEED, own_aircraft

OWN_DIALECT = """<mavlink><messages><message id="45123" name="SPRAYER">
<field type="uint8_t" name="target_system"/><field type="float" name="litres"/>
</message></messages></mavlink>"""


@pytest.mark.background
def test_messages_by_name():
    with own_aircraft() as (_, drone):
        messages = list(itertools.islice(drone.messages("ATTITUDE", "HEARTBEAT", timeout=60), 30))
        assert {each.message_name for each in messages} == {"ATTITUDE", "HEARTBEAT"}
        assert {each.sender for each in messages} == {"1/1"}
        assert len({each.message_name for each in itertools.islice(drone.messages(), 100)}) > 4

        drone.rates.set("VIBRATION", 0)
        assert next(drone.messages("VIBRATION", hz=5, timeout=60)).message_name == "VIBRATION"

        with drone.inbox("PARAM_VALUE") as answers:
            drone.send("PARAM_REQUEST_READ", param_id="RTL_ALT", param_index=-1)
            assert answers.receive(timeout=60).param_value == 1500

        assert drone.receive("CAMERA_TRIGGER", timeout=0) is None
        with pytest.raises(TimeoutError):
            next(drone.messages("CAMERA_TRIGGER", timeout=0))
        with pytest.raises(KeyError, match="ATTITUDE"):
            drone.messages("ATITUDE")
        with pytest.raises(mavloom.InvalidArgumentError):
            drone.messages(hz=10)

        full = drone.inbox("ATTITUDE", capacity=1)
        list(itertools.islice(drone.messages("ATTITUDE"), 3))
        assert full.dropped >= 2


@pytest.mark.background
def test_texts():
    with own_aircraft() as (_, drone):
        texts = drone.texts(timeout=60)
        drone.arm()
        assert any("arm" in said.text.lower() for said in texts)
        drone.close()
        assert len(list(texts)) < 10


@pytest.mark.background
def test_closing_leaves_what_has_come_and_is_not_taken_for_silence():
    with own_aircraft() as (_, drone):
        inbox = drone.inbox("ATTITUDE")
        drone.receive("ATTITUDE")
    assert inbox.closed and list(inbox)
    with pytest.raises(mavloom.CancelledError):
        inbox.receive(timeout=60)


@pytest.mark.background
def test_an_own_dialect_both_ways_and_only_from_this_vehicle():
    with mavloom.Simulator(speed=SPEED) as simulator:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sprayer.xml").write_text(OWN_DIALECT)
            dialect = mavloom.Dialect(Path(folder, "sprayer.xml"))
        with mavloom.Router(simulator.link, "tcpin:127.0.0.1:0?name=in", dialect=dialect) as router:
            link = f"tcpout:127.0.0.1:{router.ports['in']}"
            with (
                mavloom.Link(link, sysid=1, compid=25, dialect=dialect) as sprayer,
                mavloom.Link(link, sysid=2, compid=25, dialect=dialect) as stranger,
                mavloom.connect(link, target=1, dialect=dialect) as drone,
            ):
                inbox = drone.inbox("SPRAYER")
                stranger.receive(timeout=60)
                stranger.send("SPRAYER", litres=1)
                assert sprayer.receive("SPRAYER", timeout=60).litres == 1
                sprayer.send("SPRAYER", litres=2.5)
                assert inbox.receive(timeout=60).litres == 2.5

                drone.send("SPRAYER", litres=4)
                order = sprayer.receive("SPRAYER", timeout=60)
                assert (order.litres, order.target_system) == (4, 1)
                drone.send("MANUAL_CONTROL")
                assert sprayer.receive("MANUAL_CONTROL", timeout=60).target == 1
