"""The commands that put a debate on the screen."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Context

from kronos_council.cli import streams
from kronos_council.cli.options import (
    BaseUrl,
    ChairModel,
    Config,
    DebateId,
    Fast,
    IndexUrl,
    Json,
    Language,
    Model,
    argument,
    config_file,
    open_council,
    option,
)
from kronos_council.core.errors import BadInput

if TYPE_CHECKING:
    from kronos_council.cli.feed import Source
    from kronos_council.council.attachments import File
    from kronos_council.council.budget import Estimate
    from kronos_council.council.request import Options

_MOST_TOPIC_BYTES = 100_000  # far over the door's limit, which gives the better message


def ask(
    context: Context,
    topic: Annotated[list[str] | None, argument("TOPIC")] = None,
    model: Model = None,
    chair_model: ChairModel = None,
    base_url: BaseUrl = None,
    rounds: Annotated[
        int | None, option("--rounds", metavar="N", help="How many rounds, from 1 to 10.")
    ] = None,
    order: Annotated[
        str | None, option("--order", metavar="ORDER", help="in-turn or overlap.")
    ] = None,
    language: Language = None,
    panel: Annotated[
        str | None, option("--panel", metavar="PANEL", help="A panel's name, or its .toml file.")
    ] = None,
    files: Annotated[
        list[str] | None,
        option("--file", "-f", metavar="FILE", help="Attach a file, or '-'. Repeatable."),
    ] = None,
    packages: Annotated[
        list[str] | None,
        option("--package", metavar="NAME", help="Check what is said of a package. Repeatable."),
    ] = None,
    index_url: IndexUrl = None,
    follow_up: Annotated[
        str | None, option("--follow-up", metavar="ID", help="Go on from an earlier verdict.")
    ] = None,
    dry_run: Annotated[
        bool, option("--dry-run", help="Show the worst-case cost, and spend nothing.")
    ] = False,
    no_store: Annotated[
        bool, option("--no-store", help="Keep no record. The spend still counts.")
    ] = False,
    fast: Fast = False,
    as_json: Json = False,
    config: Config = None,
) -> int:
    """Hold a debate. Its verdict is a model's, so unverified.

    TOPIC is a question, a choice or a term; left out or '-', it is read from standard input.
    In a terminal, space pauses, n shows the next bubble and v jumps to the verdict.
    """
    words, paths = topic or ["-"], files or []
    if [words == ["-"], *(path == "-" for path in paths)].count(True) > 1:
        raise BadInput("Standard input can be read once. With --file -, give the topic in quotes.")
    subject = _topic(words)
    council = open_council(
        context,
        model=model,
        chair_model=chair_model,
        base_url=base_url,
        rounds=rounds,
        order=order,
        language=language,
        panel=panel,
        index_url=index_url,
        store=False if no_store else None,
    )
    from kronos_council.cli.watch import watch
    from kronos_council.core.threads import blocking

    options: Options = {
        "files": [_attachment(path) for path in paths],
        "packages": packages or (),
        "follow_up": None if follow_up is None else blocking(council.archive.resolve(follow_up)),
        "watched": streams.is_terminal() and not (fast or as_json),
    }
    if dry_run:
        return _show_estimate(blocking(council.estimate(subject, **options)), as_json)
    return watch(
        council,
        lambda: council.start(subject, **options),
        as_json=as_json,
        fast=fast,
        stored=council.settings.store,
        resume_with=_to_repeat(context),
    )


def show(
    context: Context,
    debate_id: DebateId,
    fast: Fast = False,
    as_json: Json = False,
    config: Config = None,
) -> int:
    """Replay a stored debate, or watch one that is running."""
    from kronos_council.cli.watch import watch

    council = open_council(context)

    async def follow() -> "Source":
        return council.archive.follow(await council.archive.resolve(debate_id))

    return watch(council, follow, as_json=as_json, fast=fast)


def resume(
    context: Context,
    debate_id: DebateId,
    chair_model: ChairModel = None,
    base_url: BaseUrl = None,
    fast: Fast = False,
    as_json: Json = False,
    config: Config = None,
) -> int:
    """Go on with an adjourned debate, paying only for what it lacks."""
    from kronos_council.cli.watch import watch
    from kronos_council.core.threads import blocking

    council = open_council(context, base_url=base_url)
    whole_id = blocking(council.archive.resolve(debate_id))
    return watch(
        council,
        lambda: council.start_again(whole_id, chair_model=chair_model),
        as_json=as_json,
        fast=fast,
        already_seen=len(blocking(council.archive.load(whole_id)).events),
        resume_with=_to_repeat(context),
    )


def _to_repeat(context: Context) -> str:
    """The flags that `resume` needs again: one finds the record, and a key follows the other."""
    flags = {"--config": config_file(context), "--base-url": context.params["base_url"]}
    return "".join(f" {flag} {shlex.quote(value)}" for flag, value in flags.items() if value)


def _topic(words: list[str]) -> str:
    try:
        if words != ["-"]:
            return " ".join(words).encode().decode()  # fails on bytes that the locale left unread
        if sys.stdin.isatty():
            end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
            streams.tell(f"What shall the council debate? End with {end} on a line of its own.")
        return streams.read(_MOST_TOPIC_BYTES, "a topic").decode("utf-8-sig")
    except UnicodeError:
        raise BadInput("The topic is not UTF-8 text. Save it as UTF-8, or set LANG.") from None


def _attachment(path: str) -> "File":
    from kronos_council.council.attachments import MAX_FILE_BYTES, Upload

    return Upload("stdin", streams.read(MAX_FILE_BYTES, "a file")) if path == "-" else path


def _show_estimate(estimate: "Estimate", as_json: bool) -> int:
    from kronos_council.cli.words import dollars
    from kronos_council.core.events import Adjourned

    done = "A dry run: nothing was spent."
    if as_json:
        streams.write_json(estimate, type="estimate")
        streams.write_json(Adjourned(code="dry_run", reason=done, public_reason=done))
        return 0
    streams.write(f"Worst case: {dollars(estimate.worst_usd)}")
    streams.write(f"{estimate.calls} calls, {estimate.debate_tokens:,} tokens at most")
    for speaker, model in estimate.models.items():
        streams.write(f"  {speaker}: {model}")
    if not estimate.priced:
        streams.write("A model has no known price, so it counts at a high stand-in. Set `prices`.")
    streams.write(done)
    return 0
