"""The most that a list of planned calls can take: tokens, dollars, context and time."""

from collections.abc import Sequence

from kronos_council.core.errors import BadInput, Refused
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message
from kronos_council.core.model import estimate_tokens, most_tokens
from kronos_council.core.settings import Settings
from kronos_council.council.model_choice import Models
from kronos_council.debate.calls import MIN_VOICES, Call

REASONING_TOKENS = 4000
IDLE_SECONDS = 35
DEADLINE_SECONDS = 300

_SHORT_MATERIAL = 600  # a topic of a few lines, the roster and a stance
_LABEL_TOKENS = 20  # a speaker's name in the transcript
_USUAL_CALLS = 11
_USUAL_SHARE = 0.4  # of its limit, that a turn takes
SHORTEST_REPLY = 500  # what a context must hold beyond its prompt


class Estimate(Frozen):
    """What a debate would reserve."""

    models: dict[str, str]
    calls: int
    debate_tokens: int
    worst_usd: float
    priced: bool
    """False if `worst_usd` rests on the stand-in price."""
    embedded: bool = False
    download_bytes: int = 0
    """Of embedded models that are not on this machine yet."""
    notices: tuple[str, ...] = ()
    """What was made of the files, such as those that a folder gave."""


class Budget:
    def __init__(
        self,
        calls: Sequence[Call],
        unpaid: Sequence[Call],
        models: Models,
        settings: Settings,
        material: str,
        exhibit_tokens: int = 0,
    ) -> None:
        """`material` is all that the user chose of any one prompt."""
        self._models, self._settings, self._unpaid = models, settings, unpaid
        # A visitor chooses the material, so it is reserved at the most it could count as.
        size = max(most_tokens(material), _SHORT_MATERIAL) + exhibit_tokens
        self._prompts: dict[Call, int] = {}
        for call in calls:
            self._prompts[call] = call.prompt_tokens + size
            size += call.tokens + _LABEL_TOKENS if call.round else 0
        self._to_come = list(unpaid)
        self._first_calls = {models[call.speaker].spec: call for call in reversed(unpaid)}
        self.ruling = next(call for call in unpaid if not call.round)
        self._material_tokens = estimate_tokens(material)
        self.doubt = most_tokens(material) - self._material_tokens
        """By how much `estimate_tokens` could undercount any one prompt."""

    def room(self, speaker: str) -> int:
        """Tokens to think with, on top of the reply's own limit."""
        if self._settings.reasoning_tokens is not None:
            return self._settings.reasoning_tokens
        return REASONING_TOKENS if self._models[speaker].traits.reasons else 0

    def output_tokens(self, call: Call) -> int:
        return call.tokens + self.room(call.speaker)

    @property
    def cap(self) -> int:
        planned = sum(prompt + call.tokens for call, prompt in self._prompts.items())
        rooms = sum(self.room(call.speaker) for call in self._unpaid)
        return self._settings.debate_tokens or planned + rooms

    def begin(self, call: Call) -> None:
        if call in self._to_come:
            self._to_come.remove(call)

    def usd_to_come(self) -> float:
        return sum(map(self._usd_ahead, self._to_come))

    def _usd_ahead(self, call: Call) -> float:
        model = self._models[call.speaker]
        # Room that it may not need, at a price that is a guess, would take a third of the day's
        # budget. So only the call that will show whether it reasons has its room this early.
        guesswork = model.traits.untried and model.traits.price is None
        waits = guesswork and call != self._first_calls[model.spec]
        return model.cost(self._prompts[call], call.tokens if waits else self.output_tokens(call))

    def context_needed(self) -> int:
        return max(self._prompts[call] + self.output_tokens(call) for call in self._unpaid)

    def idle_seconds(self, call: Call, prompt_tokens: int) -> float:
        if self._settings.idle_seconds:
            return self._settings.idle_seconds
        if self._models[call.speaker].traits.local:
            return 300 + prompt_tokens / 5  # a CPU is silent while it loads and reads
        return IDLE_SECONDS * (4 if self.room(call.speaker) else 1)

    def deadline_seconds(self) -> float:
        if self._settings.deadline_seconds:
            return self._settings.deadline_seconds
        usual = DEADLINE_SECONDS * max(len(self._unpaid) / _USUAL_CALLS, 1)
        if any(model.traits.local for model in self._models.values()):
            return 12 * usual + self._material_tokens / 5
        return usual * (3 if any(map(self.room, self._models)) else 1)

    @property
    def priced(self) -> bool:
        return all(model.traits.price for model in self._models.values())

    def model_names(self) -> dict[str, str]:
        return {speaker: model.name for speaker, model in self._models.items()}

    def estimate(self) -> Estimate:
        return Estimate(
            models=self.model_names(),
            calls=len(self._unpaid),
            debate_tokens=self.cap,
            worst_usd=self.usd_to_come(),
            priced=self.priced,
        )

    def explained(self, refusal: Refused) -> Refused:
        """Add to a refusal for money whatever makes this worst case larger than it need be."""
        if refusal.code in ("daily_usd", "monthly_usd"):
            if not self.priced:
                refusal.message = Message("council.and_unpriced", refusal=refusal.message)
            if any(map(self.room, self._models)):
                refusal.message = Message("council.and_reasoning", refusal=refusal.message)
            refusal.args = (refusal.message,)
        return refusal

    def check_feasible(self) -> None:
        """Refuse, before anything is spent, a debate that could not reach its verdict."""
        turns = [call for call in self._prompts if call.round]
        speech = round(_USUAL_SHARE * sum(call.tokens for call in turns))
        for call in {call.speaker: call for call in (*turns, self.ruling)}.values():
            longest = call.prompt_tokens + self._material_tokens + speech + SHORTEST_REPLY
            if too_long := self._models[call.speaker].overflow(longest):
                raise BadInput(too_long)
        voices = [call for call in turns[:MIN_VOICES] if call in self._unpaid]
        least = sum(call.tokens for call in voices) + sum(
            call.prompt_tokens + self._material_tokens + self.output_tokens(call)
            for call in (*voices, self.ruling)
        )
        if least > self.cap:
            too_low = Message("council.cap_too_low", least=least, cap=self.cap)
            raise Refused("debate_tokens", too_low)
