import os
import secrets

import pytest
from hypothesis import settings

from benchmarks import postgres as postgresql
from tests.support.data import new_store
from tests.support.meteo import open_meteo
from tests.support.processes import Society
from tests.support.stage import staged
from waymoot.home import Home
from waymoot.settings import Settings
from waymoot.store import generations

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

os.environ["NUMBA_DISABLE_JIT"] = "1"  # compiling the oracles would take a minute
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # two workers have two cores between them
for name in [name for name in os.environ if name.startswith(("WAYMOOT_", "PYTHONDONTWRITEBYTECODE"))]:
    del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share something slow to make go to one worker."""
    for item in items:
        for shared in {"demo", "environment"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(shared))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """`waymoot up --demo`. Tests leave it as they found it."""
    with Society(tmp_path_factory.mktemp("demo")).up("--demo") as society:
        yield society


@pytest.fixture
def server(tmp_path):
    """Prosody alone, for agents in the test's own event loop. Its domain is no host's name, and its method `paper`."""
    with Society(tmp_path / "home", WAYMOOT_XMPP_DOMAIN="society.test", WAYMOOT_METHOD="paper").serve() as society:
        yield society


@pytest.fixture
async def stage(server, request, monkeypatch):
    """Learning takes seconds, so CorAg tunes unasked only in tests that are marked `tunes`."""
    if not request.node.get_closest_marker("tunes"):
        monkeypatch.setattr(generations, "is_due", lambda *_: False)
    async with staged(server) as stage:
        yield stage


@pytest.fixture
def meteo():
    with open_meteo() as server:
        yield server


@pytest.fixture
def store(tmp_path):
    return new_store(tmp_path / "store")


@pytest.fixture(scope="session")
def postgres():
    if not postgresql.programs():
        pytest.skip("it needs PostgreSQL's server programs")
    with postgresql.postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database(f"test_{secrets.token_hex(4)}")


@pytest.fixture(params=["sqlite", "postgres"])
def any_home(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    return Home(Settings(home=tmp_path, store_url=url), demo=False)
