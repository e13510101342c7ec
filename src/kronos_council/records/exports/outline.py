"""A debate as a decision record: the verdict, the chain that it is part of, then the transcript."""

from collections.abc import Iterator, Sequence

from kronos_council.core.blocks import Block, block, section
from kronos_council.core.events import Convened, Event, Notice, Said, is_ending
from kronos_council.core.layout import Layout
from kronos_council.core.summaries import Summary, ThreadEntry
from kronos_council.core.text import one_line


class Outline:
    def __init__(
        self, summary: Summary, events: Sequence[Event], thread: Sequence[ThreadEntry]
    ) -> None:
        convened, last = events[0], events[-1]
        assert isinstance(convened, Convened)
        self._convened, self._layout = convened, Layout(convened.language, convened)
        self.language, self.topic, say = (
            convened.language,
            one_line(convened.topic),
            self._layout.say,
        )
        self.tone = last.label if last.type == "verdict" else "unverified"
        self.label = say(f"labels.label_{self.tone}")
        self.stamp = f"Kronos Council · {summary.created:%Y-%m-%d %H:%M} UTC"
        outcome = self._layout.blocks(last) if is_ending(last) else []
        if last.type != "verdict":
            outcome.insert(0, block("paragraph", say("export.no_verdict")))
        self.notes = list(self._notes(summary, events, thread))
        self.parts = [
            *section("verdict", say("labels.verdict"), outcome),
            *section("thread", say("export.thread"), self._thread(summary.id, thread)),
            *section("transcript", say("export.transcript"), self._transcript(events)),
        ]

    def _notes(
        self, summary: Summary, events: Sequence[Event], thread: Sequence[ThreadEntry]
    ) -> Iterator[Block]:
        """What a reader should know before the ruling."""
        say, files = self._layout.say, self._convened.attachments
        if _is_overruled(summary.id, thread):
            yield block("stance", say("export.overruled"), tone="close")
        if self._convened.follows and len(thread) < 2:
            yield block("note", say("export.follows"))
        if files:
            yield block("note", ", ".join(files), lead="📎")
        # Downloads and retries are of no use later, but what was not read of a file is.
        notices = dict.fromkeys(event.text for event in events if isinstance(event, Notice))
        yield from (block("note", text) for text in notices if any(name in text for name in files))

    def _thread(self, own_id: str, thread: Sequence[ThreadEntry]) -> Iterator[Block]:
        say = self._layout.say
        for entry in thread if len(thread) > 1 else ():
            label = say(f"labels.label_{entry.label}") if entry.ruling else ""
            lines = [block("paragraph", entry.ruling or say("export.no_verdict"), lead=label)]
            if entry.changed is not None:
                change = "labels.ruling_changes" if entry.changed else "labels.ruling_stands"
                lines.append(block("stance", say(change), tone="close" * entry.changed))
            day, is_own = f"{entry.created:%Y-%m-%d}", entry.id == own_id
            lead = f"{day} · {say('export.this_one')}" if is_own else day
            yield block("card", entry.topic, lines, lead=lead, tone="gold" * is_own, role="link")

    def _transcript(self, events: Sequence[Event]) -> Iterator[Block]:
        ruled_on = getattr(events[-1], "findings", ())
        turns: dict[tuple[str, int], list[Said]] = {}
        for said in (event for event in events if isinstance(event, Said)):
            turns.setdefault((said.seat, said.round), []).append(said)
        for event in events:
            if isinstance(event, Said):
                if bubbles := turns.pop((event.seat, event.round), None):
                    yield self._layout.turn(bubbles)
            elif event.type == "waiting":  # The questions that a remark may answer
                yield from self._layout.blocks(event)[0].children
            elif event.type in ("round", "turn", "remark", "finding") and event not in ruled_on:
                yield from self._layout.blocks(event)


def _is_overruled(debate_id: str, thread: Sequence[ThreadEntry]) -> bool:
    later = (entry for entry in thread if entry.follows == debate_id)
    return any(entry.changed or _is_overruled(entry.id, thread) for entry in later)
