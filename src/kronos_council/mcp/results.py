"""What a tool gives back. The label leads both the structured result and the text."""

from collections.abc import Sequence
from typing import Literal

from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

from kronos_council.core.events import Convened, Event, Notice
from kronos_council.core.messages import say
from kronos_council.core.turns import Turn, turns_of
from kronos_council.core.verdicts import Finding, Verdict


class Ruling(BaseModel):
    label: Literal["verified", "unverified", "inconclusive"]
    verified: bool = Field(description="True only if computed from published sources.")
    ruling: str
    verdict: Verdict
    notices: list[str]


class Debate(Ruling):
    id: str = Field(description="Give it as follow_up to ask more.")
    transcript: list[Turn]
    exhibits: list[Finding] = Field(description="Verified, though the ruling may not be.")


def ruling_of(verdict: Verdict, notices: list[str]) -> Ruling:
    return Ruling(
        label=verdict.label,
        verified=verdict.verified,
        ruling=verdict.ruling,
        verdict=verdict,
        notices=notices,
    )


def debate_of(convened: Convened, events: Sequence[Event], verdict: Verdict) -> Debate:
    return Debate(
        **dict(ruling_of(verdict, [event.text for event in events if isinstance(event, Notice)])),
        id=convened.id,
        transcript=turns_of(events),
        exhibits=[event for event in events if isinstance(event, Finding)],
    )


def labelled(result: Ruling, language: str) -> CallToolResult:
    """Some clients show their model only the text, so the text holds the whole result too."""
    label = say(f"labels.label_{result.label}", language)
    meaning = say(f"labels.explain_{result.label}", language)
    return CallToolResult(
        content=[
            TextContent(type="text", text=f"{label}: {meaning}\n{result.ruling}"),
            TextContent(type="text", text=result.model_dump_json()),
        ],
        structured_content=result.model_dump(mode="json"),
    )
