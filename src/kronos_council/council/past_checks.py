"""Whether a check has been made before. The command line asks this before its heavy imports."""

from contextlib import suppress

from kronos_council.core.errors import KronosError
from kronos_council.evidence.past_checks import recalled
from kronos_council.evidence.releases import Releases


def past_check(package: str, *spellings: str, index_url: str | None, language: str) -> str | None:
    """The verdict that `check` would give, as JSON. Any error is left for `check` to raise."""
    with suppress(KronosError):
        releases = Releases(index_url)
        return recalled(releases.find_named(package), releases, spellings, language)
    return None
