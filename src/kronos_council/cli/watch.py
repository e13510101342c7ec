"""Showing a debate to its end, in the way that suits the output."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kronos_council.cli import streams
from kronos_council.cli.feed import Feed, Opener
from kronos_council.core.errors import KronosError, Stopped
from kronos_council.core.events import Adjourned, Convened, Event, is_ending
from kronos_council.council.council import Council

_POLL_SECONDS = 0.1  # Windows takes Ctrl-C only between waits


def watch(
    council: Council,
    opener: Opener,
    *,
    as_json: bool,
    fast: bool,
    stored: bool = True,
    already_seen: int = 0,
    resume_with: str = "",
) -> int:
    """Return the exit status. The first `already_seen` events are not paced."""
    # The adjournment says what failed; a log record's traceback could show a key.
    logging.lastResort = logging.NullHandler()
    feed = Feed(council, opener)
    with _stopping_on_signals(feed):
        try:
            if as_json:
                _relay(feed, streams.write_json)
            elif streams.is_terminal():
                from kronos_council.cli.terminal import perform

                perform(feed, paced=not fast, already_seen=already_seen)
            else:
                from kronos_council.cli.plain import Transcript

                _relay(feed, Transcript().show)
        except Exception:  # the output has failed, and the record must still be closed
            feed.stop()
            _relay(feed, lambda _: None)
            if feed.events and isinstance(feed.events[-1], Adjourned):
                _sign_off(feed, stored, as_json, resume_with)
            raise
    if not (feed.events and is_ending(feed.events[-1])):
        raise feed.error or Stopped("interrupted")
    _sign_off(feed, stored, as_json, resume_with)
    if isinstance(feed.error, KronosError):
        return feed.error.exit_status
    return Stopped.exit_status if feed.stopped else 0


def _relay(feed: Feed, show: Callable[[Event], None]) -> None:
    shown = 0
    while not feed.done or shown < len(feed.events):
        if shown < len(feed.events):
            show(feed.events[shown])
            shown += 1
        else:
            feed.wait(_POLL_SECONDS)


@contextmanager
def _stopping_on_signals(feed: Feed) -> Iterator[None]:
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


def _sign_off(feed: Feed, stored: bool, as_json: bool, resume_with: str) -> None:
    from kronos_council.cli.words import layout_for, say

    convened, ending = feed.events[0], feed.events[-1]
    assert isinstance(convened, Convened)
    language = layout_for(convened.language).language
    if isinstance(ending, Adjourned):
        if feed.error and (as_json or not streams.is_terminal()):
            streams.tell(f"kronos: {ending.reason}")
        streams.tell(
            say("resume" if stored else "not_kept", language, id=convened.id + resume_with)
        )
    elif not as_json:
        streams.write(say("kept" if stored else "not_kept", language, id=convened.id))
        if stored and streams.is_terminal():
            streams.write(say("follow_up", language, id=convened.id[:8]))
