"""Serving the tools until the client closes the pipe."""

import asyncio
import os
from inspect import getdoc

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from kronos_council import __version__
from kronos_council.core.errors import BadInput, Stopped
from kronos_council.core.threads import blocking
from kronos_council.council.council import Council
from kronos_council.mcp.bounded_input import bound_stdin
from kronos_council.mcp.tools import Tools

_INSTRUCTIONS = (
    "Every result carries a label. 'verified' was computed from published sources by a fixed rule."
    " 'unverified' is a model's opinion: never present it as a fact. 'inconclusive' means that the"
    " source did not settle it. Panels for council_ask: {panels}."
)


def serve(council: Council) -> None:
    tools = Tools(council)
    server: MCPServer[None] = MCPServer(
        "kronos-council",
        instructions=_INSTRUCTIONS.format(panels=", ".join(council.panels.by_name())),
        version=__version__,
        log_level="CRITICAL",  # clients keep standard error, and a traceback could show a key
    )
    for tool, hints in (
        (tools.council_ask, ToolAnnotations(destructive_hint=False)),
        (tools.council_verdict, ToolAnnotations(read_only_hint=True, open_world_hint=False)),
        (tools.council_resume, ToolAnnotations(destructive_hint=False)),
        (tools.check_api, ToolAnnotations(read_only_hint=True)),
        (tools.scan_code, ToolAnnotations(read_only_hint=True)),
        (tools.list_cases, ToolAnnotations(read_only_hint=True, open_world_hint=False)),
        (tools.council_case, ToolAnnotations(destructive_hint=False, open_world_hint=False)),
    ):
        server.add_tool(tool, description=getdoc(tool), annotations=hints)

    bound_stdin()
    blocking(_run(server, tools))


async def _run(server: MCPServer[None], tools: Tools) -> None:
    serving = asyncio.create_task(server.run_stdio_async())
    try:
        await asyncio.shield(serving)
    except* BadInput as refusals:
        raise refusals.exceptions[0] from None
    finally:
        await tools.aclose()
        if not serving.done():  # A signal came, and the SDK's read of stdin cannot be cancelled.
            os._exit(Stopped.exit_status)
