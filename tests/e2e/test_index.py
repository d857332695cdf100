"""tercet index, search, duplicates, cluster and collections."""

import codecs
import json
import subprocess

import pytest
from support import code_base
from support.needs import need_model, need_tool
from support.programs import BUILD, ROOT, Server, environment, run, tercet_json, wait_until, write_files


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    need_model()
    with Server("--device=cpu", "--store", tmp_path_factory.mktemp("store") / "s.db") as server:
        yield server


class Project:
    def __init__(self, server, name):
        self.server, self.name = ["--server", server.address], name

    def json(self, *arguments, **options):
        return tercet_json(*arguments, "-c", self.name, *self.server, **options)

    def run(self, *arguments):
        return run("tercet", *arguments, "-c", self.name, *self.server)

    def index(self, *arguments, **options):
        (summary,) = self.json("index", *arguments, **options)
        return [summary[key] for key in ("changed_files", "removed_files", "embedded", "deleted", "items")]

    def export(self, *arguments):
        return tercet_json("collections", "export", self.name, *self.server, *arguments)


@pytest.fixture
def project(server, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, code_base.FILES))
    return Project(server, tmp_path.name)


def test_search_prints_the_place_the_name_the_score_and_a_snippet(project):
    assert "Indexed 4 files: 3 new or changed" in project.run("index", "src").stdout
    lines = project.run("search", "retry with backoff", "-k1").stdout.splitlines()
    assert lines[0].startswith("src/net.py:4  retry  0.") and lines[1] == "    def retry(call, attempts=5, delay=0.1):"
    assert lines[-1] == f"1 hit in {project.name} on cpu (real)."

    def names(*arguments):
        return [hit["name"] for hit in project.json("search", *arguments)[0]["hits"]]

    assert names("perimeter of a disc", "--mode=vector")[0].startswith("Circle")
    assert names("perimeter", "--mode=keyword") == names("retry", "--min-score=2") == []
    assert names("--like", "src/net.py:7", "-k1") == names("median", "--path=src/jobs") == ["persist"]
    assert sorted(names("x", '--filter={"kind": "method"}', "--path=src")) == ["Circle.area", "Circle.circumference"]
    assert "there is no code at src/net.py:99" in project.run("search", "--like=src/net.py:99").stderr


def test_a_second_run_touches_only_what_has_changed(project, tmp_path, monkeypatch):
    assert project.index("src") == [3, 0, 6, 0, 6]
    assert project.index(tmp_path / "src", "./src/../src/net.py") == [0, 0, 0, 0, 6]
    (tmp_path / "src/shapes.py").write_text("\n\n" + code_base.SHAPES.replace("**2", "**3").split("def median")[0])
    (tmp_path / "src/jobs/run.py").unlink()
    assert project.index("src/net.py") == [0, 0, 0, 0, 6]
    monkeypatch.chdir("src")
    assert project.index(".") == [1, 1, 1, 2, 4]
    lines = {item["metadata"]["name"]: item["metadata"]["line"] for item in project.export()}
    assert lines == {"retry": 4, "Circle": 6, "Circle.area": 7, "Circle.circumference": 10}
    assert project.index("net.py", "--prune") == [0, 1, 0, 3, 1]


def test_what_cannot_be_read_keeps_its_items(project, tmp_path):
    project.index("src")
    (tmp_path / "src").rename(tmp_path / "away")
    assert project.index("src", expect=2) == project.index("typo", "--prune", expect=2) == [0, 0, 0, 0, 6]
    assert (
        "--path is empty" in run("tercet", "collections", "delete", project.name, "--path", "", *project.server).stderr
    )
    assert "It also holds 3 files from other paths that cannot be found" in project.run("index", "away").stdout


def test_a_deleted_item_comes_back_and_another_model_is_refused(project):
    project.index("src")
    tercet_json("collections", "delete", project.name, '--filter={"name": "median"}', *project.server)
    assert project.index("src") == [1, 0, 1, 0, 6]
    assert "not from mock:static" in project.run("index", "src", "--model=mock:static").stderr


def test_records_do_not_take_each_others_place(project, tmp_path):
    write_files(tmp_path, {"a.jsonl": '{"id": 1, "text": "a"}', "b.jsonl": '{"id": 1, "text": "b"}'})
    project.index("a.jsonl")
    assert "b.jsonl:1: its id is also that of an item from" in project.run("index", "b.jsonl").stderr
    assert project.index("-", stdin='{"text": "c"}')[-1] == 2
    assert project.index("-", stdin='{"text": "d"}\n{"vector": [1]}', expect=2)[-1] == 3


def test_records_with_vectors_are_queries_too(project, tmp_path):
    write_files(
        tmp_path, {"v.jsonl": '{"id": 1, "vector": [1, 0]}\n{"id": 2, "vector": [1]}\n{"id": 3, "vector": [1, 1]}'}
    )
    assert project.index("v.jsonl", expect=2)[-1] == 2
    assert [hit["id"] for hit in project.json("search", "--like=v.jsonl:1")[0]["hits"]] == [3]
    first, bad, last = project.json("search", "--queries=v.jsonl", expect=2)
    assert (first["hits"][0]["id"], last["hits"][0]["id"]) == (1, 3) and bad["error"].startswith("v.jsonl:2: ")


def test_a_long_function_is_compared_whole(project, tmp_path):
    body = "".join(f"    total = cls.step{i}(total, {i})\n" for i in range(110))
    copy = "def g(klass, total):\n" + "    # Longer.\n" * 70 + body.replace("cls", "klass")
    write_files(tmp_path, {"long/a.py": "def f(cls, total):\n" + body, "long/b.py": copy})
    assert project.index("long")[-1] > 4
    group, summary = project.json("duplicates")
    assert [(one["name"], one["similarity"]) for one in group["members"]] == [("f", 1), ("g", 1)]
    assert summary["repeated_lines"] == 111


def test_broken_code_and_notebooks_are_indexed(project, tmp_path):
    cells = [{"cell_type": "markdown", "source": "x"}, {"cell_type": "code", "source": "\n" + code_base.RETRY}]
    write_files(
        tmp_path,
        {"new/a.py": "print 'old'\n" + code_base.SHAPES, "new/b.ipynb": json.dumps({"cells": cells, "nbformat": 4})},
    )
    assert "1 with syntax errors" in project.run("index", "new").stdout
    assert project.run("search", "retry").stdout.startswith("new/b.ipynb:cell 2:2  retry")
    assert project.run("search", "median").stdout.startswith("new/a.py:13  median")


def test_an_interrupted_run_resumes(project, server, tmp_path):
    write_files(tmp_path, {f"big/m{i}.py": code_base.SHAPES.replace("2", str(i)) + "# x\n" * 200 for i in range(300)})
    before = server.metric("tercet_items_total", operation="upsert") or 0
    command = [BUILD / "bin/tercet", "index", "big", "-c", project.name, *project.server]
    with subprocess.Popen(command, env=environment()) as first:
        wait_until(lambda: (server.metric("tercet_items_total", operation="upsert") or 0) > before)
        first.kill()
    changed, _, embedded, _, total = project.index("big")
    assert 0 < changed < 300 and embedded <= 5 * changed and total == 1500


def test_json_lines_index_any_text(project, tmp_path):
    records = [
        {"id": 7, "text": "fn backoff(n: u32) -> Duration { Duration::from_millis(1 << n) }", "lang": "rust"},
        {"id": "sort", "text": "v.sort_by(|a, b| a.total_cmp(b)); let median = v[v.len() / 2];", "metadata": {"n": 1}},
    ]
    path = tmp_path / "rust.jsonl"
    path.write_bytes(codecs.BOM_UTF8 + "\r\n".join(map(json.dumps, records)).encode())
    assert project.index(path) == [1, 0, 2, 0, 2] and project.index(path)[0] == 0
    assert project.json("search", "--like", "src/shapes.py:13")[0]["hits"][0]["metadata"] == {"n": 1}
    first, bad = project.json("search", "--queries=-", "-k1", stdin='{"id": 1, "text": "backoff"}\n{"id": 2}', expect=2)
    assert (first["id"], first["hits"][0]["id"], first["hits"][0]["metadata"]) == (1, 7, {"lang": "rust"})
    assert bad["id"] == 2 and '-:2: the record must have a "text"' in bad["error"]
    assert project.index(".")[-1] == 8

    path.write_text(
        '{"id": "sort", "text": "new"}\n{"id": "sort", "text": "again"}\n{broken\n{"id": 9, "text": "%s"}'
        % ("x" * (3 << 20))
    )
    done = project.run("index", "rust.jsonl")
    for message in ("rust.jsonl:2: its id is also that of rust.jsonl:1", "rust.jsonl:3: ", "rust.jsonl:4: "):
        assert done.returncode == 2 and message in done.stderr
    assert [item["text"] for item in project.export("--path", path)] == [records[0]["text"], "new"]
    path.write_text('{"id": "sort", "text": "new"}')
    assert project.index(path) == [1, 0, 0, 1, 7]


def test_an_export_is_indexed_again_with_no_embedding(project, server, tmp_path):
    project.index("src")
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, project.export())))
    copy = Project(server, "copy")
    assert copy.index("all.jsonl") == [1, 0, 0, 0, 6] and copy.export() == project.export()
    assert copy.json("search", "retry")[0]["hits"] == project.json("search", "retry")[0]["hits"]
    assert tercet_json("collections", "delete", "copy", '--filter={"kind": "method"}', *copy.server) == [{"deleted": 2}]
    assert tercet_json("collections", "describe", "copy", *copy.server)[0]["items"] == 4
    assert tercet_json("collections", "drop", "copy", *copy.server) == [{"dropped": "copy"}]
    assert "copy" not in [one["collection"] for one in tercet_json("collections", *copy.server)]


def test_duplicates_finds_a_renamed_copy_and_can_fail_a_run(project):
    project.index("src")
    group, summary = project.json("duplicates")
    assert [(one["path"], one["name"]) for one in group["members"]] == [
        ("src/jobs/run.py", "persist"),
        ("src/net.py", "retry"),
    ]
    assert (summary["groups"], summary["repeated_lines"], summary["lines"]) == (1, 9, 28)
    assert [project.run("duplicates", f"--fail-over={limit}").returncode for limit in (0, 32, 33)] == [1, 1, 0]
    for option in ("--threshold=0.99", "--min-tokens=200", "--path=src/net.py"):
        assert project.run("duplicates", "--fail-over=0", option).returncode == 0
    assert project.run("duplicates", "--fail-over=0", "--path=typo").returncode == 2


def test_cluster_names_its_groups(project):
    project.index("src")
    *clusters, summary = project.json("cluster", "-k3")
    names = {tuple(sorted(one["name"] for one in cluster["members"])): cluster["names"] for cluster in clusters}
    assert "sleep" in names["persist", "retry"] and summary["converged"]
    assert project.json("cluster", "-k3")[:-1] == clusters
    assert "k is 9, but must be from 1 to the number of points, 6" in project.run("cluster", "-k9").stderr


def test_a_private_server_loads_the_collections_own_model(project, tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path / "data")}
    tercet_json("index", "src", "-c", "c", "--local", "--model=mock:static", env=home)
    (reply,) = tercet_json("search", "median", "-c", "c", "--local", "--store", tmp_path / "data/tercet/store.db")
    assert (reply["hits"][0]["name"], reply["execution"]["implementation"]) == ("median", "mock")
    done = run("tercet", "search", "x", "-c", "c", "--local", "--model=mock:bert-tiny", env=home)
    assert done.returncode == 2 and "its vectors are from the model mock:static" in done.stderr


def test_the_manuals_grpcurl_example(server):
    need_tool("grpcurl")
    script = (ROOT / "docs/vectors.md").read_text().split("```sh")[1].split("```")[0]
    done = subprocess.run(
        ["bash", "-ec", script.replace("127.0.0.1:50051", server.address)], capture_output=True, text=True
    )
    assert done.returncode == 0 and '"id": "a"' in done.stdout, done.stderr
