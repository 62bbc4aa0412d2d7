import os

import pytest
from hypothesis import settings

from app.store.database import Database
from app.store.migrations import migrate
from tests.support.postgres import Postgres, postgres_programs
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure: it means that a browser or a database was missing."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def postgres():
    if postgres_programs() is None:
        pytest.skip("PostgreSQL's server is not installed")
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Where an empty database is, of each kind in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "sandik.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(location):
    opened = Database(location)
    migrate(opened)
    yield opened
    opened.close()


def _shared(database):
    with Server(database) as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture(scope="session")
def sqlite_server(tmp_path_factory):
    yield from _shared(tmp_path_factory.mktemp("server") / "sandik.db")


@pytest.fixture(scope="session")
def postgresql_server(postgres):
    yield from _shared(postgres.new_database())


@pytest.fixture(params=["sqlite", "postgresql"])
def server(request):
    """A running server on each database in turn. Tests share it, and keep apart by making their own elections."""
    return request.getfixturevalue(f"{request.param}_server")


@pytest.fixture
def election(server):
    return server.election()
