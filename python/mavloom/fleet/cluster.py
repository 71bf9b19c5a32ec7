"""Runs tasks on a Dask cluster."""

import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future

import distributed

from mavloom.errors import InputOutputError, InvalidArgumentError
from mavloom.fleet.task import Result, Task
from mavloom.fleet.workers import TASKS_PER_WORKER, Work, WorkerDiedError

_RECOUNT_AFTER_S = 5


class DaskWorkers:
    """The workers of a scheduler. Dask places the tasks, and repeats those of a lost worker."""

    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._threads: int | None = None
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except OSError as error:
            raise InputOutputError(
                f"no Dask scheduler answers at {address}: start one with `dask scheduler`"
            ) from error
        except ValueError as error:
            raise InvalidArgumentError(
                f"{address} is not a scheduler's address, such as tcp://HOST:8786"
            ) from error
        self._count_threads()

    def capacity(self) -> int:
        """See `Workers`. It follows a cluster that grows."""
        if time.monotonic() - self._counted_at > _RECOUNT_AFTER_S:
            self._count_threads()
        return (self._threads or 1) * TASKS_PER_WORKER

    def submit(self, work: Work, task: Task) -> "Future[list[Result]]":
        """See `Workers`."""
        answer: Future[list[Result]] = Future()
        # Dask would look into a dataclass for its own keys, so the task travels in a closure.
        remote = self._client.submit(lambda: work(task), key=_new_key(), pure=False)
        remote.add_done_callback(lambda done: _settle(answer, done))
        return answer

    def close(self) -> None:
        """See `Workers`."""
        self._client.close()

    def _count_threads(self) -> None:
        threads = sum(self._client.nthreads().values())
        if threads == 0 and self._threads != 0:
            self._notify("the cluster has no workers: waiting for one")
        self._threads = threads
        self._counted_at = time.monotonic()


def _new_key() -> str:
    return f"mavloom-ingest-{uuid.uuid4().hex}"


def _settle(answer: "Future[list[Result]]", remote: distributed.Future) -> None:
    try:
        answer.set_result(remote.result())
    except distributed.KilledWorker:
        answer.set_exception(WorkerDiedError("the workers that read it died"))
    except CancelledError:
        answer.set_exception(InputOutputError("the Dask scheduler was lost, or cancelled the work"))
    except Exception as error:
        answer.set_exception(error)
    finally:
        remote.release()
