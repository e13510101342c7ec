"""Deleting a debate, and all that its follow-ups took from it."""

import json
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Row, Table, select

from kronos_council.core.errors import StillRunning
from kronos_council.core.messages import say
from kronos_council.records import chains, event_log
from kronos_council.records.redaction import Redactor
from kronos_council.records.schema import debates, erased, events, held_turns, setups

# Stored JSON is edited as it stands, whichever release wrote it.
Json = dict[str, Any]


def erase(connection: Connection, debate: Row[Any], now: float) -> None:
    """Its follow-ups stay, and now follow the debate that it followed."""
    chain = connection.execute(select(debates).where(chains.onward_from(debate.id))).all()
    for one in chain:
        if one.state == "running":  # It has the material in memory, and would store it again.
            raise StillRunning(one.id[:8])
    affected = []
    if later := [one for one in chain if one.id != debate.id]:
        inherited = _files(connection, debate.follows)
        files = [file for file in _files(connection, debate.id) if file not in inherited]
        remarks = [e.text for e in event_log.read(connection, debate.id) if e.type == "remark"]
        affected = [one.id for one in later if _redact(connection, one, debate, files, remarks)]
        connection.execute(
            debates.update().filter_by(follows=debate.id), {"follows": debate.follows}
        )
    connection.execute(debates.delete().filter_by(id=debate.id))
    marker = {"id": debate.id, "number": debate.number, "at": now, "affected": " ".join(affected)}
    connection.execute(erased.insert(), {**marker, "overwritten": False})


def _redact(
    connection: Connection,
    follow_up: Row[Any],
    gone: Row[Any],
    files: list[Json],
    remarks: list[str],
) -> bool:
    """Return whether the follow-up held anything of the debate that is gone."""
    setup = _setup(connection, follow_up.id)
    kept = [file for file in setup["attachments"] if file not in files]
    names = {file["name"] for file in files} - {file["name"] for file in kept}
    earlier = None if follow_up.follows == gone.id else setup["precedent"]
    topics = [follow_up.topic]
    if earlier:
        if earlier["first_topic"] == gone.topic:
            earlier = earlier | {"first_topic": earlier["topic"]}
        topics += [earlier["topic"], earlier["first_topic"]]
    redact = Redactor(
        gone=[gone.topic, *remarks, *(file["text"] for file in files)],
        kept=[*topics, *(file["text"] for file in kept)],
        names=names,
        blank=say("records.blank", follow_up.language),
    )
    summary: Json = {"redactions": follow_up.redactions + 1}

    def redact_event(event: Json) -> Json:
        if event["type"] == "convened":
            follows = event["follows"] if earlier else None
            return event | {"attachments": [file["name"] for file in kept], "follows": follows}
        if event["type"] in ("finding", "remark"):  # A package's source, and the asker's own.
            return event
        redacted: Json = redact(event)
        if event["type"] == "verdict":
            summary.update(event_log.ruling_columns(redacted["ruling"]))
        return redacted

    without = {"attachments": kept, "precedent": redact(earlier)}
    changed = [
        _rewrite(connection, setups, follow_up.id, "body", _in_json(lambda old: old | without)),
        _rewrite(connection, events, follow_up.id, "body", _in_json(redact_event)),
        _rewrite(connection, held_turns, follow_up.id, "text", redact),
    ]
    if any(changed):
        connection.execute(debates.update().filter_by(id=follow_up.id), summary)
    return any(changed)


def _rewrite(
    connection: Connection, table: Table, debate_id: str, column: str, edit: Callable[[str], str]
) -> bool:
    changed = False
    for row in connection.execute(select(table).filter_by(debate=debate_id)).mappings().all():
        if (text := edit(row[column])) != row[column]:
            key = {part.name: row[part.name] for part in table.primary_key}
            connection.execute(table.update().filter_by(**key), {column: text})
            changed = True
    return changed


def _in_json(edit: Callable[[Json], Json]) -> Callable[[str], str]:
    def edit_text(text: str) -> str:
        old = json.loads(text)
        return text if (new := edit(old)) == old else json.dumps(new, ensure_ascii=False)

    return edit_text


def _setup(connection: Connection, debate_id: str | None) -> Json:
    body = connection.scalar(select(setups.c.body).filter_by(debate=debate_id))
    setup: Json = json.loads(body or "{}")
    return setup


def _files(connection: Connection, debate_id: str | None) -> list[Json]:
    return list(_setup(connection, debate_id).get("attachments", ()))
