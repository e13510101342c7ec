"""The `kronos` command. Each command imports what it needs only once it runs."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from kronos_council.cli import streams
from kronos_council.core.errors import KronosError, Stopped


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # Imports make many objects and little garbage; at the default, collecting slows them.
    gc.set_threshold(200_000)
    # Pydantic would search every installed package for plugins, and show them our keys.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    streams.prepare()
    options = arguments[: [*arguments, "--"].index("--")]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _announce(options)
        from kronos_council.cli.app import run

        return run(arguments)
    except (KeyboardInterrupt, BrokenPipeError):
        error: KronosError = Stopped("interrupted")
    except KronosError as failure:
        error = failure
    except Exception as failure:
        error = _unexpected(failure)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # during the exit it would be a traceback
        gc.freeze()  # spares the exit a last collection
    _report(error, as_json="--json" in options)
    return error.exit_status


def _announce(options: list[str]) -> None:
    """A debate gives a sign of life at once: even parsing the options takes heavy imports."""
    command = options[2:3] if options[:1] == ["--config"] else options[:1]
    is_quiet = {"-h", "--help"} & {*options} or ("--json" in options and not sys.stderr.isatty())
    if command in (["ask"], ["resume"]) and not is_quiet:
        streams.tell("⏳ Kronos Council")


def _unexpected(failure: Exception) -> KronosError:
    """Name the place, and not the message, which may hold a key."""
    from traceback import extract_tb

    frames = extract_tb(failure.__traceback__)
    ours = [frame for frame in frames if "kronos_council" in frame.filename][-1]
    place = f"{ours.filename.rpartition('kronos_council')[2][1:]}:{ours.lineno}"
    return KronosError(
        f"An unexpected {type(failure).__name__} at {place}. Run `kronos doctor`;"
        " if it finds nothing wrong, this is a bug to report."
    )


def _report(error: KronosError, as_json: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if not isinstance(error, Stopped):
        streams.tell(f"kronos: {error}")
    if as_json:
        from kronos_council.council.adjournment import adjournment

        with suppress(KronosError):  # the reader has left
            streams.write_json(adjournment(error))
