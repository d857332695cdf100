"""IndexSources and AnalyzePackage, through stock stubs."""

import hashlib
import itertools
import json
import time

import pytest
from support import code_base, rpc
from support.programs import Server

NET, SHAPES = code_base.RETRY.encode(), code_base.SHAPES.encode()
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("store") / "s.db"
    flags = ["--model=mock:bert-tiny", "--model=mock:static", "--device=cpu", "--max-source-bytes=4MiB"]
    with Server(*flags, "--max-in-flight-bytes=256MiB", "--store", store) as started:
        yield started


@pytest.fixture(scope="module")
def calls(server):
    return rpc.Whole(server)


def digests(files):
    return [{"path": path, "sha256": hashlib.sha256(data).hexdigest()} for path, data in files.items()]


def contents(files):
    return [{"path": path, "content": data} for path, data in files.items()]


class Collection:
    def __init__(self, calls):
        self.calls, self.name = calls, f"c{next(NUMBERS)}"

    def index(self, files=(), **fields):
        return self.calls.IndexSources(collection=self.name, files=files, **fields)

    def items(self):
        return {item.id: item for item in self.calls.Export(collection=self.name).items}


@pytest.fixture
def collection(calls):
    return Collection(calls)


def test_it_asks_only_for_what_it_lacks(collection, server):
    files = {"p/net.py": NET, "p/shapes.py": SHAPES}
    assert collection.index(digests(files)).needed_paths == list(files)
    assert rpc.failure(collection.items)[0] == "NOT_FOUND"
    parsed = server.metric("tercet_items_total", operation="parse") or 0
    reply = collection.index(contents(files))
    assert (reply.changed_file_count, reply.written_count, reply.embedded_count) == (2, 5, 5)
    assert (reply.parsing.implementation, reply.embedding.implementation) == (1, 3)  # REAL and MOCK.

    upper = [{"path": one["path"], "sha256": one["sha256"].upper()} for one in digests(files)]
    for again in (digests(files), upper, contents(files)):
        assert collection.index(again, roots=["p"]) == type(reply)()
    assert server.metric("tercet_items_total", operation="parse") == parsed + 2

    files["p/shapes.py"] = b"\n" + SHAPES.replace(b"def area", b"def surface")
    assert collection.index(digests(files)).needed_paths == ["p/shapes.py"]
    reply = collection.index(contents(files))
    assert (reply.written_count, reply.embedded_count, reply.deleted_count) == (4, 1, 1)


def test_items_with_no_file_digest_are_known_by_their_content(collection, calls):
    """As version 0.1.0 wrote them."""
    collection.index(contents({"a.py": SHAPES}))
    old = list(collection.items().values())
    for item in old:
        item.metadata = json.dumps({k: v for k, v in json.loads(item.metadata).items() if k != "_file_digest"})
    calls.Upsert(collection=collection.name, model="mock:bert-tiny", items=old)
    assert collection.index(digests({"a.py": SHAPES})).needed_paths == ["a.py"]
    assert collection.index(contents({"a.py": SHAPES})).changed_file_count == 0
    assert list(collection.items().values()) == old


def test_roots_and_prune_say_what_is_removed(collection, calls):
    collection.index(contents(dict.fromkeys(["p/a.py", "p/b.py", "p/locked/c.py", "p2/d.py"], NET)))
    calls.Upsert(collection=collection.name, items=[{"id": "own", "text": "not from a file"}])
    listed = digests({"p/a.py": NET})
    reply = collection.index(listed, roots=["p"], kept_paths=["p/locked"], include_other_paths=True)
    assert (reply.removed_file_count, reply.deleted_count, reply.other_paths) == (1, 1, ["p2/d.py"])
    assert collection.index(listed, prune=True).removed_file_count == 2
    assert list(collection.items()) == ["own", "p/a.py::retry"]
    assert collection.index(contents({"p/a.py": b""})).deleted_count == 1


def test_a_bad_file_fails_alone_and_keeps_its_items(collection):
    collection.index(contents({"long.py": NET}))
    before = collection.items()["long.py::retry"]
    bad = [
        ({"path": "", "content": NET}, "path is empty"),
        ({"path": "x" * 4097, "content": NET}, "path has 4097 bytes, over the limit of 4096"),
        ({"path": "good.py", "content": NET}, "files[0] has the same path"),
        ({"path": "bare.py"}, "it needs its content, or a sha256"),
        ({"path": "md5.py", "sha256": "0" * 32}, "64 hexadecimal digits"),
        ({"path": "a.jsonl", "content": b"{}"}, "write them with Upsert"),
        ({"path": "a.ipynb", "content": b"x = 1"}, "notebook"),
        ({"path": "huge.py", "content": b"#" * (5 << 20)}, "--max-source-bytes"),
        ({"path": "long.py", "content": b"def retry():\n    return " + b"a+" * 800 + b"a\n"}, "long.py::retry"),
    ]
    good = contents({"good.py": b"def f(): pass\n", "broken.py": b"def g(): pass\nx = = 1\n"})
    reply = collection.index(
        [good[0], *(file for file, _ in bad), good[1]], overflow="OVERFLOW_REFUSE", roots=["long.py"]
    )
    for number, (error, (file, words)) in enumerate(zip(reply.errors, bad, strict=True), 1):
        assert (error.file, error.path) == (number, file["path"]) and words in error.error.message
    assert reply.broken_file_count == 1
    assert list(collection.items()) == ["broken.py::g", "good.py::f", "long.py::retry"]
    assert collection.items()["long.py::retry"] == before


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"prune": True}, "INVALID_ARGUMENT", "prune with no files would remove everything"),
        ({"roots": ["p", ""]}, "INVALID_ARGUMENT", "roots[1] is empty"),
        ({"overflow": 9}, "INVALID_ARGUMENT", "overflow has an unknown value"),
        ({"files": [{"path": "a.py", "content": b"x", "continued": True}]}, "INVALID_ARGUMENT", "no entry continues"),
        ({"model": "mock:static", "roots": ["p"]}, "FAILED_PRECONDITION", "not from mock:static"),
        ({"files": contents({"p/a.py": SHAPES}), "require_real_gpu": True}, "FAILED_PRECONDITION", "real_gpu"),
    ],
)
def test_a_bad_request_changes_nothing(collection, fields, code, words):
    collection.index(contents({"p/a.py": NET}))
    found, message = rpc.failure(collection.index, **fields)
    assert found == code and words in message
    assert list(collection.items()) == ["p/a.py::retry"]


def test_the_server_opens_no_path(collection, calls, tmp_path):
    (path := tmp_path / "a.py").write_bytes(NET)
    assert collection.index(digests({str(path): NET}), roots=[str(tmp_path)]).needed_paths == [str(path)]
    assert not calls.AnalyzePackage(files=[{"path": str(path)}]).modules[0].definitions


def test_a_stream_joins_fragments_and_continued_entries(collection, calls):
    parts = [{"path": "a.py", "content": NET[:30], "continued": True}, {"content": NET[30:]}]
    for name, more in (("IndexSources", {"collection": collection.name}), ("AnalyzePackage", {})):
        method, request = calls.method(f"Stream{name}")
        (reply,) = method(iter([request(continued=True, files=parts[:1], **more), request(files=parts[1:])]))
    assert collection.items()["a.py::retry"].text == code_base.RETRY.strip()
    assert reply.modules[0].definitions[0].definition.end_line == 9 and not reply.files[0].syntax_errors


def test_a_call_with_content_costs_the_same_in_a_large_collection(calls):
    def seconds(size):
        collection = Collection(calls)
        collection.index(contents({f"p/m{i}.py": b"def f(): pass" for i in range(size)}), model="mock:static")
        times = []
        for _ in range(30):
            began = time.perf_counter()
            assert not collection.index(contents({"p/m7.py": b"def f(): pass"})).changed_file_count
            times.append(time.perf_counter() - began)
        return min(times)

    assert seconds(30_000) < 3 * seconds(10) + 0.002


def test_a_bad_file_of_a_package_fails_alone(calls):
    files = {"p/__init__.py": b"from .a import f", "": b"", "p/huge.py": b"#" * (5 << 20), "p/a.py": b"def f(): 1\n)"}
    reply = calls.AnalyzePackage(files=contents(files))
    messages = [file.error.message for file in reply.files]
    assert messages[:2] == ["", "files[1]: path is empty"] and messages[2].startswith("p/huge.py: source has more")
    assert [(module.name, module.files) for module in reply.modules] == [("p", [0]), ("p.a", [3])]
    assert [error.line for error in reply.files[3].syntax_errors] == [2]
    (linked,) = reply.modules[0].definitions
    assert (linked.target, linked.target_index.module, linked.is_public) == ("p.a.f", 1, True)
    assert reply.execution.device == reply.files[0].execution.device == "cpu"
    assert "python_version" in rpc.failure(calls.AnalyzePackage, python_version="2.7")[1]


def test_stars_that_multiply_names_are_refused_within_the_memory_budget(calls):
    files = {"a.py": b"from b import *\n" * 20_000, "b.py": b"".join(b"x%d = 1\n" % i for i in range(20_000))}
    code, message = rpc.failure(calls.AnalyzePackage, files=contents(files))
    assert code == "RESOURCE_EXHAUSTED" and "--max-in-flight-bytes" in message


def test_a_large_package_reaches_a_stock_client_in_fragments(server):
    method, request = rpc.Whole(server, 4 << 20).method("StreamAnalyzePackage")
    files = {f"p/m{i}.py": b"from .m0 import f as g\ndef f():\n    '" + b"words " * 40 + b"'" for i in range(20_000)}
    replies = list(method(iter([request(files=contents(files))])))
    modules = [module for reply in replies for module in reply.modules]
    assert len(replies) > 4 and len(modules) == 20_000
    assert {module.definitions[0].target for module in modules} == {"p.m0.f"}
