"""Count what code can count of a model's debates. It says nothing of whether a ruling is right.

Run from the repository's root. A hosted model is paid for: 12 calls a debate, 40 debates.

    python -m bench.quality --model local --languages en --minutes 30
    python -m bench.quality --model openai:gpt-5.4-mini --transcripts debates.md
"""

import argparse
import asyncio
import re
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterable
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from bench.recording import Recorder, recorder
from kronos_council.core.bubbles import sentences
from kronos_council.core.errors import KronosError
from kronos_council.core.events import Event
from kronos_council.core.languages import topic_language
from kronos_council.core.model import Request
from kronos_council.core.panel import CHAIR_ID, default_panel
from kronos_council.core.turns import turns_of
from kronos_council.debate.speech import fingerprint

SEATS = default_panel().seats
NEARLY_THE_SAME = 0.8
_SIDE = re.compile(r'"side"\s*:\s*"([^"]*)"')
_TRANSCRIPT = re.compile(r"(?<=<transcript>\n).*(?=\n</transcript>)", re.DOTALL)


class Tally:
    def __init__(self) -> None:
        self.hits: Counter[str] = Counter()
        self.cases: Counter[str] = Counter()

    def add(self, measure: str, outcomes: Iterable[bool]) -> None:
        found = list(outcomes)
        self.hits[measure] += sum(found)
        self.cases[measure] += len(found)

    def __str__(self) -> str:
        rows = [
            f"| {measure} | {self.hits[measure]} of {cases} |"
            for measure, cases in self.cases.items()
        ]
        return "\n".join(["| Measure | Count |", "|---|---|", *rows])


def repeats(texts: Iterable[str], language: str) -> tuple[list[bool], list[bool]]:
    """For each sentence, whether an earlier one is the same, and whether nearly the same."""
    said = [s for text in texts for s in sentences(text, language) if fingerprint(s)]
    marks, words = [*map(fingerprint, said)], [re.findall(r"\w+", s.lower()) for s in said]
    near = [
        any(SequenceMatcher(None, one, old).ratio() >= NEARLY_THE_SAME for old in words[:at])
        for at, one in enumerate(words)
    ]
    return [mark in marks[:at] for at, mark in enumerate(marks)], near


def count_speech(tally: Tally, model: Recorder, events: list[Event], language: str) -> None:
    turns = turns_of(events)
    tally.add("Turns lost", (event.failed for event in events if event.type == "turn"))
    tally.add(
        "Turns after the opener that name another seat",
        (
            any(name in turn.text for seat in SEATS if seat.id != turn.seat for name in seat.names)
            for turn in turns[1:]
        ),
    )
    raw = (call.reply for call in model.calls if call.request.speaker != CHAIR_ID)
    tally.add("Sentences repeated, before clean-up", repeats(raw, language)[0])
    exact, near = repeats((turn.text for turn in turns), language)
    tally.add("Sentences repeated, as shown", exact)
    tally.add(f"Sentences that match an earlier one by {NEARLY_THE_SAME:.0%}, as shown", near)
    wrong = (topic_language(turn.text, "en") != language for turn in turns)
    tally.add("Turns in the wrong language", wrong)


def rounds_reversed(request: Request, events: list[Event]) -> Request:
    """The chair's request, with the turns of each round in the opposite order."""
    found = _TRANSCRIPT.search(request.user)
    assert found
    numbers = sorted(turn.round for turn in turns_of(events))
    lines = found[0].split("\n")
    order = sorted(range(len(lines)), key=lambda at: (numbers[at], -at))
    reordered = "\n".join(lines[at] for at in order)
    return replace(request, user=request.user.replace(found[0], reordered))


async def side_given(model: Recorder, request: Request) -> str | None:
    reply = ""
    async with aclosing(model.model.stream(request)) as pieces:
        async for piece in pieces:
            reply += piece if isinstance(piece, str) else ""
            if side := _SIDE.search(reply):
                return side[1].casefold()
    return None


async def count_verdict(tally: Tally, model: Recorder, events: list[Event], language: str) -> None:
    verdict, last = events[-1], model.calls[-1]
    tally.add("Debates with a verdict", [verdict.type == "verdict"])
    if verdict.type != "verdict":
        return
    tally.add("Rulings in the wrong language", [topic_language(verdict.ruling, "en") != language])
    tally.add("Quotes dropped", [True] * verdict.dropped_quotes + [False] * len(verdict.quotes))
    tally.add("Verdicts with a checked quote", [bool(verdict.quotes)])
    tally.add("Verdicts that are a compromise", [verdict.compromise])
    if first := _SIDE.search(last.reply):
        # Sampling alone changes some sides, so the same order is asked again as a control.
        orders = {
            "the same order": last.request,
            "each round reversed": rounds_reversed(last.request, events),
        }
        for order, request in orders.items():
            if side := await side_given(model, request):
                tally.add(
                    f"Sides that flip, asked again with {order}", [side != first[1].casefold()]
                )


def transcript(topic: str, model: Recorder, events: list[Event]) -> str:
    turns = (f"{turn.seat} ({turn.round}): {turn.text}" for turn in turns_of(events))
    ending = f"```json\n{events[-1].model_dump_json(indent=1)}\n```"
    return "\n\n".join([f"## {topic} ({model.name})", *turns, ending, ""])


async def measure(options: argparse.Namespace) -> None:
    topics = tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8"))["topics"]
    tallies = {language: Tally() for language in options.languages}
    end = time.monotonic() + 60 * options.minutes
    async with AsyncExitStack() as stack:
        models = {
            language: await stack.enter_async_context(
                recorder(options.model, language, options.base_url)
            )
            for language in tallies
        }
        try:
            for topic, language in (
                (t[code], code) for t in topics[: options.topics] for code in tallies
            ):
                if time.monotonic() > end:
                    break
                model = models[language]
                events = await model.debate(topic, language)
                print(f"{topic} {getattr(events[-1], 'reason', '')}", file=sys.stderr)
                if options.transcripts:
                    with options.transcripts.open("a", encoding="utf-8") as file:
                        file.write(transcript(topic, model, events))
                if model.calls:
                    count_speech(tallies[language], model, events, language)
                    await count_verdict(tallies[language], model, events, language)
        finally:
            for language, tally in tallies.items():
                print(f"\n{models[language].name}, {language}\n\n{tally}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--model", default="local")
    parser.add_argument("--base-url")
    parser.add_argument("--languages", nargs="+", choices=["en", "ko"], default=["en", "ko"])
    parser.add_argument("--topics", type=int, default=20, help="how many, from the first")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start none after this")
    parser.add_argument("--transcripts", type=Path, help="append each debate to this file")
    try:
        asyncio.run(measure(parser.parse_args()))
    except KronosError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
