"""The routes of live debates."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from kronos_council.core.errors import (
    BadInput,
    BadSetting,
    KronosError,
    ModelFailed,
    NotFound,
    StillRunning,
)
from kronos_council.core.messages import Message
from kronos_council.core.package_names import by_name
from kronos_council.core.summaries import ExportFormat
from kronos_council.council.attachments import Upload
from kronos_council.council.council import Council
from kronos_council.council.request import Options, clean_remark
from kronos_council.server.caller import Call, Caller
from kronos_council.server.problems import Rejected, forbidden
from kronos_council.server.schemas import (
    AttachedFile,
    Debate,
    History,
    NewDebate,
    Resumption,
    Started,
    WorstCase,
)
from kronos_council.server.views import View

router = APIRouter(prefix="/api")

_EXPORTS: dict[ExportFormat, tuple[str, str]] = {
    "markdown": ("text/markdown", "md"),
    "json": ("application/json", "json"),
    "html": ("text/html", "html"),
}
_EVENT = {"$ref": "#/components/schemas/PlayedCase/properties/events/items"}
_DATA = {"type": "string", "contentMediaType": "application/json", "contentSchema": _EVENT}
_MESSAGE = {"type": "object", "properties": {"id": {"type": "string"}, "data": _DATA}}


@router.post("/debates", status_code=201)
async def convene(call: Call, asked: NewDebate) -> Started:
    """Start a debate. It stops if nobody watches its events."""
    server, visitor, options = call.server, call.visitor, await _options(call, asked)
    async with _blaming_the_settings(server.council, options):
        run = await server.council.start(asked.topic, visitor=visitor, **options)
    stored = bool(options["store"])
    if visitor and getattr(run.events[0], "kind", None) == "case":
        server.rates.count("cases", visitor)
        stored = False  # The council keeps no copy of a visitor's case.
    server.host(run, visitor, stored=stored)
    return Started(id=run.id)


@router.post("/estimate")
async def estimate(call: Call, asked: NewDebate) -> WorstCase:
    """The most that such a debate could cost. Nothing is spent."""
    call.server.rates.count("estimates", call.visitor)
    options = await _options(call, asked)
    async with _blaming_the_settings(call.server.council, options):
        worst = await call.server.council.estimate(asked.topic, **options)
    return WorstCase(
        worst_usd=worst.worst_usd if worst.priced else None,
        worst_tokens=worst.debate_tokens,
        calls=worst.calls,
        notices=worst.notices,
    )


async def _options(call: Caller, asked: NewDebate) -> Options:
    """What the caller may ask for. A client's word never reaches code that opens or fetches."""
    server, visitor = call.server, call.visitor
    call.require_welcome()
    if asked.attachments and not server.may_attach(visitor):
        raise forbidden(Message("server.no_attachments"))
    if asked.deep and not server.may_go_deep(visitor):
        raise forbidden(Message("server.no_deep"))
    for package in asked.packages:
        call.require_package(package)
        server.rates.count("checks", visitor)
    if asked.follow_up and (await call.own_debate(asked.follow_up)).state != "decided":
        raise Rejected(409, "bad_input", Message("server.undecided"))
    return {
        "language": asked.language,
        "locale": asked.locale,
        "order": asked.order,
        "panel": server.council.panels.named(asked.panel) if asked.panel else None,
        "files": [Upload(file.name, file.content) for file in asked.attachments],
        "packages": [by_name(package) for package in asked.packages],
        "follow_up": asked.follow_up,
        "store": server.settings.store and asked.store is not False,
        "case": asked.case,
        "deep": asked.deep,
        "join": asked.join,
    }


@asynccontextmanager
async def _blaming_the_settings(council: Council, options: Options) -> AsyncIterator[None]:
    try:
        yield
    except BadSetting as error:
        raise ModelFailed(error.message) from None
    except BadInput:
        await check_models(council, {"panel": options["panel"], "follow_up": options["follow_up"]})
        raise


async def check_models(council: Council, setting: Options) -> None:
    """If even the plainest topic fails, the settings are at fault: raise that, as private."""
    try:
        await council.estimate("Why?", **setting)
    except NotFound:
        raise
    except KronosError as error:
        raise ModelFailed(error.message) from None


@router.get("/debates")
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


@router.get("/debates/{id}")
async def describe(call: Call, id: str) -> Debate:
    summary, visitor_id = await call.server.describe(id)
    mine, stored = call.owns(visitor_id), call.server.is_stored(id)
    thread = await call.server.archive.thread(id, call.visitor) if mine and stored else []
    return Debate(**dict(summary), mine=mine, stored=stored, thread=thread)


@router.get(
    "/debates/{id}/events",
    response_class=Response,
    responses={
        200: {"content": {"text/event-stream": {"schema": _MESSAGE}}},
        204: {"description": "It is over, and has no later event."},
    },
)
async def watch(
    call: Call,
    view: View,
    id: str,
    after: Annotated[int, Query(ge=0)] = 0,
    last_event_id: Annotated[int, Header(ge=0)] = 0,
) -> Response:
    """Server-sent events, until the debate is no longer running. Anyone with the id may watch."""
    after = max(after, last_event_id)
    if events := await call.server.follow(id, after):
        return call.server.viewers.stream(id, events, after, view)
    return Response(status_code=204)  # On an empty stream, a browser would reconnect for ever.


@router.post("/debates/{id}/stop", status_code=204)
async def stop(call: Call, id: str) -> None:
    """Adjourn a debate, on whichever server runs it."""
    await call.own_debate(id)
    await call.server.stop(id)


@router.post("/debates/{id}/resume", status_code=202)
async def resume(call: Call, id: str, asked: Resumption | None = None) -> Started:
    """Go on with a debate that waits or was adjourned, paying only for what it lacks."""
    call.require_welcome()
    remark = clean_remark(asked.remark if asked else None)
    if (await call.own_debate(id)).state == "decided":
        if remark:
            raise Rejected(409, "bad_input", Message("council.remark_too_late", id=id))
    else:
        try:
            run = await call.server.council.start_again(id, visitor=call.visitor, remark=remark)
        except NotFound:
            raise
        except StillRunning as error:
            raise Rejected(409, error.code, error.message) from None
        except BadInput as error:  # Any other complaint is of the settings, and is private.
            raise ModelFailed(error.message) from None
        call.server.host(run, call.visitor, stored=True)
    return Started(id=id)


@router.delete("/debates/{id}", status_code=204)
async def forget(call: Call, response: Response, id: str) -> None:
    """Erase a debate, stopping it first if it runs.

    The header `Kronos-Follow-Ups` lists the caller's follow-ups that it was also erased from.
    """
    with suppress(NotFound):  # An earlier try may have deleted it, and left it to be overwritten.
        await call.own_debate(id)
    if follow_ups := await call.server.forget(id, call.visitor):
        response.headers["Kronos-Follow-Ups"] = ", ".join(one.id for one in follow_ups)


@router.get(
    "/debates/{id}/export",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind, _ in _EXPORTS.values()}}},
)
async def export(call: Call, id: str, format: ExportFormat = "markdown") -> Response:
    """The debate as one file. Anyone with the id may have it."""
    call.server.rates.count("exports", call.visitor)
    text, (kind, suffix) = (
        await call.server.archive.export(id, format, call.visitor),
        _EXPORTS[format],
    )
    download = {"Content-Disposition": f'attachment; filename="kronos-{id[:8]}.{suffix}"'}
    return Response(text, media_type=kind, headers=download)


@router.get("/debates/{id}/files")
async def attached_file(call: Call, id: str, name: str) -> AttachedFile:
    """For whoever convened the debate, and the owner. A link shares only the words quoted."""
    await call.own_debate(id)
    call.server.rates.count("exports", call.visitor)
    setup = (await call.server.archive.load(id)).setup
    for file in setup.attachments if setup else ():
        if file.name == name:
            return AttachedFile(name=name, text=file.text)
    raise NotFound(Message("server.no_file"))
