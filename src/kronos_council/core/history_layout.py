"""The releases that were read for a name's history, as blocks."""

from collections.abc import Iterator

from kronos_council.core.blocks import Block, block
from kronos_council.core.messages import say
from kronos_council.core.verdicts import Evidence, History, ReadRelease


def history_blocks(history: History, language: str) -> Iterator[Block]:
    yield block("paragraph", history.summary)
    head = (say(f"history.{name}", language) for name in ("release", "date", "status"))
    rows = [_row(*head), *(_release_row(release, language) for release in history.releases)]
    yield block("table", "", rows, role="releases")
    count, published = len(history.releases), history.published
    if count < published:
        yield block("note", say("history.read", language, count=count, published=published))


def deciding_evidence(history: History) -> list[Evidence]:
    """The first place in each release on either side of a change."""
    changes = filter(None, (history.deprecated, history.removed))
    versions = {version for change in changes for version in (change.after, change.by)}
    return [e for one in history.releases if one.version in versions for e in one.evidence[:1]]


def _release_row(release: ReadRelease, language: str) -> Block:
    only_exists = release.status == "unknown" and release.exists
    status = say("history.exists" if only_exists else f"labels.status_{release.status}", language)
    data = release.model_dump(
        mode="json", include={"version", "released", "status"}, exclude_none=True
    )
    return _row(release.version, str(release.released or ""), status, **data)


def _row(*cells: str, **data: str) -> Block:
    return block("row", "", (block("cell", cell) for cell in cells), data=data)
