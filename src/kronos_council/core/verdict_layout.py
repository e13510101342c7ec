"""The parts of a ⚡ verdict that follow its ruling, as blocks."""

from collections.abc import Iterator, Mapping

from kronos_council.core.blocks import Block, block, section
from kronos_council.core.events import Member
from kronos_council.core.messages import say
from kronos_council.core.verdicts import Quote, UnverifiedVerdict, Usage

Members = Mapping[str, Member]


def opinion(verdict: UnverifiedVerdict, language: str, members: Members) -> Iterator[Block]:
    yield from _stances(verdict, language, members)
    conditions = (block("item", "", [block("paragraph", one)]) for one in verdict.conditions)
    parts = {
        "conditions": [block("list", "", conditions)],
        "rationale": [block("paragraph", verdict.rationale)],
        "dissent": [block("paragraph", verdict.dissent)],
        "quotes": [_quote(quote, language, members) for quote in verdict.quotes],
    }
    for role, blocks in parts.items():
        yield from section(role, say(f"labels.{role}", language), blocks)
    yield from section("footnotes", "", _footnotes(verdict, language, members))


def _stances(verdict: UnverifiedVerdict, language: str, members: Members) -> Iterator[Block]:
    if winner := members.get(verdict.side or ""):
        side = say("labels.sides_with", language, name=winner.name)
        yield block("stance", side, tone=winner.colour, role="side")
    elif verdict.compromise:
        yield block("stance", say("labels.compromise", language), role="side")
    if verdict.changed is not None:
        change = "labels.ruling_changes" if verdict.changed else "labels.ruling_stands"
        yield block("stance", say(change, language), role="changed")


def _quote(quote: Quote, language: str, members: Members) -> Block:
    place, tone = quote.attachment or "", "slate"
    if member := members.get(quote.seat or ""):
        place = f"{member.name} · {say('labels.round', language, number=quote.round)}"
        tone = member.colour
    data = quote.model_dump(exclude_none=True)
    return block("quote", quote.text, lead=place, tone=tone, data=data)


def _footnotes(verdict: UnverifiedVerdict, language: str, members: Members) -> Iterator[Block]:
    names = {seat: members[seat].name if seat in members else seat for seat in verdict.models}
    missing = ", ".join(names.get(seat, seat) for seat in verdict.missing)
    yield block("note", missing, lead=say("labels.missing", language))
    cast = ", ".join(f"{names[seat]}: {model}" for seat, model in verdict.models.items())
    models = set(verdict.models.values())
    shown = models.pop() if len(models) == 1 else cast
    yield block("note", shown, lead=say("labels.models", language))
    yield block("note", describe_usage(verdict.usage, language))


def describe_usage(usage: Usage, language: str) -> str:
    """Tokens, cost and time on one line."""
    if usage.cost_usd is None:
        cost = say("labels.cost_unknown", language)
    elif usage.cost_usd == 0:
        cost = "$0"
    else:
        cost = "~" * usage.estimated + f"${max(usage.cost_usd, 0.0001):.4f}"
    counted = "labels.tokens_estimated" if usage.estimated else "labels.tokens"
    tokens = say(counted, language, count=f"{usage.input_tokens + usage.output_tokens:,}")
    return f"{tokens} · {cost} · {say('labels.seconds', language, count=f'{usage.seconds:.1f}')}"
