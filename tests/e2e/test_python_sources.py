"""`index` and `api` of the Python client, which must agree with the `tercet` program and not need it."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

import pytest
import tercet
from support import code_base
from support.needs import need_tool
from support.programs import Server, tercet_json, write_files


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("s") / "s.db"
    with Server("--model=mock:static", "--device=cpu", "--max-message-bytes=2MiB", "--store", store) as started:
        yield started


@pytest.fixture(params=["blocking", "asyncio"])
def call(request, server, monkeypatch, tmp_path):
    """Calls a method of a new client, in the test's folder."""
    monkeypatch.setenv("TERCET_BIN_DIR", "/nowhere")
    monkeypatch.chdir(tmp_path)

    def blocking(method, *arguments, progress=None, **options):
        with tercet.Client(server.address, progress=progress) as client:
            return getattr(client, method)(*arguments, **options)

    async def awaited(method, *arguments, progress=None, **options):
        async with tercet.AsyncClient(server.address, progress=progress) as client:
            return await getattr(client, method)(*arguments, **options)

    return blocking if request.param == "blocking" else lambda *a, **k: asyncio.run(awaited(*a, **k))


@pytest.fixture
def cli(server):
    return lambda *arguments, **options: tercet_json(*arguments, "--server", server.address, **options)


def test_it_takes_turns_with_the_program_on_one_collection(call, cli, tmp_path):
    write_files(
        tmp_path, code_base.FILES | {os.fsdecode(b"src/caf\xe9.py"): "def f(): pass", "r.jsonl": '{"text": "r"}'}
    )
    (tmp_path / "link").symlink_to("src")
    name = tmp_path.name
    done = call("index", Path("link"), collection=name)
    assert (done.files, done.changed_files, done.embedded, done.errors) == (5, 4, 7, {})
    assert done.execution.implementation == 3  # MOCK
    assert [cli("index", "src", "r.jsonl", "-c", name)[0][key] for key in ("removed_files", "items")] == [0, 8]
    assert call("index", ".", name) == tercet.Indexed(files=5)

    (tmp_path / "src/net.py").write_text(code_base.RETRY + "def added(): pass\n")
    (tmp_path / os.fsdecode(b"src/caf\xe9.py")).unlink()
    done = call("index", "src", name)
    assert (done.changed_files, done.removed_files, done.embedded, done.deleted) == (1, 1, 1, 1)
    assert cli("index", "src", "-c", name)[0]["written"] == 0
    assert cli("search", "added", "-c", name)[0]["hits"][0]["path"] == "src/net.py"
    assert call("index", "src/net.py", name, prune=True).removed_files == 3


def test_what_cannot_be_indexed_fails_alone_and_keeps_its_items(call, tmp_path):
    write_files(tmp_path, code_base.FILES | {"r.jsonl": "{}"})
    call("index", "src", tmp_path.name)
    (tmp_path / "src/net.py").unlink()
    (tmp_path / "src/net.py").symlink_to("absent")
    (tmp_path / "src/bad.ipynb").write_text("[]")
    done = call("index", ["src", "r.jsonl"], tmp_path.name, prune=True)
    assert done.deleted == 0 and sorted(done.errors) == ["r.jsonl", "src/bad.ipynb", "src/net.py"]
    assert all(path in message for path, message in done.errors.items())
    (tmp_path / "empty").mkdir()
    for path, words in (("typo", "cannot read typo: No such file"), ("empty", "found no Python file"), ("", "empty")):
        for arguments in (("index", path, tmp_path.name), ("api", path)):
            with pytest.raises(tercet.InvalidInputError, match=words):
                call(*arguments)
    with pytest.warns(UserWarning, match="cannot read src/net.py"):
        assert len(call("api", "src")) == 3


def test_files_larger_than_a_message_are_sent_in_parts_with_progress(call, cli, tmp_path):
    large = "def first(): pass\nx = '" + "a" * (3 << 20) + "'\ndef last(): pass\n"
    write_files(tmp_path, {"a.py": large, "b.py": large, "c.py": "def f(): pass"})
    seen = []
    assert call("index", ".", tmp_path.name, progress=lambda *counts: seen.append(counts)).written == 7
    assert seen == [(1, 3), (2, 3), (3, 3)]
    assert cli("index", ".", "-c", f"{tmp_path.name}.cli")[0]["written"] == 7
    modules = call("api", ".")
    assert modules == cli("api", ".") and modules[1]["definitions"][-1]["name"] == "last"


def test_a_run_that_fails_removes_nothing(call, cli, tmp_path):
    write_files(tmp_path / "before", code_base.FILES)
    count = call("index", b"before", collection=tmp_path.name).written
    write_files((tmp_path / "before").rename("after"), {"new.py": "def new(): ..."})
    with pytest.raises(tercet.TercetError, match="require_real_gpu"):
        call("index", "after", collection=tmp_path.name, prune=True, require_gpu=True)
    assert [one["items"] for one in cli("collections") if one["collection"] == tmp_path.name] == [count]
    assert call("index", "after", collection=tmp_path.name, prune=True).deleted == count > 0


def test_the_api_is_what_the_program_prints(call, cli, tmp_path):
    for package in (json, asyncio):
        folder = Path(package.__file__).parent
        modules = call("api", folder)
        assert modules == cli("api", folder) and set(modules[0]["all"]) >= set(package.__all__)
    files = {"src/ns/a/__init__.py": "from .b import *", "src/ns/a/b.py": "type T = int\nx = = 1", "t/x.py": ""}
    write_files(tmp_path, files | {"src/ns/a/b.pyi": "y: int", os.fsdecode(b"src/ns/a/\xff.py"): "from . import T"})
    for paths in (["."], ["src/ns/"], ["src/ns/a/b.py", "src/ns/a", "t/x.py"]):
        assert call("api", paths) == cli("api", *paths, expect=1)


@pytest.mark.parametrize("repository", ["none", "real", "damaged"])
def test_it_finds_the_files_that_the_program_finds(call, cli, tmp_path, repository):
    names = (
        "a.py b.pyi c.txt .d.py dist/e.py env/pyvenv.cfg env/f.py gen/g.py src/gen/h.py src/i_pb2.py src/keep_pb2.py"
    )
    names += " top.py src/top.py docs/a/b/j.py docs/j.py out/k.py out/keep.py src/n1.py src/nx.py #o.py src/p.py"
    names += " src/q.py tracked_pb2.py inner/r.py inner/s_pb2.py t/u_test.py"
    files = dict.fromkeys(names.split(), "") | {"src/.gitignore": "!keep_pb2.py\n/p.py", "inner/.gitignore": "r.py"}
    rules = "# x\r\ngen/\r\n*_pb2.py  \n/top.py\ndocs/**/j.py\nout/**\n!out/keep.py\nn[^a-z].py\n\\#o.py\na.py/\n"
    write_files(tmp_path, files | {".gitignore": rules, ".ignore": "\ufeffq.py"})
    (tmp_path / "src/loop").symlink_to(tmp_path)
    (tmp_path / "link.py").symlink_to("a.py")
    if repository == "real":
        for command in (["init"], ["init", "inner"], ["add", "--force", "tracked_pb2.py"]):
            subprocess.run([need_tool("git"), *command], check=True, capture_output=True)
    elif repository == "damaged":
        write_files(tmp_path, {".git/info/exclude": "b.pyi\n"})

    def paths(modules):
        return {module.get("path") or module["stub_path"] for module in modules}

    found = paths(call("api", "."))
    assert ("./gen/g.py" in found, "./tracked_pb2.py" in found) == (repository == "none", repository != "damaged")
    for root in (".", "src", "gen", "env", str(tmp_path / "out")):
        assert paths(call("api", root)) == paths(cli("api", root))
    assert paths(call("api", ".", no_ignore=True)) == paths(cli("api", ".", "--no-ignore"))
    excluded = ["*_test.py", "./src/nx.py", "!dist", "docs/"]
    assert paths(call("api", ".", exclude=excluded)) == paths(cli("api", ".", f"--exclude={','.join(excluded)}"))
