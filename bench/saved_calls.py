"""Models whose replies are kept on disk, so that a rerun pays only for prompts that changed."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path

from kronos_council import Council, Finished, Model, Price, Request, Traits
from kronos_council.core.configuration import configure
from kronos_council.core.events import Event
from kronos_council.council.model_choice import ModelChooser, connect
from kronos_council.models.connections import Connections

MINI = Price(0.75, 4.5)  # gpt-5.4-mini
ROLES = {
    "livewire": "advocate",
    "olddoc": "skeptic",
    "hearsay": "analyst",
    "kronos": "chair",
    "second-reading": "second-reading",
    "direct": "direct",
    "judge": "judge",
}
CONTEXT_TOKENS = 6144  # for an embedded model
PATIENCE = 6 * 3600


@dataclass
class Reply:
    request: Request
    text: str
    end: Finished

    @property
    def usd(self) -> float:
        return MINI.of(self.end.input_tokens or 0, self.end.output_tokens or 0)


class SavedCalls:
    """One model to the council, which passes each call to the model of its role."""

    name = "bench"

    def __init__(self, models: Mapping[str, Model], traits: Traits, folder: Path) -> None:
        self._models, self.traits, self._folder = models, traits, folder
        self.replies: list[Reply] = []

    async def ask(self, request: Request) -> Reply:
        role = ROLES.get(request.purpose) or ROLES[request.speaker]
        model = self._models[role]
        key = sha256(json.dumps([model.name, asdict(request)]).encode()).hexdigest()[:16]
        file = self._folder / f"{role}-{key}.json"
        if not file.exists():
            async with aclosing(model.stream(request)) as stream:
                pieces = [piece async for piece in stream]
            end = next(piece for piece in pieces if isinstance(piece, Finished))
            text = "".join(piece for piece in pieces if isinstance(piece, str))
            saved = {"prompt": request.user, "text": text, "end": asdict(end)}
            self._folder.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(saved, ensure_ascii=False, indent=1), "utf-8")
        saved = json.loads(file.read_text("utf-8"))
        self.replies.append(reply := Reply(request, saved["text"], Finished(**saved["end"])))
        return reply

    async def stream(self, request: Request) -> AsyncIterator[str | Finished]:
        reply = await self.ask(request)
        yield reply.text
        yield reply.end

    async def debate(self, topic: str, rounds: int | None = None, **options) -> list[Event]:
        patient = {"idle_seconds": PATIENCE, "deadline_seconds": PATIENCE}
        council = Council(self, rounds=rounds, store=False, reasoning_tokens=self.room, **patient)
        async with aclosing(council):
            return [event async for event in council.debate(topic, **options)]

    @property
    def room(self) -> int:
        return 4000 if self.traits.reasons else 0


@asynccontextmanager
async def saved_calls(
    specs: Mapping[str, str], base_url: str | None, language: str, folder: Path
) -> AsyncIterator[SavedCalls]:
    """`specs` names each role's model. All are counted at gpt-5.4-mini's prices."""
    settings = configure(None, model=specs["chair"], base_url=base_url).settings
    chosen = await ModelChooser().choose_all(specs, settings, language)
    async with aclosing(Connections()) as connections:
        models = {
            role: await connect(model, connections, CONTEXT_TOKENS, lambda _: None)
            for role, model in chosen.items()
        }
        yield SavedCalls(models, replace(chosen["chair"].traits, price=MINI), folder)
