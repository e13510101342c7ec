"""The commands over what is stored: debates, spending and the kill switch."""

import os
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Context

from kronos_council.cli import streams
from kronos_council.cli.options import Config, DebateId, Json, argument, open_council, option
from kronos_council.core.errors import BadInput
from kronos_council.core.text import did_you_mean

if TYPE_CHECKING:
    from kronos_council.core.summaries import ExportFormat, Summary
    from kronos_council.council.archive import Archive

T = TypeVar("T")

_FORMATS: "dict[str, ExportFormat]" = {
    "markdown": "markdown",
    "md": "markdown",
    "json": "json",
    "html": "html",
    "htm": "html",
}
_LONGEST_PAGE = 100_000


def history(
    context: Context,
    search: Annotated[list[str] | None, argument("SEARCH")] = None,
    limit: Annotated[
        int, option("--limit", "-n", metavar="N", help="How many; 20 by default.")
    ] = 20,
    before: Annotated[
        str | None, option("--before", metavar="ID", help="Only debates older than this one.")
    ] = None,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """List stored debates, newest first.

    Every word of SEARCH must be in a debate's topic or ruling.
    """
    from kronos_council.cli.words import say

    if not 1 <= limit <= _LONGEST_PAGE:
        raise BadInput(f"--limit takes a number from 1 to {_LONGEST_PAGE:,}.")

    async def page(archive: "Archive") -> "list[Summary]":
        older_than = None if before is None else await archive.resolve(before)
        return await archive.history(" ".join(search or ()), before=older_than, limit=limit + 1)

    found, language = _consult(context, page)
    for summary in found[:limit]:
        if as_json:
            streams.write_json(summary)
        else:
            _write_summary(summary, language)
    if len(found) > limit:
        streams.tell(say("older", language, id=found[limit - 1].id))
    elif not (found or before):
        streams.tell(say("no_match" if search else "no_history", language))


def export(
    context: Context,
    debate_id: DebateId,
    format: Annotated[
        str | None,
        option("--format", metavar="FORMAT", help="markdown, json or html; else by FILE's ending."),
    ] = None,
    output: Annotated[
        str, option("--output", "-o", metavar="FILE", help="Write a file that only you can read.")
    ] = "-",
    force: Annotated[bool, option("--force", help="Replace FILE if it exists.")] = False,
    config: Config = None,
) -> None:
    """Write a debate as Markdown, JSON or one HTML page."""
    from kronos_council.cli.words import say
    from kronos_council.core.files import user_path

    path = user_path(output)
    if format is not None and (format := format.strip().lower()) not in _FORMATS:
        raise BadInput(f"There is no format '{format}'.{did_you_mean(format, _FORMATS)}")
    chosen = _FORMATS.get(format or path.suffix[1:].lower(), "markdown")

    async def whole(archive: "Archive") -> str:
        return await archive.export(await archive.resolve(debate_id), chosen)

    text, language = _consult(context, whole)
    if output == "-":
        streams.write_document(text)
    else:
        _write_private(path, text, force)
        streams.tell(say("written", language, path=path))


def forget(context: Context, debate_id: DebateId, config: Config = None) -> None:
    """Erase a stored debate. Its spend still counts."""
    from kronos_council.cli.words import say
    from kronos_council.core.text import one_line

    async def erase(archive: "Archive") -> "Summary":
        summary, _ = await archive.describe(await archive.resolve(debate_id))
        await archive.forget(summary.id)
        return summary

    erased, language = _consult(context, erase)
    streams.write(say("forgotten", language, id=erased.id, topic=one_line(erased.topic)))


def usage(context: Context, as_json: Json = False, config: Config = None) -> None:
    """Show what has been spent against the budgets."""
    from kronos_council.cli.listing import write_entry
    from kronos_council.cli.words import dollars, say
    from kronos_council.core.phrases import phrase

    spending, language = _consult(context, lambda archive: archive.spending())
    if as_json:
        streams.write_json(spending)
        return
    for key, period, cap in (
        ("today", spending.today, f" / {spending.daily_debates:,}"),
        ("month", spending.month, ""),
    ):
        parts = (
            say(
                "spent",
                language,
                spent=dollars(period.spent_usd),
                budget=dollars(period.budget_usd),
            ),
            say("debates", language, count=f"{period.debates:,}{cap}"),
            phrase("tokens", language, count=f"{period.input_tokens + period.output_tokens:,}"),
        )
        write_entry([(say(key, language), "bold")], " · ".join(parts))
    reserved = dollars(spending.today.reserved_usd)
    under_way = say("under_way", language, running=spending.running, reserved=reserved)
    write_entry([(say("now", language), "bold")], under_way)
    if spending.paused:
        streams.write(say("switch_on", language))


def pause(
    context: Context,
    lift: Annotated[bool, option("--lift", help="Allow live debates again.")] = False,
    config: Config = None,
) -> None:
    """The kill switch: stop and refuse all live debates.

    It holds for every process on this store, running servers too. Cases and checks go on.
    """
    from kronos_council.cli.words import say

    # The switch needs only the store, so a mistake in the panel or the language cannot block it.
    _, language = _consult(
        context, lambda archive: archive.pause(not lift), panel="council", language=""
    )
    streams.write(say("switch_off" if lift else "switch_on", language))


def _consult(
    context: Context, work: "Callable[[Archive], Awaitable[T]]", **settings: str
) -> tuple[T, str]:
    """The outcome of `work`, and the language to tell it in."""
    from kronos_council.cli.words import layout_for, reader_language
    from kronos_council.core.threads import blocking

    council = open_council(context, **settings)
    language = layout_for(reader_language(council.settings.language)).language

    async def run() -> T:
        async with aclosing(council):
            return await work(council.archive)

    return blocking(run()), language


def _write_summary(summary: "Summary", language: str) -> None:
    from kronos_council.cli.listing import write_entry
    from kronos_council.cli.words import dollars, say
    from kronos_council.core.phrases import phrase

    cost = summary.cost_usd
    head = [
        (summary.id[:8] if streams.is_terminal() else summary.id, "bold"),
        (f"{summary.created.astimezone():%Y-%m-%d %H:%M}", "dim"),
        (phrase(f"label_{summary.label}", language), summary.label),
        (phrase("cost_unknown", language) if cost is None else dollars(cost), "dim"),
    ]
    outcome = summary.ruling or f"({say(f'state_{summary.state}', language)})"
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
        raise BadInput(f"{path} exists. Choose another name, or add --force.") from None
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
