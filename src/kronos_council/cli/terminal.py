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
from kronos_council.cli.feed import Feed
from kronos_council.cli.keys import keyboard
from kronos_council.cli.pacer import Pacer
from kronos_council.cli.words import describe_progress, layout_for, opening_label, say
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
from kronos_council.core.languages import locale_language
from kronos_council.core.verdicts import Finding

_FRAME_SECONDS = 0.1


def perform(feed: Feed, *, paced: bool, already_seen: int) -> None:
    """Show the feed to its end. Once it is stopped, speech that was still unread is passed over."""
    stage = Stage()
    pacer = Pacer(feed.events, rushed=not paced, already_seen=already_seen)
    live = Live(console=stage.console, auto_refresh=False, transient=True, redirect_stdout=False)
    with keyboard() if paced else nullcontext() as pressed, live:
        stage.console.show_cursor()  # or Ctrl-Z would leave the shell without one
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
                    stage.show(event)
            live.update(stage.status(feed, pacer, has_keys=bool(pressed)), refresh=True)
            if not (feed.done and pacer.caught_up):
                feed.wait(_FRAME_SECONDS)


class Stage:
    def __init__(self) -> None:
        self.console = paint.new_console()
        self._layout = layout_for(locale_language())
        self._label = Text()
        self._speaker: str | None = None
        self._latest: Event | None = None
        self._spinner = Spinner("dots", style=paint.colour("gold"))

    def show(self, event: Event) -> None:
        if isinstance(event, Convened):
            self._open(event)
        elif event.type == "verdict":
            self.console.line()
            paint.put_verdict(self.console, event, self._layout)
        if parts := self._parts(event):
            paint.put(self.console, *parts)
        self._latest = event
        self._speaker = event.seat if isinstance(event, Said) else None

    def _say(self, key: str, **values: object) -> str:
        return say(key, self._layout.language, **values)

    def _open(self, convened: Convened) -> None:
        self._layout = layout_for(convened.language, convened)
        label = opening_label(convened, self._layout)
        if convened.kind == "live":
            tone, title = "unverified", paint.label_chip("unverified", self._layout)
        else:
            tone, title = "slate", paint.chip("", label, "slate")
        self._label = Text(label, paint.colour(tone))
        plates = Columns(map(paint.nameplate, convened.seats), padding=(0, 3))
        parts: list[RenderableType] = [paint.prose(convened.topic, (), "bold"), Text(), plates]
        if convened.follows:
            parts.append(Text(self._say("follows", id=convened.follows), "dim"))
        paint.put(self.console, paint.frame(title, tone, parts))

    def _parts(self, event: Event) -> list[RenderableType]:
        layout = self._layout
        if isinstance(event, Said):
            member = layout.members[event.seat]
            others = [other for other in layout.members.values() if other is not member]
            bubble = paint.Margin(
                " ┃ ", paint.colour(member.colour), paint.prose(event.text, others)
            )
            if self._speaker == event.seat:
                return [paint.Margin(" ┃", paint.colour(member.colour), Text(" ")), bubble]
            return [Text(), paint.nameplate(member), bubble]
        blocks = list(layout.blocks(event))
        if isinstance(event, RoundOpened):
            return [Text(), Rule(Text(blocks[0].text, "bold"), align="left", style="dim")]
        if isinstance(event, Adjourned):
            reason = paint.prose(blocks[0].text, ())
            return [Text(), paint.frame(Text(blocks[0].lead, "bold"), "rose", [reason])]
        painted = [paint.paint(block, layout) for block in blocks]
        if isinstance(event, Finding):
            tone = "inconclusive" if event.status == "unknown" else "verified"
            return [Text(), paint.frame(Text(layout.say("exhibit"), "bold"), tone, painted)]
        return [Text(), *painted] if painted else []

    def status(self, feed: Feed, pacer: Pacer, *, has_keys: bool) -> RenderableType:
        lines: list[RenderableType] = [Text(), self._activity(feed, pacer)]
        if isinstance(self._latest, Progress) and self._latest.total:
            width = min(self.console.width, 60)
            lines += [ProgressBar(self._latest.total, self._latest.done, width), Text()]
        keys = {
            self._say("key_space"): "key_go_on" if pacer.paused else "key_pause",
            "n": "key_skip",
            "v": "key_verdict",
        }
        footer = self._label.copy()
        for key, meaning in keys.items() if has_keys and not pacer.rushed else ():
            footer = Text.assemble(footer, "  ", (key, "bold"), (f" {self._say(meaning)}", "dim"))
        return Group(*lines, footer)

    def _activity(self, feed: Feed, pacer: Pacer) -> RenderableType:
        latest = pacer.next_voice or self._latest
        if feed.stopped:
            text = self._say("stopping")
        elif pacer.paused:
            return Text(self._say("paused"), "bold")
        elif not (pacer.caught_up or isinstance(latest, Thinking)):
            ready = feed.events[-1].type == "verdict"
            return Text(self._say("verdict_ready") if ready else "", "dim")
        elif isinstance(latest, Thinking | Said):
            key = "weighing" if latest.round is None else "thinking"
            text = self._say(key, name=self._layout.name(latest.seat))
        elif isinstance(latest, Progress):
            text = describe_progress(latest, self._layout.language)
        elif isinstance(latest, Queued):
            text = self._say("queued", position=latest.position)
        else:
            text = self._say("convening") if latest is None or latest is feed.events[0] else "…"
        self._spinner.update(text=paint.prose(text, self._layout.members.values()))
        return self._spinner
