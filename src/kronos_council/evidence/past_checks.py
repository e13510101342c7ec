"""Verdicts of earlier checks, as JSON. Finding one imports almost nothing."""

from collections.abc import Sequence

from kronos_council.core.memory import keep, recall
from kronos_council.evidence.listing import Release
from kronos_council.evidence.releases import Releases


def recalled(
    release: Release, releases: Releases, spellings: Sequence[str], language: str
) -> str | None:
    """None unless every release that it was read from would be chosen again, with no notice."""
    required, verdict = recall(*_key(release, spellings, language)) or ({}, None)
    return verdict if releases.still_gives(required) and not releases.notices else None


def remember(
    verdict: str, release: Release, releases: Releases, spellings: Sequence[str], language: str
) -> None:
    if release.sha256 and not (releases.failed or releases.notices):
        keep((releases.required, verdict), *_key(release, spellings, language))


def _key(release: Release, spellings: Sequence[str], language: str) -> tuple[object, ...]:
    return "check", release._replace(url=""), tuple(spellings), language
