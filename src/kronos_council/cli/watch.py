"""Showing a debate to its end, in the way that suits the output."""

import logging
import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from kronos_council.cli import streams
from kronos_council.cli.arguments import Arguments
from kronos_council.cli.event_thread import EventThread, Opener
from kronos_council.cli.fail_on import exit_status
from kronos_council.cli.plain import PlainTranscript
from kronos_council.cli.remarks import ask_for_remark
from kronos_council.cli.words import readable
from kronos_council.core.errors import KronosError, Stopped
from kronos_council.core.events import Adjourned, Convened, Event, Notice, Waiting, is_ending
from kronos_council.core.layout import Layout
from kronos_council.core.messages import say
from kronos_council.council.council import Council

if TYPE_CHECKING:
    from kronos_council.cli.terminal import Screen

_POLL_SECONDS = 0.1  # Windows takes Ctrl-C only between waits


def watch(
    council: Council,
    opener: Opener,
    arguments: Arguments,
    *,
    stored: bool = True,
    already_seen: int = 0,
    ignores_stdin: bool = False,
) -> int:
    """Return the exit status. The first `already_seen` events are not paced."""
    # The adjournment says what failed; a log record's traceback could show a key.
    logging.lastResort = logging.NullHandler()
    screen = None
    if streams.is_terminal() and not arguments.json:
        from kronos_council.cli.terminal import Screen

        screen = Screen(Layout(arguments.reader))
    while True:
        feed = EventThread(council, opener)
        _show(feed, screen, arguments, stored, already_seen, ignores_stdin)
        if not (feed.events and is_ending(ending := feed.events[-1])):
            raise feed.error or Stopped("interrupted")
        remark = None
        if screen and isinstance(ending, Waiting) and arguments.command != "show":
            remark = _take_the_floor(feed, screen.layout.language)
        if remark is None:
            break
        convened = feed.events[0]
        assert isinstance(convened, Convened)
        chair = arguments.chair_model if arguments.command == "resume" else None
        opener = partial(council.start_again, convened.id, remark=remark, chair_model=chair)
        already_seen = len(feed.events) + 2  # with the resumption and their own words
    _sign_off(feed, stored, arguments)
    if overlooked := ignores_stdin and streams.has_waiting():
        streams.tell(arguments.say("terminal.stdin_unread"))  # The first has scrolled away.
    if isinstance(feed.error, KronosError):
        return feed.error.exit_status
    if feed.stopped:
        return Stopped.exit_status
    return exit_status(ending, arguments, overlooked) if getattr(arguments, "fail_on", None) else 0


def _show(
    feed: EventThread,
    screen: "Screen | None",
    arguments: Arguments,
    stored: bool,
    seen: int,
    ignores_stdin: bool,
) -> None:
    write = streams.write_json if arguments.json else PlainTranscript().show

    def show(event: Event) -> None:
        # Only now, since what feeds the pipe may be slow, and a program may read no stderr.
        if ignores_stdin and is_ending(event) and streams.has_waiting():
            write(Notice(text=arguments.say("terminal.stdin_unread")))
        write(event)

    with _stopping_on_signals(feed):
        try:
            if screen:
                from kronos_council.cli.terminal import play

                play(screen, feed, paced=not arguments.fast, already_seen=seen)
            else:
                _relay(feed, show)
        except Exception:  # the output has failed, and the record must still be closed
            feed.stop()
            _relay(feed, lambda _: None)
            if feed.events and isinstance(feed.events[-1], Adjourned):
                _sign_off(feed, stored, arguments)
            raise


def _take_the_floor(feed: EventThread, language: str) -> str | None:
    try:
        return None if feed.stopped else ask_for_remark(language)
    except KeyboardInterrupt:
        streams.write()
        feed.stop()
        return None


def _relay(feed: EventThread, show: Callable[[Event], None]) -> None:
    shown = 0
    while not feed.done or shown < len(feed.events):
        if shown < len(feed.events):
            show(feed.events[shown])
            shown += 1
        else:
            feed.wait(_POLL_SECONDS)


@contextmanager
def _stopping_on_signals(feed: EventThread) -> Iterator[None]:
    """The first signal adjourns the debate in good order, and a second does not wait for that."""

    def stop(*_: object) -> None:
        if feed.stopped:
            raise KeyboardInterrupt
        feed.stop()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _sign_off(feed: EventThread, stored: bool, arguments: Arguments) -> None:
    convened, ending = feed.events[0], feed.events[-1]
    assert isinstance(convened, Convened)
    language = readable(convened.language)
    if isinstance(ending, Adjourned | Waiting):
        if (
            isinstance(ending, Adjourned)
            and feed.error
            and (arguments.json or not streams.is_terminal())
        ):
            streams.tell(f"kronos: {ending.reason}")
        # Resuming needs these again: one finds the record, and a key follows the other.
        flags = {"--config": arguments.config, "--base-url": getattr(arguments, "base_url", None)}
        again = "".join(f" {flag} {shlex.quote(value)}" for flag, value in flags.items() if value)
        hint = "terminal.answer" if isinstance(ending, Waiting) else "terminal.resume"
        streams.tell(say(hint if stored else "terminal.not_kept", language, id=convened.id + again))
    elif not arguments.json:
        streams.write(
            say("terminal.kept" if stored else "terminal.not_kept", language, id=convened.id)
        )
        if stored and streams.is_terminal():
            streams.write(say("terminal.follow_up", language, id=convened.id[:8]))
