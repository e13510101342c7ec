"""Awkward model replies, and what the speech clean-up promises for any reply."""

import unicodedata

from kronos_council.core.text import one_line, printable, unmarked
from kronos_council.debate.clean_up import fingerprint
from kronos_council.debate.speech import Speech

LIMIT = 120
FRAGMENTS = [
    *[
        "Hearsay:",
        "Olddoc: ",
        "**Olddoc**:",
        "썰풀이：",
        "Hearsay, ",
        "(analyst)",
        "<speak>",
        "<topic>",
        "</topic>",
    ],
    *[
        "Costs matter. ",
        "It scales! ",
        "비용이 중요합니다. ",
        "本当ですか。",
        "word " * 12,
        "e.g. ",
        "3.11",
    ],
    *[
        "**",
        "*",
        "_",
        "__init__",
        "`",
        "```py\n",
        "\n```\n",
        "«",
        "»",
        "# ",
        "- ",
        "1. ",
        "> ",
        "[a](http://b)",
        "---",
        "\n| a | b? |\n",
        "|",
    ],
    *[
        '"',
        "“",
        "”",
        ".",
        "…",
        ":",
        " ",
        "\n",
        "\r\n",
        "\t",
        "\0",
        "\x1b[31m",
        "\x1b",
        "✅",
        "\u202e",
        "\ud83d",
    ],
]


def spoken(pieces, cut_short=False, heard=(), limit=600):
    """Hearsay's sentences, from a small model's reply that arrives in `pieces`."""
    others = ["Livewire", "Olddoc", "Kronos"]
    marks = {*map(fingerprint, heard)}
    speech = Speech(["Hearsay", "썰풀이"], others, marks, "en", limit, parrots=True)
    said = [sentence for piece in pieces if not speech.over for sentence in speech.feed(piece)]
    return said + speech.finish(cut_short=cut_short)


def letters(text):
    return [c for c in unicodedata.normalize("NFKD", text) if c.isalnum()]


def broken_promises(pieces, cut_short):
    parts = spoken(pieces, cut_short, limit=LIMIT)
    said = [part for part in parts if isinstance(part, str)]
    code = [part.text for part in parts if not isinstance(part, str)]
    long = [mark for mark in map(fingerprint, said) if len(mark) >= 16 and "«" not in mark]
    source = iter(letters("".join(pieces)))
    promises = {
        "fits the limit": len(" ".join(said)) <= LIMIT,
        "is printable and unmarked": all(s and s == one_line(unmarked(s)) for s in said),
        "repeats nothing long": len({*long}) == len(long),
        "has printable code": all(c and c == printable(unmarked(c)) for c in code),
        "has no label": not any(s.startswith(("Hearsay:", "Olddoc:")) for s in said),
        "adds no words": all(letter in source for letter in letters("".join(said))),
    }
    return [promise for promise, kept in promises.items() if not kept]
