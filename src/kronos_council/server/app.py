"""The ASGI application."""

from ipaddress import ip_network

from fastapi import FastAPI
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from kronos_council import __version__
from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.council.council import Council
from kronos_council.server import checks, debates, pages
from kronos_council.server.middleware import RequestChecks
from kronos_council.server.problems import Problem, explain_problems
from kronos_council.server.state import ServerState

_DESCRIPTION = """The owner sends `Authorization: Bearer TOKEN`. Anyone else is a visitor, known by
a signed cookie. Only a verdict whose `verified` is true was computed from published sources."""


def create_app(council: Council) -> FastAPI:
    """`app.state.server.owner_token` is the owner's token. The app closes `council` at its end."""
    server = ServerState(council)
    problem = {"model": Problem, "description": "A refusal or a failure."}
    app = FastAPI(
        title="Kronos Council",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lambda _: server.open(),
        responses={"4XX": problem, "5XX": problem},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        docs_url=None,  # Those pages load scripts from other sites.
        redoc_url=None,
    )
    app.state.server = server
    for routes in (debates, checks, pages):
        app.include_router(routes.router)
    explain_problems(app)
    app.add_middleware(RequestChecks, server=server)
    app.add_middleware(ProxyHeadersMiddleware, [*map(_network, council.settings.trusted_proxies)])
    return app


def _network(proxy: str) -> str:
    try:
        return str(ip_network(proxy, strict=False))
    except ValueError:
        raise BadInput(Message("server.bad_proxy", proxy=proxy)) from None
