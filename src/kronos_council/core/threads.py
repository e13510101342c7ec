"""Crossing between blocking and asynchronous code without holding up Ctrl-C."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_awaited: ContextVar[Future[None]] = ContextVar("awaited")
"""In a thread that `in_thread` started: done once nobody waits for its result."""


def _start(work: Callable[[], T]) -> Future[T]:
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # A daemon, unlike an executor's thread, is not waited for at exit.
    threading.Thread(target=run, daemon=True).start()
    return outcome


async def in_thread(work: Callable[[], T]) -> T:
    """If this is cancelled, so is any `blocking` call that `work` is in or goes on to make."""
    awaited: Future[None] = Future()

    def run() -> T:
        _awaited.set(awaited)
        return work()

    try:
        return await asyncio.wrap_future(_start(run))
    finally:
        awaited.set_result(None)


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on a loop of its own, so that the caller may already be inside one."""
    started: Future[asyncio.Task[T]] = Future()

    async def run() -> T:
        started.set_result(task := asyncio.create_task(work))
        return await task

    def cancel(_: object = None) -> None:
        task = started.result()
        with suppress(RuntimeError):  # its loop has just closed
            task.get_loop().call_soon_threadsafe(task.cancel)

    outcome = _start(lambda: asyncio.run(run()))
    try:
        if awaited := _awaited.get(None):
            awaited.add_done_callback(cancel)
        return outcome.result()
    except KeyboardInterrupt:
        cancel()
        outcome.exception()
        raise
