"""A database of every schema that was ever released still opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kronos_council import Council
from kronos_council.core.settings import Settings
from kronos_council.guards.guards import Guards
from kronos_council.records.backends import FILE_NAME
from kronos_council.records.database import Database
from kronos_council.records.schema import REVISIONS
from kronos_council.records.store import Store

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
async def open_fixture(home, simulator):
    council = Council("sim", base_url=simulator().url)

    async def with_records(revision):
        home.mkdir()
        shutil.copy(FIXTURES / f"records-{revision}.sqlite3", home / FILE_NAME)
        summaries = reversed(await council.archive.history())
        return council, [await council.archive.load(summary.id) for summary in summaries]

    yield with_records
    await council.aclose()


@pytest.mark.parametrize("revision", REVISIONS)
async def test_it_lists_loads_exports_and_resumes(revision, open_fixture):
    council, (first, follow_up, adjourned, case, *_) = await open_fixture(revision)
    archive, records = council.archive, [case, adjourned, follow_up, first]
    assert [(record.summary.state, record.summary.label) for record in records] == [
        ("decided", "verified"),
        ("adjourned", "unverified"),
        ("decided", "unverified"),
        ("decided", "unverified"),
    ]
    assert sum(event.type == "turn" for event in first.events) == 9
    assert first.summary.cost_usd == first.events[-1].usage.cost_usd > 0
    assert follow_up.setup.precedent.id == first.summary.id
    assert [one.ruling for one in await archive.thread(first.summary.id)] == [
        record.events[-1].ruling for record in (first, follow_up)
    ]
    assert follow_up.setup.attachments[0].text == "# 계획\nSplit billing out in May."
    assert case.setup is None and case.events[-1].claims
    assert await archive.history("결제") == [follow_up.summary]
    for record, mark in zip(records, "✅⚡⚡⚡", strict=True):
        assert mark in await archive.export(record.summary.id, "html")
    resumed = [event async for event in council.resume(adjourned.summary.id)]
    assert tuple(resumed[: len(adjourned.events)]) == adjourned.events
    assert resumed[-1].type == "verdict"


async def test_reviews_deep_and_joined_debates_and_erasures_open_whole(open_fixture):
    council, (*_, review, deep, joined, redacted) = await open_fixture("0002")
    said = [event for event in review.events if event.type == "said"]
    assert [(quote.attachment, quote.line) for one in said for quote in one.quotes] == [
        ("pay.py", 2)
    ]
    assert [one.syntax for one in said if one.kind == "code"] == ["python"]
    verdict = review.events[-1]
    assert (verdict.decision, verdict.questions) == ("no", ("Do you take yen?",))
    assert [(one.severity, one.quote.line) for one in verdict.concerns] == [("blocker", 2)]
    assert sum(getattr(event, "kind", "") == "position" for event in deep.events) == 3
    assert (redacted.summary.redacted, redacted.setup.attachments) == (True, ())
    assert (joined.summary.state, joined.summary.by_visitor) == ("waiting", True)
    events = [event async for event in council.resume(joined.summary.id, remark="Two left.")]
    remarks = [event.text for event in events if event.type == "remark"]
    assert (remarks, events[-1].type) == (["We have six engineers.", "Two left."], "verdict")


async def test_an_upgrade_keeps_the_spend_and_closes_what_was_left_running(home, clock):
    home.mkdir()
    shutil.copy(FIXTURES / "records-0001.sqlite3", home / FILE_NAME)
    with closing(sqlite3.connect(home / FILE_NAME)) as old, old:
        old.execute("UPDATE days SET day = '2030-03-14', debates = 3, spent = 40000")
        old.execute("UPDATE debates SET state = 'running', updated = 0 WHERE state = 'adjourned'")
        old.execute(
            "INSERT INTO leases VALUES (1, 't', 'd', 'elsewhere', 1, 250000, 3, 0, 0, ?, 0)",
            [clock.now - 1],
        )
    database = Database(home, None, clock)
    spending = await Guards(database, Settings()).spending()
    assert (spending.today.debates, spending.today.spent_usd, spending.running) == (3, 0.29, 0)
    assert "running" not in [summary.state for summary in await Store(database).history()]
    await database.close()
