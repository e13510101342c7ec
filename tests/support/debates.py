"""Holding scripted debates, and reading their events."""

from collections import defaultdict
from itertools import count

from kronos_council import Council, ScriptedModel

TOPIC = "Should our team rewrite the billing system this year?"
SEATS = ("livewire", "olddoc", "hearsay")
RULING = {
    "ruling": "Run a pilot first.",
    "side": "compromise",
    "conditions": ["The pilot ends in March."],
    "rationale": "The risk is real but bounded.",
    "dissent": "A pilot only delays the choice.",
    "quotes": [],
}


def talkative(**replies):
    """A model whose seats always have something new to say, unless `replies` names them."""
    numbers, special = count(1), ScriptedModel({"kronos": RULING} | replies)

    def reply(request):
        if request.speaker in replies or request.speaker == "kronos":
            return special._reply(request)
        number = next(numbers)
        return f"This is point {number} of {request.speaker}. It rests on reason {number}."

    return ScriptedModel(reply, traits=special.traits)


async def hold(model, topic=TOPIC, options=None, **settings):
    council = Council(model, **settings)
    try:
        return [event async for event in council.debate(topic, **(options or {}))]
    finally:
        await council.aclose()


async def debate_on(server, model="sim", **settings):
    return await hold(model, base_url=server.url, **{"rounds": 1, "order": "in-turn"} | settings)


def of_type(events, kind):
    return [event for event in events if event.type == kind]


def turns(events):
    """What each seat said, by seat and round."""
    bubbles = defaultdict(list)
    for event in of_type(events, "said"):
        bubbles[event.seat, event.round].append(event.text)
    return {key: " ".join(texts) for key, texts in bubbles.items()}
