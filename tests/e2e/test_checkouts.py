"""One collection for several checkouts and repositories."""

import json
import shutil

import pytest
import tercet
from support import code_base, rpc
from support.programs import Server, run, tercet_json, write_files
from support.repositories import git, repository

ITEMS = 6  # In code_base.FILES.


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--model=mock:static", "--device=cpu", "--store", tmp_path_factory.mktemp("s") / "s.db") as server:
        yield server


class Shared:
    def __init__(self, server, name, client):
        self.server, self.name, self.client = server, name, client
        self.where = "-c", name, "--server", server.address

    def index(self, *paths, **options):
        """How many texts it embedded, and how many items there are now."""
        if self.client == "cli":
            (done,) = tercet_json("index", *paths, *(f"--{key}={value}" for key, value in options.items()), *self.where)
            return done["embedded"], done["items"]
        with tercet.Client(self.server.address) as client:
            done = client.index(paths, self.name, **options)
            assert not done.errors
            return done.embedded, client.collection(self.name).describe().item_count

    def items(self):
        return tercet_json("collections", "export", self.name, *self.where[2:])

    def search(self, *arguments):
        return tercet_json("search", *arguments, *self.where)[0]["hits"]


@pytest.fixture(params=["cli", "python"])
def shared(server, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    return Shared(server, tmp_path.name, request.param)


def test_a_clone_a_rename_and_a_branch_embed_only_what_is_new(shared, tmp_path, monkeypatch):
    first, second = repository(tmp_path / "first", code_base.FILES), tmp_path / "second"
    assert shared.index(first) == (ITEMS, ITEMS)
    git(tmp_path, "clone", "--depth=1", f"file://{first}", second)
    assert shared.index(second / "src") == shared.index(first, second) == (0, ITEMS)
    git(second, "mv", "src/net.py", "src/network.py")
    (second / "src/shapes.py").write_text(code_base.SHAPES.replace("**2", "**3"))
    assert shared.index(second) == (1, ITEMS)
    hit = shared.search("retry")[0]
    assert hit["metadata"]["path"] == f"{second}/src/network.py"
    assert hit["relative_path"] == hit["metadata"]["relative_path"] == "src/network.py"
    monkeypatch.chdir(first / "src")
    assert shared.search("median", "--path=shapes.py")[0]["metadata"]["path"] == f"{first}/src/shapes.py"
    assert "median" not in [hit["name"] for hit in shared.search("--like=shapes.py:13")]
    shutil.rmtree(first)
    monkeypatch.chdir(tmp_path)
    assert shared.search("median")[0]["metadata"]["path"] == f"{second}/src/shapes.py"


def test_every_way_to_reach_a_remote_gives_one_name_with_no_password(shared, tmp_path):
    remotes = (
        "git@Example.com:team/app.git",
        "https://me:secret@example.com/team/app/",
        "ssh://git@example.com:22/team/app",
    )
    for number, remote in enumerate(remotes):
        assert shared.index(repository(tmp_path / f"{number}", code_base.FILES, remote))[1] == ITEMS
        assert "secret" not in json.dumps(shared.items())
    assert shared.items()[0]["id"] == "example.com/team/app:/src/jobs/run.py::persist"


def test_repositories_share_a_collection_even_from_one_folder(shared, tmp_path):
    for count, name in enumerate(["one", "two"], 1):
        shutil.rmtree(tmp_path / "work", ignore_errors=True)
        repository(tmp_path / "work", {"util.py": f"def {name}(): ...", f"{name}.py": "def f(): ..."}, f"a.org:{name}")
        assert shared.index("work")[1] == 2 * count
    repository(tmp_path / "work/inner", {"util.py": "def three(): ..."}, "a.org:three")
    assert shared.index("work") == (1, 5)
    shutil.rmtree(tmp_path / "work/inner")
    assert shared.index("work") == (0, 4)


def test_a_folder_keeps_its_items_as_it_gains_a_commit_and_a_remote(shared, tmp_path):
    folder = write_files(tmp_path / "app", code_base.FILES)
    assert shared.index(folder) == (ITEMS, ITEMS)
    assert shared.index(repository(folder, {})) == (0, ITEMS) and shared.items()[0]["id"].startswith("commit-")
    git(folder, "remote", "add", "origin", "a.org:app")
    assert shared.index(folder) == (0, ITEMS) and shared.items()[0]["id"].startswith("a.org/app:")


def test_copies_with_no_git_are_one_repository_if_they_are_named_so(shared, tmp_path):
    for name in "ab":
        assert shared.index(write_files(tmp_path / name, code_base.FILES), repository="app")[1] == ITEMS
    assert shared.index(write_files(tmp_path / "c", code_base.FILES)) == (0, 2 * ITEMS)


def test_a_releases_items_keep_their_ids_until_they_convert_with_no_embedding(shared, tmp_path):
    folder, calls = (
        repository(tmp_path / "app", {"a.py": "def f(): ...", "b.py": "def g(): ..."}),
        rpc.Whole(shared.server),
    )
    calls.CreateCollection(collection=shared.name)
    for file, name in [("a", "f"), ("b", "g"), ("gone", "h")]:
        path = f"{folder}/{file}.py"
        metadata = {"path": path, "name": name, "kind": "function", "line": 1, "end_line": 1, "_source": path}
        item = {"id": f"{path}::{name}", "text": f"def {name}(): ...", "metadata": json.dumps(metadata)}
        calls.Upsert(collection=shared.name, items=[item])
    assert shared.search("f", "--language=python")[0]["id"] == f"{folder}/a.py::f"
    assert shared.index(folder) == (0, 2)
    assert [item["metadata"]["relative_path"] for item in shared.items()] == ["a.py", "b.py"]


def test_a_named_file_stays_for_as_long_as_it_exists(shared, tmp_path):
    files = {
        ".gitignore": "own.py",
        "a.py": "def f(): ...",
        "own.py": "def g(): ...",
        "notes.md": "One",
        "run": "x = 1" * 9,
    }
    folder = repository(tmp_path / "app", files)
    assert shared.index(*(folder / name for name in ("own.py", "notes.md", "run"))) == (3, 3)
    (folder / "notes.md").write_text("Two")
    assert shared.index(folder) == (2, 4) and "Two" in [item["text"] for item in shared.items()]
    (folder / "own.py").unlink()
    (folder / ".gitignore").write_text("a.py")
    git(folder, "rm", "--cached", "a.py")
    assert shared.index(folder / "run", folder) == (0, 2)


def test_a_path_that_matches_nothing_says_so(server, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, code_base.FILES | {"docs/a.md": ""}))
    shared = Shared(server, "paths", "cli")
    shared.index("src")
    for path, code in [("docs", 0), ("typo", 2)]:
        done = run("tercet", "search", "retry", "--path=src", f"--path={path}", *shared.where)
        assert done.returncode == code and f"--path {path} matches no item" in done.stderr and "retry" in done.stdout


def test_a_file_named_in_one_clone_outlasts_the_indexing_of_another(shared, tmp_path):
    git(tmp_path, "clone", repository(tmp_path / "a", code_base.FILES), "b")
    shared.index(write_files(tmp_path, {"b/notes.txt": "Mine"}) / "b/notes.txt")
    assert shared.index("a")[1] == ITEMS + 1
    shutil.rmtree(tmp_path / "b")
    assert shared.index("a")[1] == ITEMS


def test_a_changed_remote_is_reported(server, tmp_path):
    shared, folder = Shared(server, "moved", "cli"), repository(tmp_path / "a", code_base.FILES, "a.org:old")
    shared.index(folder)
    git(folder, "remote", "set-url", "origin", "a.org:new")
    assert (
        "3 files from these paths under another repository's name"
        in run("tercet", "index", folder, *shared.where).stdout
    )
    assert shared.index(folder, prune=True) == (0, ITEMS)
