"""The most that the rest of a debate can take: tokens, dollars, context and time."""

from collections.abc import Sequence
from dataclasses import replace

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import BadInput, Refused
from kronos_council.core.frozen import Frozen
from kronos_council.core.model import Price, estimate_tokens, most_tokens
from kronos_council.core.panel import CHAIR_ID
from kronos_council.core.settings import Settings
from kronos_council.council.model_choice import Actor, Cast
from kronos_council.debate.prompts import EXHIBIT_CHARACTERS, Prompts
from kronos_council.debate.rounds import MAX_EXHIBITS, MIN_VOICES
from kronos_council.models.endpoints import Endpoint

STAND_IN_PRICE = Price(5, 30)
REASONING_TOKENS = 4000
IDLE_SECONDS = 35
DEADLINE_SECONDS = 300

# With these, three seats and three rounds come to a cap of 30,000 tokens.
PROMPT_TOKENS = 550  # our own rules, instruction and schema
_SHORT_MATERIAL = 600  # a topic of a few lines, the roster and a stance
_LABEL_TOKENS = 20  # a speaker's name in the transcript
_USUAL_CALLS = 10
_USUAL_TURN_TOKENS = 120
SHORTEST_REPLY = 500  # what a context must hold beyond its prompt


class Estimate(Frozen):
    """What a debate would reserve."""

    models: dict[str, str]
    calls: int
    debate_tokens: int
    worst_usd: float
    priced: bool
    """False if `worst_usd` rests on the stand-in price."""


def charged_price(actor: Actor) -> Price:
    return actor.traits.price or STAND_IN_PRICE


class Budget:
    def __init__(
        self,
        setup: DebateSetup,
        cast: Cast,
        settings: Settings,
        speakers: Sequence[str],
        spoken: int,
    ) -> None:
        """`speakers` are the seats of the turns still to pay for, after `spoken` others."""
        self._cast, self._settings = cast, settings
        members = setup.panel.members(setup.language)
        stances = (seat.stance_in(setup.language) for seat in setup.panel.seats)
        roster = " ".join(f"{m.name} {m.name} {m.role}" for m in members)
        material = Prompts(setup).material + roster + max(stances, key=most_tokens)
        exhibits = MAX_EXHIBITS * EXHIBIT_CHARACTERS // 2 if setup.packages else 0
        # A visitor chooses the material, so it is reserved at the most it could count as.
        shared = PROMPT_TOKENS + max(most_tokens(material), _SHORT_MATERIAL) + exhibits
        turn = settings.turn_tokens + _LABEL_TOKENS
        prompts = [shared + turn * before for before in range(spoken + len(speakers) + 1)]
        self._to_come = list(zip([*speakers, CHAIR_ID], prompts[spoken:], strict=True))
        self._calls = len(self._to_come)
        self._material_tokens = estimate_tokens(material)
        self._turns = spoken + len(speakers)
        self._planned_tokens = (
            sum(prompts) + self._turns * settings.turn_tokens + settings.chair_tokens
        )
        self._voices_needed = max(MIN_VOICES - spoken, 0)
        self._thinkers = {actor.spec for actor in cast.values() if actor.traits.reasons}
        self._speakers = [*speakers, CHAIR_ID]
        self.doubt = most_tokens(material) - self._material_tokens
        """By how much `estimate_tokens` could undercount any one prompt."""

    def room(self, speaker: str) -> int:
        """Tokens to think with, on top of the reply's own limit."""
        if self._settings.reasoning_tokens is not None:
            return self._settings.reasoning_tokens
        return REASONING_TOKENS if self._cast[speaker].spec in self._thinkers else 0

    def grant_room(self, speaker: str) -> bool:
        """Treat this speaker's model as one that thinks. Return whether it now has room."""
        actor = self._cast[speaker]
        self._thinkers.add(actor.spec)
        if isinstance(actor.source, Endpoint):  # so that later debates reserve for it at admission
            actor.source.traits = replace(actor.traits, reasons=True)
        return self.room(speaker) > 0

    def output_tokens(self, speaker: str) -> int:
        limits = self._settings
        return (limits.chair_tokens if speaker == CHAIR_ID else limits.turn_tokens) + self.room(
            speaker
        )

    @property
    def cap(self) -> int:
        return self._settings.debate_tokens or self._planned_tokens + sum(
            map(self.room, self._speakers)
        )

    def begin_call(self, speaker: str) -> None:
        if call := next((call for call in self._to_come if call[0] == speaker), None):
            self._to_come.remove(call)

    def usd_to_come(self) -> float:
        return sum(
            charged_price(self._cast[speaker]).of(prompt, self.output_tokens(speaker))
            for speaker, prompt in self._to_come
        )

    def context_needed(self) -> int:
        return self._to_come[-1][1] + self.output_tokens(CHAIR_ID)

    def idle_seconds(self, speaker: str, prompt_tokens: int) -> float:
        if self._settings.idle_seconds:
            return self._settings.idle_seconds
        if self._cast[speaker].traits.local:
            return 300 + prompt_tokens / 5  # a CPU is silent while it loads and reads
        return IDLE_SECONDS * (4 if self.room(speaker) else 1)

    def deadline_seconds(self) -> float:
        if self._settings.deadline_seconds:
            return self._settings.deadline_seconds
        usual = DEADLINE_SECONDS * max(self._calls / _USUAL_CALLS, 1)
        if any(actor.traits.local for actor in self._cast.values()):
            return 12 * usual + self._material_tokens / 5
        return usual * (3 if any(map(self.room, self._cast)) else 1)

    def estimate(self) -> Estimate:
        return Estimate(
            models={speaker: actor.name for speaker, actor in self._cast.items()},
            calls=self._calls,
            debate_tokens=self.cap,
            worst_usd=self.usd_to_come(),
            priced=all(actor.traits.price for actor in self._cast.values()),
        )

    def explained(self, refusal: Refused) -> Refused:
        """Add to a refusal for money whatever makes this worst case larger than it need be."""
        causes = []
        if not self.estimate().priced:
            causes.append("A model with no known price counts at a high stand-in: set `prices`.")
        if any(map(self.room, self._cast)):
            causes.append("It includes room to reason, which `reasoning_tokens` changes.")
        if refusal.code in ("daily_usd", "monthly_usd"):
            refusal.args = (" ".join([str(refusal), *causes]),)
        return refusal

    def check_feasible(self) -> None:
        """Refuse, before anything is spent, a debate that could not reach its verdict."""
        opening = PROMPT_TOKENS + self._material_tokens
        longest = opening + self._turns * _USUAL_TURN_TOKENS + SHORTEST_REPLY
        for actor in self._cast.values():
            if message := overflow(actor, longest):
                raise BadInput(message)
        seats = self._speakers[: self._voices_needed]
        least = sum(opening + self.output_tokens(speaker) for speaker in [*seats, CHAIR_ID])
        least += len(seats) * self._settings.turn_tokens
        if least > self.cap:
            raise Refused(
                "debate_tokens",
                f"Two turns and the chair may take {least:,} tokens, and the cap on a debate is"
                f" {self.cap:,}. It lifts when the setting `debate_tokens` is raised or unset.",
            )


def overflow(actor: Actor, tokens: int) -> str | None:
    """Say so, with both sizes, if `tokens` do not fit in the model's context."""
    context = actor.traits.context_tokens
    if context is None or tokens <= context:
        return None
    larger = "or a model with a larger context"
    if actor.traits.local and not actor.embedded:
        larger = "or raise OLLAMA_CONTEXT_LENGTH on the server and set context_tokens to match"
    return (
        f"This debate needs about {tokens:,} tokens of context, and {actor.name} has {context:,}."
        f" Use smaller files, fewer rounds, {larger}."
    )
