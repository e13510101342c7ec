"""What the routes share: the chamber, the caller, and the rules on who may do what."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from kronos_council.core.summaries import Summary, Visitor
from kronos_council.server.problems import Rejected, forbidden
from kronos_council.server.state import Chamber


@dataclass(frozen=True, slots=True)
class Caller:
    chamber: Chamber
    visitor: Visitor | None

    def owns(self, visitor_id: str | None) -> bool:
        return self.visitor is None or self.visitor.id == visitor_id

    async def own_debate(self, debate_id: str) -> Summary:
        summary, visitor_id = await self.chamber.describe(debate_id)
        if not self.owns(visitor_id):
            raise forbidden("Only whoever convened this debate, or the owner, may do that.")
        return summary

    def require_open_chamber(self) -> None:
        if not self.chamber.may_convene(self.visitor):
            message = "This chamber is closed to visitors, by its owner's setting `visitors`."
            raise Rejected(403, "visitors_closed", message)


async def _caller(request: Request) -> Caller:
    return Caller(request.app.state.chamber, request.state.visitor)


Call = Annotated[Caller, Depends(_caller)]
