import copy
import math
import pickle

import numpy as np
import pytest

import mavloom
from mavloom import Message

# pymavlink packed these two.
HEARTBEAT = bytes.fromhex("fd0900000901020000000400000002038100038868")
HEARTBEAT_V1 = bytes.fromhex("fe09090102000400000002038100039fe0")


def round_trip(message, dialect=None):
    (decoded,) = mavloom.decode(message.to_bytes(sysid=7, compid=8), dialect=dialect)
    return decoded


def test_a_message_has_the_bytes_that_pymavlink_gives_it():
    beat = Message("HEARTBEAT", type="QUADROTOR", autopilot=3, base_mode=129, custom_mode=4)
    assert beat.to_bytes(sysid=1, compid=2, sequence=9) == HEARTBEAT
    assert beat.to_bytes(sysid=1, compid=2, sequence=9, version=1) == HEARTBEAT_V1


@pytest.mark.parametrize("frame", [HEARTBEAT, HEARTBEAT_V1])
def test_a_decoded_message_tells_its_fields_and_its_origin(frame):
    (beat,) = mavloom.decode(frame)
    assert (beat.message_name, beat.message_number) == ("HEARTBEAT", 0)
    assert (beat.sender, beat.sender_system, beat.sender_component) == ("1/2", 1, 2)
    assert (beat.frame_sequence, beat.frame_bytes, beat.received_at) == (9, frame, None)
    assert beat.custom_mode == beat["custom_mode"] == 4
    assert beat.field_text("type") == "QUADROTOR"
    assert beat.to_dict() == {
        "type": 2,
        "autopilot": 3,
        "base_mode": 129,
        "custom_mode": 4,
        "system_status": 0,
        "mavlink_version": 3,
    }
    assert repr(beat).startswith("<HEARTBEAT from 1/2: type=2, ")
    assert "custom_mode" in dir(beat) and "type" in beat and "sender" not in beat


def test_a_composed_message_has_no_origin():
    beat = Message("HEARTBEAT")
    assert (beat.sender, beat.frame_bytes, beat.received_at) == (None, None, None)


def extreme_of(field, is_highest):
    if field.type == "char":
        return "x" * (field.length or 1) if is_highest else ""
    if field.type in ("float", "double"):
        value = 2.0**100 if is_highest else -math.inf
    else:
        limits = np.iinfo(field.type.removesuffix("_t"))
        value = limits.max if is_highest else limits.min
    return [value] * field.length if field.length else value


@pytest.mark.parametrize("is_highest", [False, True])
def test_every_field_of_every_message_keeps_its_extremes_and_is_an_attribute(is_highest):
    own_names = set(dir(Message))
    for name, definition in mavloom.Dialect().messages.items():
        values = {key: extreme_of(field, is_highest) for key, field in definition.fields.items()}
        message = round_trip(Message(name, **values))
        assert (message.message_name, message.to_dict()) == (name, values)
        assert {key: getattr(message, key) for key in values} == values
        assert not own_names & set(values)


def test_name_is_a_field_or_an_error_and_never_the_name_of_the_message():
    value = Message("NAMED_VALUE_FLOAT", name="wind")
    assert (value.name, value.message_name) == ("wind", "NAMED_VALUE_FLOAT")
    with pytest.raises(AttributeError, match="message_name"):
        _ = Message("ATTITUDE").name
    with pytest.raises(KeyError, match="Its fields are time_boot_ms, roll"):
        Message("ATTITUDE")["rol"]


def test_a_field_of_an_own_dialect_wins_over_any_attribute(tmp_path):
    names = ["sender", "to_dict", "self", "name", "dialect", "from"]
    fields = "".join(f'<field type="uint8_t" name="{name}">.</field>' for name in names)
    path = tmp_path / "own.xml"
    path.write_text(
        f'<mavlink><messages><message id="42801" name="OWN">{fields}</message></messages></mavlink>'
    )
    values = {name: number for number, name in enumerate(names, 1)}
    message = round_trip(mavloom.Dialect(path).message("OWN", **values), path)
    assert {name: getattr(message, name) for name in names} == Message.to_dict(message) == values
    assert message.sender_system == 7


def test_values_may_be_names_flags_bytes_or_from_numpy():
    beat = Message("HEARTBEAT", type="mav_type_gcs", base_mode="SAFETY_ARMED | TEST_ENABLED")
    assert (beat.type, beat.base_mode) == (6, 130)
    assert Message("GPS_RTCM_DATA", data=b"\xd3\x01").data == [0xD3, 1] + [0] * 178
    target = Message("ATTITUDE_TARGET", q=np.arange(4, dtype="f4"), time_boot_ms=np.int64(5))
    assert (target.q, target.time_boot_ms) == ([0, 1, 2, 3], 5)
    assert math.isnan(Message("COMMAND_LONG", param1=math.nan).param1)
    assert Message("STATUSTEXT", text="Höhe").text == "Höhe"
    assert Message("STATUSTEXT", text=b"a\xff").text == "a\ufffd"
    assert Message("PARAM_SET", param_id=b"\0\xff").field_bytes("param_id") == b"\0\xff" + bytes(14)


@pytest.mark.parametrize(
    ("name", "fields", "kind", "text"),
    [
        ("attitud", {}, mavloom.MissingKeyError, "Did you mean ATTITUDE"),
        ("ATTITUDE", {"rol": 1}, mavloom.MissingKeyError, "no field 'rol'"),
        ("ATTITUDE", {"roll": "1"}, TypeError, r"ATTITUDE.roll \(float\) takes a number, not str"),
        ("ATTITUDE", {"roll": None}, TypeError, "takes a number"),
        ("ATTITUDE", {"roll": 1e39}, ValueError, "cannot hold 1e"),
        ("ATTITUDE", {"roll": 10**400}, ValueError, "cannot hold"),
        ("ATTITUDE", {"time_boot_ms": 1.5}, TypeError, "takes an int, not float"),
        ("ATTITUDE", {"time_boot_ms": -1}, ValueError, "cannot hold -1"),
        ("ATTITUDE", {"time_boot_ms": 2**32}, ValueError, "cannot hold 4294967296"),
        ("SYSTEM_TIME", {"time_unix_usec": 2**64}, ValueError, "cannot hold"),
        ("TIMESYNC", {"tc1": 2**63}, ValueError, "cannot hold"),
        ("HEARTBEAT", {"type": "MAV_TYPE_QUADROTR"}, ValueError, "Did you mean QUADROTOR"),
        ("HEARTBEAT", {"type": "GCS|GIMBAL"}, ValueError, "has no 'GCS.GIMBAL'"),
        ("PARAM_SET", {"param_id": "é" * 9}, ValueError, "at most 16 bytes, not 18"),
        ("PARAM_SET", {"param_id": 1}, TypeError, "takes a str"),
        ("PARAM_SET", {"param_id": "A\0B"}, ValueError, "NUL"),
        ("ATTITUDE_TARGET", {"q": [1, 0, 0]}, ValueError, "exactly 4 values, not 3"),
        ("ATTITUDE_TARGET", {"q": 1}, TypeError, "takes a list"),
        ("ATTITUDE_TARGET", {"q": b"1234"}, TypeError, "takes a list"),
        ("GPS_RTCM_DATA", {"data": bytes(181)}, ValueError, "at most 180 bytes"),
    ],
)
def test_a_wrong_message_is_a_clear_error(name, fields, kind, text):
    with pytest.raises(kind, match=text):
        Message(name, **fields)


@pytest.mark.parametrize("message", [Message("STATUSTEXT", id=1), Message("PROTOCOL_VERSION")])
def test_mavlink_1_is_refused_where_it_would_lose_something(message):
    with pytest.raises(mavloom.InvalidArgumentError, match="needs MAVLink 2"):
        message.to_bytes(sysid=1, compid=1, version=1)


def test_messages_are_values_that_never_change(sprayer):
    made = Message("ATTITUDE", roll=0.5)
    heard = round_trip(made)
    assert made == heard != Message("ATTITUDE", roll=0.25)
    assert made != "ATTITUDE" and len({made, heard}) == 1
    with pytest.raises(AttributeError):
        made.roll = 1
    for message in (made, heard):
        for other in (pickle.loads(pickle.dumps(message)), copy.deepcopy(message)):
            assert (other, other.sender) == (message, message.sender)
    with pytest.raises(TypeError, match="only a built-in message"):
        pickle.dumps(sprayer.message("SPRAYER_STATUS"))


def test_a_decoder_takes_any_blocks_and_counts_what_it_steps_over(sprayer):
    unknown = sprayer.message("SPRAYER_STATUS", tank=1).to_bytes(sysid=1, compid=1)
    stream = HEARTBEAT + unknown + HEARTBEAT + b"noise" + HEARTBEAT_V1 + HEARTBEAT[:5]
    decoder = mavloom.Decoder()
    found = [m for byte in stream for m in decoder.feed(bytearray([byte]))] + decoder.finish()
    assert [message.frame_bytes for message in found] == [HEARTBEAT, HEARTBEAT, HEARTBEAT_V1]
    assert (decoder.skipped_bytes, decoder.unknown_frames) == (10, 1)
    with pytest.raises(mavloom.InvalidDataError, match="dialect="):
        mavloom.decode(unknown)
    with pytest.raises(mavloom.InvalidDataError, match="no whole frame"):
        mavloom.decode(HEARTBEAT[:-1])


def test_a_dialect_lists_messages_fields_units_and_enums(sprayer):
    status = sprayer.messages["SPRAYER_STATUS"]
    assert (status.id, list(status.fields)) == (42800, ["flow", "tank"])
    assert (status.fields["flow"].type, status.fields["flow"].units) == ("float", "l/min")
    voltages = sprayer.messages["BATTERY_STATUS"].fields["voltages"]
    assert (voltages.length, voltages.enum, voltages.invalid) == (10, None, "[UINT16_MAX]")
    assert sprayer.enums[sprayer.messages["HEARTBEAT"].fields["type"].enum]["MAV_TYPE_GCS"] == 6
    assert "SPRAYER_STATUS" in pickle.loads(pickle.dumps(sprayer)).messages
    assert "SPRAYER_STATUS" not in mavloom.Dialect().messages
