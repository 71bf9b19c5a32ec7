"""Runs tasks on this machine's cores."""

import contextlib
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from mavloom.fleet.task import Result, Task

Work = Callable[["Task"], list["Result"]]

# The second task of each worker waits, so that no worker does.
TASKS_PER_WORKER = 2

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from mavloom.fleet.workers import serve; serve()"


class WorkerDiedError(Exception):
    """A process ended while it ran a task."""


class Workers(Protocol):
    """Something that runs tasks side by side."""

    def capacity(self) -> int:
        """How many tasks should be under way."""

    def submit(self, work: Work, task: "Task") -> "Future[list[Result]]":
        """Starts a task. Its future may raise `WorkerDiedError`."""

    def close(self) -> None:
        """Abandons the tasks that are under way."""


def count_cores() -> int:
    """The cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalWorkers:
    """Child processes, each joined to this one by pipes of its own.

    `ProcessPoolExecutor` shares one pipe among its workers. It waits for ever if one is killed
    while it writes, cannot say which task killed it, and leaves workers behind if it is killed.
    """

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def capacity(self) -> int:
        """See `Workers`."""
        return self._jobs * TASKS_PER_WORKER

    def submit(self, work: Work, task: "Task") -> "Future[list[Result]]":
        """See `Workers`."""
        return self._threads.submit(self._run, work, task)

    def close(self) -> None:
        """See `Workers`."""
        with self._lock:
            self._is_closed = True
            for process in self._running:
                process.terminate()
        self._threads.shutdown(cancel_futures=True)
        for process in list(self._running):
            self._end(process)

    def _run(self, work: Work, task: "Task") -> "list[Result]":
        process = self._take_idle() or self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((work, task), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            answer: list[Result] | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise WorkerDiedError(_describe_end(self._end(process))) from None
        self._idle.put(process)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _take_idle(self) -> "subprocess.Popen[bytes] | None":
        with contextlib.suppress(queue.Empty):
            # The next task is not to be blamed for a process that died while it waited.
            while (process := self._idle.get_nowait()).poll() is not None:
                self._end(process)
            return process
        return None

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._is_closed:
                raise WorkerDiedError("the run was stopped")
            # In a session of its own, a worker does not get the terminal's Ctrl-C.
            process = subprocess.Popen(
                [sys.executable, "-c", _SERVE, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            )
            self._running.add(process)
        return process

    def _end(self, process: "subprocess.Popen[bytes]") -> int:
        # Leaving the block closes its pipes, and waits for it.
        with contextlib.suppress(OSError), process:
            pass
        with self._lock:
            self._running.discard(process)
        return process.wait()


def _describe_end(status: int) -> str:
    if status >= 0:
        return f"the process that read it ended with the status {status}"
    hint = ", perhaps for lack of memory" if -status == signal.SIGKILL else ""
    return f"the process that read it died: {signal.strsignal(-status)}{hint}"


def serve() -> None:
    """A local worker's life. It ends when the process that started it does."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever a library prints must not get among the answers.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # A report's JSON has thousands of objects and no cycles, which makes collections useless.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Exiting by an exception lets a task delete its download.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with contextlib.suppress(EOFError, pickle.UnpicklingError, BrokenPipeError, SystemExit):
        while True:
            work, task = pickle.load(sys.stdin.buffer)
            try:
                answer = work(task)
            except Exception as error:
                answer = error
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    os._exit(0)
