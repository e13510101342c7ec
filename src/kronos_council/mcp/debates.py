"""The debates that one MCP server runs. One that outlasts its call goes on, to be asked for."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import aclosing, suppress
from typing import Any

from mcp.server.mcpserver import Context

from kronos_council.core.events import Convened, Event, Notice, Progress, Queued, Said, Thinking
from kronos_council.core.messages import say
from kronos_council.council.council import Council
from kronos_council.council.run import Run

_ENDED_KEPT = 20  # for a caller that comes back to a debate that is not stored


class Debates:
    def __init__(self, council: Council) -> None:
        self._council = council
        self._runs: dict[str, tuple[Run, asyncio.Task[None]]] = {}

    async def begin(
        self, starting: Awaitable[Run], context: Context[Any, Any], seconds: float
    ) -> Sequence[Event]:
        """The events so far, once the debate has ended or `seconds` have passed."""
        deadline = asyncio.get_running_loop().time() + seconds
        run = await starting
        ended = [key for key, (_, ending) in self._runs.items() if ending.done()]
        for key in ended[:-_ENDED_KEPT]:
            del self._runs[key]
        self._runs[run.id] = run, asyncio.create_task(run.ended())
        return await self._wait(run, 0, context, deadline)

    async def rejoin(
        self, typed: str, context: Context[Any, Any], seconds: float
    ) -> Sequence[Event]:
        """The same, of a debate that began earlier, here or in another process."""
        deadline = asyncio.get_running_loop().time() + seconds
        run, ending = self._runs.get(typed.strip(), (None, None))
        if run and ending and not (ending.done() and self._council.settings.store):
            return await self._wait(run, len(run.events), context, deadline)
        archive = self._council.archive
        debate_id = await archive.resolve(typed)
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline), aclosing(archive.follow(debate_id)) as events:
                async for _ in events:
                    pass
        return (await archive.load(debate_id)).events

    async def aclose(self) -> None:
        for run, _ in self._runs.values():
            run.stop("interrupted")
        await asyncio.gather(*(ending for _, ending in self._runs.values()))

    async def _wait(
        self, run: Run, seen: int, context: Context[Any, Any], deadline: float
    ) -> Sequence[Event]:
        convened = run.events[0]
        assert isinstance(convened, Convened)
        try:
            async with asyncio.timeout_at(deadline), aclosing(run.follow(seen)) as events:
                async for _, event in events:
                    seen += 1
                    if news := _news(event, convened.language):
                        await context.report_progress(seen, message=news)
        except TimeoutError:
            pass
        except BaseException:  # The caller has cancelled, or gone.
            run.stop("interrupted")
            raise
        return run.events


def _news(event: Event, language: str) -> str | None:
    if isinstance(event, Convened) and event.kind == "live":
        return f"{say('labels.label_unverified', language)} · {event.id}"
    if isinstance(event, Said):
        return f"{event.seat}: {event.text}"
    if isinstance(event, Thinking):
        return say("mcp.has_floor", language, seat=event.seat)
    if isinstance(event, Queued):
        return say("terminal.queued", language, position=event.position)
    if isinstance(event, Progress):
        step = say(f"terminal.step_{event.step}", language)
        return step + (f" {event.done / event.total:.0%}" if event.total else "")
    return event.text if isinstance(event, Notice) else None
