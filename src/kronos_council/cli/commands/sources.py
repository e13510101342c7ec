"""The commands whose verdicts come from published sources, with no model."""

from typing import TYPE_CHECKING, Annotated

from typer import Context

from kronos_council.cli import streams
from kronos_council.cli.options import (
    Config,
    Fast,
    IndexUrl,
    Json,
    Language,
    argument,
    config_file,
    open_council,
    option,
)
from kronos_council.core.errors import BadInput, NotFound, SourceFailed
from kronos_council.core.text import did_you_mean

if TYPE_CHECKING:
    from kronos_council.core.settings import Settings

NOT_CURRENT = 1


def check(
    context: Context,
    package: Annotated[str, argument("PACKAGE[==VERSION]")],
    spellings: Annotated[list[str], argument("SPELLING")],
    index_url: IndexUrl = None,
    language: Language = None,
    as_json: Json = False,
    config: Config = None,
) -> int:
    """Check spellings against a package's published source.

    PACKAGE is a name, NAME==VERSION or a wheel file. A SPELLING is a name such as BaseModel.dict,
    or a keyword such as "read_csv(sep=)". The exit status is 1 unless every one is current.
    """
    from kronos_council.cli.words import layout_for, reader_language
    from kronos_council.council import checks

    settings = _settings(context, index_url, language)
    # What a script reads does not change with the locale.
    for_a_person = streams.is_terminal() and not as_json
    language = reader_language(settings.language or (None if for_a_person else "en"))
    verdict = checks.check(
        package, *spellings, index_url=settings.index_url, language=language, notify=streams.tell
    )
    if as_json:
        for finding in verdict.findings:
            streams.write_json(finding)
        streams.write_json(verdict)
    elif for_a_person:
        from kronos_council.cli import paint

        paint.put_verdict(paint.new_console(), verdict, layout_for(language))
    else:
        from kronos_council.cli.plain import write_blocks

        _heading, *blocks = layout_for(language).decision(verdict)
        write_blocks(blocks)
    return 0 if all(found.status == "current" for found in verdict.findings) else NOT_CURRENT


def cases(
    context: Context,
    case: Annotated[list[str] | None, argument("ID")] = None,
    recheck: Annotated[
        bool, option("--recheck", help="Read today's releases, and say if each case holds.")
    ] = False,
    save: Annotated[
        str | None, option("--save", metavar="DIR", help="With --recheck, write the evidence here.")
    ] = None,
    index_url: IndexUrl = None,
    language: Language = None,
    fast: Fast = False,
    as_json: Json = False,
    config: Config = None,
) -> int:
    """List the curated cases, or watch one.

    A case is a scripted debate with a verified verdict. It needs no model and no network.
    """
    from kronos_council.cli.listing import write_entry
    from kronos_council.cli.words import reader_language, say
    from kronos_council.council import checks

    if save is not None and not recheck:
        raise BadInput("--save writes what --recheck reads. Add --recheck.")
    settings = _settings(context, index_url, language)
    spoken = reader_language(settings.language)
    named = " ".join(case or ())
    case_id = checks.match_case(named) if case else None
    if case and case_id is None:
        known = (card.id for card in checks.case_list())
        raise NotFound(f"There is no case '{named}'.{did_you_mean(named, known)}")
    if recheck:
        return _recheck(case_id, save, settings.index_url, spoken, as_json)
    if case_id:
        from kronos_council.cli.watch import watch

        council = open_council(context, language=language)
        return watch(
            council,
            lambda: council.start(named),
            as_json=as_json,
            fast=fast,
            stored=settings.store,
        )
    for card in checks.case_list(spoken):
        if as_json:
            streams.write_json(card)
        else:
            write_entry([(card.id, "bold")], card.question)
    if streams.is_terminal():
        streams.tell("\n" + say("play_case", spoken))
    return 0


def _recheck(
    case_id: str | None, save: str | None, index_url: str | None, language: str, as_json: bool
) -> int:
    from kronos_council.cli.listing import write_entry
    from kronos_council.core.files import user_path
    from kronos_council.council.checks import recheck_cases

    styles = {"holding": "bold green", "changed": "bold red", "not checkable": "bold yellow"}
    results = recheck_cases(
        [case_id] if case_id else (),
        index_url=index_url,
        language=language,
        notify=streams.tell,
        save_to=None if save is None else user_path(save),
    )
    for result in results:
        if as_json:
            streams.write_json(result)
        else:
            head = [(result.id, "bold"), (result.outcome, styles[result.outcome])]
            write_entry(head, result.detail)
    outcomes = {result.outcome for result in results}
    if "changed" in outcomes:
        return NOT_CURRENT
    return SourceFailed.exit_status if "not checkable" in outcomes else 0


def _settings(context: Context, index_url: str | None, language: str | None) -> "Settings":
    """Without a `Council`, whose imports a check has no use for."""
    from kronos_council.core.configuration import configure

    return configure(config_file(context), index_url=index_url, language=language).settings
