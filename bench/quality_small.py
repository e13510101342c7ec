"""Count what code can count of a small model's debates. It cannot say whether a ruling is right.

Run from the repository's root. OUT keeps every reply, so a run that is stopped goes on from there.

    python -m bench.quality_small OUT --model local:HuggingFaceTB/SmolLM2-1.7B-Instruct

A ruling is reversed if the chair, asked for its whole verdict again with each round in the
opposite order, decides otherwise. `steady` should then have been false.
"""

import argparse
import asyncio
import tomllib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from bench.rig import own_environment, print_table
from bench.saved_calls import ROLES, SavedCalls, saved_calls
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.languages import topic_language
from kronos_council.core.panel import default_panel
from kronos_council.core.turns import turns_of
from kronos_council.debate.verdict_reading import agree

END = "</transcript>"


async def count(model: SavedCalls, topic: str, options: argparse.Namespace, tally: dict) -> None:
    language, panel = options.language, default_panel()
    events = await model.debate(topic, options.rounds, language=language)
    verdict = events[-1]
    tally["Debates with a verdict"].append(verdict.type == "verdict")
    tally["Turns lost"] += [event.failed for event in events if event.type == "turn"]
    wrong = [topic_language(turn.text, "en") != language for turn in turns_of(events)]
    tally["Turns in the wrong language"] += wrong
    if verdict.type != "verdict":
        return print(f"{topic}\n  {verdict.reason}", flush=True)
    names = [name for seat in panel.seats for name in seat.names]
    tally["Rulings that name a seat"].append(any(name in verdict.ruling for name in names))
    tally["Quotes dropped"] += [True] * verdict.dropped_quotes + [False] * len(verdict.quotes)
    tally["Close calls"].append(verdict.steady is False)
    ruling, second = (reply.request for reply in model.replies[-2:])
    first = model.replies[-2].text
    other_order = second.user.rpartition(END)[0] + END + ruling.user.rpartition(END)[2]
    again = await model.ask(replace(ruling, user=other_order))
    setup = DebateSetup(
        topic=topic, language=language, panel=panel, models={}, rounds=1, order="in-turn"
    )
    held = agree(first, again.text, setup)
    if held is not None:
        tally["Rulings reversed by the order"].append(not held)
        tally["False alarms" if held else "Reversals caught"].append(verdict.steady is False)
    notes = f"decision {verdict.decision}, steady {verdict.steady}, held {held}"
    return print(f"{topic}\n  {verdict.ruling} ({notes})", flush=True)


async def measure(options: argparse.Namespace) -> None:
    topics = tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8"))["topics"]
    specs, tally = dict.fromkeys(ROLES.values(), options.model), defaultdict(list)
    try:
        async with saved_calls(specs, options.base_url, options.language, options.out) as model:
            for topic in topics[options.skip :][: options.topics]:
                await count(model, topic[options.language], options, tally)
    finally:
        print_table(["Measure", "Count"], [[m, f"{sum(v)} of {len(v)}"] for m, v in tally.items()])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--base-url")
    parser.add_argument("--language", choices=["en", "ko"], default="en")
    parser.add_argument("--topics", type=int, default=12, help="how many, from the first")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with own_environment():
        asyncio.run(measure(options))


if __name__ == "__main__":
    main()
