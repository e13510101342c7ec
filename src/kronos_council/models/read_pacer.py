"""When a stream is read. Waking for every token is most of a debate's CPU."""

import asyncio

import aiohttp

_SLOW_TICK = 0.2
OPENING_READS = 16  # about a sentence


class ReadPacer:
    """All streams keep to one clock, so that one wake-up serves them all.

    Of a debate's streams only the oldest is being heard, and its round cannot end before it does.
    So the others are read less often, until they are the oldest.
    """

    def __init__(self, tick: float, unpaced_reads: int) -> None:
        self.is_oldest = False
        self._tick, self._unpaced_reads = tick, unpaced_reads
        self._paused: tuple[asyncio.Transport, asyncio.TimerHandle] | None = None

    def let_tokens_gather(self, response: aiohttp.ClientResponse, *, may_end: bool) -> None:
        transport = response.connection and response.connection.transport
        if self._unpaced_reads:
            self._unpaced_reads -= 1
        elif transport and not transport.is_closing() and not self._paused:
            loop = asyncio.get_running_loop()
            tick = self._tick if self.is_oldest and may_end else _SLOW_TICK
            transport.pause_reading()
            self._paused = transport, loop.call_at((loop.time() // tick + 1) * tick, self.read_now)

    def read_now(self) -> None:
        if self._paused:
            (transport, timer), self._paused = self._paused, None
            timer.cancel()
            if not transport.is_closing():
                transport.resume_reading()
