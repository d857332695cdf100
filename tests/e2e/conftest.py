import textwrap

import pytest
from support.certificates import Authority
from support.postgres import Postgres
from support.programs import write_files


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


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes `original.py`, a `port.py` with one change to it, and any other files, into the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(source, old="", new="", **files):
        source = textwrap.dedent(source)
        assert old in source
        named = {name.replace("__", "."): textwrap.dedent(text) for name, text in files.items()}
        write_files(tmp_path, {"original.py": source, "port.py": source.replace(old, new) if old else source, **named})

    return write
