"""The commands that serve others, and the one that checks that they can."""

import gc

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.listing import write_entry
from kronos_council.cli.settings import open_council
from kronos_council.core.errors import BadInput
from kronos_council.core.threads import blocking

_STYLES = {"ok": "bold green", "skipped": "bold yellow", "failed": "bold red"}


def serve(arguments: Arguments) -> None:
    from kronos_council.server.run import serve

    council = open_council(arguments)
    _settle_in()
    serve(council, open_browser=not arguments.no_open, language=arguments.reader)


def mcp(arguments: Arguments) -> None:
    from kronos_council.mcp.server import serve

    council = open_council(arguments)
    _settle_in()
    serve(council)


def doctor(arguments: Arguments) -> int:
    from kronos_council.council.doctor import Result, examine, examine_unsettled, settings_in_force

    statuses = [0]

    def report(result: Result) -> None:
        statuses.append(result.exit_status)
        outcome, subject, detail = result.words(arguments.reader)
        write_entry([(outcome.ljust(7), _STYLES[result.outcome]), (subject, "bold")], detail)

    try:
        council = open_council(arguments)
    except BadInput as error:
        examine_unsettled(error, report)
    else:
        for name, value, source in settings_in_force(council.configuration, arguments.reader):
            style = "dim" if source == "default" else ""
            shown = (value, style or "bold")
            write_entry([(name.ljust(19), style), shown, (f"({source})", "dim")])
        streams.write()
        blocking(examine(council, report))
    return max(statuses)


def _settle_in() -> None:
    """A process that runs for days collects garbage at Python's usual pace."""
    gc.freeze()
    gc.set_threshold(2000)
