"""The engines that this process runs: one for each model, shared by all its debates."""

import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path

from kronos_council.core.events import Progress
from kronos_council.core.messages import Message
from kronos_council.models.embedded.child import (
    POLL_SECONDS,
    Child,
    Crashed,
    Report,
    engine_failure,
    stop_if,
)
from kronos_council.models.embedded.weights import Weights, fetch

_CONTEXT_STEP = 2048


@dataclass(frozen=True, slots=True)
class Engine:
    url: str
    key: str = field(repr=False)
    pid: int
    context_tokens: int


@dataclass(slots=True)
class _Engines:
    lock: threading.Lock = field(default_factory=threading.Lock)
    running: list[tuple[Engine, Child]] = field(default_factory=list)
    """Smallest first. An outgrown one may be mid-debate, so it stays, and unloads once idle."""


_by_model: dict[str, _Engines] = {}


def start(
    weights: Weights, context_tokens: int, report: Report, cancelled: threading.Event
) -> Engine:
    """Return a running engine with room for `context_tokens`, or all that the model allows.

    Raise `Stopped` soon after `cancelled` is set.
    """
    engines = _by_model.setdefault(weights.spec, _Engines())
    while not engines.lock.acquire(timeout=POLL_SECONDS):
        stop_if(cancelled)
    try:
        for _, child in engines.running:
            if child.process.poll() is not None:
                child.end()
        engines.running = [pair for pair in engines.running if pair[1].process.returncode is None]
        largest = engines.running[-1][0].context_tokens if engines.running else 0
        if largest < min(max(context_tokens, 1), weights.context_tokens):
            # Doubling bounds how many engines can be outgrown.
            size = max(-(-context_tokens // _CONTEXT_STEP) * _CONTEXT_STEP, 2 * largest)
            size = min(max(size, _CONTEXT_STEP), weights.context_tokens)
            path = fetch(weights, report, cancelled)
            engines.running.append(_launch(path, size, report, cancelled))
        return engines.running[-1][0]
    finally:
        engines.lock.release()


def try_engine() -> None:
    """Raise `ModelFailed` if llama.cpp does not load on this machine."""
    child = Child("serve", None)
    try:
        child.answer(lambda _: None, threading.Event())
    except Crashed as crash:
        values = {"reason": crash.args[0], "advice": Message("embedded.reinstall")}
        raise engine_failure("embedded.cannot_run", **values) from None
    finally:
        child.end()


def _launch(
    path: Path, context_tokens: int, report: Report, cancelled: threading.Event
) -> tuple[Engine, Child]:
    report(Progress(step="load"))
    key = secrets.token_urlsafe()
    child = Child("serve", {"path": str(path), "key": key, "context_tokens": context_tokens})
    try:
        address = child.answer(report, cancelled)
    except Crashed as crash:
        values = {"path": path.resolve(), "reason": crash.args[0]}
        raise engine_failure("embedded.cannot_load", **values) from None
    return Engine(f"{address}/v1", key, child.process.pid, context_tokens), child
