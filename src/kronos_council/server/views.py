"""Events as a client gets them: nothing private, and laid out as blocks if it asks."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic_core import to_json

from kronos_council.core.blocks import Block, block
from kronos_council.core.events import Adjourned, Convened, Event, TurnEnded, for_clients, turns_in
from kronos_council.core.languages import parse_language
from kronos_council.core.layout import Layout
from kronos_council.core.messages import section


class EventView:
    """One stream's. It must be shown the `convened` first, if there is one."""

    def __init__(self, language: str | None, *, for_owner: bool) -> None:
        self._layout = Layout(parse_language(language)) if language else None
        self._for_owner = for_owner
        self._turns: list[tuple[str, int]] = []

    def fields(self, event: Event) -> dict[str, Any]:
        public = for_clients(event)
        fields = public.model_dump(mode="json")
        if self._layout:
            if isinstance(event, Convened):
                self._layout = Layout(self._layout.language, event)
                self._turns = turns_in([seat.id for seat in event.seats], event.rounds)
            elif isinstance(event, TurnEnded):  # The verdict is the last step.
                done = self._turns.index((event.seat, event.round)) + 1
                fields["progress"] = round(done / (len(self._turns) + 1), 3)
            blocks = self._layout.blocks(public)
            if isinstance(event, Adjourned):
                blocks = self._adjournment(event, self._layout)
            fields["blocks"] = [one.as_json() for one in blocks]
        return fields

    def _adjournment(self, event: Adjourned, layout: Layout) -> list[Block]:
        """It was stored in the debate's language, and is worded anew in the reader's."""
        reason = event.public_reason
        if event.cause in section("causes"):
            reason = layout.say(f"causes.{event.cause}")
        elif event.code in section("adjourned"):
            reason = layout.say(f"adjourned.{event.code}")
        blocks = layout.blocks(event.model_copy(update={"reason": reason}))
        if self._for_owner and event.reason != event.public_reason:
            blocks.append(block("note", event.reason, role="detail"))
        return blocks

    def json(self, event: Event) -> bytes:
        return to_json(self.fields(event))


_BLOCKS = Query(max_length=40, description="A language. Each event gains `blocks`, worded in it.")


async def _view(request: Request, blocks: Annotated[str | None, _BLOCKS] = None) -> EventView:
    return EventView(blocks, for_owner=request.state.visitor is None)


View = Annotated[EventView, Depends(_view)]
