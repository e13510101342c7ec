"""The commands that serve others, and the one that checks that they can."""

import gc
from typing import Annotated

from typer import Context

from kronos_council.cli import streams
from kronos_council.cli.options import BaseUrl, ChairModel, Config, Model, open_council, option
from kronos_council.core.errors import BadInput


def serve(
    context: Context,
    host: Annotated[
        str | None, option("--host", metavar="HOST", help="The address to listen on.")
    ] = None,
    port: Annotated[
        int | None, option("--port", metavar="PORT", help="The port; 0 takes a free one.")
    ] = None,
    no_open: Annotated[bool, option("--no-open", help="Do not open a browser.")] = False,
    model: Model = None,
    chair_model: ChairModel = None,
    base_url: BaseUrl = None,
    config: Config = None,
) -> None:
    """Serve the chamber to browsers, and the HTTP API."""
    council = open_council(
        context, host=host, port=port, model=model, chair_model=chair_model, base_url=base_url
    )
    from kronos_council.server.run import serve

    _settle_in()
    serve(council, open_browser=not no_open)


def mcp(
    context: Context,
    model: Model = None,
    chair_model: ChairModel = None,
    base_url: BaseUrl = None,
    config: Config = None,
) -> None:
    """Serve the council to an MCP client, over stdio."""
    council = open_council(context, model=model, chair_model=chair_model, base_url=base_url)
    from kronos_council.mcp.server import serve

    _settle_in()
    serve(council)


def doctor(
    context: Context,
    model: Model = None,
    chair_model: ChairModel = None,
    base_url: BaseUrl = None,
    config: Config = None,
) -> int:
    """Show the settings in force, and try everything.

    It tries the store, the embedded engine and each model, and says how to fix what fails. It
    downloads no model. A hosted model is asked for one word, which counts against the budget.
    """
    from kronos_council.cli.listing import write_entry
    from kronos_council.core.languages import locale_language
    from kronos_council.core.threads import blocking
    from kronos_council.council import doctor as doctor_checks

    statuses, language = [0], locale_language()
    styles = {"ok": "bold green", "skipped": "bold yellow", "failed": "bold red"}

    def report(result: doctor_checks.Result) -> None:
        statuses.append(result.exit_status)
        outcome, subject, detail = result.words(language)
        write_entry([(outcome.ljust(7), styles[result.outcome]), (subject, "bold")], detail)

    try:
        council = open_council(context, model=model, chair_model=chair_model, base_url=base_url)
    except BadInput as error:
        doctor_checks.examine_unsettled(error, report)
    else:
        for name, value, source in doctor_checks.settings_in_force(council.configuration, language):
            style = "dim" if source == "default" else ""
            write_entry([(name.ljust(19), style), (value, style or "bold"), (f"({source})", "dim")])
        streams.write()
        blocking(doctor_checks.examine(council, report))
    return max(statuses)


def _settle_in() -> None:
    """A process that runs for days collects garbage at Python's usual pace."""
    gc.freeze()
    gc.set_threshold(2000)
