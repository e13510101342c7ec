"""What the routes share: the server's state, the caller, and the rules on who may do what."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from kronos_council.core.messages import Message
from kronos_council.core.summaries import Summary, Visitor
from kronos_council.council.checks import case_packages, name_in
from kronos_council.server.problems import Rejected, forbidden
from kronos_council.server.state import ServerState


@dataclass(frozen=True, slots=True)
class Caller:
    server: ServerState
    visitor: Visitor | None

    def owns(self, visitor_id: str | None) -> bool:
        return self.visitor is None or self.visitor.id == visitor_id

    async def own_debate(self, debate_id: str) -> Summary:
        summary, visitor_id = await self.server.describe(debate_id)
        if not self.owns(visitor_id):
            raise forbidden(Message("server.not_yours"))
        return summary

    def packages(self) -> list[str] | None:
        """Those that the caller may have read, or None for any."""
        if self.visitor is None:
            return None
        listed = self.server.settings.visitor_packages
        names = case_packages() if listed is None else listed
        return sorted({name_in(name) for name in names})

    def require_package(self, package: str) -> None:
        allowed, name = self.packages(), name_in(package)
        if allowed is not None and name not in allowed:
            listed = ", ".join(allowed) or Message("server.none")
            raise forbidden(Message("server.other_package", packages=listed))

    def require_welcome(self) -> None:
        if not self.server.may_convene(self.visitor):
            raise Rejected(403, "visitors_closed", Message("server.closed"))


async def _caller(request: Request) -> Caller:
    return Caller(request.app.state.server, request.state.visitor)


Call = Annotated[Caller, Depends(_caller)]
