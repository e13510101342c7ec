"""The ASGI application."""

from importlib.metadata import version
from ipaddress import ip_network

from fastapi import FastAPI
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from kronos_council.core.errors import BadInput
from kronos_council.core.settings import APP_NAME
from kronos_council.council.council import Council
from kronos_council.server import debates, evidence, pages
from kronos_council.server.middleware import Gate
from kronos_council.server.problems import Problem, explain_problems
from kronos_council.server.state import Chamber

_DESCRIPTION = """The owner sends `Authorization: Bearer TOKEN`. Anyone else is a visitor, known by
a signed cookie. Only a verdict whose `verified` is true was computed from published sources."""


def create_app(council: Council) -> FastAPI:
    """`app.state.chamber.owner_token` is the owner's token. The app closes `council` at its end."""
    chamber = Chamber(council)
    problem = {"model": Problem, "description": "A refusal or a failure."}
    app = FastAPI(
        title="Kronos Council",
        version=version(APP_NAME),
        description=_DESCRIPTION,
        lifespan=lambda _: chamber.open(),
        responses={"4XX": problem, "5XX": problem},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        docs_url=None,  # Those pages load scripts from other sites.
        redoc_url=None,
    )
    app.state.chamber = chamber
    for routes in (debates, evidence, pages):
        app.include_router(routes.router)
    explain_problems(app)
    app.add_middleware(Gate, chamber=chamber)
    app.add_middleware(ProxyHeadersMiddleware, _networks(council.settings.trusted_proxies))
    return app


def _networks(proxies: tuple[str, ...]) -> list[str]:
    try:
        return [str(ip_network(proxy, strict=False)) for proxy in proxies]
    except ValueError as error:
        raise BadInput(
            f"trusted_proxies: {error}. Give each proxy's address, such as 127.0.0.1 or 10.0.0.0/8."
        ) from None
