import ast
import json
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from reference.cpython import digest, observed
from support import golden, rpc
from support.needs import need_tool
from support.programs import ROOT, TESTDATA, Server, run, tercet_json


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
        assert reply["errors"] and reply["tree"][-1]["kind"] == "Module", source_of(row)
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


def test_the_flat_trees_values_are_those_of_ast():
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("[p-t]*.py"))
    for path, reply in zip(paths, tercet_json("parse", "--local", "--with=tree", *paths), strict=True):
        ours = [n["value"] for n in reply["tree"] if n["kind"] == "Name" or n.get("tag") in ("str", "u_str", "int")]
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        theirs = [n.id for n in nodes if isinstance(n, ast.Name)]
        theirs += [str(n.value) for n in nodes if isinstance(n, ast.Constant) and type(n.value) in (str, int)]
        assert sorted(filter(None, ours)) == sorted(filter(None, theirs)), path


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
    (reply,) = tercet_json("parse", "--local", "--with=dump,api,chunks", "--python-version=3.8", "-", stdin=source)
    assert reply["chunks"][-1]["end_line"] == len(source.splitlines())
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


@pytest.mark.parametrize("kind", ["bytes", "tokens", "nodes"])
@pytest.mark.parametrize("flags", [[], ["--device=cuda-sim", "--parse-device=gpu"]], ids=["cpu", "sim"])
def test_a_file_past_a_limit_fails_alone(kind, flags):
    # Its size, by tokenize and by ast.walk less contexts.
    limit = {"bytes": 600, "tokens": 401, "nodes": 301}[kind]
    fits = b"x = 1\n" * 100
    with Server("--model=none", f"--max-source-{kind}={limit}", *flags) as server:
        sources = [fits, fits + b"y\n", fits * 50, fits * 50 + b"(", b"x"]
        results = rpc.stub(server, "Parse").Parse(rpc.parse_request(*sources)).results
    assert [result.error.code for result in results] == [0, 8, 8, 8, 0]
    assert results[1].error.message.endswith(f"{limit} {kind}, which is the limit of --max-source-{kind}")


def test_newer_syntax_is_flagged_as_each_cpython_would(tmp_path):
    rows = golden.read("versions.jsonl")
    for i, row in enumerate(rows):
        (tmp_path / f"{i:03}.py").write_text(row["source"])
    for version in range(8, 16):
        flags = ["--local", f"--python-version=3.{version}", tmp_path]
        replies = tercet_json("parse", *flags, expect=int(version < 15))
        wrong = [
            row for row, reply in zip(rows, replies, strict=True) if bool(reply["errors"]) != (row["oldest"] > version)
        ]
        assert not wrong, version
        assert all(e["message"].endswith(f"or newer, not 3.{version}") for reply in replies for e in reply["errors"])


def test_bad_options_are_refused_by_name():
    with Server("--model=none") as server:
        parse = rpc.stub(server, "Parse").Parse
        assert rpc.failure(parse, rpc.parse_request(b"x", python_version="2.7")) == (
            "INVALID_ARGUMENT",
            "options.python_version: '2.7' is not one of 3.8 to 3.15",
        )
        assert "max_chunk_bytes" in rpc.failure(parse, rpc.parse_request(b"x", max_chunk_bytes=-1))[1]
        (result,) = parse(rpc.parse_pb2.ParseRequest(files=[{"source": b"x", "format": 257}])).results
        assert result.error.message == "format is not a SourceFormat"


def test_long_lists_travel_in_fragments_that_a_stock_client_takes():
    source = "".join(f"def function_number_{i}(a, b=1): 'Does thing {i}.'\n" for i in range(60_000)).encode()
    with Server("--model=none") as server:
        files = [{"source": source}]
        request = rpc.parse_pb2.StreamParseRequest(options={"include_api": True, "include_chunks": True}, files=files)
        whole = rpc.parse_pb2.ParseResult()
        for response in rpc.stub(server, "Parse").StreamParse(iter([request])):
            for fragment in response.results:
                whole.MergeFrom(fragment)
    names = [f"function_number_{i}" for i in range(60_000)]
    assert whole.ByteSize() > 4 << 20
    assert [d.name for d in whole.api.definitions] == [c.qualified_name for c in whole.chunks] == names
