"""The door to scans of code. Like a check, a scan needs no model, no budget and no database."""

import os
from collections.abc import Callable, Iterable, Sequence

from kronos_council.core.errors import BadInput
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.scan.inputs import from_disk, from_texts
from kronos_council.evidence.scan.scanner import Scanner


def scan(
    *paths: str | os.PathLike[str],
    packages: str | Sequence[str] = (),
    upgrade: bool = False,
    diff: str | bytes | None = None,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> VerifiedVerdict | InconclusiveVerdict:
    """Find the uses of deprecated and absent APIs in files, folders and a diff's added lines.

    With neither, the working folder is scanned. Versions are those that the project declares, but
    for `packages` (NAME for its newest, or NAME==VERSION), or the newest of all with `upgrade`.
    """
    scanner = Scanner(
        [packages] if isinstance(packages, str) else packages,
        upgrade,
        index_url,
        parse_language(language),
        notify,
        progress,
    )
    piped = diff.encode(errors="replace") if isinstance(diff, str) else diff
    return scanner.scan(*from_disk(paths or ["."] * (diff is None), piped)).verdict()


def scan_sent(
    files: Iterable[tuple[str, bytes | str]],
    packages: Sequence[str],
    *,
    upgrade: bool,
    index_url: str | None,
    language: str,
    allowed: Sequence[str] | None = None,
) -> VerifiedVerdict | InconclusiveVerdict:
    """The same for files that a remote caller sends. No path is opened and nothing is stored."""
    sent, targets = from_texts(files)
    if not targets:
        raise BadInput(Message("scan.no_code"))
    spoken = parse_language(language)
    scanner = Scanner(packages, upgrade, index_url, spoken, allow_files=False, allowed=allowed)
    return scanner.scan(sent, targets).verdict()
