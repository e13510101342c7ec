"""Holding a real debate while keeping every request and its raw reply."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field

from kronos_council import Council
from kronos_council.core.configuration import configure
from kronos_council.core.events import Event
from kronos_council.core.model import Model, Piece, Request, Traits
from kronos_council.council.model_choice import ModelChooser, connect
from kronos_council.models.connections import Connections

CONTEXT_TOKENS = 6144


@dataclass
class Call:
    request: Request
    pieces: list[Piece] = field(default_factory=list)

    @property
    def reply(self) -> str:
        return "".join(piece for piece in self.pieces if isinstance(piece, str))


class Recorder:
    def __init__(self, model: Model, traits: Traits) -> None:
        self.name, self.model, self.traits = model.name, model, traits
        self.calls: list[Call] = []

    async def stream(self, request: Request) -> AsyncIterator[Piece]:
        self.calls.append(call := Call(request))
        async with aclosing(self.model.stream(request)) as pieces:
            async for piece in pieces:
                call.pieces.append(piece)
                yield piece

    async def debate(self, topic: str, language: str) -> list[Event]:
        """One default debate, in turn, which leaves no record. `calls` then holds its calls."""
        self.calls = []
        with tempfile.TemporaryDirectory() as home:
            council = Council(
                self,
                chair_model=self,
                panel="council",
                rounds=3,
                order="in-turn",
                home=home,
                store=False,
            )
            async with aclosing(council):
                return [event async for event in council.debate(topic, language=language)]


@asynccontextmanager
async def recorder(
    spec: str, language: str, base_url: str | None = None
) -> AsyncIterator[Recorder]:
    settings = configure(None, model=spec, base_url=base_url).settings
    chosen = await ModelChooser().choose(spec, settings, [spec], language)
    for notice in chosen.notices:
        print(notice)
    async with aclosing(Connections()) as connections:
        model = await connect(chosen, connections, CONTEXT_TOKENS, lambda _: None)
        yield Recorder(model, chosen.traits)
