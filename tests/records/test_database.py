import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kronos_council.core.errors import BadInput, StoreFailed
from kronos_council.records import backends, schema
from kronos_council.records.database import Database
from tests.records.samples import WritableStore, keep


async def test_only_the_user_can_read_the_records(home):
    await keep(WritableStore(database := Database(home)), "a")
    assert home.stat().st_mode & 0o777 == 0o700
    assert [path.stat().st_mode & 0o777 for path in home.iterdir()] == [0o600] * 3
    await database.close()


def test_the_migrations_build_the_schema_that_a_new_database_gets(home, database_url):
    backend = backends.postgres(database_url) if database_url else backends.sqlite(home)
    with backend.engine.begin() as connection:
        connection.exec_driver_sql(backend.lock)
        schema.migrate(connection)
        assert schema.revision_of(connection) == schema.REVISIONS[-1]
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    backend.engine.dispose()


def test_a_new_database_is_made_without_alembic():
    script = (
        "import asyncio, sys; from kronos_council import Council;"
        "print(asyncio.run(Council().archive.history()), 'alembic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] False\n"


async def test_a_newer_schema_is_refused(databases, stores):
    newer = "UPDATE alembic_version SET version_num = '9999'"
    await databases().write(lambda connection: connection.exec_driver_sql(newer))
    with pytest.raises(StoreFailed, match=r"newer kronos \(schema 9999.*Upgrade"):
        await stores().history()


async def test_a_damaged_file_is_named_and_left_alone(home):
    home.mkdir()
    (path := home / backends.FILE_NAME).write_text("not a database\n" * 100)
    with pytest.raises(StoreFailed, match=f"{path}.*not a database"):
        await keep(WritableStore(Database(home)), "a")
    assert path.read_text() == "not a database\n" * 100


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("postgresql://u:hunter2@/db?host={}", StoreFailed),
        (" POSTGRES://u@/db?host={}&password=hunter2 ", StoreFailed),
        ("postgresql://u:x@hunter2@/db?host={}", BadInput),
        ("postgresql://u:hunter2/db?host={}", BadInput),
        ("mysql://u:hunter2@/db?host={}", BadInput),
        ("host={} password=hunter2", BadInput),
    ],
)
async def test_a_bad_url_names_the_setting_and_never_the_password(home, tmp_path, url, kind):
    with pytest.raises(kind, match="database_url") as caught:
        await WritableStore(Database(home, url.format(tmp_path))).history()
    assert "hunter2" not in str(caught.value)


async def test_the_store_comes_back_with_postgresql(home, cluster):
    store = WritableStore(database := Database(home, url := cluster.new_database()))
    await keep(store, "a")
    with cluster.outage(url), pytest.raises(StoreFailed, match="PostgreSQL"):
        await keep(store, "b")
    await keep(store, "c")
    assert [summary.id for summary in await store.history()] == ["c", "a"]
    await database.close()
