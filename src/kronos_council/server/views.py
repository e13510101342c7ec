"""Events as a client gets them: nothing private, and laid out as blocks if it asks."""

from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic_core import to_json

from kronos_council.core.events import Convened, Event, for_clients
from kronos_council.core.languages import parse_language
from kronos_council.core.layout import Layout


class EventView:
    """One stream's. It must be shown the `convened` first, if there is one."""

    def __init__(self, language: str | None) -> None:
        self._layout = Layout(parse_language(language)) if language else None

    def fields(self, event: Event) -> dict[str, Any]:
        event = for_clients(event)
        fields = event.model_dump(mode="json")
        if self._layout:
            if isinstance(event, Convened):
                self._layout = Layout(self._layout.language, event)
            fields["blocks"] = [block.as_json() for block in self._layout.blocks(event)]
        return fields

    def json(self, event: Event) -> bytes:
        return to_json(self.fields(event))


_BLOCKS = Query(max_length=40, description="A language. Each event gains `blocks`, worded in it.")


async def _view(blocks: Annotated[str | None, _BLOCKS] = None) -> EventView:
    return EventView(blocks)


View = Annotated[EventView, Depends(_view)]
