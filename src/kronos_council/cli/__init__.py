"""The `kronos` command. Only the module of the command that runs is imported."""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from kronos_council.cli import streams
from kronos_council.cli.arguments import COMMANDS, Arguments, help_text
from kronos_council.core.errors import KronosError, Stopped
from kronos_council.core.messages import Message

_DEBATES = ("ask", "resume")


def main(line: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # Imports make many objects and little garbage; at the default, collecting slows them.
    gc.set_threshold(200_000)
    # Pydantic would search every installed package for plugins, and show them our keys.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    streams.prepare()
    arguments = Arguments(list(sys.argv[1:] if line is None else line))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run(arguments)
    except (KeyboardInterrupt, BrokenPipeError):
        error: KronosError = Stopped("interrupted")
    except KronosError as failure:
        error = failure
    except Exception as failure:
        error = _unexpected(failure)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # during the exit it would be a traceback
        gc.freeze()  # spares the exit a last collection
    _report(error, arguments)
    return error.exit_status


def _run(arguments: Arguments) -> int:
    arguments.parse()
    name = arguments.command
    if not name and arguments.version:
        from kronos_council import __version__

        streams.write(f"kronos {__version__}")
    elif not name or arguments.help:
        streams.write(help_text(name, arguments.reader))
    else:
        with _signals_put_off():
            if name in _DEBATES and (sys.stderr.isatty() or not arguments.json):
                streams.tell("⏳ Kronos Council")  # a sign of life, before the heavy imports
            if name in _DEBATES:
                _import_the_client_meanwhile()
            module = import_module(f"kronos_council.cli.commands.{COMMANDS[name].module}")
        return getattr(module, name)(arguments) or 0
    return 0


@contextmanager
def _signals_put_off() -> Iterator[None]:
    """An interrupt in mid-import can be swallowed, or come out as some other error."""
    came: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    before = {n: signal.signal(n, lambda number, _: came.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if came:
        signal.raise_signal(came[0])


def _import_the_client_meanwhile() -> None:
    """Half of aiohttp's import is OpenSSL reading certificates, which another core can do."""
    import asyncio  # noqa: F401  # first, since two threads must not enter its circular imports
    from threading import Thread

    Thread(target=import_module, args=["aiohttp"]).start()


def _unexpected(failure: Exception) -> KronosError:
    """Name the place, and not the message, which may hold a key."""
    from traceback import extract_tb

    frames = extract_tb(failure.__traceback__)
    ours = [frame for frame in frames if "kronos_council" in frame.filename][-1]
    place = f"{ours.filename.rpartition('kronos_council')[2][1:]}:{ours.lineno}"
    return KronosError(Message("terminal.unexpected", kind=type(failure).__name__, place=place))


def _report(error: KronosError, arguments: Arguments) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if not isinstance(error, Stopped):
        streams.tell(f"kronos: {error.words(arguments.reader)}")
    if arguments.json:
        from kronos_council.council.adjournment import adjournment

        ending = adjournment(error, arguments.reader)
        if isinstance(error, Stopped) and arguments.command not in _DEBATES:
            reason = arguments.say("terminal.interrupted")
            ending = ending.model_copy(update={"reason": reason, "public_reason": reason})
        with suppress(KronosError):  # the reader has left
            streams.write_json(ending)
