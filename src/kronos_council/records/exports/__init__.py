"""A debate as one file. The label always goes with it, and everyone's text stays text."""

import json
from collections.abc import Sequence

from kronos_council.core.events import for_clients
from kronos_council.core.summaries import ExportFormat, ThreadEntry
from kronos_council.records.exports.html import as_html
from kronos_council.records.exports.markdown import as_markdown
from kronos_council.records.exports.outline import Outline
from kronos_council.records.record import Record


def export(record: Record, format: ExportFormat, thread: Sequence[ThreadEntry] = ()) -> str:
    """`thread` is as much of the debate's chain as the reader may see."""
    events = [for_clients(event) for event in record.events]
    outline = Outline(record.summary, events, thread)
    if format == "json":
        whole = {
            **record.summary.model_dump(mode="json"),
            "label": outline.tone,
            "events": [event.model_dump(mode="json") for event in events],
        }
        return json.dumps(whole, ensure_ascii=False, indent=2) + "\n"
    return as_markdown(outline) if format == "markdown" else as_html(outline)
