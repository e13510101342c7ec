"""The routes that ask no model."""

import asyncio
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from kronos_council.core.errors import BadSetting, SourceFailed
from kronos_council.core.threads import in_thread
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.council import checks
from kronos_council.server.caller import Call
from kronos_council.server.schemas import Cases, NewCheck, NewScan, PlayedCase, Text
from kronos_council.server.static import compressed
from kronos_council.server.views import View

CHECKS_IN_A_SCAN = 3
CHECKS_IN_A_HISTORY = 5
T = TypeVar("T")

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
async def check(request: Request, call: Call, view: View, asked: NewCheck) -> Response:
    """Read each spelling in the published release of a package."""
    call.require_welcome()
    call.require_package(asked.package)
    for _ in range(CHECKS_IN_A_HISTORY if asked.history else 1):
        call.server.rates.count("checks", call.visitor)
    read = partial(
        checks.check,
        asked.package,
        *asked.spellings,
        index_url=call.server.settings.index_url,
        language=asked.language,
        allow_files=False,
        history=asked.history,
    )
    return JSONResponse(view.fields(await _in_a_slot(request, call, read)))


@router.post("/scan", response_model=VerifiedVerdict | InconclusiveVerdict)
async def scan(request: Request, call: Call, view: View, asked: NewScan) -> Response:
    """Find the uses of deprecated and absent APIs in the files that are sent."""
    from kronos_council.council.scans import scan_sent

    call.require_welcome()
    for package in asked.packages:
        call.require_package(package)
    for _ in range(CHECKS_IN_A_SCAN):
        call.server.rates.count("checks", call.visitor)
    read = partial(
        scan_sent,
        [(f.name, f.text if isinstance(f, Text) else f.content) for f in asked.files],
        asked.packages,
        upgrade=asked.upgrade,
        index_url=call.server.settings.index_url,
        language=asked.language,
        allowed=call.packages(),
    )
    return JSONResponse(view.fields(await _in_a_slot(request, call, read)))


async def _in_a_slot(request: Request, call: Call, read: Callable[[], T]) -> T:
    """Read sources when a slot is free, and give up if the client leaves."""

    async def work() -> T:
        async with call.server.checking:
            return await in_thread(read)

    # The body has been read, so the next thing to be received is the client's leaving.
    working, leaving = asyncio.create_task(work()), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    except BadSetting as error:
        raise SourceFailed(error.message) from None
    finally:
        working.cancel()
        leaving.cancel()
