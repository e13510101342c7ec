"""A child process that cannot outlive its parent, seen from both ends.

The job goes down stdin, which keeps keys out of the process list, and the pipe then stays open:
it closes however the parent ends, and the child takes that as its order to stop. Replies come
back pickled: any `Progress`, then a result or a `KronosError`.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import Any

from kronos_council.core.errors import KronosError, ModelFailed, Stopped
from kronos_council.core.events import Progress
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line

Report = Callable[[Progress], None]
POLL_SECONDS = 0.1
_GRACE_SECONDS = 0.5


class Crashed(Exception):
    """The child ended without an answer. Its argument is the end of its log."""


def engine_failure(code: str, /, **values: object) -> ModelFailed:
    return ModelFailed(Message(code, **values), billed=False, cause="engine")


def stop_if(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise Stopped("stopped")


class Child:
    """The parent's end."""

    def __init__(self, module: str, job: object) -> None:
        if not find_spec("xllamacpp"):
            raise engine_failure("embedded.not_installed")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._replies: SimpleQueue[object] = SimpleQueue()
        self.process = subprocess.Popen(
            # -P: nothing is imported from the working folder, which may be a stranger's.
            [sys.executable, "-P", "-m", f"{__package__}.{module}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Spinning OpenMP threads are many times slower when other work shares the cores.
            env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ},
            start_new_session=True,  # the terminal's Ctrl-C is for the parent
        )
        assert self.process.stdin
        with suppress(OSError):  # a child that has already ended is reported by `answer`
            os.write(self.process.stdin.fileno(), pickle.dumps(job))
        threading.Thread(target=self._listen, daemon=True).start()

    def answer(self, report: Report, cancelled: threading.Event) -> Any:
        """Wait for the result. The child is ended if there is none."""
        try:
            while isinstance(reply := self._next_reply(cancelled), Progress):
                report(reply)
            if isinstance(reply, KronosError):
                raise reply
            return reply
        except BaseException:
            self.end()
            raise
        finally:
            self._log.close()

    def end(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_GRACE_SECONDS)
        self.process.kill()
        self.process.wait()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(None)

    def _next_reply(self, cancelled: threading.Event) -> Any:
        while True:
            stop_if(cancelled)
            with suppress(Empty):
                if reply := self._replies.get(timeout=POLL_SECONDS):
                    return reply
                status = self.process.wait()
                self._log.seek(0)
                log = self._log.read().decode(errors="replace").strip().splitlines()
                causes = [line for line in log if "error loading model" in line] or log[-1:]
                unsaid = Message("embedded.exit_status", status=status)
                raise Crashed(one_line(causes[0])[:300] if causes else unsaid)


class Parent:
    """The child's end."""

    def __init__(self) -> None:
        self.job: Any = pickle.load(sys.stdin.buffer)
        # On Windows, loading a library can hang while a thread waits on the standard input.
        self._orders = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever a library prints is log, not a reply
        self._reported_at = 0.0
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self._follow, daemon=True).start()

    def report(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.done in (0, progress.total) or now - self._reported_at >= 0.25:
            self._reported_at = now
            self._send(progress)

    def answer(self, work: Callable[[], Any]) -> None:
        try:
            self._send(work())
        except KronosError as error:
            self._send(error)

    def _send(self, reply: object) -> None:
        pickle.dump(reply, self._replies)
        self._replies.flush()

    def _follow(self) -> None:
        os.read(self._orders, 1)
        os.kill(os.getpid(), signal.SIGINT)  # unwinding removes half-written files
        time.sleep(_GRACE_SECONDS)
        os._exit(1)
