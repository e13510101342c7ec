"""The commands whose verdicts are read from published source, with no model."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from kronos_council.cli import repeats, streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.words import readable
from kronos_council.core.errors import BadInput, os_cause
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line

if TYPE_CHECKING:
    from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict

    FromSources = VerifiedVerdict | InconclusiveVerdict

NOT_CURRENT = 1
MAX_PIPED_BYTES = 50_000_000
_SECONDS_OF_SILENCE = 1
_SECONDS_BETWEEN_LINES = 5
_SECONDS_BETWEEN_REDRAWS = 0.2


def check(arguments: Arguments) -> int:
    from kronos_council.council.past_checks import past_check

    index_url, language = _index_and_language(arguments)
    if not arguments.history:
        earlier = past_check(*arguments.words, index_url=index_url, language=language)
        if earlier and (exit_status := repeats.shown_again(earlier, arguments)) is not None:
            return exit_status
    from kronos_council.core.cores import is_a_command
    from kronos_council.council import checks

    is_a_command.set(True)
    with closing(_Status(arguments)) as status:
        verdict = checks.check(
            *arguments.words,
            index_url=index_url,
            language=language,
            notify=status.tell,
            history=arguments.history,
        )

    def show() -> int:
        _show(verdict, arguments, language)
        return 0 if all(found.status == "current" for found in verdict.findings) else NOT_CURRENT

    return repeats.show_and_keep(verdict.model_dump_json(), arguments, show)


def scan(arguments: Arguments) -> int:
    from kronos_council.core.cores import is_a_command
    from kronos_council.council import scans

    is_a_command.set(True)
    index_url, language = _index_and_language(arguments)
    paths = [word for word in arguments.words if word != "-"]
    piped = streams.read(MAX_PIPED_BYTES) if "-" in arguments.words else None
    if not arguments.words and streams.is_fed():
        piped = _unasked_input(arguments)
    with closing(_Status(arguments)) as status:
        verdict = scans.scan(
            *paths,
            packages=arguments.package,
            upgrade=arguments.upgrade,
            diff=piped,
            index_url=index_url,
            language=language,
            notify=status.tell,
            progress=status.count,
        )
    if arguments.sarif is not None:
        _write_sarif(verdict, arguments.sarif, language)
    _show(verdict, arguments, language)
    return NOT_CURRENT if any(found.status != "unknown" for found in verdict.findings) else 0


def _unasked_input(arguments: Arguments) -> bytes | None:
    """A CI runner's input is a pipe too, which may be empty or never end."""
    from threading import Timer

    reminder = Timer(_SECONDS_OF_SILENCE, streams.tell, [arguments.say("terminal.scan_waits")])
    reminder.start()
    try:
        piped = streams.read(MAX_PIPED_BYTES)
    finally:
        reminder.cancel()
        reminder.join()
    if not piped:
        streams.tell(arguments.say("terminal.scan_empty_input"))
    return piped or None


def _index_and_language(arguments: Arguments) -> tuple[str | None, str]:
    index_url, chosen = repeats.index_and_language(arguments)
    # What a script reads does not change with the locale.
    spoken = arguments.reader if _is_for_a_person(arguments) else "en"
    return index_url, parse_language(chosen or spoken)


def _is_for_a_person(arguments: Arguments) -> bool:
    return streams.is_terminal() and not arguments.json


def _show(verdict: "FromSources", arguments: Arguments, language: str) -> None:
    if arguments.json:
        for event in (*verdict.findings, verdict):
            streams.write_json(event)
        return
    from kronos_council.core.layout import Layout

    if _is_for_a_person(arguments):
        from kronos_council.cli.paint import Painter

        Painter(Layout(readable(language))).put_verdict(verdict)
    else:
        from kronos_council.cli.plain import write_blocks

        write_blocks(Layout(readable(language)).blocks(verdict))


def _write_sarif(verdict: "FromSources", path: str, language: str) -> None:
    from kronos_council import __version__
    from kronos_council.core.sarif import sarif

    try:
        Path(path).expanduser().write_text(
            json.dumps(sarif(verdict, language, __version__), indent=1)
        )
    except OSError as error:
        raise BadInput(Message("scan.cannot_write", path=path, cause=os_cause(error))) from None


class _Status:
    """On a terminal, one line that is redrawn and then wiped. Elsewhere, a line now and then."""

    def __init__(self, arguments: Arguments) -> None:
        self._say: Callable[..., str] = arguments.say
        self._redraws = sys.stderr.isatty() and streams.is_terminal()
        self._last, self._is_drawn = time.monotonic(), False

    def tell(self, text: str) -> None:
        self._last = time.monotonic()
        if self._redraws:
            self._draw(text)
        else:
            streams.tell(text)

    def count(self, done: int, total: int) -> None:
        pause = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LINES
        if time.monotonic() - self._last > pause:
            self.tell(self._say("scan.progress", done=done, total=total))

    def close(self) -> None:
        if self._is_drawn:
            self._draw("")

    def _draw(self, text: str) -> None:
        self._is_drawn = True
        # Wrapping is off meanwhile, so that a long line stays one line.
        print(f"\r\x1b[K\x1b[?7l{one_line(text)}\x1b[?7h", end="", file=sys.stderr, flush=True)
