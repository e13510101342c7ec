"""A throwaway PostgreSQL cluster on a private socket, and fixtures for both kinds of database."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

_CLUSTER = pytest.StashKey()


def _programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(initdb).resolve().parent for initdb in found if initdb), None)


class Cluster:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="kronos-pg-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb", "--no-sync", "--auth=trust", "-U", "kronos", "-E", "UTF8", "--no-locale"
        )
        self._start()

    def _start(self):
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def _run(self, program, *arguments):
        command = [_programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)

    def url(self, name):
        return f"postgresql://kronos@/{name}?host={self.folder}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def outage(self, url):
        """Drop one database's connections, and refuse new ones."""
        name = url.partition("@/")[2].partition("?")[0]
        self.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        self.execute(
            f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        try:
            yield
        finally:
            self.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    @contextmanager
    def crash(self):
        """Stop the whole server with no checkpoint, so that it must recover from its log."""
        self._run("pg_ctl", "stop", "--mode=immediate")
        try:
            yield
        finally:
            self._start()

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(self.folder)


@pytest.fixture
def cluster(pytestconfig):
    """One cluster for the whole run, started by the first test that needs it."""
    if _CLUSTER not in pytestconfig.stash:
        if os.name != "posix" or not _programs():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("PostgreSQL's server programs (initdb, pg_ctl) are not installed")
        pytestconfig.stash[_CLUSTER] = Cluster()
        pytestconfig.add_cleanup(pytestconfig.stash[_CLUSTER].stop)
    return pytestconfig.stash[_CLUSTER]


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test on each kind of database. None selects SQLite."""
    return (
        request.getfixturevalue("cluster").new_database() if request.param == "postgres" else None
    )
