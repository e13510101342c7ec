"""The seam between the council and any language model."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

Purpose = Literal["speech", "position", "ruling", "second-reading"]


@dataclass(frozen=True, slots=True)
class Request:
    speaker: str
    """The id of the seat, or of the chair, that the reply is for."""
    system: str
    user: str
    max_tokens: int
    schema: dict[str, Any] | None = None
    """The JSON schema of the reply, when the chair is asked."""
    retry: bool = False
    purpose: Purpose = "speech"


@dataclass(frozen=True, slots=True)
class Thought:
    """Hidden reasoning. It counts as activity and as cost, and is never shown or stored."""

    text: str


@dataclass(frozen=True, slots=True)
class Finished:
    """The end of a reply, with the provider's token counts if it gave any."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_short: bool = False
    """The reply ran into `max_tokens`."""
    cached_tokens: int = 0
    """The part of `input_tokens` that the provider read from its cache."""
    cache_written_tokens: int = 0
    """The part of `input_tokens` that the provider wrote to its cache."""


Piece = str | Thought | Finished


@runtime_checkable
class Model(Protocol):
    """Anything with a name that streams a reply. Yielding only strings is enough.

    Raise `ModelFailed` to fail a call. A `traits` attribute is optional.
    """

    @property
    def name(self) -> str: ...

    def stream(self, request: Request) -> AsyncIterator[Piece]: ...


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    cached_input: float | None = None
    cache_write: float | None = None

    def of(
        self, input_tokens: int, output_tokens: int, cached_tokens: int = 0, written_tokens: int = 0
    ) -> float:
        read = 0 if self.cached_input is None else min(cached_tokens, input_tokens)
        written = 0 if self.cache_write is None else min(written_tokens, input_tokens - read)
        cache = (self.cached_input or 0) * read + (self.cache_write or 0) * written
        plain = self.input * (input_tokens - read - written)
        return (plain + cache + self.output * output_tokens) / 1e6


FREE = Price(0, 0)


@dataclass(frozen=True, slots=True)
class Traits:
    """What the council should know of a model before it calls it."""

    price: Price | None = None
    context_tokens: int | None = None
    local: bool = False
    """It runs on the user's own hardware: slow, and better asked one call at a time."""
    reasons: bool = False
    """It may think before it speaks, out of the same token limit."""
    small: bool = False
    """It has under about ten billion parameters, and needs short, firm instructions."""
    marks_reasoning: bool = False
    """Its text never begins with unmarked reasoning, so it can be shown as it arrives."""
    untried: bool = False
    """`reasons` is only a precaution, until its first reply shows whether it does."""
    scripted: bool = False
    """Its replies do not depend on what it reads, so a second reading would test nothing."""


def estimate_tokens(text: str) -> int:
    """A count that is a little high for ordinary prose and code."""
    return most_tokens(text) // 3 + 1


def most_tokens(text: str) -> int:
    """No tokenizer spends more than a token on a byte."""
    return len(text.encode("utf-8", "replace"))


PROVIDERS = ("local", "openai", "azure", "anthropic", "gemini", "openrouter", "ollama")


def split_spec(spec: str) -> tuple[str | None, str]:
    """Split `PROVIDER:NAME`. A bare name, which may hold a colon too, has no provider."""
    prefix, _, name = spec.partition(":")
    if (provider := prefix.strip().lower()) in PROVIDERS:
        return provider, name.strip()
    return None, spec.strip()
