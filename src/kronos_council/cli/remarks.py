"""Asking the person at the terminal for a remark, when a debate gives them the floor."""

import os
import sys
from contextlib import suppress

from kronos_council.cli import streams
from kronos_council.core.errors import BadInput
from kronos_council.core.messages import say
from kronos_council.council.request import clean_remark


def ask_for_remark(language: str) -> str | None:
    """Empty for a pass, or None if nobody is there to ask."""
    try:
        if not sys.stdin.isatty():  # it held the topic or a file
            os.dup2(os.open("CON" if sys.platform == "win32" else "/dev/tty", os.O_RDONLY), 0)
        with suppress(ImportError):
            import readline  # noqa: F401  # so that editing knows a wide character's width
        while True:
            streams.write("\n" + say("terminal.your_turn", language))
            try:
                return clean_remark(input("> "))
            except BadInput as error:
                streams.tell(error.words(language))
    except (OSError, EOFError):
        return None
