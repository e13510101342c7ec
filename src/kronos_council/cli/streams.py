"""Standard input, output and error, whatever is at their other ends."""

import codecs
import io
import json
import os
import stat
import sys
import unicodedata
from typing import TYPE_CHECKING

from kronos_council.core.errors import BadInput, KronosError, Stopped, os_cause
from kronos_council.core.messages import Message
from kronos_council.core.text import printable

if TYPE_CHECKING:
    from pydantic import BaseModel


def _without_symbols(error: UnicodeError) -> tuple[str, int]:
    """Leave out an emoji that the encoding lacks: "? verified" would read as a doubt."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "?" * sum(unicodedata.category(c) not in ("So", "Mn") for c in lacking), error.end


def prepare() -> None:
    codecs.register_error("kronos", _without_symbols)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, as by 2>&-
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="kronos")


def can_show(text: str) -> bool:
    encoding = sys.stdout.encoding
    return text.encode(encoding, "ignore").decode(encoding) == text


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def write(text: str = "", end: str = "\n") -> None:
    """Write to standard output at once. A reader that has left, as `head` does, interrupts."""
    write_styled(printable(text) + end)


def write_styled(text: str) -> None:
    """The same, for text whose escapes are our own."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        # Python would try the write again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise Stopped("interrupted") from None
        raise KronosError(Message("terminal.output_failed", cause=os_cause(error))) from None


def write_document(text: str) -> None:
    """An export is UTF-8, whatever the console is."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write(text, end="")


def write_json(value: "BaseModel", **tags: str) -> None:
    """One line. It is escaped to ASCII if it holds anything that might not arrive whole."""
    fields = tags | value.model_dump(mode="json")
    line = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    is_utf8 = codecs.lookup(sys.stdout.encoding).name == "utf-8"
    write(line if is_utf8 and line.isprintable() else json.dumps(fields, separators=(",", ":")))


def tell(text: str) -> None:
    """Write to standard error, where whatever is not the result goes."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def is_fed() -> bool:
    """Whether standard input is a pipe or a file with something in it. It reads nothing."""
    try:
        found = os.fstat(sys.stdin.fileno())
    except OSError:
        return False
    is_pipe = stat.S_ISFIFO(found.st_mode) or stat.S_ISSOCK(found.st_mode)  # Node's are sockets
    return is_pipe or (stat.S_ISREG(found.st_mode) and found.st_size > 0)


def has_waiting() -> bool:
    """Whether anything has arrived there by now. It reads nothing, and waits for nothing."""
    if not is_fed():
        return False
    if sys.platform == "win32":  # It cannot be asked so, and a doubt must not pass for "no".
        return True
    from fcntl import ioctl
    from termios import FIONREAD

    return any(ioctl(sys.stdin, FIONREAD, bytes(4)))


def read(limit: int) -> bytes:
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise BadInput(Message("terminal.stdin_too_large", limit=limit))
    return data
