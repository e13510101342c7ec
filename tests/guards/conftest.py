import pytest

from kronos_council.core.settings import Settings
from kronos_council.guards.guards import Guards
from tests.records.conftest import clock, cluster, database_url, databases, store, stores  # noqa: F401


@pytest.fixture
def guards(databases):  # noqa: F811
    """Each call gives guards of their own on the same database, as another process has."""
    return lambda **settings: Guards(databases(), Settings(**settings))
