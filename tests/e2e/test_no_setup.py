"""Searching a repository with no collection named, and vectors that come after the words."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import code_base, rpc
from support.programs import BUILD, Server, environment, run, tercet_json, wait_until, write_files
from support.repositories import git, repository

MANY = {f"many/m{i}.py": f"def work_{i}(job):\n    return job.step({i})\n" for i in range(40)}
ITEMS = 46
MODEL = "--model=mock:static"


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = repository(tmp_path / "app", code_base.FILES | MANY)
    monkeypatch.chdir(folder / "src")
    return folder


@pytest.fixture
def server(tmp_path):
    with Server(MODEL, "--device=cpu", f"--store={tmp_path}/server.db") as server:
        yield server


@pytest.fixture
def local(tmp_path):
    return "--local", MODEL, f"--store={tmp_path}/local.db"


def search(*arguments):
    (reply,) = tercet_json("search", *arguments)
    return reply


def places(reply):
    return [(hit["relative_path"], hit["line"]) for hit in reply["hits"]]


def test_words_come_first_and_the_server_adds_the_vectors(project, server):
    where = "--server", server.address
    first = search("retry with backoff", *where)
    assert places(first)[0] == ("src/net.py", 4) and first["items"] == first["pending_vectors"] == ITEMS
    wait_until(lambda: server.metric("tercet_items_total", operation="embed") == ITEMS)
    wait_until(lambda: search("work_7", *where)["pending_vectors"] == 0)
    assert search("work_7", *where)["hits"][0]["cosine"] > 0


def test_a_search_never_shows_a_deleted_file_or_a_stale_line(project, local):
    tercet_json("index", *local)
    (project / "src/net.py").write_text("\n\n" + code_base.RETRY.replace("delay", "pause"))
    (project / "src/jobs/run.py").unlink()
    reply = search("retry", "-k99", *local)
    line = (project / "src/net.py").read_text().splitlines()[reply["hits"][0]["line"] - 1]
    assert line.startswith("def retry(call, attempts=5, pause") and reply["pending_vectors"] == 0
    assert "src/jobs/run.py" not in dict(places(reply))
    (project / "src/net.py").write_bytes(b"PK\3\4 is how an archive begins")
    assert "src/net.py" not in dict(places(search("retry", "-k99", *local)))


def test_a_named_collection_is_searched_as_it_is_stored(project, local):
    tercet_json("index", ".", "-c", "kept", *local)
    (project / "src/net.py").unlink()
    assert places(search("retry", "-c", "kept", *local))[0] == ("src/net.py", 4)


def test_private_servers_go_on_with_the_vectors_and_a_clone_takes_them(project, local, tmp_path, monkeypatch):
    assert f"0 of {ITEMS} items have vectors" in run("tercet", "search", "retry", *local).stdout
    wait_until(lambda: search("retry", *local)["pending_vectors"] == 0)
    git(tmp_path, "clone", project, "clone")
    monkeypatch.chdir(tmp_path / "clone")
    (done,) = tercet_json("index", *local)
    assert (done["written"], done["embedded"], done["pending_vectors"]) == (ITEMS, 0, 0)
    assert search("retry", *local)["hits"][0]["metadata"]["path"] == f"{tmp_path}/clone/src/net.py"


def test_late_vectors_are_the_same_as_early_ones(project, server):
    where = "--server", server.address
    assert tercet_json("index", project, "-c", "late", "--no-vectors", *where)[0]["pending_vectors"] == ITEMS
    assert "46 of the 46 items of 'late' have no vector yet" in run("tercet", "cluster", "-c", "late", *where).stderr
    assert not any("vector" in item for item in tercet_json("collections", "export", "late", *where))
    filled = rpc.Whole(server).FillVectors(collection="late", max_embedded_count=6)
    assert (filled.embedded_count, filled.pending_vector_count) == (6, ITEMS - 6)
    assert tercet_json("index", project, "-c", "late", *where)[0]["embedded"] == ITEMS - 6
    tercet_json("index", project, "-c", "early", *where)
    assert tercet_json("collections", "export", "late", *where) == tercet_json("collections", "export", "early", *where)


def test_a_mode_that_needs_vectors_waits_for_them(project, local):
    assert search("retry", "--mode=vector", *local)["pending_vectors"] == 0


def test_with_no_model_it_searches_words_and_with_another_it_starts_anew(project, tmp_path):
    for model in ("none", "mock:static", "mock:bert-tiny"):
        with Server(f"--model={model}", "--device=cpu", f"--store={tmp_path}/s.db") as server:
            done = run("tercet", "search", "retry", "--server", server.address)
            assert done.stdout.startswith("net.py:4") and ("the server has no model" in done.stdout) == (
                model == "none"
            )
            assert len(tercet_json("collections", "--server", server.address)) == 1


def test_private_servers_share_a_store(project, local, tmp_path):
    def work(number):
        own = write_files(tmp_path / f"own{number}", {f"{i}.py": f"def f{number}_{i}(): ..." for i in range(5)})
        for file in own.iterdir():
            tercet_json("index", file, "-c", "both", *local)
        return places(search("retry", *local))[0]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(work, range(4))) == [("src/net.py", 4)] * 4
    assert len(tercet_json("collections", "export", "both", local[0], local[2])) == 20


def test_a_watcher_follows_the_files_while_another_command_reads(project, local):
    command = [BUILD / "bin/tercet", "index", ".", "-c", "live", "--watch", "--json", *local]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["items"] == 6
            tercet_json("collections", "delete", "live", '--filter={"name": "median"}', local[0], local[2])
            (project / "new.rs").write_text("fn brand_new() {}")
            (project / "new.rs").rename(project / "src/new.rs")
            assert json.loads(watcher.stdout.readline())["items"] == 7
            assert places(search("brand_new", "-c", "live", *local))[0] == ("src/new.rs", 1)
        finally:
            watcher.kill()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--exclude=a"], "need --collection"), (["a.jsonl"], "needs --collection"), (["-c", ""], "it is empty")],
)
def test_what_the_next_search_would_undo_is_refused(project, local, arguments, message):
    done = run("tercet", "index", *arguments, *local)
    assert done.returncode == 2 and message in done.stderr


def test_the_first_searches_need_no_download(project, tmp_path):
    offline = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": None, "HF_HUB_OFFLINE": "1"}
    for _ in range(2):
        done = run("tercet", "search", "retry", "--local", f"--store={tmp_path}/s.db", env=offline)
        assert done.returncode == 0 and done.stdout.startswith("net.py:4")
    assert "is not in the cache" in done.stderr


@pytest.mark.parametrize("inner", [".worktrees/a", "src/a", "z"])
def test_a_worktree_inside_does_not_hide_the_checkouts_own_files(project, local, inner):
    git(project, "worktree", "add", inner, "-b", "other")
    assert search("retry", *local)["items"] == ITEMS
    (project / "src/net.py").write_text("\n\ndef renamed(): ...")
    (project / "src/shapes.py").unlink()
    assert places(search("renamed", *local))[0] == ("src/net.py", 3)
    assert not {"retry", "median"} & {hit.get("name") for hit in search("retry median", *local)["hits"]}


def test_a_repository_that_is_inside_twice_is_searched_at_both_versions(project, local):
    for name in ("one", "two"):
        repository(project / name, {"lib.py": f"def version_{name}(): ..."}, "a.org:lib")
    for name in ("one", "two"):
        assert search(f"version_{name}", *local)["hits"][0]["path"] == f"{project}/{name}/lib.py"


def test_a_named_file_outlasts_a_change_of_remote(project, local):
    tercet_json("index", write_files(project, {"NOTES.md": "On rockets"}) / "NOTES.md", *local)
    for action in ("add", "set-url"):
        git(project, "remote", action, "origin", f"a.org:{action}")
        reply = search("rockets", *local)
        assert (places(reply)[0], reply["items"]) == (("NOTES.md", 1), ITEMS + 1)


@pytest.mark.parametrize("query", ["class Circle", "shapes.Circle", "app.src.shapes.Circle"])
def test_a_name_may_have_its_module_or_its_keyword(project, local, query):
    write_files(project, {"uses.py": f"def use():\n    '{query} {query}'"})
    assert search(query, *local)["hits"][0]["name"] == "Circle"
