"""The cells of a Jupyter notebook."""

import json
from typing import Any, NamedTuple

from kronos_council.core.text import printable


class Cell(NamedTuple):
    kind: str
    """`code`, `markdown` or `raw`."""
    source: str
    output: str
    """What it printed or raised. Pictures are left out."""


def cells(content: bytes | str) -> list[Cell]:
    """Raises ValueError unless this is a notebook in format 4."""
    try:
        return [
            Cell(
                str(cell["cell_type"]),
                "".join(cell["source"]),
                printable("\n".join(map(_output, cell.get("outputs", ())))).strip("\n"),
            )
            for cell in json.loads(content)["cells"]
        ]
    except (AttributeError, KeyError, RecursionError, TypeError) as error:
        raise ValueError(error) from None


def _output(output: dict[str, Any]) -> str:
    if output["output_type"] == "error":
        return f"{output['ename']}: {output['evalue']}"
    data = output.get("data", {})
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain", "")
    return "".join(text).rstrip("\n")
