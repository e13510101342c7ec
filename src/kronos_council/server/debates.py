"""The routes of live debates."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from kronos_council.core.errors import BadInput, KronosError, ModelFailed, NotFound, StillRunning
from kronos_council.core.summaries import ExportFormat
from kronos_council.council.attachments import Upload
from kronos_council.council.council import Council
from kronos_council.council.request import Options
from kronos_council.server.calls import Call, Caller
from kronos_council.server.problems import Rejected, forbidden
from kronos_council.server.schemas import Debate, History, NewDebate, Started
from kronos_council.server.sse import EventStream
from kronos_council.server.state import opening_of

router = APIRouter(prefix="/api/debates")

_EXPORTS: dict[ExportFormat, tuple[str, str]] = {
    "markdown": ("text/markdown", "md"),
    "json": ("application/json", "json"),
    "html": ("text/html", "html"),
}
_EVENT = {"$ref": "#/components/schemas/PlayedCase/properties/events/items"}
_DATA = {"type": "string", "contentMediaType": "application/json", "contentSchema": _EVENT}
_MESSAGE = {"type": "object", "properties": {"id": {"type": "string"}, "data": _DATA}}


@router.post("", status_code=201)
async def convene(call: Call, asked: NewDebate) -> Started:
    """Start a debate. It stops if nobody watches its events."""
    call.require_open_chamber()
    chamber, visitor = call.chamber, call.visitor
    if asked.attachments and not chamber.may_attach(visitor):
        raise forbidden("Visitors cannot attach files here; `visitor_attachments` changes that.")
    setting = await _setting(call, asked)
    stored = chamber.settings.store and asked.store is not False
    try:
        sitting = await chamber.council.start(
            asked.topic,
            visitor=visitor,
            language=asked.language,
            locale=asked.locale,
            order=asked.order,
            files=[Upload(file.name, file.content) for file in asked.attachments],
            store=stored,
            panel=setting["panel"],
            follow_up=setting["follow_up"],
        )
    except BadInput:
        await check_models(call.chamber.council, setting)
        raise
    if visitor and (await opening_of(sitting)).kind == "case":
        chamber.rates.count("cases", visitor)
        stored = False  # The door keeps no copy of a visitor's case.
    chamber.host(sitting, visitor, stored=stored)
    return Started(id=sitting.id)


async def _setting(call: Caller, asked: NewDebate) -> Options:
    """The panel and the earlier debate. A client's word never reaches code that opens files."""
    panel = call.chamber.council.panels.named(asked.panel) if asked.panel else None
    if asked.follow_up and (await call.own_debate(asked.follow_up)).state != "decided":
        raise Rejected(
            409, "bad_input", "That debate has no verdict to follow up. Resume it first."
        )
    return {"panel": panel, "follow_up": asked.follow_up}


async def check_models(council: Council, setting: Options) -> None:
    """If even the plainest topic fails, the settings are at fault: raise that, as private."""
    try:
        await council.estimate("Why?", **setting)
    except NotFound:
        raise
    except KronosError as error:
        raise ModelFailed(str(error)) from None


@router.get("")
async def history(
    call: Call,
    search: str = "",
    before: str | None = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> History:
    """The caller's own debates, newest first. The owner sees everyone's."""
    if search:
        call.chamber.rates.count("searches", call.visitor)
    found = await call.chamber.archive.history(
        search, before=before, limit=limit + 1, visitor=call.visitor
    )
    return History(debates=found[:limit], next=found[limit - 1].id if found[limit:] else None)


@router.get("/{id}")
async def describe(call: Call, id: str) -> Debate:
    summary, visitor_id = await call.chamber.describe(id)
    return Debate(**dict(summary), mine=call.owns(visitor_id))


@router.get(
    "/{id}/events",
    response_class=Response,
    responses={200: {"content": {EventStream.media_type: {"schema": _MESSAGE}}}},
)
async def watch(
    call: Call,
    id: str,
    after: Annotated[int, Query(ge=0)] = 0,
    last_event_id: Annotated[int, Header(ge=0)] = 0,
) -> Response:
    """Server-sent events, until the debate is no longer running. Anyone with the id may watch."""
    events = await call.chamber.follow(id, max(after, last_event_id))
    return EventStream(call.chamber.audience, id, events)


@router.post("/{id}/stop", status_code=204)
async def stop(call: Call, id: str) -> None:
    """Adjourn a debate, on whichever server runs it."""
    await call.own_debate(id)
    await call.chamber.stop(id)


@router.post("/{id}/resume", status_code=202)
async def resume(call: Call, id: str) -> Started:
    """Go on with an adjourned debate, paying only for what it lacks."""
    call.require_open_chamber()
    if (await call.own_debate(id)).state != "decided":
        try:
            sitting = await call.chamber.council.start_again(id, visitor=call.visitor)
        except NotFound:
            raise
        except StillRunning as error:
            raise Rejected(409, error.code, str(error)) from None
        except BadInput as error:  # Any other complaint is of the settings, and is private.
            raise ModelFailed(str(error)) from None
        call.chamber.host(sitting, call.visitor, stored=True)
    return Started(id=id)


@router.delete("/{id}", status_code=204)
async def forget(call: Call, id: str) -> None:
    """Erase a debate, stopping it first if it runs."""
    await call.own_debate(id)
    await call.chamber.forget(id)


@router.get(
    "/{id}/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind, _ in _EXPORTS.values()}}},
)
async def export(call: Call, id: str, format: ExportFormat = "markdown") -> Response:
    """The debate as one file. Anyone with the id may have it."""
    call.chamber.rates.count("exports", call.visitor)
    text, (kind, suffix) = await call.chamber.archive.export(id, format), _EXPORTS[format]
    download = {"Content-Disposition": f'attachment; filename="kronos-{id[:8]}.{suffix}"'}
    return Response(text, media_type=kind, headers=download)
