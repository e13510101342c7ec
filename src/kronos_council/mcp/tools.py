"""The tools. Their docstrings and signatures are what a client's model reads."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import BaseModel, ConfigDict, Field

from kronos_council.core.errors import BadInput, KronosError
from kronos_council.core.events import Convened, Event, Notice, Progress, Queued, Said, Thinking
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message, say
from kronos_council.core.threads import in_thread
from kronos_council.council import checks
from kronos_council.council.attachments import Upload
from kronos_council.council.council import Council
from kronos_council.council.run import Run
from kronos_council.mcp.results import Debate, Ruling, debate_of, labelled, ruling_of

Language = Annotated[str | None, Field(description="A language code, such as en or ko.")]

_NAME_AND_VERSION = re.compile(r"\w[\w.-]*( ?== ?[\w.!+-]+)?(?<!\.whl)", re.ASCII | re.IGNORECASE)


class Attachment(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(description="What to call it. It is never opened as a path.")
    text: str


class Case(BaseModel):
    id: str
    question: str


class Cases(BaseModel):
    cases: list[Case]


class Tools:
    def __init__(self, council: Council) -> None:
        self._council = council
        self._endings: dict[Run, asyncio.Task[None]] = {}

    async def council_ask(
        self,
        context: Context[Any, Any],
        topic: Annotated[str, Field(description="A question, a choice or a term.")],
        language: Language = None,
        panel: Annotated[str | None, Field(description="The name of a panel.")] = None,
        follow_up: Annotated[str | None, Field(description="An earlier debate's id.")] = None,
        packages: Annotated[
            tuple[str, ...],
            Field(description="Python packages, as NAME or NAME==VERSION, to check the speech by."),
        ] = (),
        attachments: Annotated[
            tuple[Attachment, ...], Field(description="Texts for the council to read.")
        ] = (),
    ) -> Annotated[CallToolResult, Debate]:
        """Get a second opinion: a panel debates the topic and a chair rules.

        The ruling is a model's opinion, labelled unverified; pass that label on with it. A debate
        makes about ten model calls within the user's budget, and may take minutes.
        """
        council = self._council
        with self._errors_in(language):
            run = await council.start(
                topic,
                language=language,
                panel=self._council.panels.named(panel) if panel else None,
                follow_up=await council.archive.resolve(follow_up) if follow_up else None,
                packages=[_by_name(package) for package in packages],
                files=[Upload(file.name, file.text.encode()) for file in attachments],
            )
            return await self._attend(run, context)

    async def check_api(
        self,
        package: Annotated[str, Field(description="NAME or NAME==VERSION.")],
        spellings: Annotated[
            list[str], Field(description="Such as BaseModel.dict, or read_csv(sep=) for a keyword.")
        ],
        language: Language = None,
    ) -> Annotated[CallToolResult, Ruling]:
        """Find whether Python API spellings are current, deprecated or absent in a package.

        It reads the published wheel, with no model and at no cost, and cites file and line.
        A spelling that the source does not settle is `unknown`, and the result inconclusive.
        """
        notices: list[str] = []
        with self._errors_in(language):
            spoken = self._language(language)
            verdict = await in_thread(
                lambda: checks.check(
                    package,
                    *spellings,
                    index_url=self._council.settings.index_url,
                    language=spoken,
                    notify=notices.append,
                    allow_files=False,
                )
            )
        return labelled(ruling_of(verdict, notices), spoken)

    async def list_cases(self, language: Language = None) -> Cases:
        """List the curated cases: questions whose verdicts are computed from published sources."""
        with self._errors_in(language):
            cards = checks.case_list(self._language(language))
        return Cases(cases=[Case(id=card.id, question=card.question) for card in cards])

    async def council_case(
        self,
        context: Context[Any, Any],
        id: Annotated[str, Field(description="An id from list_cases.")],
        language: Language = None,
    ) -> Annotated[CallToolResult, Debate]:
        """Get one curated case: scripted speech, and a verified verdict with its evidence."""
        with self._errors_in(language):
            checks.require_case(id)  # or else it would be debated, and paid for
            run = await self._council.start(id, language=language, case=True)
            return await self._attend(run, context)

    async def aclose(self) -> None:
        for run in self._endings:
            run.stop("interrupted")
        await asyncio.gather(*self._endings.values())
        await self._council.aclose()

    @contextmanager
    def _errors_in(self, asked: str | None) -> Iterator[None]:
        """The SDK passes on the message of a `ToolError`, and of no other."""
        language = "en"
        try:
            language = self._language(asked)
            yield
        except KronosError as error:
            raise ToolError(f"[{error.code}] {error.words(language)}") from None

    def _language(self, asked: str | None) -> str:
        return parse_language(asked or self._council.settings.language or "en")

    async def _attend(self, run: Run, context: Context[Any, Any]) -> CallToolResult:
        convened = run.events[0]
        assert isinstance(convened, Convened)
        # A cancelled call cannot wait for its record to be closed, so a task of its own does.
        self._endings[run] = asyncio.create_task(run.ended())
        self._endings[run].add_done_callback(lambda _: self._endings.pop(run))
        try:
            async for number, event in run.follow():
                if number and (news := _news(event, convened.language)):
                    await context.report_progress(number, message=news)
        finally:
            run.stop("interrupted")
        ending = run.events[-1]
        if ending.type == "verdict":
            return labelled(debate_of(convened, run.events, ending), convened.language)
        assert ending.type == "adjourned"
        code = "mcp.resumable" if self._council.settings.store else "mcp.no_verdict"
        raise ToolError(say(code, convened.language, reason=ending.reason, id=run.id))


def _by_name(package: str) -> str:
    if not _NAME_AND_VERSION.fullmatch(package := package.strip()):
        raise BadInput(Message("errors.package_by_name"))
    return package


def _news(event: Event, language: str) -> str | None:
    if isinstance(event, Convened) and event.kind == "live":
        return f"{say('labels.label_unverified', language)} · {event.id}"
    if isinstance(event, Said):
        return f"{event.seat}: {event.text}"
    if isinstance(event, Thinking):
        return say("mcp.has_floor", language, seat=event.seat)
    if isinstance(event, Queued):
        return say("terminal.queued", language, position=event.position)
    if isinstance(event, Progress):
        step = say(f"terminal.step_{event.step}", language)
        return step + (f" {event.done / event.total:.0%}" if event.total else "")
    return event.text if isinstance(event, Notice) else None
