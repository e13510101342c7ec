"""The curated cases: listing, watching and rechecking them."""

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.listing import write_entry
from kronos_council.cli.settings import open_council, read_settings
from kronos_council.core.errors import BadInput, SourceFailed
from kronos_council.core.files import user_path
from kronos_council.core.messages import Message
from kronos_council.council import checks

CHANGED = 1
_STYLES = {"holding": "bold green", "changed": "bold red", "not checkable": "bold yellow"}


def cases(arguments: Arguments) -> int:
    if arguments.save is not None and not arguments.recheck:
        raise BadInput(Message("terminal.save_needs_recheck"))
    settings = read_settings(arguments)
    language = settings.language or arguments.reader
    named = [checks.require_case(" ".join(arguments.words))] if arguments.words else []
    if arguments.recheck:
        return _recheck(named, arguments, settings.index_url, language)
    if named:
        from kronos_council.cli.watch import watch

        council, topic = open_council(arguments), " ".join(arguments.words)
        return watch(
            council, lambda: council.start(topic, case=True), arguments, stored=settings.store
        )
    for card in checks.case_list(language):
        if arguments.json:
            streams.write_json(card)
        else:
            write_entry([(card.id, "bold")], card.question)
    if streams.is_terminal():
        streams.tell("\n" + arguments.say("terminal.play_case"))
    return 0


def _recheck(ids: list[str], arguments: Arguments, index_url: str | None, language: str) -> int:
    folder = None if arguments.save is None else user_path(arguments.save)
    results = checks.recheck_cases(
        ids, index_url=index_url, language=language, notify=streams.tell, save_to=folder
    )
    for result in results:
        if arguments.json:
            streams.write_json(result)
        else:
            outcome = arguments.say(f"terminal.case_{result.outcome.replace(' ', '_')}")
            head = [(result.id, "bold"), (outcome, _STYLES[result.outcome])]
            write_entry(head, result.detail)
    outcomes = {result.outcome for result in results}
    if "changed" in outcomes:
        return CHANGED
    return SourceFailed.exit_status if "not checkable" in outcomes else 0
