"""The routes that ask no model."""

from functools import lru_cache, partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic_core import to_json

from kronos_council.core.errors import BadSetting, SourceFailed
from kronos_council.core.threads import in_thread
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.council import checks
from kronos_council.server.caller import Call
from kronos_council.server.schemas import Cases, NewCheck, PlayedCase
from kronos_council.server.static import compressed
from kronos_council.server.views import View

router = APIRouter(prefix="/api")


@router.get("/cases", response_model=Cases)
async def cases(request: Request, view: View, language: str = "en") -> Response:
    """Each case as a whole stream of events."""
    played = [
        {"id": case.id, "question": case.question, "events": [*map(view.fields, case.events)]}
        for case in _cases(language).cases
    ]
    return compressed(request, to_json({"cases": played}), "application/json")


@lru_cache(4)
def _cases(language: str) -> Cases:
    return Cases(
        cases=[
            PlayedCase(id=c.id, question=c.question, events=checks.case_events(c.id, language))
            for c in checks.case_list(language)
        ]
    )


@router.post("/check", response_model=VerifiedVerdict | InconclusiveVerdict)
async def check(call: Call, view: View, asked: NewCheck) -> Response:
    """Read each spelling in the published wheel of a package."""
    call.require_welcome()
    call.require_package(asked.package)
    call.server.rates.count("checks", call.visitor)
    read = partial(
        checks.check,
        asked.package,
        *asked.spellings,
        index_url=call.server.settings.index_url,
        language=asked.language,
        allow_files=False,
    )
    try:
        async with call.server.checking:
            return JSONResponse(view.fields(await in_thread(read)))
    except BadSetting as error:
        raise SourceFailed(error.message) from None
