"""The door to verified verdicts. It needs no model, no budget and no database."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kronos_council.core.languages import parse_language
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.cases.case_folder import SHIPPED, CaseCard
from kronos_council.evidence.package_names import name_in as name_in

if TYPE_CHECKING:
    from kronos_council.core.events import Event
    from kronos_council.evidence.cases.recheck import Recheck


def check(
    package: str,
    *spellings: str,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    allow_files: bool = True,
    history: bool = False,
) -> VerifiedVerdict | InconclusiveVerdict:
    """Read each spelling in a published release: NAME, NAME==VERSION or an archive's path.

    With `history`, other releases are read too, for when each name was deprecated and removed.
    """
    if history:
        from kronos_council.evidence.history import check_with_history as read
    else:
        from kronos_council.evidence.check import check as read

    return read(
        package,
        *spellings,
        index_url=index_url,
        language=parse_language(language),
        notify=notify,
        allow_files=allow_files,
    )


def case_list(language: str = "en") -> list[CaseCard]:
    return SHIPPED.cards(parse_language(language))


def case_packages() -> set[str]:
    """The Python packages that the cases cite."""
    return SHIPPED.packages()


def match_case(topic: str) -> str | None:
    """The id of the case that `topic` names by its id or exact question, never by resemblance."""
    return SHIPPED.match(topic)


def require_case(typed: str) -> str:
    """The id of the case that `typed` names, or an error that suggests one."""
    return SHIPPED.find(typed)


def case_events(case_id: str, language: str = "en", debate_id: str | None = None) -> "list[Event]":
    """A case's whole stream, in Korean or else in English. `debate_id` defaults to the case's."""
    from kronos_council.evidence.cases.playback import play

    return play(SHIPPED, case_id, parse_language(language), debate_id)


def recheck_cases(
    ids: Iterable[str] = (),
    *,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    save_to: Path | None = None,
) -> "list[Recheck]":
    """Read today's releases for the given cases, or all. `save_to` gets their evidence files."""
    from kronos_council.evidence.cases.recheck import recheck

    return recheck(
        SHIPPED,
        ids,
        index_url=index_url,
        language=parse_language(language),
        notify=notify,
        save_to=save_to,
    )
