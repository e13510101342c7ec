"""The routes that ask no model."""

from functools import lru_cache, partial

from fastapi import APIRouter
from packaging.utils import canonicalize_name

from kronos_council.core.errors import BadSetting, SourceFailed
from kronos_council.core.threads import in_thread
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.council import checks
from kronos_council.server.calls import Call, Caller
from kronos_council.server.problems import forbidden
from kronos_council.server.schemas import Cases, NewCheck, PlayedCase

router = APIRouter(prefix="/api")


def checkable(call: Caller) -> list[str] | None:
    """The packages that the caller may check, or None for any."""
    if call.visitor is None:
        return None
    listed = call.chamber.settings.visitor_packages
    names = checks.case_packages() if listed is None else listed
    return sorted({canonicalize_name(name) for name in names})


@router.get("/cases")
async def cases(language: str = "en") -> Cases:
    """Each case as a whole stream of events."""
    return _cases(language)


@lru_cache(4)
def _cases(language: str) -> Cases:
    return Cases(
        cases=[
            PlayedCase(id=c.id, question=c.question, events=checks.case_events(c.id, language))
            for c in checks.case_list(language)
        ]
    )


@router.post("/check")
async def check(call: Call, asked: NewCheck) -> VerifiedVerdict | InconclusiveVerdict:
    """Read each spelling in the published wheel of a package."""
    call.require_open_chamber()
    allowed = checkable(call)
    name = canonicalize_name(asked.package.partition("==")[0].strip())
    if allowed is not None and name not in allowed:
        raise forbidden(
            f"Visitors may check these packages: {', '.join(allowed) or 'none'}. "
            "The setting `visitor_packages` changes that."
        )
    call.chamber.rates.count("checks", call.visitor)
    read = partial(
        checks.check,
        asked.package,
        *asked.spellings,
        index_url=call.chamber.settings.index_url,
        language=asked.language,
        allow_files=False,
    )
    try:
        async with call.chamber.checking:
            return await in_thread(read)
    except BadSetting as error:
        raise SourceFailed(str(error)) from None
