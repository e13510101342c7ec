"""The page, and what it needs to know before any debate."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from kronos_council.core import bubbles
from kronos_council.core.errors import KronosError
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message, section
from kronos_council.core.panel import chair_member
from kronos_council.core.summaries import Allowance
from kronos_council.council.attachments import MAX_ATTACHMENTS, MAX_FILE_BYTES
from kronos_council.council.request import MAX_REMARK_CHARACTERS, MAX_TOPIC_CHARACTERS
from kronos_council.server.caller import Call
from kronos_council.server.identity import OWNER_COOKIE
from kronos_council.server.problems import forbidden
from kronos_council.server.schemas import ChamberFacts, Health, ModelFacts, NamedPanel, Pacing
from kronos_council.server.static import compressed, static_file

router = APIRouter()
_READ = ["GET", "HEAD"]


@router.api_route("/", methods=_READ, include_in_schema=False)
@router.api_route("/d/{id}", methods=_READ, include_in_schema=False)
async def page(call: Call, request: Request, token: str | None = None) -> Response:
    if token is None:
        return static_file(request, "index.html")
    cookie = call.server.identities.owner_cookie(request, token)
    return RedirectResponse("/", 303, {"Set-Cookie": cookie})  # Takes the token out of the address.


@router.api_route("/static/{name:path}", methods=_READ, include_in_schema=False)
async def static(request: Request, name: str) -> Response:
    return static_file(request, name)


@router.get("/healthz")
async def health() -> Health:
    return Health(ok=True)


@router.get("/api/chamber", response_model=ChamberFacts)
async def chamber(call: Call, request: Request, language: str = "en") -> Response:
    """What the caller may do here, the panels, and the words for labels."""
    language, here, visitor = parse_language(language), call.server, call.visitor
    panels = here.council.panels.by_name()
    facts = ChamberFacts(
        owner=visitor is None,
        owner_lapsed=visitor is not None and OWNER_COOKIE in request.cookies,
        deep=here.may_go_deep(visitor),
        max_remark_characters=MAX_REMARK_CHARACTERS,
        can_convene=here.may_convene(visitor),
        attachments=here.may_attach(visitor),
        max_topic_characters=MAX_TOPIC_CHARACTERS,
        max_attachment_bytes=MAX_FILE_BYTES,
        max_attachments=MAX_ATTACHMENTS,
        keep_days=(here.settings.visitor_days if visitor else None) if here.settings.store else 0,
        visitor_days=here.settings.visitor_days,
        packages=call.packages(),
        panels=[NamedPanel(name=name, seats=one.members(language)) for name, one in panels.items()],
        chair=chair_member(language),
        phrases={
            key: words.get(language, words["en"])
            for key, words in (section("labels") | section("page")).items()
        },
        pacing=Pacing(
            min_dwell=bubbles.MIN_DWELL,
            catch_up_after=bubbles.CATCH_UP_AFTER,
            catch_up_speed=bubbles.CATCH_UP_SPEED,
        ),
    )
    return compressed(request, facts.model_dump_json().encode(), "application/json")


@router.get("/api/allowance")
async def allowance(call: Call) -> Allowance:
    return await call.server.archive.allowance(call.visitor)


@router.get("/api/model")
async def model(call: Call, language: str = "en") -> ModelFacts:
    """For the owner. Nothing is spent or downloaded, though a model's size may be looked up."""
    if call.visitor:
        raise forbidden(Message("server.owner_only"))
    council, language = call.server.council, parse_language(language)
    file = str(council.configuration.file)
    try:
        usual = await council.estimate("Why?", language=council.settings.language or language)
    except KronosError as error:
        return ModelFacts(names=[], problem=error.words(language), settings_file=file)
    return ModelFacts(
        names=list(dict.fromkeys(usual.models.values())),
        embedded=usual.embedded,
        download_bytes=usual.download_bytes,
        worst_usd=usual.worst_usd if usual.priced else None,
        settings_file=file,
    )
