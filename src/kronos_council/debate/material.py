"""Setting the topic, the files and the transcript in a prompt, so that none can pose as another."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import Remark
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Finding
from kronos_council.debate.transcript import Entry

EXHIBIT_CHARACTERS = 300
_USES_NAMED = 3
_QUOTE_CHARACTERS = 40  # enough to tell which quote is meant
_OUR_TAG = re.compile(
    r"<(?=/?(?:topic|attachment|earlier|transcript|exhibit|checked|asker)\b)", re.I
)
_TEMPLATE_TOKEN = re.compile(r"<(?=\|\w+\|>)")  # with these, chat templates change speaker


def material(setup: DebateSetup, *, local: bool = False) -> str:
    blocks = [_attachment(f"{file.name}\n{file.text}", local) for file in setup.attachments]
    if before := setup.precedent:
        topics = dict.fromkeys([before.first_topic, before.topic])
        lines = [*(f"Topic: {topic}" for topic in topics), *before.arguments]
        blocks.append(_tagged("earlier", "\n".join([*lines, f"Ruling: {before.ruling}"])))
    return "\n\n".join([*blocks, _tagged("topic", setup.topic)])


def transcript(heard: Sequence[Entry], names: Mapping[str, str]) -> str:
    lines = "\n".join(_line(entry, names) for entry in heard)
    return f"<transcript>\n{lines}\n</transcript>" if heard else ""


def _inert(text: str) -> str:
    return _TEMPLATE_TOKEN.sub("‹", _OUR_TAG.sub("‹", text))


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>\n{_inert(text)}\n</{tag}>"


def _attachment(text: str, local: bool) -> str:
    """A file stays as it is. If it holds our tags, its own is one that it cannot contain."""
    tag = "attachment"
    if _OUR_TAG.search(text):
        tag += "-" + sha256(text.encode(errors="replace")).hexdigest()[:16]
    if local:  # a local engine would obey the token, so an invisible joiner parts it
        text = _TEMPLATE_TOKEN.sub("<\u2060", text)
    return f"<{tag}>\n{text}\n</{tag}>"


def _line(entry: Entry, names: Mapping[str, str]) -> str:
    if isinstance(entry, Remark):
        return f"<asker>{_inert(entry.text)}</asker>"
    if isinstance(entry, Finding):
        return f"<exhibit>{_inert(_fact(entry)[:EXHIBIT_CHARACTERS])}</exhibit>"
    return f"{names[entry.seat]}: {_inert(entry.text)}{_checks(entry)}"


def _fact(finding: Finding) -> str:
    source = "".join(f" in {e.package} {e.version}" for e in finding.evidence[:1])
    instead = f"; use {finding.replacement}" if finding.replacement else ""
    status = "probably broken (not proved)" if finding.status == "unknown" else finding.status
    places = ", ".join(use.words("en") for use in finding.uses[:_USES_NAMED])
    more = len(finding.uses[_USES_NAMED:])
    used = f", used at {places}" * bool(places) + f" and {more} more" * bool(more)
    return f"{finding.meaning} is {status}{source}{used}{instead}"


def _checks(turn: Turn) -> str:
    places = [(quote.text, f"is at {quote.place('en')}") for quote in turn.quotes]
    places += [(text, "is NOT in the files") for text in turn.unfound]
    checks = "; ".join(f"«{text[:_QUOTE_CHARACTERS]}» {place}" for text, place in places)
    return f"\n<checked>{_inert(checks)}</checked>" if checks else ""
