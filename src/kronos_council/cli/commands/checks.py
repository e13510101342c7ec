"""The command whose verdict is read from a package's source, with no model."""

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.settings import read_settings
from kronos_council.cli.words import readable
from kronos_council.core.languages import parse_language
from kronos_council.core.layout import Layout
from kronos_council.council import checks

NOT_CURRENT = 1


def check(arguments: Arguments) -> int:
    settings = read_settings(arguments)
    # What a script reads does not change with the locale.
    for_a_person = streams.is_terminal() and not arguments.json
    language = parse_language(settings.language or (arguments.reader if for_a_person else "en"))
    verdict = checks.check(
        *arguments.words,
        index_url=settings.index_url,
        language=language,
        notify=streams.tell,
        history=arguments.history,
    )
    if arguments.json:
        for event in (*verdict.findings, verdict):
            streams.write_json(event)
    elif for_a_person:
        from kronos_council.cli.paint import Painter

        Painter(Layout(readable(language))).put_verdict(verdict)
    else:
        from kronos_council.cli.plain import write_blocks

        write_blocks(Layout(readable(language)).blocks(verdict))
    return 0 if all(found.status == "current" for found in verdict.findings) else NOT_CURRENT
