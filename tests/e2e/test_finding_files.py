import json
import os
import pty
import shutil
import subprocess

import pytest
from support.needs import need_tool
from support.programs import BUILD, environment, run, tercet_json, write_files
from tercet._files import Finder


def found(*arguments):
    return [reply["path"] for reply in tercet_json("parse", "--local", *arguments)]


def notebook(*cells, **metadata):
    listed = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"cells": listed, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


@pytest.mark.parametrize("repository", [False, True])
def test_folders_are_walked_as_ruff_walks_them(tmp_path, repository):
    names = "a.py b.pyi c.txt .d.py .hid/e.py dist/f.py .venv/g.py build/h.py gen/i.py src/gen/j.py src/k_pb2.py"
    names += " src/keep_pb2.py src/top.py top.py docs/a/b/l.py docs/l.py out/m.py out/keep.py src/n1.py src/nx.py"
    names += " #o.py src/p.py src/q.py r.py"
    write_files(tmp_path, dict.fromkeys(names.split(), ""))
    rules = (
        "# a comment\r\ngen/\r\n*_pb2.py  \n/top.py\ndocs/**/l.py\nout/**\n!out/keep.py\nn[0-9].py\n\\#o.py\na.py/\n"
    )
    write_files(
        tmp_path,
        {".gitignore": rules, "src/.gitignore": "!keep_pb2.py\n/p.py", ".ignore": "q.py", "s.ipynb": notebook()},
    )
    if repository:
        write_files(tmp_path, {".git/info/exclude": "r.py\n"})
    (tmp_path / "src/loop").symlink_to(tmp_path)
    (tmp_path / "link.py").symlink_to("a.py")
    for paths in ([tmp_path], [tmp_path / "src"], [tmp_path / "dist", tmp_path / "top.py"]):
        ruff = [need_tool("ruff"), "check", "--isolated", "--show-files", *paths]
        assert sorted(found(*paths)) == sorted(subprocess.check_output(ruff, text=True).split())


def test_in_a_repository_git_decides_for_both_clients(tmp_path, monkeypatch):
    """Its settings are in a file that another includes, which only git itself would read."""
    top = tmp_path / "top"
    names = "a.py forced_gen.py x_gen.py mine.py out/b.py new/c.py new/y_gen.py sub/d_gen.py sub/e.py sub/mine.py"
    write_files(top, dict.fromkeys(names.split(), "") | {".gitignore": "*_gen.py\nout/\n", "sub/.gitignore": "e.py"})
    settings = {"config": "[include]\npath = more", "more": f"[core]\nexcludesFile = {tmp_path}/all", "all": "mine.py"}
    write_files(tmp_path, settings)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.chdir(top)
    for command in ("init -q", "init -q sub", "add -f a.py forced_gen.py"):
        subprocess.run([need_tool("git"), *command.split()], check=True)

    def check(path, expected):
        assert found(path) == expected
        assert [file.path for file in Finder(path, (), False, for_index=True)] == expected

    check(".", ["./a.py", "./forced_gen.py", "./new/c.py", "./sub/d_gen.py"])
    check("new", ["new/c.py"])
    check("out", ["out/b.py"])
    # Git reports gen/ as a whole, though no rule names that folder.
    write_files(top, {"gen/z_gen.py": "", "out/w_gen.py": ""})
    (top / ".ignore").write_bytes("!z_gen.py\r\n!out/\r\nsub\r\nmine.py".encode("utf-16"))
    check(".", ["./a.py", "./gen/z_gen.py", "./new/c.py", "./out/b.py"])
    (top / ".ignore").unlink()
    # With no git, only the repository's own files of patterns count.
    monkeypatch.setenv("PATH", str(tmp_path))
    check(".", ["./a.py", "./mine.py", "./new/c.py", "./sub/d_gen.py", "./sub/mine.py"])


def test_environments_and_excluded_paths_are_passed_over(tmp_path, monkeypatch):
    write_files(
        tmp_path, dict.fromkeys(["a.py", "env/pyvenv.cfg", "env/b.py", "t/c.py", "t/u/d_test.py", "v/t/e.py"], "")
    )
    monkeypatch.chdir(tmp_path)
    assert found(".", "--exclude=t") == ["./a.py"]
    assert found(".", "--exclude=./t/c.py,*_test.py", f"--exclude={tmp_path}/a.py") == ["./v/t/e.py"]
    assert found(tmp_path / "t", f"--exclude=../{tmp_path.name}/t/u") == [f"{tmp_path}/t/c.py"]
    assert found("env") == ["env/b.py"]
    assert found(".", "--no-ignore", "--exclude=t") == ["./a.py", "./env/b.py"]


def test_a_notebook_is_its_python_cells(tmp_path):
    cells = [
        ("markdown", "Not (Python"),
        ("code", "%matplotlib inline\nimport os\nfiles = !ls\nos.path?\nif files:\n    !echo a \\\n      b"),
        ("code", "%%bash\necho (\n"),
        ("code", "%%time\nrest = (1\n% 2)\ntext = '''\n!kept\n'''"),
        ("code", "pip install -q numpy"),
        ("code", "  def f(): pass\n  broken = = 1"),
    ]
    write_files(
        tmp_path, {"a.ipynb": notebook(*cells), "r.ipynb": notebook(("code", "x <- {"), kernelspec={"language": "R"})}
    )
    python, r = tercet_json("parse", "--local", "--with=api", tmp_path, expect=1)
    assert python["errors"] == [{"cell": 6, "line": 2, "column": 10, "message": "invalid syntax"}]
    values = {d["name"]: d.get("value") for d in python["api"]["definitions"]}
    assert values == {"os": "os", "files": "None", "rest": "1 % 2", "text": "'''\n!kept\n'''", "f": None}
    assert [(cell["number"], cell["line"]) for cell in python["cells"]] == [(2, 1), (3, 8), (4, 10), (5, 16), (6, 17)]
    assert r["errors"] == []
    assert "a.ipynb:cell 6:2:10: " in run("tercet", "parse", "--local", tmp_path).stdout
    assert tercet_json("parse", "--local", "--format=ipython", "-", stdin=cells[1][1])[0]["errors"] == []


@pytest.mark.parametrize(
    "cells", [("x = f(1,", "2)"), ("@d", "def f(): pass"), ("for i in x:", "  y"), ("x = \\", "2")]
)
def test_nothing_goes_on_in_the_next_cell(cells):
    text = notebook(*(("code", cell) for cell in cells))
    assert tercet_json("parse", "--local", "--format=notebook", "-", stdin=text, expect=1)[0]["errors"][0]["cell"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "invalid JSON at column 2"),
        ("[]", "no list of cells"),
        ('{"worksheets": []}', "format 3"),
        ('{"cells": [{"cell_type": "code"}]}', "cell 1"),
    ],
)
def test_a_damaged_notebook_fails_alone(tmp_path, text, cause):
    write_files(tmp_path, {"a.ipynb": text, "b.py": ""})
    bad, good = tercet_json("parse", "--local", tmp_path, expect=2)
    assert "not a notebook" in bad["error"] and cause in bad["error"] and good["errors"] == []


def test_a_terminal_gets_progress(tmp_path):
    write_files(tmp_path, {"a.py": "x = 1\n" * 100_000})
    ours, theirs = pty.openpty()
    command = [BUILD / "bin/tercet", "parse", "--local", "--with=dump", "--quiet", *[tmp_path] * 20]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=environment(), check=True)
    shown = os.read(ours, 100_000)
    assert done.stdout == b"Parsed 20 files on cpu (real): no syntax errors.\n"
    assert shown.startswith(b"\rParsed ") and shown.endswith(b"\r\x1b[K")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_wheel_or_an_sdist_is_named_as_an_archive(tmp_path, kind):
    archive = shutil.make_archive(str(tmp_path / "p"), kind, write_files(tmp_path / "p", {"a.py": "x = 1"}))
    done = run("tercet", "api", archive, "--local")
    assert done.returncode == 2 and "is an archive; unpack it" in done.stderr


@pytest.mark.parametrize("command", ["parse", "api"])
def test_what_is_passed_over_is_counted_and_can_be_listed(tmp_path, monkeypatch, command):
    files = dict.fromkeys(["a.py", "gen.py", "own.py", "env/pyvenv.cfg", "dist/c.py", ".mypy_cache/d.py"], "")
    write_files(tmp_path, files | {".ignore": "gen.py\n"})
    (tmp_path / "link").symlink_to("dist")
    monkeypatch.chdir(tmp_path)
    arguments = "tercet", command, "--local", ".", "--exclude=own.py"
    assert "passed over 2 files and 3 folders; --list-passed-over" in run(*arguments).stderr
    assert run(*arguments, "--list-passed-over").stderr.splitlines() == [
        "tercet: passed over ./dist/: it is a tool's folder",
        "tercet: passed over ./env/: it is an environment",
        "tercet: passed over ./gen.py: an .ignore file lists it",
        "tercet: passed over ./link/: it is a link to a folder",
        "tercet: passed over ./own.py: --exclude matches it",
    ]
