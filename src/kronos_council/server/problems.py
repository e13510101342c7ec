"""Every refusal and failure, as one JSON shape that holds nothing private."""

import logging
import re

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from kronos_council.core.errors import KronosError, ModelFailed, NotOverwritten, Refused
from kronos_council.core.files import why_invalid
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message, worded
from kronos_council.core.text import one_line

logger = logging.getLogger("kronos_council.server")

_STATUS = {"bad_input": 400, "not_found": 404, "model_failed": 502, "source_failed": 502}
_UNAVAILABLE = ("queue_full", "kill_switch", "store_unreachable", "store_failed")
_UNTIL_THE_OWNER_ACTS = 300
_PRIVATE = {  # These errors' own words can hold a path, an endpoint or what a provider said.
    "store_unreachable": "server.store_failed",
    "store_failed": "server.store_failed",
    "source_failed": "server.source_failed",
}


class Problem(Frozen):
    reason: str
    """Stable and machine-readable."""
    message: str
    retry_after: int | None = None
    detail: str | None = None
    """For the owner alone: why a model cannot be used, where `message` withholds them."""


class Rejected(HTTPException):
    """The server's own answer, written for any client."""

    def __init__(
        self, status: int, reason: str, message: Message | str, wait: int | None = None
    ) -> None:
        super().__init__(status)
        self.reason, self.message, self.wait = reason, message, wait
        self.private: KronosError | None = None

    def response(self, request: Request) -> JSONResponse:
        if self.status_code in (429, 503):
            self.headers = {"Retry-After": str(self.wait or _UNTIL_THE_OWNER_ACTS)}
        language = reader_language(request)
        words = one_line(worded(self.message, language))
        problem = Problem(reason=self.reason, message=words, retry_after=self.wait)
        if self.private and request.state.visitor is None:
            problem = problem.model_copy(update={"detail": one_line(self.private.words(language))})
        return JSONResponse(problem.model_dump(exclude_unset=True), self.status_code, self.headers)


def reader_language(request: Request) -> str:
    """The first language in `Accept-Language` that the catalogue has."""
    named = re.search(r"(?:^|,)\s*(en|ko)\b", request.headers.get("accept-language", "").lower())
    return named[1] if named else "en"


def forbidden(message: Message) -> Rejected:
    return Rejected(403, "forbidden", message)


def _from_error(error: KronosError) -> Rejected:
    code, wait = error.code, error.retry_after if isinstance(error, Refused) else None
    status = 429 if isinstance(error, Refused) else _STATUS.get(code, 502)
    status = 503 if code in _UNAVAILABLE else status
    if (code in _PRIVATE or status == 502) and not isinstance(error, NotOverwritten):
        logger.warning("%s: %s", code, one_line(str(error)))
        rejected = Rejected(status, code, Message(_PRIVATE.get(code, "server.model_failed")), wait)
        if isinstance(error, ModelFailed):
            rejected.message, rejected.private = error.public_message or rejected.message, error
        return rejected
    return Rejected(status, code, error.message, wait)


def _from_mistake(error: RequestValidationError) -> Rejected:
    problem = error.errors()[0]
    place = ".".join(str(part)[:40] for part in problem["loc"][1:])
    if not place or problem["type"] == "json_invalid":
        return Rejected(422, "bad_input", Message("server.not_json"))
    message = Message("server.bad_field", field=place, why=why_invalid(problem))
    return Rejected(422, "bad_input", message)


def _from_routing(error: HTTPException) -> Rejected:
    status = error.status_code
    message = Message("server.not_json" if status == 400 else "server.no_route")
    rejected = Rejected(status, "not_found" if status == 404 else "bad_input", message)
    rejected.headers = error.headers
    return rejected


def explain_problems(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> JSONResponse:
        if isinstance(error, KronosError):
            error = _from_error(error)
        elif isinstance(error, RequestValidationError):
            error = _from_mistake(error)
        assert isinstance(error, HTTPException)
        return (error if isinstance(error, Rejected) else _from_routing(error)).response(request)

    for kind in (KronosError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, answer)
