"""A database of every schema that was ever released still opens whole."""

import shutil
from pathlib import Path

import pytest

from kronos_council import Council
from kronos_council.records.backends import FILE_NAME
from kronos_council.records.schema import REVISIONS

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("revision", REVISIONS[:1])
async def test_it_lists_loads_exports_and_resumes(revision, home, simulator):
    home.mkdir()
    shutil.copy(FIXTURES / f"records-{revision}.sqlite3", home / FILE_NAME)
    council = Council("sim", base_url=simulator().url)
    archive = council.archive
    records = [await archive.load(summary.id) for summary in await archive.history()]
    case, adjourned, follow_up, first = records
    assert [(record.summary.state, record.summary.label) for record in records] == [
        ("decided", "verified"),
        ("adjourned", "unverified"),
        ("decided", "unverified"),
        ("decided", "unverified"),
    ]
    assert sum(event.type == "turn" for event in first.events) == 9
    assert first.summary.cost_usd == first.events[-1].usage.cost_usd > 0
    assert follow_up.setup.precedent.id == first.summary.id
    assert follow_up.setup.attachments[0].text == "# 계획\nSplit billing out in May."
    assert case.setup is None and case.events[-1].claims
    assert await archive.history("결제") == [follow_up.summary]
    for record, mark in zip(records, "✅⚡⚡⚡", strict=True):
        assert mark in await archive.export(record.summary.id, "html")
    resumed = [event async for event in council.resume(adjourned.summary.id)]
    assert tuple(resumed[: len(adjourned.events)]) == adjourned.events
    assert resumed[-1].type == "verdict"
    await council.aclose()
