import asyncio
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import mavloom
from mavloom import AsyncLink, Link, Message

PATIENCE_S = 20


def attitudes(count):
    return [
        Message("ATTITUDE", time_boot_ms=n).to_bytes(sysid=1, compid=1, sequence=n % 256)
        for n in range(count)
    ]


@pytest.mark.parametrize("protocol", ["udp", "tcp"])
def test_messages_of_an_own_dialect_go_both_ways_from_the_first_on(protocol, sprayer):
    with (
        Link(f"{protocol}in:127.0.0.1:0", sysid=1, compid=1, dialect=sprayer) as server,
        Link(f"{protocol}out:localhost:{server.port}", dialect=sprayer) as client,
    ):
        before = time.time()
        assert client.send("COMMAND_LONG", target_system=9, command="DO_SET_SERVO")
        command = server.receive(timeout=PATIENCE_S)
        assert (command.sender, command.command, command.target_system) == ("254/191", 183, 9)
        assert before - 1e-3 <= command.received_at <= time.time()
        assert server.send(sprayer.message("SPRAYER_STATUS", flow=1.5))
        assert client.receive("SPRAYER_STATUS", timeout=PATIENCE_S).flow == 1.5


def test_a_serial_port_carries_messages():
    far, near = os.openpty()
    with Link(f"{os.ttyname(near)},115200") as link:
        assert link.send("PING", seq=5)
        assert mavloom.decode(os.read(far, 280))[0].seq == 5
        os.write(far, attitudes(2)[1])
        assert link.receive(timeout=PATIENCE_S).time_boot_ms == 1
    os.close(far)
    os.close(near)


def test_it_sends_nothing_unasked_and_nothing_of_a_wrong_message(pair):
    server, client = pair
    with pytest.raises(mavloom.InvalidArgumentError):
        client.send("PING", seq=-1)
    with pytest.raises(TypeError):
        client.send(Message("PING"), seq=1)
    client.send("PING", seq=2)
    first = server.receive(timeout=PATIENCE_S)
    assert (first.seq, first.frame_sequence) == (2, 0)
    assert server.statistics()["bytes_out"] == 0


def test_peers_get_what_is_for_them_and_nothing_from_each_other(pair):
    server, first = pair
    with Link(f"tcpout:127.0.0.1:{server.port}", sysid=7) as second:
        for client in (first, second, first):
            client.send("HEARTBEAT")
            assert server.receive(timeout=PATIENCE_S) is not None
        server.send("PING", seq=1, target_system=7)
        server.send("PING", seq=2)
        assert [second.receive(timeout=PATIENCE_S).seq for _ in range(2)] == [1, 2]
        assert first.receive(timeout=PATIENCE_S).seq == 2


def test_send_is_false_if_nobody_takes_it():
    with Link("udpin:127.0.0.1:0") as lonely:
        assert lonely.send("HEARTBEAT") is False
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        with Link(f"tcpout:127.0.0.1:{refusing.getsockname()[1]}") as link:
            assert link.send("HEARTBEAT") is False


def test_what_was_sent_before_closing_arrives(pair):
    server, client = pair
    assert all(client.send("PING", seq=n) for n in range(200))
    client.close()
    assert [server.receive(timeout=PATIENCE_S).seq for _ in range(200)] == list(range(200))


def test_silence_is_none_from_receive_and_an_error_from_an_iteration(pair):
    server, _ = pair
    assert server.receive(timeout=0) is None
    assert server.receive(timeout=0.001) is None
    with pytest.raises(mavloom.TimedOutError, match="no ATTITUDE came"):
        next(server.messages("ATTITUDE", timeout=0.001))


def test_wrong_arguments_are_refused_at_once(pair, tmp_path):
    server, _ = pair
    with pytest.raises(mavloom.MissingKeyError):
        server.messages("ATITUDE")
    with pytest.raises(TypeError, match="str of its own"):
        server.receive(["ATTITUDE"])
    with pytest.raises(mavloom.InvalidArgumentError, match="timeout"):
        server.receive(timeout=float("nan"))
    with pytest.raises(mavloom.InvalidArgumentError, match="udpin"):
        Link("udp:127.0.0.1:0")
    with pytest.raises(mavloom.InvalidArgumentError, match="sysid"):
        Link("udpin:127.0.0.1:0", sysid=256)
    with pytest.raises(mavloom.BusyError):
        Link(f"tcpin:127.0.0.1:{server.port}")
    with pytest.raises(mavloom.NotFoundError):
        Link(f"file:{tmp_path}/absent.tlog")


def test_a_full_inbox_keeps_the_newest_and_tells_of_the_rest(caplog):
    with Link("tcpin:127.0.0.1:0", capacity=10) as link:
        end = link.subscribe("PING")
        with socket.create_connection(("127.0.0.1", link.port)) as peer:
            peer.sendall(b"".join(attitudes(100)) + Message("PING").to_bytes(sysid=1, compid=1))
            assert end.receive(timeout=PATIENCE_S).message_name == "PING"
        assert (link.dropped, end.dropped) == (91, 0)
        assert link.receive().time_boot_ms == 91
    assert "messages were dropped" in caplog.text


def test_an_inbox_that_grows_while_it_is_read_keeps_the_order(pair):
    server, client = pair
    arrivals = server.subscribe()
    heard = []
    for n in range(300):
        client.send("PING", seq=n)
        assert arrivals.receive(timeout=PATIENCE_S).seq == n
        if n % 3 == 1:
            heard.append(server.receive().seq)
    heard += [server.receive(timeout=0).seq for _ in range(200)]
    assert heard == list(range(300))


def test_a_filter_of_the_link_applies():
    with (
        Link("tcpin:127.0.0.1:0?block-msg-id-in=PING") as server,
        Link(f"tcpout:127.0.0.1:{server.port}") as client,
    ):
        client.send("PING")
        client.send("ATTITUDE")
        assert server.receive(timeout=PATIENCE_S).message_name == "ATTITUDE"


def test_a_key_signs_and_keeps_out_frames_without_it(tmp_path):
    key = tmp_path / "drone.key"
    key.write_text("passphrase=test")
    with Link(f"tcpin:127.0.0.1:0?key={key}") as server:
        with socket.create_connection(("127.0.0.1", server.port)) as peer:
            with Link("udpin:127.0.0.1:0") as tap:
                with Link(f"udpout:127.0.0.1:{tap.port}?key={key}") as signer:
                    signer.send("PING", seq=2)
                signed = tap.receive(timeout=PATIENCE_S).frame_bytes
            peer.sendall(Message("PING", seq=1).to_bytes(sysid=254, compid=191) + signed)
            assert server.receive(timeout=PATIENCE_S).seq == 2
        assert server.statistics()["in"]["drops"][0]["reason"] == "missing_signature"


def test_a_file_at_full_speed_loses_nothing_to_a_small_inbox(write_tlog):
    command = Message("COMMAND_LONG", target_system=1).to_bytes(sysid=255, compid=190)
    frames = [*attitudes(2000), command, command]
    with Link(f"file:{write_tlog(frames)}?speed=max", capacity=50) as link:
        assert [message.frame_bytes for message in link] == frames
        assert link.finished and link.dropped == 0 and link.receive() is None
        with pytest.raises(mavloom.UnsupportedError):
            link.send("PING")


def test_an_iteration_that_is_left_loses_nothing(write_tlog):
    with Link(f"file:{write_tlog(attitudes(5))}?speed=max") as link:
        assert [next(iter(link)).time_boot_ms for _ in range(5)] == list(range(5))


def test_a_file_that_changes_is_an_error_and_not_an_end(write_tlog):
    path = write_tlog(attitudes(1000))
    with Link(f"file:{path}?speed=max", capacity=50) as link:
        link.receive(timeout=PATIENCE_S)
        path.write_bytes(b"")
        with pytest.raises(mavloom.ChangedError):
            list(link)


def test_closing_ends_the_waits_of_other_threads(pair):
    server, _ = pair
    inbox = server.subscribe("PING")
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(list, server), pool.submit(list, inbox), pool.submit(server.receive)]
        server.close()
        assert [wait.result(PATIENCE_S) for wait in waits[:2]] == [[], []]
        assert isinstance(waits[2].exception(PATIENCE_S), mavloom.CancelledError)
    with pytest.raises(mavloom.CancelledError):
        server.send("PING")
    assert server.closed and inbox.closed


def test_an_iterator_or_inbox_keeps_its_link_open(pair):
    server, _ = pair
    for reader in (iter, lambda link: iter(link.subscribe())):
        link = Link(f"tcpout:127.0.0.1:{server.port}")
        link.send("HEARTBEAT")
        messages = reader(link)
        del link
        # The second heartbeat has the bytes of the first, and must not be taken for a loop.
        assert server.receive(timeout=PATIENCE_S) is not None
        server.send("PING", seq=3)
        assert next(messages).seq == 3


def test_asyncio_sends_receives_cancels_and_ends():
    async def collect(inbox):
        return [message.seq async for message in inbox]

    async def talk():
        async with AsyncLink("tcpin:127.0.0.1:0") as server:
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(server.receive(), 0.001)
            assert await server.receive(timeout=0.001) is None
            with pytest.raises(mavloom.TimedOutError):
                await anext(server.messages(timeout=0.001))
            readers = [asyncio.create_task(server.receive(timeout=PATIENCE_S)) for _ in range(2)]
            idle = asyncio.create_task(collect(server.subscribe("ATTITUDE")))
            async with AsyncLink(f"tcpout:127.0.0.1:{server.port}") as client:
                assert await client.send("PING", seq=1) and await client.send("PING", seq=2)
            assert {message.seq for message in await asyncio.gather(*readers)} == {1, 2}
        assert await idle == []

    asyncio.run(talk())


def test_an_asyncio_iterator_goes_on_after_a_wait_that_timed_out(pair):
    async def read():
        async with AsyncLink(f"tcpout:127.0.0.1:{server.port}") as link:
            messages = link.messages("PING")
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(anext(messages), 0.001)
            await link.send("HEARTBEAT")
            server.receive(timeout=PATIENCE_S)
            server.send("PING", seq=4)
            return (await anext(messages)).seq

    server, _ = pair
    assert asyncio.run(read()) == 4


def test_equal_frames_of_two_peers_are_no_loop(caplog):
    frame = Message("HEARTBEAT").to_bytes(sysid=1, compid=1)
    with (
        Link("tcpin:127.0.0.1:0") as link,
        socket.create_connection(("127.0.0.1", link.port)) as first,
        socket.create_connection(("127.0.0.1", link.port)) as second,
    ):
        for peer in first, second:
            peer.sendall(frame)
            assert link.receive(timeout=PATIENCE_S).frame_bytes == frame
        assert link.statistics()["in"]["delivered"] == 2
    assert "loop" not in caplog.text


def test_asyncio_reads_a_whole_file(write_tlog):
    async def read():
        async with AsyncLink(f"file:{write_tlog(attitudes(600))}?speed=max") as link:
            return [message.time_boot_ms async for message in link]

    assert asyncio.run(read()) == list(range(600))
