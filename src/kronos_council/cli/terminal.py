"""A debate on a terminal: the transcript scrolls by above a line that says what is going on."""

import time
from contextlib import nullcontext

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.rule import Rule
from rich.spinner import Spinner
from rich.text import Text

from kronos_council.cli import paint
from kronos_council.cli.event_thread import EventThread
from kronos_council.cli.keys import keyboard
from kronos_council.cli.pacer import Pacer
from kronos_council.cli.words import describe_progress, opening_label, readable
from kronos_council.core.blocks import Block
from kronos_council.core.events import (
    Adjourned,
    Convened,
    Event,
    Progress,
    Queued,
    RoundOpened,
    Said,
    Thinking,
    is_ending,
)
from kronos_council.core.layout import Layout
from kronos_council.core.verdicts import Finding

_FRAME_SECONDS = 0.1


def play(screen: "Screen", feed: EventThread, *, paced: bool, already_seen: int) -> None:
    """Show the feed to its end. Once it is stopped, speech that was still unread is passed over."""
    pacer = Pacer(feed.events, rushed=not paced, already_seen=already_seen, shown=screen.shown)
    live = Live(console=screen.console, auto_refresh=False, transient=True, redirect_stdout=False)
    with keyboard() if paced else nullcontext() as pressed, live:
        screen.console.show_cursor()  # or Ctrl-Z would leave the shell without one
        then = time.monotonic()
        while not (feed.done and pacer.caught_up):
            for key in pressed() if pressed else ():
                pacer.press(key)
            if feed.stopped:
                pacer.press("verdict")
            seconds, then = (now := time.monotonic()) - then, now
            for event in pacer.advance(seconds):
                last_word = event is feed.events[-1] and is_ending(event)
                if not feed.stopped or last_word or isinstance(event, Convened):
                    screen.show(event)
            live.update(screen.status(feed, pacer, has_keys=bool(pressed)), refresh=True)
            if not (feed.done and pacer.caught_up):
                feed.wait(_FRAME_SECONDS)


class Screen(paint.Painter):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.shown = 0
        """How many events, so that a debate that goes on is not shown again from its start."""
        self._label = Text()
        self._speaker: str | None = None
        self._latest: Event | None = None
        self._spinner = Spinner("dots", style=paint.colour("gold"))

    def show(self, event: Event) -> None:
        self.shown += 1
        if isinstance(event, Convened):
            self._open(event)
        if event.type == "verdict":
            self.console.line()
            self.put_verdict(event)
        elif isinstance(event, Said):
            self._speak(event)
        elif blocks := self.layout.blocks(event):
            self.put("", self._aside(event, blocks))
        self._latest = event
        self._speaker = event.seat if isinstance(event, Said) else None

    def _open(self, convened: Convened) -> None:
        self.layout = Layout(readable(convened.language), convened)
        label = opening_label(convened, self.layout.language)
        tone = "unverified" if convened.kind == "live" else "slate"
        title = paint.chip("", label, tone) if tone == "slate" else paint.label_chip(label, tone)
        self._label = Text(label, paint.colour(tone))
        plates = Columns(map(paint.nameplate, convened.seats), padding=(0, 3))
        parts: list[RenderableType] = [self.prose(convened.topic, "bold"), "", plates]
        if convened.follows:
            parts.append(Text(self.layout.say("terminal.follows", id=convened.follows), "dim"))
        self.put(paint.frame(title, tone, parts))

    def _speak(self, said: Said) -> None:
        member = self.layout.members[said.seat]
        tone = paint.colour(member.colour)
        bubble = paint.Margin(" ┃ ", tone, self.stack(self.layout.blocks(said), airy=True))
        if self._speaker == said.seat:
            self.put(Text(" ┃", tone), bubble)
        else:
            self.put("", paint.nameplate(member), bubble)

    def _aside(self, event: Event, blocks: list[Block]) -> RenderableType:
        first = blocks[0]
        if isinstance(event, RoundOpened):
            return Rule(Text(first.text, "bold"), align="left", style="dim")
        if isinstance(event, Adjourned):
            return paint.frame(Text(first.lead, "bold"), "rose", [self.prose(first.text)])
        if isinstance(event, Finding):
            title = Text(self.layout.say("labels.exhibit"), "bold")
            return paint.frame(title, first.tone, [self.stack(blocks)])
        return self.stack(blocks)

    def status(self, feed: EventThread, pacer: Pacer, *, has_keys: bool) -> RenderableType:
        lines: list[RenderableType] = [Text(), self._activity(feed, pacer)]
        if isinstance(self._latest, Progress) and self._latest.total:
            width = min(self.console.width, 60)
            lines += [ProgressBar(self._latest.total, self._latest.done, width), Text()]
        say = self.layout.say
        keys = {
            say("terminal.key_space"): "terminal.key_go_on"
            if pacer.paused
            else "terminal.key_pause",
            "n": "terminal.key_skip",
            "v": "terminal.key_verdict",
        }
        footer = self._label.copy()
        for key, meaning in keys.items() if has_keys and not pacer.rushed else ():
            footer = Text.assemble(footer, "  ", (key, "bold"), (f" {say(meaning)}", "dim"))
        return Group(*lines, footer)

    def _activity(self, feed: EventThread, pacer: Pacer) -> RenderableType:
        latest, say = pacer.next_voice or self._latest, self.layout.say
        if feed.stopped:
            text = say("terminal.stopping")
        elif pacer.paused:
            return Text(say("terminal.paused"), "bold")
        elif not (pacer.caught_up or isinstance(latest, Thinking)):
            ready = feed.events[-1].type == "verdict"
            return Text(say("terminal.verdict_ready") if ready else "", "dim")
        elif isinstance(latest, Thinking | Said):
            key = "terminal.weighing" if latest.round is None else "terminal.thinking"
            text = say(key, name=self.layout.name(latest.seat))
        elif isinstance(latest, Progress):
            text = describe_progress(latest, self.layout.language)
        elif isinstance(latest, Queued):
            text = say("terminal.queued", position=latest.position)
        else:
            text = (
                say("terminal.convening") if latest is None or isinstance(latest, Convened) else "…"
            )
        self._spinner.update(text=self.prose(text))
        return self._spinner
