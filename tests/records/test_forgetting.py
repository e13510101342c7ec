"""What is forgotten, or expires, is gone from every row and every file."""

import asyncio
import random
import shutil
import sqlite3
import time
from contextlib import aclosing, closing
from pathlib import Path
from unittest.mock import patch

import pytest
from alembic.command import upgrade
from alembic.config import Config
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import MetaData, create_engine, make_url, select

from kronos_council import Council, ModelFailed, Upload
from kronos_council.core.errors import BadInput, NotFound, StillRunning, StoreFailed
from kronos_council.core.turns import Turn
from kronos_council.records import backends, rewriting, schema
from kronos_council.records.database import Database
from kronos_council.records.record import Opening
from kronos_council.records.redaction import Redactor
from tests.records.samples import ANN, STOPPED, WritableStore, convened, keep, opening, opinion
from tests.support.debates import RULING, talkative

RELEASED = Path(__file__).parents[1] / "fixtures" / "records-0001-follow-ups.sqlite3"
LINE = "The zanzibar office closes on the ninth of May"
TOPIC = "Should we tell the quokka team first?"
SECRETS = ("zanzibar", "quokka", "layoffs")
PLAN = Upload("layoffs.md", f"# Plan\n{LINE} at noon.".encode())
LEASE = Upload("lease.md", b"The lease runs until December.")
TABLE_FILES = (
    "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class"
    " WHERE relkind IN ('r', 't', 'i') AND oid >= 16384"  # Lower ones are the server's own.
)


def quoting(**replies):
    ruling = RULING | {"ruling": f"Go ahead: {LINE}.", "quotes": [f"{LINE} at noon"]}
    speech = f'In layoffs.md it says "{LINE}". You asked: {TOPIC}'
    return talkative(**{"livewire": speech, "kronos": ruling | {"changed": True}} | replies)


@pytest.fixture
async def councils(database_url):
    opened = []

    def open_council(model=None):
        opened.append(Council(model or quoting(), database_url=database_url, rounds=1))
        return opened[-1]

    yield open_council
    for council in opened:
        await council.aclose()


@pytest.fixture
def traces(home, databases):
    """Those of the words that any row holds, or any table's file, or PostgreSQL's statistics."""

    def dump(connection):
        tables = schema.metadata.sorted_tables
        rows = [connection.execute(select(table)).all() for table in tables]
        if connection.dialect.name == "postgresql":
            rows += connection.exec_driver_sql("SELECT pg_stats::text FROM pg_stats").all()
            connection.exec_driver_sql("CHECKPOINT")
            rows += [connection.exec_driver_sql(TABLE_FILES).all()]
        return " ".join(str(cell) for some in rows for row in some for cell in row).encode()

    async def find(*words):
        files = b"".join(path.read_bytes() for path in home.glob("*"))
        everything = (files + await databases().read(dump)).lower()
        return [word for word in words if word.encode() in everything]

    return find


async def hold(council, topic, **options):
    await (run := await council.start(topic, **options)).ended()
    return run.id


async def test_a_debate_is_erased_from_all_its_follow_ups(councils, databases, traces):
    council = councils()
    first = await hold(council, TOPIC, files=[PLAN])
    second = await hold(council, "And the lease?", follow_up=first, files=[LEASE])
    third = await hold(council, "And the furniture?", follow_up=second)
    cut = await hold(councils(quoting(kronos=ModelFailed("Down."))), "When?", follow_up=first)
    await databases().write(lambda connection: connection.exec_driver_sql("ANALYZE").close())
    archive = council.archive
    assert await traces(*SECRETS) == list(SECRETS)
    before = await archive.load(third)

    forgotten = await archive.forget(first)

    assert [(one.id, one.redacted) for one in forgotten.follow_ups] == [
        (id, True) for id in (second, third, cut)
    ]
    assert third[:8] in forgotten.message.words("ko")
    assert await traces(*SECRETS) == []
    after = await archive.load(third)
    assert [file.name for file in after.setup.attachments] == ["lease.md"]
    assert [event.type for event in after.events] == [event.type for event in before.events]
    assert after.summary.ruling == "Go ahead: [erased]."
    assert "point" in await archive.export(third)

    council = councils(model := talkative())
    assert [event async for event in council.resume(cut)][-1].type == "verdict"
    await hold(council, "And the keys?", follow_up=third)
    sent = " ".join(request.system + request.user for request in model.requests).lower()
    assert [word for word in (*SECRETS, "december") if word in sent] == ["december"]


async def test_a_chain_reads_both_ways_and_closes_over_a_forgotten_link(councils, traces):
    council = councils()
    archive, first = council.archive, await hold(council, TOPIC, files=[PLAN], visitor=ANN)
    second = await hold(council, "And the lease?", follow_up=first, files=[LEASE], visitor=ANN)
    third = await hold(council, "And the furniture?", follow_up=second)
    aside = await hold(council, "When?", follow_up=first)

    async def thread(*arguments):
        return [(one.id, one.follows, one.changed) for one in await archive.thread(*arguments)]

    chain = [(first, None, None), (second, first, True), (third, second, True)]
    assert await thread(second) == chain
    assert await thread(first) == [*chain, (aside, first, True)]
    assert await thread(first, ANN) == chain[:2]

    assert (await archive.forget(second, ANN)).follow_ups == ()  # The owner's is not hers to know.
    assert await traces("december", "and the lease", "zanzibar") == ["zanzibar"]
    assert [file.name for file in (await archive.load(third)).setup.attachments] == ["layoffs.md"]
    assert await thread(third) == [chain[0], (third, first, True)]
    await archive.forget(first)
    assert await traces(*SECRETS) == []


async def test_expiry_erases_from_follow_ups_too(councils, store, clock, traces):
    council = councils()
    first = await hold(council, TOPIC, files=[PLAN], visitor=ANN)
    owners = await hold(council, "And the lease?", follow_up=first)
    clock.now = (await council.archive.describe(first))[0].expires.timestamp() + 1
    await store.expire()
    assert [summary.id for summary in await store.history()] == [owners]
    assert await traces(*SECRETS) == []


async def test_a_follow_up_under_way_cannot_store_it_again(councils, traces):
    first = await hold(council := councils(), TOPIC, files=[PLAN])
    planned_from = await council.archive.load(await hold(council, "Who?", follow_up=first))
    model, asked = quoting(), asyncio.Event()

    async def never_answer(request):
        asked.set()
        yield await asyncio.Future()

    model.stream = never_answer
    running = await councils(model).start("And the lease?", follow_up=first)
    await asked.wait()
    await council.archive.forget(first)
    await running.ended()
    assert running.error.code == "stopped"
    stale = Opening([convened("late")], planned_from.setup, planned_from)
    with pytest.raises(BadInput, match="changed while"):
        await council.archive.admit("late", 0, slots=1, opening=stale)
    assert await traces(*SECRETS) == []


@pytest.fixture
def released_store(home, database_url):
    """Debates that release 0.1.0 held, in its schema. It forgot the middle of the second chain."""
    home.mkdir()
    shutil.copy(RELEASED, home / backends.FILE_NAME)
    if database_url:
        source = create_engine(f"sqlite:///{home / backends.FILE_NAME}")
        target = backends.postgres(database_url).engine
        with source.connect() as reading, target.begin() as writing:
            config = Config(attributes={"connection": writing})
            config.set_main_option("script_location", "kronos_council.records:migrations")
            upgrade(config, "0001")
            (tables := MetaData()).reflect(reading, only=lambda name, _: name != "alembic_version")
            for table in tables.sorted_tables:
                for row in reading.execute(select(table)).mappings():
                    writing.execute(table.insert(), row)
            writing.exec_driver_sql("ANALYZE")
        source.dispose()
        target.dispose()
        (home / backends.FILE_NAME).unlink()


async def test_follow_ups_that_the_first_release_stored(released_store, councils, traces):
    archive = councils().archive
    ids = {summary.topic: summary.id for summary in await archive.history()}
    assert (await archive.spending()).running == 0
    kept = ["wombat", "numbat", "december"]
    assert await traces(*SECRETS, *kept) == [*SECRETS, *kept]
    assert (await archive.load(ids["By when?"])).setup.precedent is None

    affected = (await archive.forget(ids[TOPIC])).follow_ups
    assert [one.topic for one in affected] == [
        f"And the {x}?" for x in ("lease", "furniture", "date")
    ]
    assert await traces(*SECRETS, *kept) == kept
    affected = (await archive.forget(ids["Should we audit the numbat account?"])).follow_ups
    assert [one.topic for one in affected] == ["By when?"]
    assert await traces(*kept) == ["december"]
    for summary in await archive.history():
        assert "another quarter" in await archive.export(summary.id)


async def test_what_the_first_release_forgot_goes_to_no_model_again(home):
    home.mkdir()
    shutil.copy(RELEASED, home / backends.FILE_NAME)
    with closing(sqlite3.connect(home / backends.FILE_NAME)) as old:
        old.executescript(
            f"PRAGMA foreign_keys=ON; DELETE FROM debates WHERE topic = '{TOPIC}'; VACUUM"
        )
    council = Council(model := talkative(), rounds=1)
    ids = {summary.topic: summary.id for summary in await council.archive.history()}
    last = await council.archive.load(ids["And the furniture?"])
    assert [file.name for file in last.setup.attachments] == ["layoffs.md", "lease.md"]
    assert last.setup.precedent.topic == "And the lease?"

    events = [e async for e in council.debate("Keys?", follow_up=last.summary.id, files=[LEASE])]
    assert events[0].attachments == ("lease.md",)
    assert "forgotten: layoffs.md. Attach" in events[1].text
    before = await council.archive.load(ids["And the date?"])
    events = [e async for e in council.resume(before.summary.id)]
    assert tuple(events[: len(before.events)]) == before.events and events[-1].type == "verdict"
    assert any("without these files" in e.text for e in events if e.type == "notice")
    assert (await council.archive.load(before.summary.id)).setup == before.setup
    sent = " ".join(request.user for request in model.requests)
    assert [word for word in (*SECRETS, "# Plan") if word in sent] == []
    events = [e async for e in council.debate("Who?", follow_up=ids["By when?"])]
    assert events[0].attachments == ("audit.md",)  # Its first debate, which is kept, has it too.
    await council.aclose()
    stored = b"".join(path.read_bytes() for path in home.iterdir())
    assert b"quokka" not in stored and b"Who would do it" not in stored


async def test_a_running_debate_is_refused_and_its_held_turns_go_with_it(store, traces):
    await keep(store, "a", *opening("zanzibar " * 2000), topic="zanzibar")
    await store.append("a", 6, [], [Turn(seat="olddoc", round=1, text="zanzibar")])
    with pytest.raises(StillRunning):
        await store.forget("a")
    await store.append("a", 6, [STOPPED])
    await store.forget("a")
    assert await traces("zanzibar") == []
    with pytest.raises(NotFound):
        await anext(store.follow("a"))
    with pytest.raises(NotFound):
        await store.forget("a")


@pytest.mark.parametrize("table", ["debates", "shared"])
async def test_text_that_a_reader_holds_in_the_file_is_not_called_erased(
    councils, home, database_url, traces, table
):
    first = await hold(council := councils(), TOPIC, files=[PLAN])
    second = await hold(council, "And the lease?", follow_up=first)
    archive = council.archive
    other = backends.postgres(database_url) if database_url else backends.sqlite(home)
    with other.engine.connect() as reader:
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if database_url else "BEGIN"
        reader.exec_driver_sql(snapshot)
        reader.exec_driver_sql(f"SELECT * FROM {table}").all()
        with (
            patch.object(rewriting, "READER_SECONDS", 0),  # Not later: autovacuum reads too.
            pytest.raises(StoreFailed, match="another program is reading"),
        ):
            await archive.forget(first)
        reader.rollback()
        forgotten = await archive.forget(await archive.resolve(first[:8]))
        assert [one.id for one in forgotten.follow_ups] == [second]
    other.engine.dispose()
    assert await traces(*SECRETS) == []


async def test_only_the_owner_of_postgresqls_tables_calls_a_debate_erased(cluster):
    url = cluster.new_database()
    name = make_url(url).database
    for statement in ("CREATE ROLE {0} LOGIN", "ALTER DATABASE {0} OWNER TO {0}"):
        cluster.execute(statement.format(name))
    cluster.execute(f"CREATE ROLE guest_{name} LOGIN IN ROLE pg_read_all_data, pg_write_all_data")
    owner, guest = (
        Council(quoting(), database_url=url.replace("kronos@", f"{role}@"), rounds=1)
        for role in (name, f"guest_{name}")
    )
    async with aclosing(owner), aclosing(guest):
        debate = await hold(owner, TOPIC)
        with pytest.raises(StoreFailed, match="does not own the tables"):
            await guest.archive.forget(debate)
        assert (await owner.archive.forget(debate)).id == debate


async def test_a_large_database_is_rewritten_while_no_debate_runs(
    councils, store, clock, traces, monkeypatch
):
    monkeypatch.setattr(rewriting, "SMALL_BYTES", {"sqlite": 0, "postgres": 0})
    archive = (council := councils()).archive
    first, hers = await hold(council, TOPIC), await hold(council, "Numbats?", visitor=ANN)
    await hold(councils(talkative()), "Shall this one stay?")
    running = await archive.admit("running", 0, slots=1)
    with pytest.raises(StoreFailed, match="too large to rewrite while debates run"):
        await archive.forget(first)
    await running.settle(0, 0, 0)
    await archive.forget(first)

    await archive.forget(hers, ANN)
    clock.now = time.time()
    await store.expire()
    assert await archive.forget(hers, ANN)  # It is still to be overwritten.
    clock.now += 86_401
    await store.expire()
    for gone in (first, hers):
        with pytest.raises(NotFound):
            await archive.forget(gone)
    assert await traces(*SECRETS, "numbats") == []


async def test_rows_that_sqlite_has_moved_between_pages_leave_no_copy(home, clock, monkeypatch):
    monkeypatch.setitem(rewriting.SMALL_BYTES, "sqlite", 0)
    records, chance = WritableStore(database := Database(home, None, clock)), random.Random(7)
    names = [f"d{number:03}x" for number in range(150)]
    expiring = chance.sample(names, 100)
    for name in names:
        words = [f"about-{name} " * chance.randint(1, most) for most in (9, 40, 9)]
        keep_days = expiring.index(name) + 1 if name in expiring else None
        events = *opening(words[1]), opinion(words[2])
        await keep(records, name, *events, topic=words[0], keep_days=keep_days)
    clock.now += 100 * 86_400
    await records.expire()
    clock.now += 86_400
    await records.expire()
    files = b"".join(path.read_bytes() for path in home.iterdir())
    assert {name for name in names if f"about-{name}".encode() not in files} == set(expiring)
    await database.close()


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("So THE OFFICE closes,  on the ninth. Why?", "So ▒. Why?"),
        ("It has `rate = cost * 3` and “Lagos team”.", "It has `▒` and “▒”."),
        ("Use sk-live-4f9a7c21 now.", "Use ▒ now."),
        ("if late:\n    rate = cost * 3", "if late:\n    ▒"),
        ("plan.md는 3월에 결제 팀을 먼저 옮긴다 고 합니다.", "▒는 ▒ 고 합니다."),
        ("The office is fine, and so is myplan.md.", "The office is fine, and so is myplan.md."),
        ('"We keep the old lease for now."', '"We keep the old lease for now."'),
    ],
)
def test_what_counts_as_repeating_a_file(said, left):
    kept = "We keep the old lease for now."
    gone = "The office closes on the ninth.\nrate = cost * 3\nLagos team: sk-live-4f9a7c21\n"
    gone += f"3월에 결제 팀을 먼저 옮긴다\n{kept}"
    assert Redactor([gone], [kept], {"plan.md"}, "▒")(said) == left


@settings(max_examples=40)
@given(st.text(), st.lists(st.text("ghijk가나", min_size=1), min_size=5, max_size=20))
def test_any_long_run_goes_and_text_that_shares_none_stays(around, words):
    redact = Redactor([" ".join(words)], [], (), "▒")
    assert " ".join(words[:5]) not in redact(f"{around} {' '.join(words)} {around}")
    assert Redactor(["zanzibar"], [], (), "▒")(around) == around
