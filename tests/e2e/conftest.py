import pytest
from support.certificates import Authority
from support.postgres import Postgres


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("theirs"))


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def new_store(request, tmp_path_factory):
    """Gives an empty store's --store, of each kind in turn."""
    if request.param == "sqlite":
        return lambda: tmp_path_factory.mktemp("store") / "s.db"
    return request.getfixturevalue("postgres").new_store
