"""The parts of a ⚡ verdict that follow its ruling, as blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kronos_council.core.blocks import Block, Span, block, listed, section
from kronos_council.core.events import Member
from kronos_council.core.finding_layout import briefly
from kronos_council.core.markdown import markdown_blocks
from kronos_council.core.messages import say
from kronos_council.core.text import printable
from kronos_council.core.verdicts import Concern, Option, Quote, UnverifiedVerdict, Usage

Members = Mapping[str, Member]


def opinion(verdict: UnverifiedVerdict, language: str, members: Members) -> Iterator[Block]:
    yield from _stances(verdict, language, members)
    parts = {
        "rationale": [block("paragraph", verdict.rationale)],
        "answer": markdown_blocks(verdict.answer) if verdict.answer else [],
        "flagged": [_without_uses(card) for card in briefly(verdict.flagged, language)],
        "options": [_options(verdict.options, language)] if verdict.options else [],
        "concerns": [_concern(concern, language) for concern in verdict.concerns],
        "conditions": [listed(block("paragraph", one) for one in verdict.conditions)],
        "dissent": [block("paragraph", verdict.dissent)],
        "questions": [block("question", one, data={"text": one}) for one in verdict.questions],
        "quotes": [quote_block(quote, language, members) for quote in verdict.quotes],
    }
    # What to do about a real defect is hard to follow before the defect has been named.
    is_grave = any(concern.severity != "minor" for concern in verdict.concerns)
    first = ("rationale", "concerns") if is_grave else ()
    for role in dict.fromkeys((*first, *parts)):
        yield from section(role, say(f"labels.{role}", language), parts[role])
    yield from section("footnotes", "", _footnotes(verdict, language, members))


def _stances(verdict: UnverifiedVerdict, language: str, members: Members) -> Iterator[Block]:
    if verdict.steady is False:
        yield block("stance", say("labels.close_call", language), tone="close", role="close")
    if verdict.decision:
        decision = say(f"labels.decision_{verdict.decision}", language)
        yield block("stance", decision, role="decision", data={"decision": verdict.decision})
    if winner := members.get(verdict.side or ""):
        side = say("labels.sides_with", language, name=winner.name)
        yield block("stance", side, tone=winner.colour, role="side")
    elif verdict.compromise and verdict.decision not in ("yes", "no"):
        yield block("stance", say("labels.compromise", language), role="side")
    if verdict.changed is not None:
        change = "labels.ruling_changes" if verdict.changed else "labels.ruling_stands"
        yield block("stance", say(change, language), role="changed")


def _without_uses(card: Block) -> Block:
    """They count the lines of the answer's Markdown, which no face shows."""
    return replace(card, children=tuple(child for child in card.children if child.role != "uses"))


def _options(options: Sequence[Option], language: str) -> Block:
    def row(*cells: str, role: str = "") -> Block:
        return block("row", "", (block("cell", cell) for cell in cells), role=role)

    rows = [row(say("labels.option", language), say("labels.for_and_against", language))]
    for option in options:
        mark = f" ({say('labels.chosen', language)})" * option.chosen
        rows.append(row(option.name + mark, option.text, role="chosen" * option.chosen))
    return block("table", "", rows)


def _concern(concern: Concern, language: str) -> Block:
    place = [quote_block(concern.quote, language, {})] if concern.quote else []
    if fix := markdown_blocks(concern.fix):
        first = fix.pop(0) if fix[0].kind == "paragraph" else block("paragraph")
        fix.insert(0, replace(first, lead=say("labels.fix", language), role="fix"))
    severity = say(f"labels.severity_{concern.severity}", language)
    return block(
        "card", concern.text, place + fix, lead=severity, tone=concern.severity, role="concern"
    )


def quote_block(quote: Quote, language: str, members: Members) -> Block:
    """A file's words are shown as they stand, line breaks and backticks too."""
    data = quote.model_dump(exclude_none=True)
    if quote.attachment:
        place = quote.place(language)
        return Block("quote", (Span(printable(quote.text)),), place, "slate", "file", data=data)
    member = members.get(quote.seat or "")
    parts = (
        member and member.name,
        quote.round and say("labels.round", language, number=quote.round),
    )
    place, tone = " · ".join(part for part in parts if part), member.colour if member else "slate"
    return block("quote", quote.text, lead=place, tone=tone, data=data)


def _footnotes(verdict: UnverifiedVerdict, language: str, members: Members) -> Iterator[Block]:
    if verdict.steady:
        yield block("note", say("labels.held", language))
    if count := verdict.dropped_quotes:
        yield block("note", say("labels.dropped_quotes", language, count=count), role="dropped")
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
