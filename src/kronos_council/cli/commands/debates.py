"""The commands that put a debate on the screen."""

import sys
from functools import partial
from glob import glob

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.event_thread import Source
from kronos_council.cli.settings import open_council
from kronos_council.cli.watch import watch
from kronos_council.cli.words import dollars
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Adjourned
from kronos_council.core.files import user_path
from kronos_council.core.messages import Message
from kronos_council.core.threads import blocking
from kronos_council.council.attachments import MAX_FILE_BYTES, File, Upload
from kronos_council.council.budget import Estimate
from kronos_council.council.request import Options

_MOST_TOPIC_BYTES = 100_000  # far over the council's own limit, which gives the better message


def ask(arguments: Arguments) -> int:
    words, paths = arguments.words or ["-"], arguments.file
    if [words == ["-"], *(path == "-" for path in paths)].count(True) > 1:
        raise BadInput(Message("terminal.stdin_twice"))
    ignores_stdin = "-" not in (*words, *paths) and "/dev/stdin" not in paths and streams.is_fed()
    if ignores_stdin:
        # Beside a file, an idle pipe is only how many CI runners start a step.
        if arguments.fail_on and (not paths or streams.has_waiting()):
            raise BadInput(Message("terminal.fail_on_unread"))
        streams.tell(arguments.say("terminal.stdin_unread"))
    council = open_council(arguments, store=False if arguments.no_store else None)
    topic, earlier = _topic(words, arguments), arguments.follow_up
    options: Options = {
        "files": [file for path in paths for file in _attachments(path)],
        "deep": arguments.deep,
        "join": arguments.join,
        "packages": arguments.package,
        "follow_up": None if earlier is None else blocking(council.archive.resolve(earlier)),
        "watched": streams.is_terminal() and not (arguments.fast or arguments.json),
    }
    if arguments.dry_run:
        estimate = blocking(council.estimate(topic, **options))
        if ignores_stdin and streams.has_waiting():
            notices = (*estimate.notices, arguments.say("terminal.stdin_unread"))
            estimate = estimate.model_copy(update={"notices": notices})
        return _show_estimate(estimate, arguments)
    start, stored = partial(council.start, topic, **options), council.settings.store
    return watch(council, start, arguments, stored=stored, ignores_stdin=ignores_stdin)


def show(arguments: Arguments) -> int:
    council = open_council(arguments)

    async def follow() -> Source:
        return council.archive.follow(await council.archive.resolve(arguments.words[0]))

    return watch(council, follow, arguments)


def resume(arguments: Arguments) -> int:
    council = open_council(arguments, chair_model=None)
    debate_id = blocking(council.archive.resolve(arguments.words[0]))
    return watch(
        council,
        lambda: council.start_again(
            debate_id, remark=arguments.remark, chair_model=arguments.chair_model
        ),
        arguments,
        already_seen=len(blocking(council.archive.load(debate_id)).events),
    )


def _topic(words: list[str], arguments: Arguments) -> str:
    try:
        if words != ["-"]:
            return " ".join(words).encode().decode()  # fails on bytes that the locale left unread
        if sys.stdin.isatty():
            keys = "Ctrl-Z, Enter" if sys.platform == "win32" else "Ctrl-D"
            streams.tell(arguments.say("terminal.ask_topic", keys=keys))
        return streams.read(_MOST_TOPIC_BYTES).decode("utf-8-sig")
    except UnicodeError:
        raise BadInput(Message("terminal.topic_not_utf8")) from None


def _attachments(path: str) -> list[File]:
    if path == "-":
        return [Upload("stdin", streams.read(MAX_FILE_BYTES))]
    # Windows' shells leave a pattern as it was typed.
    is_pattern = "*" in path and "://" not in path and not user_path(path).exists()
    return [*(sorted(glob(str(user_path(path)))) if is_pattern else ())] or [path]  # noqa: PTH207


def _show_estimate(estimate: Estimate, arguments: Arguments) -> int:
    say = arguments.say
    done = say("terminal.dry_run")
    if arguments.json:
        streams.write_json(estimate, type="estimate")
        streams.write_json(Adjourned(code="dry_run", reason=done, public_reason=done))
        return 0
    streams.write(say("terminal.worst_case", cost=dollars(estimate.worst_usd)))
    streams.write(say("terminal.worst_calls", calls=estimate.calls, tokens=estimate.debate_tokens))
    for speaker, model in estimate.models.items():
        streams.write(f"  {speaker}: {model}")
    if size := estimate.download_bytes:
        streams.write(say("terminal.to_download", megabytes=size / 1e6))
    for notice in estimate.notices:
        streams.write(notice)
    if not estimate.priced:
        streams.write(say("terminal.unpriced"))
    streams.write(done)
    return 0
