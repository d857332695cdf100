import ast
import json
import re
import subprocess

import pytest
from reference.cpython import digest, observed
from support import golden
from support.needs import need_tool
from support.programs import ROOT, TESTDATA, run, tercet_json


def source_of(row):
    return (TESTDATA / "python" / row["file"]).read_bytes() if "file" in row else row["latin1"].encode("latin-1")


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """Each golden row, with Tercet's reply."""
    folder = tmp_path_factory.mktemp("sources")
    rows = golden.read("parse.jsonl")
    for i, row in enumerate(rows):
        (folder / f"{i:04}.py").write_bytes(source_of(row))
    return list(zip(rows, tercet_json("parse", "--local", "--with=dump,tokens,tree", folder, expect=1), strict=True))


def test_valid_files_have_cpythons_tree_and_tokens(parsed):
    for row, reply in parsed:
        if "dump" in row:
            found = {key: digest(value) for key, value in observed(reply).items()}
            assert found == {"dump": row["dump"], "tokens": row["tokens"]}, source_of(row)


def test_invalid_files_are_rejected_on_cpythons_line(parsed):
    rejected = [(row, reply) for row, reply in parsed if "error_line" in row]
    for row, reply in rejected:
        assert reply["errors"] and "dump" not in reply, source_of(row)
    elsewhere = [row for row, reply in rejected if row["error_line"] not in (0, reply["errors"][0]["line"])]
    assert not [row for row in elsewhere if "file" in row]
    assert len(elsewhere) <= 0.02 * len(rejected), elsewhere


def test_the_cases_reach_every_kind_of_node(parsed):
    declared = re.findall(r"NODE_KIND_(\w+) = [1-9]", (ROOT / "proto/tercet/v1/python_tree.proto").read_text())
    seen = {node["kind"].upper().replace("_", "") for _, reply in parsed for node in reply.get("tree", [])}
    assert seen == {name.replace("_", "") for name in declared}


def test_the_flat_tree_is_the_tree_of_ast():
    path = ROOT / "scripts/clang_tidy.py"
    nodes = tercet_json("parse", "--local", "--with=tree", path)[0]["tree"]

    def check(index, expected):
        node = nodes[index]
        if not isinstance(expected, ast.AST | str):
            return
        assert node["value"] == expected if isinstance(expected, str) else node["kind"] == type(expected).__name__
        if isinstance(expected, ast.stmt | ast.Name):
            assert node["start"] + node["end"] == [getattr(expected, name) for name in expected._attributes]
        children, child = {}, index - 1
        while child > index - node["size"]:
            children.setdefault(nodes[child]["field"], []).insert(0, child)
            child -= nodes[child]["size"]
        for field, indices in children.items():
            value = getattr(expected, field)
            for child, want in zip(indices, value if isinstance(value, list) else [value], strict=True):
                if field != "ops":
                    check(child, want)

    check(len(nodes) - 1, ast.parse(path.read_text()))


def test_against_a_live_cpython():
    script = ROOT / "tests/reference/against_cpython.py"
    subprocess.run([need_tool("python3.15"), "-B", script, "--library", "--generated=10000"], check=True)


@pytest.mark.parametrize(
    ("source", "line", "column", "message"),
    [
        ("é = (1,\n", 1, 5, "'(' was never closed"),
        ("if x\n  pass\n", 1, 5, "expected ':'"),
        ("x = 1\n  y\n", 2, 3, "unexpected indent"),
        ("f() = 1", 1, 1, "cannot assign to or delete a function call here"),
        ("x = 'é' € 2", 1, 9, "invalid character '€' (U+20AC)"),
        ("-" * 100_000 + "1", 1, 6501, "the expression is nested too deeply"),
    ],
    ids=range(6),
)
def test_an_error_has_a_line_a_column_and_plain_words(source, line, column, message):
    (reply,) = tercet_json("parse", "--local", "-", stdin=source, expect=1)
    assert reply["errors"] == [{"line": line, "column": column, "message": message}]


@pytest.mark.parametrize("source", ["1" + "+1" * 100_000, "if a: b\n" + "elif a: b\n" * 100_000], ids=["sum", "elif"])
def test_long_chains_overflow_no_stack(source):
    (reply,) = tercet_json("parse", "--local", "--with=dump", "-", stdin=source)
    assert max(reply["dump"].count("BinOp("), reply["dump"].count("orelse=[If(")) == 100_000


def test_a_file_that_cannot_be_read_fails_alone_and_in_order(tmp_path):
    odd = tmp_path / 'a "b"\n\udcff.py'
    odd.write_text("x = 1\n")
    done = run("tercet", "parse", "--local", "--json", odd, tmp_path / "gone.py", odd)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 2
    assert [reply["path"] for reply in replies] == [str(odd), str(tmp_path / "gone.py"), str(odd)]
    assert [len(reply["errors"]) for reply in replies] == [0, 1, 0]
    assert "gone.py: No such file or directory" in done.stderr


def test_folders_are_walked_for_people(tmp_path):
    for name in ("b.py", "a/c.pyi", "notes.txt", ".venv/d.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x = )\n")
    done = run("tercet", "parse", "--local", tmp_path)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        f"{tmp_path}/a/c.pyi:1:5: unmatched ')'",
        f"{tmp_path}/b.py:1:5: unmatched ')'",
        "Parsed 2 files on cpu (real): 2 with syntax errors.",
    ]
