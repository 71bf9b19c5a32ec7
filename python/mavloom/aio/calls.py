"""Awaiting a method of the blocking drone, which runs meanwhile on a thread of its own."""

import concurrent.futures
import contextlib
import functools
import threading
import weakref
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from mavloom import _core
from mavloom.drone.caller import Caller, caller_ids, this_thread
from mavloom.errors import CancelledError

if TYPE_CHECKING:
    import asyncio

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Blocking = TypeVar("_Blocking")

_task_ids: "weakref.WeakKeyDictionary[object, int]" = weakref.WeakKeyDictionary()


class Awaiting(Generic[_Blocking]):
    """The asyncio form of a blocking object."""

    def __init__(self, blocking: _Blocking) -> None:
        self._blocking = blocking

    def __repr__(self) -> str:
        _, _, rest = repr(self._blocking).partition(type(self._blocking).__name__)
        return f"<mavloom.aio.{type(self).__name__}{rest}"


def awaited(
    method: Callable[Concatenate[Any, _Arguments], _Result],
) -> Callable[Concatenate[Awaiting[Any], _Arguments], Coroutine[Any, Any, _Result]]:
    """Makes a method of `Awaiting` with the arguments, result and docstring of a blocking one."""

    def begin(
        self: Awaiting[Any], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Coroutine[Any, Any, _Result]:
        coroutine = in_thread(functools.partial(method, self._blocking, *args, **kwargs))
        # Python names the coroutine when it warns that `await` was forgotten.
        coroutine.__qualname__ = method.__name__
        return coroutine

    functools.update_wrapper(begin, method)
    return begin


def in_thread(function: Callable[[], _Result]) -> Coroutine[Any, Any, _Result]:
    """Runs a blocking function for the present task, whose cancellation cancels its calls.

    The task is noted now and not when it is awaited, since `asyncio.wait_for` may await it in
    another, where a wait would not keep this task's setpoint alive.
    """
    import asyncio  # It would slow the import of mavloom.

    try:
        task = asyncio.current_task()
    except RuntimeError:
        task = None
    return _run_for(task, function)


async def _run_for(task: object, function: Callable[[], _Result]) -> _Result:
    import asyncio

    loop = asyncio.get_running_loop()
    caller = _TaskCaller(task or asyncio.current_task(), loop)
    ended = asyncio.Event()
    outcome: concurrent.futures.Future[_Result] = concurrent.futures.Future()

    def work() -> None:
        this_thread.caller = caller
        _settle(outcome, function)
        with contextlib.suppress(RuntimeError):  # The loop has been closed.
            loop.call_soon_threadsafe(ended.set)

    try:
        # A pool would let long waits hold up a landing, and would hold up the interpreter's exit.
        threading.Thread(target=work, name="mavloom call", daemon=True).start()
        await ended.wait()
    except BaseException:
        caller.cancel()
        raise
    return outcome.result()


def _settle(future: concurrent.futures.Future[_Result], function: Callable[[], _Result]) -> None:
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


class _TaskCaller(Caller):
    def __init__(self, task: object, loop: "asyncio.AbstractEventLoop") -> None:
        super().__init__(_task_ids.setdefault(task, next(caller_ids)))
        self._loop = loop
        self._call: _core.DroneCall | None = None
        self._cancelled: concurrent.futures.Future[Any] = concurrent.futures.Future()

    def cancel(self) -> None:
        self._cancelled.set_result(None)
        if self._call is not None:
            self._call.cancel()

    def watch(self, call: _core.DroneCall) -> None:
        # In this order, either `cancel` finds the call, or the check below finds the cancellation.
        self._call = call
        self._refuse_if_cancelled()

    def call_back(self, function: Callable[[], _Result]) -> _Result:
        answer: concurrent.futures.Future[_Result] = concurrent.futures.Future()

        def on_loop() -> None:
            if not self._cancelled.done():
                _settle(answer, functools.partial(Caller.call_back, self, function))

        self._loop.call_soon_threadsafe(on_loop)
        concurrent.futures.wait([answer, self._cancelled], return_when="FIRST_COMPLETED")
        self._refuse_if_cancelled()
        return answer.result()

    def _refuse_if_cancelled(self) -> None:
        if self._cancelled.done():
            raise CancelledError("the task was cancelled")
