"""The releases that were read for a name's history, as blocks."""

from collections.abc import Iterator

from kronos_council.core.blocks import Block, block
from kronos_council.core.messages import say
from kronos_council.core.verdicts import Evidence, History, ReadRelease


def history_blocks(history: History, language: str) -> Iterator[Block]:
    yield block("paragraph", history.summary)
    head = [say(f"history.{name}", language) for name in ("release", "date", "status")]
    rows = [[one.version, str(one.released or ""), _status(one, language)] for one in history.releases]
    if not any(one.released for one in history.releases):
        head, *rows = (row[::2] for row in (head, *rows))
    cells = ([block("cell", cell) for cell in row] for row in (head, *rows))
    yield block("table", "", (block("row", "", row) for row in cells), role="timeline")
    count, published = len(history.releases), history.published
    if count < published:
        yield block("note", say("history.read", language, count=count, published=published))


def deciding_evidence(history: History) -> list[Evidence]:
    """The first place in each release on either side of a change."""
    changes = filter(None, (history.deprecated, history.removed))
    versions = {version for change in changes for version in (change.after, change.by)}
    return [e for one in history.releases if one.version in versions for e in one.evidence[:1]]


def _status(release: ReadRelease, language: str) -> str:
    if release.status == "unknown" and release.exists:
        return say("history.exists", language)
    return say(f"labels.status_{release.status}", language)
