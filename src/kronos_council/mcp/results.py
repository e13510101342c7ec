"""What a tool gives back. The label leads both the structured result and the text."""

from collections.abc import Sequence
from typing import Literal

from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

from kronos_council.core.events import Convened, Event, Notice, Question, Remark, Waiting
from kronos_council.core.layout import Layout
from kronos_council.core.messages import say
from kronos_council.core.turns import Turn, turns_of
from kronos_council.core.verdicts import Finding, Verdict


class _Labelled(BaseModel):
    label: Literal["verified", "unverified", "inconclusive"]
    verified: bool = Field(description="True only if computed from published sources.")


class Ruling(_Labelled):
    ruling: str
    verdict: Verdict
    notices: list[str]


class Debate(_Labelled):
    state: Literal["decided", "running", "waiting"]
    ruling: str | None = Field(description="Null, as the verdict is, until the state is decided.")
    verdict: Verdict | None
    questions: list[Question] = Field(description="While it waits: what the seats ask of you.")
    notices: list[str]
    id: str = Field(description="Give it as follow_up to ask more.")
    transcript: list[Turn]
    remarks: list[Remark]
    exhibits: list[Finding] = Field(
        description="Verified, though the ruling may not be. One whose status is unknown is not."
    )


def ruling_of(verdict: Verdict, notices: list[str]) -> Ruling:
    return Ruling(
        label=verdict.label,
        verified=verdict.verified,
        ruling=verdict.ruling,
        verdict=verdict,
        notices=notices,
    )


def debate_of(convened: Convened, events: Sequence[Event]) -> Debate:
    last = events[-1]
    verdict = last if last.type == "verdict" else None
    notices = [event.text for event in events if isinstance(event, Notice)]
    if convened.offered_case:
        notices.append(say("mcp.offered_case", convened.language, id=convened.offered_case))
    return Debate(
        label=verdict.label if verdict else "unverified",
        verified=bool(verdict and verdict.verified),
        state="decided" if verdict else "waiting" if isinstance(last, Waiting) else "running",
        ruling=verdict.ruling if verdict else None,
        verdict=verdict,
        questions=list(last.questions) if isinstance(last, Waiting) else [],
        notices=notices,
        id=convened.id,
        transcript=turns_of(events),
        remarks=[event for event in events if isinstance(event, Remark)],
        exhibits=[event for event in events if isinstance(event, Finding)],
    )


def labelled(
    result: Ruling | Debate, language: str, convened: Convened | None = None
) -> CallToolResult:
    """Some clients show their model only the text, so the text holds the whole result too."""
    if result.verdict:
        label, *rest = Layout(language, convened).blocks(result.verdict)
        lines = (block.text for block in rest if block.kind in ("ruling", "stance"))
        headline = "\n".join([f"{label.lead}: {label.text}", *lines])
    else:
        assert isinstance(result, Debate)
        code = "mcp.waiting" if result.state == "waiting" else "mcp.running"
        next_step = say(code, language, id=result.id)
        headline = f"{say('labels.label_unverified', language)}: {next_step}"
    return CallToolResult(
        content=[
            TextContent(type="text", text=headline),
            TextContent(type="text", text=result.model_dump_json()),
        ],
        structured_content=result.model_dump(mode="json"),
    )
