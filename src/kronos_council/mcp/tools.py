"""The tools. Their docstrings and signatures are what a client's model reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import BaseModel, ConfigDict, Field

from kronos_council.core.errors import BadInput, KronosError
from kronos_council.core.events import (
    Adjourned,
    Convened,
    Event,
)
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message, say
from kronos_council.core.package_names import by_name
from kronos_council.core.threads import in_thread
from kronos_council.council import checks
from kronos_council.council.attachments import MAX_ATTACHMENTS, Upload
from kronos_council.council.council import Council
from kronos_council.mcp.debates import Debates
from kronos_council.mcp.results import Debate, Ruling, debate_of, labelled, ruling_of

Language = Annotated[str | None, Field(description="A language code, such as en or ko.")]

DebateId = Annotated[str, Field(description="The id that council_ask gave.")]
Wait = Annotated[
    float,
    Field(ge=0, le=86_400, description="Come back after this long if there is no verdict yet."),
]
_WAIT_SECONDS = 50  # Many clients give up on a call at 60, whatever progress it reports.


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
        self._debates = Debates(council)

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
        deep: Annotated[
            bool, Field(description="Blind positions, then cross-examination. It costs more.")
        ] = False,
        join: Annotated[
            bool, Field(description="Wait for your remark after each round but the last.")
        ] = False,
        wait_seconds: Wait = _WAIT_SECONDS,
    ) -> Annotated[CallToolResult, Debate]:
        """Get a second opinion: a panel debates the topic and a chair rules.

        The ruling is a model's opinion, labelled unverified; pass that label on with it, and say
        so if `verdict.steady` is false: the call was close. A debate makes about ten model calls
        within the user's budget. If its `state` is `running`, get the rest from council_verdict.
        """
        council = self._council
        with self._errors_in(language):
            starting = council.start(
                topic,
                language=language,
                panel=council.panels.named(panel) if panel else None,
                follow_up=await council.archive.resolve(follow_up) if follow_up else None,
                packages=[by_name(package) for package in packages],
                files=[Upload(file.name, file.text.encode()) for file in attachments],
                deep=deep,
                join=join,
            )
            return self._result(await self._debates.begin(starting, context, wait_seconds))

    async def council_verdict(
        self, context: Context[Any, Any], id: DebateId, wait_seconds: Wait = _WAIT_SECONDS
    ) -> Annotated[CallToolResult, Debate]:
        """Wait for the verdict of a debate that is running, or read an earlier one. It is free."""
        with self._errors_in(None):
            return self._result(await self._debates.rejoin(id, context, wait_seconds))

    async def council_resume(
        self,
        context: Context[Any, Any],
        id: DebateId,
        remark: Annotated[
            str | None, Field(description="Your answer or objection. Leave it out to pass.")
        ] = None,
        wait_seconds: Wait = _WAIT_SECONDS,
    ) -> Annotated[CallToolResult, Debate]:
        """Go on with a debate that waits for you or was adjourned, paying for what it lacks."""
        council = self._council
        with self._errors_in(None):
            starting = council.start_again(await council.archive.resolve(id), remark=remark)
            return self._result(await self._debates.begin(starting, context, wait_seconds))

    async def check_api(
        self,
        package: Annotated[
            str, Field(description="NAME or NAME==VERSION; python==3.13 is the standard library.")
        ],
        spellings: Annotated[
            list[str], Field(description="Such as BaseModel.dict, or read_csv(sep=) for a keyword.")
        ],
        language: Language = None,
        history: Annotated[
            bool, Field(description="Also find when each was deprecated and removed. Slower.")
        ] = False,
    ) -> Annotated[CallToolResult, Ruling]:
        """Find whether Python API spellings are current, deprecated or absent in a package.

        It reads the published wheel, with no model and at no cost, and cites file and line.
        A spelling that the source does not settle is `unknown`, and the result inconclusive.
        """
        with self._errors_in(language):
            spoken = self._language(language)
            verdict = await in_thread(
                lambda: checks.check(
                    package,
                    *spellings,
                    index_url=self._council.settings.index_url,
                    language=spoken,
                    allow_files=False,
                    history=history,
                )
            )
        return labelled(ruling_of(verdict, list(verdict.notices)), spoken)

    async def scan_code(
        self,
        files: Annotated[
            list[Attachment],
            Field(
                json_schema_extra={"maxItems": MAX_ATTACHMENTS},
                description="Python, notebooks or a diff, and any requirements or lock file.",
            ),
        ],
        packages: Annotated[
            tuple[str, ...], Field(description="NAME for its newest release, or NAME==VERSION.")
        ] = (),
        upgrade: Annotated[
            bool, Field(description="Take the newest of every package that the files declare.")
        ] = False,
        language: Language = None,
    ) -> Annotated[CallToolResult, Ruling]:
        """Find where Python code uses an API that is deprecated or absent, and what replaces it.

        It reads published source, with no model and at no cost, and runs nothing. Only packages
        that are named or declared are checked. A finding whose status is `unknown` is only likely.
        """
        from kronos_council.council.scans import scan_sent

        with self._errors_in(language):
            spoken, url = self._language(language), self._council.settings.index_url
            if len(files) > MAX_ATTACHMENTS:
                raise BadInput(Message("scan.too_many_files", limit=MAX_ATTACHMENTS))
            sent = [(file.name, file.text) for file in files]
            verdict = await in_thread(
                lambda: scan_sent(sent, packages, upgrade=upgrade, index_url=url, language=spoken)
            )
        return labelled(ruling_of(verdict, list(verdict.notices)), spoken)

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
            starting = self._council.start(id, language=language, case=True)
            return self._result(await self._debates.begin(starting, context, _WAIT_SECONDS))

    async def aclose(self) -> None:
        await self._debates.aclose()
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

    def _result(self, events: Sequence[Event]) -> CallToolResult:
        convened, last = events[0], events[-1]
        assert isinstance(convened, Convened)
        if isinstance(last, Adjourned):
            code = "mcp.resumable" if self._council.settings.store else "mcp.no_verdict"
            raise ToolError(say(code, convened.language, reason=last.reason, id=convened.id))
        return labelled(debate_of(convened, events), convened.language, convened)
