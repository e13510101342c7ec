"""Imported once before forking: what every server would otherwise load and build for itself."""

import gc
import importlib

from kronos_council.core import events
from kronos_council.core.frozen import Frozen
from kronos_council.council.checks import match_case

for module in (
    "kronos_council._public",
    "kronos_council.guards.guards",
    "kronos_council.models.chat",
    "kronos_council.records.store",
    "kronos_council.server.run",
    "anyio._backends._asyncio",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
):
    importlib.import_module(module)
for value in Frozen.__subclasses__():
    value.model_rebuild(raise_errors=False)
events.parse_event('{"type": "queued", "position": 1}')
match_case("")
gc.freeze()
