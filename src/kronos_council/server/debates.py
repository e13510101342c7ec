"""The routes of live debates."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from kronos_council.core.errors import BadInput, KronosError, ModelFailed, NotFound, StillRunning
from kronos_council.core.messages import Message
from kronos_council.core.summaries import ExportFormat
from kronos_council.council.attachments import Upload
from kronos_council.council.council import Council
from kronos_council.council.request import Options
from kronos_council.server.caller import Call, Caller
from kronos_council.server.problems import Rejected, forbidden
from kronos_council.server.schemas import Debate, History, NewDebate, Started
from kronos_council.server.views import View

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
    call.require_welcome()
    server, visitor = call.server, call.visitor
    if asked.attachments and not server.may_attach(visitor):
        raise forbidden(Message("server.no_attachments"))
    setting = await _setting(call, asked)
    stored = server.settings.store and asked.store is not False
    try:
        run = await server.council.start(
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
        await check_models(call.server.council, setting)
        raise
    if visitor and getattr(run.events[0], "kind", None) == "case":
        server.rates.count("cases", visitor)
        stored = False  # The council keeps no copy of a visitor's case.
    server.host(run, visitor, stored=stored)
    return Started(id=run.id)


async def _setting(call: Caller, asked: NewDebate) -> Options:
    """The panel and the earlier debate. A client's word never reaches code that opens files."""
    panel = call.server.council.panels.named(asked.panel) if asked.panel else None
    if asked.follow_up and (await call.own_debate(asked.follow_up)).state != "decided":
        raise Rejected(409, "bad_input", Message("server.undecided"))
    return {"panel": panel, "follow_up": asked.follow_up}


async def check_models(council: Council, setting: Options) -> None:
    """If even the plainest topic fails, the settings are at fault: raise that, as private."""
    try:
        await council.estimate("Why?", **setting)
    except NotFound:
        raise
    except KronosError as error:
        raise ModelFailed(error.message) from None


@router.get("")
async def history(
    call: Call,
    search: str = "",
    before: str | None = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> History:
    """The caller's own debates, newest first. The owner sees everyone's."""
    if search:
        call.server.rates.count("searches", call.visitor)
    found = await call.server.archive.history(
        search, before=before, limit=limit + 1, visitor=call.visitor
    )
    return History(debates=found[:limit], next=found[limit - 1].id if found[limit:] else None)


@router.get("/{id}")
async def describe(call: Call, id: str) -> Debate:
    summary, visitor_id = await call.server.describe(id)
    return Debate(**dict(summary), mine=call.owns(visitor_id))


@router.get(
    "/{id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {"schema": _MESSAGE}}}},
)
async def watch(
    call: Call,
    view: View,
    id: str,
    after: Annotated[int, Query(ge=0)] = 0,
    last_event_id: Annotated[int, Header(ge=0)] = 0,
) -> Response:
    """Server-sent events, until the debate is no longer running. Anyone with the id may watch."""
    events = await call.server.follow(id)
    return call.server.viewers.stream(id, events, max(after, last_event_id), view)


@router.post("/{id}/stop", status_code=204)
async def stop(call: Call, id: str) -> None:
    """Adjourn a debate, on whichever server runs it."""
    await call.own_debate(id)
    await call.server.stop(id)


@router.post("/{id}/resume", status_code=202)
async def resume(call: Call, id: str) -> Started:
    """Go on with an adjourned debate, paying only for what it lacks."""
    call.require_welcome()
    if (await call.own_debate(id)).state != "decided":
        try:
            run = await call.server.council.start_again(id, visitor=call.visitor)
        except NotFound:
            raise
        except StillRunning as error:
            raise Rejected(409, error.code, error.message) from None
        except BadInput as error:  # Any other complaint is of the settings, and is private.
            raise ModelFailed(error.message) from None
        call.server.host(run, call.visitor, stored=True)
    return Started(id=id)


@router.delete("/{id}", status_code=204)
async def forget(call: Call, id: str) -> None:
    """Erase a debate, stopping it first if it runs."""
    await call.own_debate(id)
    await call.server.forget(id)


@router.get(
    "/{id}/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind, _ in _EXPORTS.values()}}},
)
async def export(call: Call, id: str, format: ExportFormat = "markdown") -> Response:
    """The debate as one file. Anyone with the id may have it."""
    call.server.rates.count("exports", call.visitor)
    text, (kind, suffix) = await call.server.archive.export(id, format), _EXPORTS[format]
    download = {"Content-Disposition": f'attachment; filename="kronos-{id[:8]}.{suffix}"'}
    return Response(text, media_type=kind, headers=download)
