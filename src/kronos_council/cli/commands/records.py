"""The commands over what is stored: debates, spending and the kill switch."""

import os
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.listing import write_entry
from kronos_council.cli.settings import open_council
from kronos_council.cli.words import dollars
from kronos_council.core.errors import BadInput, os_cause
from kronos_council.core.files import user_path
from kronos_council.core.messages import Message
from kronos_council.core.summaries import Allowance, ExportFormat, Forgotten, Summary
from kronos_council.core.text import did_you_mean, one_line
from kronos_council.core.threads import blocking
from kronos_council.council.archive import Archive

T = TypeVar("T")

_FORMATS: dict[str, ExportFormat] = {
    "markdown": "markdown",
    "md": "markdown",
    "json": "json",
    "html": "html",
    "htm": "html",
}
_USUAL_PAGE, _LONGEST_PAGE = 20, 100_000
_LONGEST_PAUSE = 365 * 24 * 60


def history(arguments: Arguments) -> None:
    limit = _USUAL_PAGE if arguments.limit is None else arguments.limit
    search, before = " ".join(arguments.words), arguments.before
    if not 1 <= limit <= _LONGEST_PAGE:
        raise BadInput(Message("terminal.limit_range", most=_LONGEST_PAGE))

    async def page(archive: Archive) -> list[Summary]:
        older_than = None if before is None else await archive.resolve(before)
        return await archive.history(search, before=older_than, limit=limit + 1)

    found = _consult(arguments, page)
    for summary in found[:limit]:
        if arguments.json:
            streams.write_json(summary)
        else:
            _write_summary(summary, arguments)
    if len(found) > limit:
        streams.tell(arguments.say("terminal.older", id=found[limit - 1].id))
    elif not (found or before):
        streams.tell(arguments.say("terminal.no_match" if search else "terminal.no_history"))


def export(arguments: Arguments) -> None:
    path, named = user_path(arguments.output or "-"), (arguments.format or "").strip().lower()
    if named and named not in _FORMATS:
        hint = did_you_mean(named, _FORMATS)
        raise BadInput(Message("terminal.no_format", word=named, hint=hint))
    chosen = _FORMATS.get(named or path.suffix[1:].lower(), "markdown")

    async def whole(archive: Archive) -> str:
        return await archive.export(await archive.resolve(arguments.words[0]), chosen)

    text = _consult(arguments, whole)
    if arguments.output in (None, "-"):
        streams.write_document(text)
    else:
        _write_private(path, text, arguments.force)
        streams.tell(arguments.say("terminal.written", path=path))


def forget(arguments: Arguments) -> None:
    async def erase(archive: Archive) -> Forgotten:
        return await archive.forget(await archive.resolve(arguments.words[0]))

    erased = _consult(arguments, erase)
    streams.write(arguments.say("terminal.forgotten", id=erased.id, topic=one_line(erased.topic)))
    if erased.message:
        streams.write(arguments.say(erased.message.code, **erased.message.values))


def usage(arguments: Arguments) -> None:
    spending, say = _consult(arguments, Archive.spending), arguments.say
    if arguments.json:
        streams.write_json(spending)
        return
    for title, period, cap in (
        ("terminal.today", spending.today, f" / {spending.daily_debates:,}"),
        ("terminal.month", spending.month, ""),
    ):
        parts = (
            say("terminal.spent", spent=dollars(period.spent_usd), of=dollars(period.budget_usd)),
            say("terminal.debates", count=f"{period.debates:,}{cap}"),
            say("labels.tokens", count=f"{period.input_tokens + period.output_tokens:,}"),
        )
        write_entry([(say(title), "bold")], " · ".join(parts))
    reserved = dollars(spending.today.reserved_usd)
    under_way = say("terminal.under_way", running=spending.running, reserved=reserved)
    write_entry([(say("terminal.now"), "bold")], under_way)
    if spending.paused:
        _write_pause(spending.paused_until, arguments)


def pause(arguments: Arguments) -> None:
    minutes = arguments.minutes
    if minutes is not None and (arguments.lift or not 1 <= minutes <= _LONGEST_PAUSE):
        raise BadInput(Message("terminal.minutes_range", most=_LONGEST_PAUSE))

    async def switch(archive: Archive) -> Allowance:
        await archive.pause(not arguments.lift, minutes)
        return await archive.allowance()

    # The switch needs only the store, so a mistake in the panel cannot block it.
    now = _consult(arguments, switch, panel="council")
    if now.paused:
        _write_pause(now.paused_until, arguments)
    else:
        streams.write(arguments.say("terminal.switch_off"))


def _write_pause(until: datetime | None, arguments: Arguments) -> None:
    time = until and f"{until.astimezone():%Y-%m-%d %H:%M}"
    streams.write(
        arguments.say("terminal.switch_until" if time else "terminal.switch_on", time=time)
    )


def _consult(arguments: Arguments, work: Callable[[Archive], Awaitable[T]], **settings: str) -> T:
    async def run() -> T:
        async with aclosing(open_council(arguments, **settings)) as council:
            return await work(council.archive)

    return blocking(run())


def _write_summary(summary: Summary, arguments: Arguments) -> None:
    cost, say = summary.cost_usd, arguments.say
    head = [
        (summary.id[:8] if streams.is_terminal() else summary.id, "bold"),
        (f"{summary.created.astimezone():%Y-%m-%d %H:%M}", "dim"),
        (say(f"labels.label_{summary.label}"), summary.label),
        (say("labels.cost_unknown") if cost is None else dollars(cost), "dim"),
    ]
    outcome = summary.ruling or f"({say(f'terminal.state_{summary.state}')})"
    write_entry(head, summary.topic, f"→ {outcome}" if streams.is_terminal() else outcome)


def _write_private(path: Path, text: str, force: bool) -> None:
    def private(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)

    try:
        if force and path.is_file():
            path.chmod(0o600)
        with open(path, "wb" if force else "xb", opener=private) as file:
            file.write(text.encode())
    except FileExistsError:
        raise BadInput(Message("terminal.file_exists", path=path)) from None
    except OSError as error:
        raise BadInput(Message("terminal.unwritable", path=path, cause=os_cause(error))) from None
