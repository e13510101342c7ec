"""A model for tests: it says what it is told to, at no cost."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.model import FREE, Piece, Request, Traits

Reply = str | Mapping[str, Any] | Exception
Script = Mapping[str, Reply | Sequence[Reply]] | Callable[[Request], Reply]
_SECOND = "second-reading"


class ScriptedModel:
    """`script` maps the id of each seat, and `kronos` for the chair, to its replies.

    A list is spoken in order, and its last reply repeats. A mapping is sent as JSON, and an
    exception is raised. `script` may also be a function of the request. `requests` keeps every
    request received. The chair reads twice only if `script` is a function, or has a reply for
    `second-reading`.
    """

    def __init__(
        self, script: Script, name: str = "scripted", traits: Traits | None = None
    ) -> None:
        self.name = name
        self.traits = traits or Traits(price=FREE)
        if not callable(script) and _SECOND not in script:
            self.traits = replace(self.traits, scripted=True)
        self.requests: list[Request] = []
        self._script = script
        self._asked: Counter[str] = Counter()

    async def stream(self, request: Request) -> AsyncIterator[Piece]:
        self.requests.append(request)
        reply = self._reply(request)
        if isinstance(reply, Exception):
            raise reply
        yield reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)

    def _reply(self, request: Request) -> Reply:
        if callable(self._script):
            return self._script(request)
        who = _SECOND if request.purpose == _SECOND else request.speaker
        replies = self._script.get(who, [])
        if isinstance(replies, str | Mapping | Exception):
            return replies
        if not replies:
            raise ModelFailed(Message("models.no_script", speaker=who))
        self._asked[who] += 1
        return replies[min(self._asked[who], len(replies)) - 1]
