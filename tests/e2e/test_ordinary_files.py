"""Files as projects really have them: layouts, conditional code, pasted sessions and mixed arrays."""

import ast
import json
import struct
import subprocess
import sys

import numpy as np
import pytest
import tercet
from support.programs import Server, run, tercet_json, write_files


@pytest.fixture(scope="module")
def server():
    with Server("--model=mock:static", "--device=cpu") as started:
        yield started


@pytest.fixture
def command(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: run("tercet", *arguments, "--server", server.address)


@pytest.fixture
def api(server, tmp_path):
    """The modules by name. Both clients must agree."""

    def read(files, path="."):
        modules = tercet_json("api", write_files(tmp_path, files) / path, "--server", server.address)
        with tercet.Client(server.address) as client:
            assert client.api(tmp_path / path) == modules
        return {each["module"]: each for each in modules}

    return read


@pytest.mark.parametrize(
    "setting",
    [
        '[tool.maturin]\npython-source = "lib/py"',
        '[tool.setuptools]\npackage-dir = {"" = "./lib/py/"}',
        '[tool.setuptools.packages.find]\nwhere = ["lib/py"]',
        '[tool.poetry]\npackages = [{include = "kit", from = "lib/py"}]',
    ],
)
def test_modules_are_named_from_the_projects_source_folder(api, setting):
    files = {"pyproject.toml": setting, "lib/py/kit/__init__.py": "", "lib/py/space/core.py": ""}
    assert set(api(files)) == {"kit", "space.core"}


def test_a_subpackage_may_have_the_name_of_a_tools_folder(api):
    files = {"stats/__init__.py": "", "stats/dist/__init__.py": "", "dist/built.py": ""}
    assert set(api(files)) == {"stats", "stats.dist"}


CONDITIONAL = """
import sys, typing
from typing import TYPE_CHECKING
from .core import *
if sys.version_info >= (3, 9):
    new = 1
elif unknown:
    middle = 1
else:
    def old(): ...
if sys.version_info[0] == 2 or not sys.version_info[:2] > (3, 5):
    TEXT = "unicode"
elif sys.version_info.major < 3 and unknown:
    TEXT = "bytes"
else:
    TEXT = "str"
if typing.TYPE_CHECKING:
    from .hints import Other, Both
    class Checked: ...
else:
    Both = None
if not TYPE_CHECKING:
    running = 1
else:
    checking = 1
"""


def test_public_names_are_those_that_an_import_has(api, tmp_path):
    core = "import typing\nif typing.TYPE_CHECKING:\n    from .hints import Hint\ndef run(): ..."
    hints = "class Hint: ...\nclass Other: ...\nclass Both: ..."
    kit = api({"kit/__init__.py": CONDITIONAL, "kit/core.py": core, "kit/hints.py": hints})["kit"]
    script = "import kit; print({k for k, v in vars(kit).items() if k[0] != '_' and type(v) is not type(kit)})"
    imported = ast.literal_eval(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True))
    assert {each["name"] for each in kit["definitions"] if each["public"]} == imported - {"TYPE_CHECKING"}
    assert [each["value"] for each in kit["definitions"] if each["name"] == "TEXT"] == ['"str"']


def test_a_listing_keeps_its_strings_whole_or_marks_the_cut(command, tmp_path):
    source = f'USAGE = """first\nsecond"""\nLONG = """{"a" * 50}\n{"b" * 100}"""\ndef f():\n    r\'say "\\d"\'\n'
    write_files(tmp_path, {"m.py": source})
    usage, long, _, docstring = (line.strip() for line in command("api", "m.py").stdout.splitlines()[1:5])
    assert ast.literal_eval(usage.partition(" = ")[2]) == "first\nsecond" and long.endswith("…")
    assert ast.literal_eval(docstring) == 'say "\\d"'


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        (">>> for i in range(2):\n...     print(i)\n", 0),
        ("In [1]: if x:\n   ...:     %time y\n   ...:\n", 0),
        ("x = 1\ny = 2\n>>> z\n", 1),
    ],
)
def test_a_pasted_session_loses_its_prompts(command, tmp_path, cell, code):
    write_files(tmp_path, {"n.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": cell}]})})
    assert command("parse", "n.ipynb").returncode == code


@pytest.mark.parametrize(
    "arguments",
    [
        ["embed", "a.jsonl"],
        ["index", "a.jsonl", "--collection=c"],
        ["compare", "a.jsonl", "a.jsonl"],
        ["replay", "a.jsonl", "--port=true"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_an_array_over_many_lines_gets_one_error(command, tmp_path, arguments):
    write_files(tmp_path, {"a.jsonl": '[\n{"id": 1, "text": "a"},\n{"id": 2, "text": "b"}\n]\n'})
    done = command(*arguments)
    assert done.returncode == 2 and done.stderr.count("a.jsonl") == 1 and "it holds one array" in done.stderr


def test_rows_that_one_side_lacks_are_counted(command, tmp_path):
    write_files(tmp_path, {"a.csv": "name,n\nx,1\n", "b.csv": "name,n\nx,1\ny,2\nz,3\n"})
    for files, counts in ((["a.csv", "b.csv"], (0, 2)), (["b.csv", "a.csv"], (2, 0))):
        summary = json.loads(command("compare", *files, "--json").stdout.splitlines()[-1])
        assert (summary["missing_count"], summary["extra_count"]) == counts


def test_an_id_that_became_a_float_is_joined(command, tmp_path):
    write_files(tmp_path, {"a.jsonl": '{"id": 1}\n{"id": 20}', "b.jsonl": '{"id": 2e1}\n{"id": 1.0}'})
    assert command("compare", "a.jsonl", "b.jsonl", "--preset=numpy").returncode == 0
    assert "2 differing;" in command("compare", "a.jsonl", "b.jsonl").stdout


def test_a_float8_tensor_stops_no_other(command, tmp_path):
    def save(name, weight, dtype="F8_E4M3", data=b"8@"):
        header = {
            "w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]},
            "q": {"dtype": dtype, "shape": [2], "data_offsets": [4, 6]},
        }
        text = json.dumps(header).encode()
        (tmp_path / name).write_bytes(struct.pack("<Q", len(text)) + text + struct.pack("<f", weight) + data)
        return command("compare", "a.safetensors", name)

    assert [save("a.safetensors", 2).returncode, save("b.safetensors", 99).returncode] == [0, 1]
    for done in (save("b.safetensors", 2, data=b"88"), save("b.safetensors", 2, dtype="F8_E5M2")):
        assert done.returncode == 2 and "is not identical" in done.stderr


@pytest.mark.parametrize(("expected", "actual"), [(100, 101), (100, 103), (-(2**62), 2**40 - 2**62)])
def test_tolerant_integers_agree_with_numpy(command, tmp_path, expected, actual):
    close = np.isclose(actual, expected, rtol=0.02, atol=0)
    for name, value in (("e", expected), ("a", actual)):
        np.save(tmp_path / f"{name}.npy", np.array([value]))
        write_files(tmp_path, {f"{name}.json": str(value), f"{name}.big.json": str(value * 10**30)})
    for suffix in ("npy", "json", "big.json"):
        compare = ["compare", f"e.{suffix}", f"a.{suffix}", "--rtol=0.02"]
        strict = command(*compare)
        assert strict.returncode == 1 and ("--tolerant-integers" in strict.stderr) == close
        assert command(*compare, "--tolerant-integers").returncode == (not close)
