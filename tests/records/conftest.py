import pytest

from kronos_council.records.database import Database
from tests.records.samples import Clock, WritableStore
from tests.support.postgres import cluster, database_url  # noqa: F401


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def databases(home, database_url, clock):  # noqa: F811
    """Opens the same database again at each call, as another process would."""
    opened = []

    def open_again():
        opened.append(Database(home, database_url, clock))
        return opened[-1]

    yield open_again
    for database in opened:
        await database.close()


@pytest.fixture
def stores(databases):
    return lambda: WritableStore(databases())


@pytest.fixture
def store(stores):
    return stores()
