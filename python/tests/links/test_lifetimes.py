"""Each program runs in a process of its own, which must end cleanly and say nothing."""

import signal
import subprocess
import sys

import pytest

PATIENCE_S = 60
BUSY = """
import asyncio, gc, itertools, os, threading, mavloom
def open_all():
    simulator = mavloom.Simulator(speed=20)
    router = mavloom.Router(simulator.link, "tcpin:127.0.0.1:0?name=out")
    link = mavloom.Link(f"tcpout:127.0.0.1:{router.ports['out']}")
    messages = iter(link)
    next(messages)
    return [simulator, router, link, link.subscribe(), messages]
"""
PROGRAMS = {
    "left open": "everything = open_all()",
    "daemon threads at work": """
simulator, router, link, inbox, messages = open_all()
def repeat(task):
    while True:
        task()
tasks = [link.receive, lambda: list(inbox), lambda: link.send("PING"), router.statistics,
         lambda: simulator.armed]
for task in tasks:
    threading.Thread(target=repeat, args=[task], daemon=True).start()
link.receive()
""",
    "used by an exit handler": """
import atexit
atexit.register(lambda: (link.receive(), link.close(), router.statistics()))
simulator, router, link, inbox, messages = open_all()
""",
    "closed in any order": """
for order in itertools.permutations(range(3)):
    everything = open_all()
    reader = threading.Thread(target=list, args=[everything[3]])
    reader.start()
    for index in order:
        everything[index].close()
    reader.join()
    assert list(everything[4]) == []
""",
    "collected in any order": """
descriptors = len(os.listdir("/proc/self/fd"))
for order in list(itertools.permutations(range(5)))[::17]:
    everything = open_all()
    message = next(everything[4])
    everything[order[0] % 3].cycle = everything[order[0] % 3]
    for index in order:
        everything[index] = None
    gc.collect()
    assert message.to_dict()
for thread in threading.enumerate()[1:]:
    thread.join()
assert len(os.listdir("/proc/self/fd")) == descriptors
""",
    "forked": """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
simulator, router, link, inbox, messages = open_all()
if os.fork() == 0:
    for task in (router.statistics, link.receive, lambda: list(messages)):
        try:
            task()
            os._exit(1)
        except mavloom.UnsupportedError:
            pass
else:
    assert os.wait()[1] == 0
    assert link.subscribe().receive(timeout=30) is not None
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_ends_cleanly(name):
    # The router warns when the simulator goes first, as it should.
    quiet = "import logging; logging.getLogger('mavloom').addHandler(logging.NullHandler())\n"
    command = [sys.executable, "-X", "dev", "-c", quiet + BUSY + PROGRAMS[name]]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_ctrl_c_ends_every_wait():
    program = """
import asyncio, signal, threading, mavloom
signal.signal(signal.SIGINT, signal.default_int_handler)
link, router = mavloom.Link("udpin:127.0.0.1:0"), mavloom.Router()
# Another thread takes the signal, so it interrupts no system call, as if it came just before one.
threading.Thread(target=threading.Event().wait, daemon=True).start()
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
async def listen():
    async with mavloom.AsyncLink("udpin:127.0.0.1:0") as link:
        print("waiting", flush=True)
        await link.receive()
for wait in (link.receive, lambda: list(link), router.wait, None):
    try:
        if wait is None:
            asyncio.run(listen())
        print("waiting", flush=True)
        wait()
    except KeyboardInterrupt:
        pass
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as child:
        try:
            for _ in range(4):
                assert child.stdout.readline() == b"waiting\n"
                child.send_signal(signal.SIGINT)
            assert child.wait(PATIENCE_S) == 0
        finally:
            child.kill()
