"""The runner as `tercet` starts it: from its sources on a command line, with nothing installed."""

import ast
import json
import subprocess
import sys

import pytest
from support.programs import ROOT, write_files
from support.value_types import describe

FOLDER = ROOT / "client/lib/port/python"
MODULES = sorted((FOLDER / "tercet_runner").glob("*.py"))


@pytest.fixture
def call(tmp_path):
    """Writes the files, and gives the replies to calls of functions with no parameters. The first file is served."""

    def call(files, *names):
        write_files(tmp_path, files)
        command = [sys.executable, "-B", "-S", "-c", (FOLDER / "bootstrap.py").read_text(), next(iter(files))]
        command += [tmp_path / "cache"] + [word for path in MODULES for word in (path.stem, path.read_text())]
        lines = [{"role": "reference", "functions": [describe(name) for name in names]}]
        lines += [{"id": i, "function": name, "args": []} for i, name in enumerate(names)]
        text = "".join(json.dumps(line) + "\n" for line in lines)
        done = subprocess.run(command, input=text, cwd=tmp_path, env={}, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        assert [reply.pop("id") for reply in replies] == list(range(len(names)))
        return [{key: value for key, value in reply.items() if key != "coverage"} for reply in replies]

    return call


def test_the_users_files_do_not_replace_the_runners_imports(call):
    names = ["json", "base64", "inspect", "typing", "tercet_runner", *(path.stem for path in MODULES)]
    files = {f"{name}.py": "raise SystemExit('imported')" for name in names if name != "__init__"}
    assert call({"m.py": "f = lambda: b'a'", **files}, "f") == [{"result": {"$bytes": "YQ=="}}]


@pytest.mark.parametrize("name", ["tercet_runner", "encoding", "serving", "bootstrap", "random"])
def test_the_runner_does_not_replace_the_users_files(call, name):
    files = {"src/m.py": f"import {name}\nf = lambda: {name}.MINE", f"src/{name}.py": "MINE = 7"}
    assert call(files, "f") == [{"result": 7}]


@pytest.mark.parametrize(
    ("path", "packages", "name"),
    [
        ("m.py", [], "m"),
        ("my-script", [], "my-script"),
        ("json.py", [], "json_"),
        ("a/b/m.py", ["a", "a/b"], "a.b.m"),
        ("a/b/__init__.py", ["a"], "a.b"),
        ("a-1/b/m.py", ["a-1", "a-1/b"], "b.m"),
        ("json/m.py", ["json"], "m"),
    ],
)
def test_a_file_is_imported_under_its_name_in_its_package(call, path, packages, name):
    files = {path: "f = lambda: __name__"} | {f"{package}/__init__.py": "" for package in packages}
    assert call(files, "f") == [{"result": name}]


def test_later_processes_reuse_the_compiled_sources_and_survive_their_loss(call, tmp_path):
    files = {"m.py": "import gc\nf = lambda: gc.isenabled()"}
    (tmp_path / "cache").mkdir()
    assert call(files, "f") == [{"result": True}]
    written = {path: path.stat().st_ino for path in (tmp_path / "cache").iterdir()}
    assert call(files, "f") == [{"result": True}]
    assert written and written == {path: path.stat().st_ino for path in (tmp_path / "cache").iterdir()}
    for path in written:
        path.write_bytes(b"")
    assert call(files, "f") == [{"result": True}]


def test_the_module_sees_no_arguments_and_no_input(call):
    source = "import sys\nf = lambda: [sys.argv, sys.stdin.read()]"
    assert call({"m.py": source}, "f", "f") == [{"result": [["-c"], ""]}] * 2


def test_printing_is_reported_with_its_call_and_does_not_reach_the_replies(call):
    source = "import os\nprint('banner')\nloud = lambda: print('x' * 999)\nraw = lambda: os.write(1, b'{}')"
    replies = call({"m.py": source}, "raw", "loud", "raw")
    assert replies == [{"result": 2}, {"result": None, "printed": "x" * 300}, {"result": 2}]


def test_what_cannot_be_answered_does_not_end_the_process(call):
    source = "huge = lambda: 'x' * (17 << 20)\nconstant = 1\nf = lambda: 1"
    replies = call({"m.py": source}, "huge", "constant", "absent", "f")
    assert [reply.get("unfinished") for reply in replies] == ["exhausted", "unusable", "unusable", None]


@pytest.mark.parametrize("path", [FOLDER / "bootstrap.py", *MODULES], ids=lambda path: path.name)
def test_the_sources_suit_python_3_9_in_any_locale(path):
    tree = ast.parse(path.read_text("ascii"), feature_version=(3, 9))
    annotations = [getattr(node, field, None) for node in ast.walk(tree) for field in ("annotation", "returns")]
    unions = [node.lineno for each in annotations if each for node in ast.walk(each) if isinstance(node, ast.BinOp)]
    assert not unions, "Python 3.9 cannot evaluate `A | B`"
