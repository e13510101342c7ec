"""Deleting a debate, and all that its follow-ups took from it."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Table, select

from kronos_council.core.errors import StillRunning
from kronos_council.core.messages import say
from kronos_council.records import chains, event_log
from kronos_council.records.redaction import Redactor
from kronos_council.records.schema import debates, erased, events, held_turns, setups

# Stored JSON is edited as it stands, whichever release wrote it.
Json = dict[str, Any]


class _Gone(NamedTuple):
    id: str
    topics: list[str]
    files: list[Json]
    remarks: list[str]


def erase(connection: Connection, debate: Row[Any], now: float) -> None:
    """Its follow-ups stay, and now follow the debate that it followed."""
    chain = connection.execute(select(debates).where(chains.onward_from(debate.id))).all()
    for one in chain:
        if one.state == "running":  # It has the material in memory, and would store it again.
            raise StillRunning(one.id[:8])
    affected = []
    if later := [one for one in chain if one.id != debate.id]:
        files = _without(_files(connection, debate.id), _files(connection, debate.follows))
        remarks = [e.text for e in event_log.read(connection, debate.id) if e.type == "remark"]
        gone = _Gone(debate.id, [debate.topic], files, remarks)
        affected = [one.id for one in later if _redact(connection, one, gone)]
        connection.execute(
            debates.update().filter_by(follows=debate.id), {"follows": debate.follows}
        )
    connection.execute(debates.delete().filter_by(id=debate.id))
    _mark(connection, debate.id, debate.number, now, affected)


def erase_leftovers(connection: Connection, now: float) -> bool:
    """Release 0.1.0 deleted a debate, and left in its follow-ups what they took from it.

    Return whether there was any.
    """
    earlier = select(setups.c.debate).where(setups.c.body.like('%"precedent":{%'))
    orphans: dict[str, list[Row[Any]]] = {}
    for row in connection.execute(select(debates).where(debates.c.id.in_(earlier))).all():
        digest = _setup(connection, row.id)["precedent"]
        if digest and digest["id"] != row.follows:
            orphans.setdefault(digest["id"], []).append(row)
    for gone_id, rows in orphans.items():
        affected = [one for row in rows for one in _free(connection, row)]
        _mark(connection, gone_id, rows[0].number, now, affected)
    return bool(orphans)


def _free(connection: Connection, orphan: Row[Any]) -> list[str]:
    """Its own files were stored like those that it took, so they stay, and are not passed on."""
    setup = _setup(connection, orphan.id)
    digest = setup["precedent"]
    topics = [digest["topic"]] if orphan.follows else [digest["topic"], digest["first_topic"]]
    gone = _Gone(digest["id"], topics, [], [])
    doubted = _without(setup["attachments"], _files(connection, orphan.follows))

    def doubt(old: Json) -> Json:
        files = [f | {"in_doubt": True} if f in doubted else f for f in old["attachments"]]
        return old | {"attachments": files}

    chain = connection.execute(select(debates).where(chains.onward_from(orphan.id))).all()
    for one in chain:
        _rewrite(connection, setups, one.id, "body", _in_json(doubt))
    return [one.id for one in chain if _redact(connection, one, gone)]


def _mark(
    connection: Connection, debate_id: str, number: int, now: float, affected: list[str]
) -> None:
    marker = {"id": debate_id, "number": number, "at": now, "affected": " ".join(affected)}
    connection.execute(erased.insert(), {**marker, "overwritten": False})


def _redact(connection: Connection, follow_up: Row[Any], gone: _Gone) -> bool:
    """Return whether the follow-up held anything of the debate that is gone."""
    setup, files = _setup(connection, follow_up.id), gone.files
    kept = _without(setup["attachments"], files)
    names = {file["name"] for file in files + setup["attachments"]} - {
        file["name"] for file in kept
    }
    earlier = setup["precedent"]
    earlier = None if earlier and earlier["id"] == gone.id else earlier
    topics = [follow_up.topic]
    if earlier:
        if earlier["first_topic"] in gone.topics:
            earlier = earlier | {"first_topic": earlier["topic"]}
        topics += [earlier["topic"], earlier["first_topic"]]
    blank = say("records.blank", follow_up.language)
    redact = Redactor(
        gone=[*gone.topics, *gone.remarks, *(file["text"] for file in files)],
        kept=[*topics, *(file["text"] for file in kept)],
        names=names,
        blank=blank,
    )
    summary: Json = {"redactions": follow_up.redactions + 1}

    def redact_event(event: Json) -> Json:
        if event["type"] == "convened":
            follows = event["follows"] if earlier else None
            return event | {"attachments": [file["name"] for file in kept], "follows": follows}
        if event["type"] == "finding" and "uses" in event:  # The rest is a package's source.
            uses = (u | {"file": blank} if u["file"] in names else u for u in event["uses"])
            return event | {"uses": list(uses)}
        if event["type"] in ("finding", "remark"):  # A remark is the asker's own.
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


def _without(files: list[Json], others: list[Json]) -> list[Json]:
    """By their text alone, since a follow-up may have numbered a file to tell it from another."""
    known = {file["text"] for file in others}
    return [file for file in files if file["text"] not in known]
