"""What a repeated command need not work out again: most of a short one is its imports."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.settings import read_settings
from kronos_council.cli.words import reader_language
from kronos_council.core.memory import keep, recall
from kronos_council.core.settings_file import settings_file

_OF_THE_TERMINAL = ("TERM", "COLOR", "COLUMNS", "LINES", "TTY_", "JUPYTER_", "UNICODE_")


def index_and_language(arguments: Arguments) -> tuple[str | None, str | None]:
    """These two settings, from all that the settings are read from."""
    file, _ = settings_file(arguments.config)
    written = None
    with suppress(OSError):
        written = file.read_bytes() if file.is_file() else file.exists()
    variables = sorted(pair for pair in os.environ.items() if pair[0].upper().startswith("KRONOS_"))
    key = "settings", file, written, variables, arguments.index_url, arguments.language
    if (found := recall(*key)) is None:
        settings = read_settings(arguments)
        found = settings.index_url, settings.language
        if written is not True and "@" not in (settings.index_url or ""):  # no pipe, no password
            keep(found, *key)
    index_url, language = found
    arguments.reader = reader_language(language, arguments.reader)
    return index_url, language


def shown_again(verdict: str, arguments: Arguments) -> int | None:
    """Write what was written of this verdict before, to such a terminal, and give the status."""
    output, status = recall(*_look(verdict, arguments)) or (None, None)
    if output is not None:
        streams.write_styled(output)
    return status


def show_and_keep(verdict: str, arguments: Arguments, show: Callable[[], int]) -> int:
    with redirect_stdout(_Copy()) as copy:
        status = show()
    streams.write_styled(copy.getvalue())
    keep((copy.getvalue(), status), *_look(verdict, arguments))
    return status


def _look(verdict: str, arguments: Arguments) -> tuple[object, ...]:
    sizes = []
    for stream in range(3):
        with suppress(OSError):
            sizes.append(tuple(os.get_terminal_size(stream)))
    variables = sorted(p for p in os.environ.items() if any(w in p[0] for w in _OF_THE_TERMINAL))
    return (
        "shown",
        verdict,
        arguments.json,
        sys.stdout.isatty(),
        sys.stdout.encoding,
        sizes,
        variables,
    )


class _Copy(io.StringIO):
    """Passes for standard output, so that what it is given is styled for that."""

    def __init__(self) -> None:
        super().__init__()
        self._real = sys.stdout

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._real.encoding

    def isatty(self) -> bool:
        return self._real.isatty()
