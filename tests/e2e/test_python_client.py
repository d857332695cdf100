"""The package in client/python."""

import ast
import asyncio
import dataclasses
import inspect
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tercet
from support.ports import python_port
from support.programs import BUILD, ROOT, Server, embed, environment, free_port, wait_until
from support.vectors import cosines

VECTORS = np.random.default_rng(0).standard_normal((9000, 64), np.float32)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--model=mock:static", "--device=cpu", "--store", tmp_path_factory.mktemp("s") / "s.db") as started:
        yield started


class Awaited:
    """Gives an asyncio object the blocking one's face, so that one suite tests both."""

    def __init__(self, inner, loop):
        self.inner, self.loop = inner, loop

    def __getattr__(self, name):
        def call(*arguments, **options):
            result = getattr(self.inner, name)(*arguments, **options)
            result = self.loop.run_until_complete(result) if inspect.iscoroutine(result) else result
            return Awaited(result, self.loop) if isinstance(result, tercet.AsyncCollection) else result

        return call


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request, monkeypatch):
    monkeypatch.setenv("TERCET_BIN_DIR", str(BUILD / "bin"))
    loop, made = asyncio.new_event_loop(), []

    def make(*arguments, **options):
        blocking = request.param == "blocking"
        made.append(
            tercet.Client(*arguments, **options)
            if blocking
            else Awaited(tercet.AsyncClient(*arguments, **options), loop)
        )
        return made[-1]

    asyncio.set_event_loop(loop)
    yield make
    for client in made:
        client.close()


@pytest.fixture
def client(connect, server):
    return connect(server.address)


def test_the_committed_messages_are_current(tmp_path):
    subprocess.run([ROOT / "scripts/generate-python-messages", tmp_path], check=True)
    for fresh in (tmp_path / "tercet/v1").glob("*.py"):
        assert fresh.read_text() == (ROOT / "client/python/tercet/v1" / fresh.name).read_text()


def test_trees_are_pythons_own(client):
    """Python 3.15's positions are held in test_packages.py. Older ones place f-strings' parts otherwise."""
    paths = [Path(inspect.getfile(module)) for module in (ast, dataclasses, inspect, asyncio.tasks)]
    for path, parsed in zip(paths, client.parse_all(paths, ast=True), strict=True):
        assert ast.dump(parsed.ast) == ast.dump(ast.parse(path.read_bytes()))
    source = "# coding: latin-1\nfrom .. import a\nx: int = 'é', 2j, b'', 0x" + "f" * 5000
    tree = client.parse(source, ast=True).ast
    assert compile(tree, "", "exec") == compile(source, "", "exec")


def test_syntax_errors_are_part_of_the_result(client):
    parsed = client.parse("x = (1\n", ast=True, tokens=True)
    (error,) = parsed.errors
    assert (error.msg, error.lineno, error.offset, parsed.ast) == ("'(' was never closed", 1, 5, None)
    assert parsed.message.tokens.kinds and parsed.execution.device == "cpu"
    with pytest.raises(tercet.TercetError, match="has no lazy import; use a newer Python"):
        client.parse("lazy import a", ast=True)


def test_large_inputs_and_results_travel_in_fragments(client):
    source = "x = 'é' + y\n" * 250_000
    small, large, last = client.parse_all(["a", source, "b("], tokens=True, dump=True)
    assert (large.dump.count("Assign("), len(large.message.tokens.kinds)) == (250_000, 6 * 250_000 + 1)
    assert not small.errors and last.errors
    assert "at [8999, 63]" in str(
        client.verify(VECTORS, np.append(VECTORS.ravel()[:-1], np.float32(9)).reshape(-1, 64))
    )


def test_embeddings_are_the_command_lines(connect, server):
    texts, seen = [f"text é {i}" for i in range(12_000)], []
    client = connect(server.address, progress=lambda done, total: seen.append((done, total)))
    vectors = client.embed(iter(texts))
    assert vectors.dtype == np.float32 and len(seen) > 3 and seen[-1] == (12_000, 12_000)
    replies = embed(texts[::1000], "--server", server.address)
    assert np.array_equal(vectors[::1000], np.float32([reply["embedding"] for reply in replies]))
    assert np.array_equal(client.embed(texts[0]), client.embed([replies[0]["token_ids"]])[0])
    details = client.embed_with_details(texts[:1], dimensions=8)
    assert (details.vectors.shape, details.token_counts) == ((1, 8), [replies[0]["token_count"]])
    assert len(client.embed([])) == 0


def test_similarity_and_clusters_are_numpys(client):
    scores = cosines(VECTORS[:5], VECTORS)
    found = client.find_similar(VECTORS[:5], VECTORS, 3)
    assert [[match.position for match in row] for row in found] == np.argsort(-scores)[:, :3].tolist()
    assert np.allclose(client.similarity(VECTORS[:5], VECTORS), scores, atol=1e-5)
    assert client.find_similar("red cat", ["blue dog", "red cat"], 1)[0][0].position == 1
    clusters = client.cluster(VECTORS, 4)
    assert np.array_equal(clusters.labels, ((VECTORS[:, None] - clusters.centroids) ** 2).sum(2).argmin(1))


def test_collections(client):
    own = client.create_collection("own", dimensions=64)
    assert own.upsert(tercet.Item(f"{i:04}", metadata={"odd": i % 2}, vector=v) for i, v in enumerate(VECTORS)) == 9000
    assert [(hit.id, hit.metadata) for hit in own.search(VECTORS[7], 1)] == [("0007", {"odd": 1})]
    assert own.delete(filter={"odd": 1}) == 4500 and own.delete([]) == 0
    assert np.array_equal([item.vector for item in own.items(vectors=True)], VECTORS[::2])
    assert len(own.cluster(3).ids) == client.collections()[0].item_count == 4500
    with pytest.raises(tercet.AlreadyExistsError, match="open it with collection"):
        client.create_collection("own")
    with pytest.raises(tercet.AlreadyExistsError, match="exists, with 64 dimensions"):
        client.create_collection("own", dimensions=8, exist_ok=True)
    with pytest.raises(
        tercet.InvalidInputError, match="item 5000, id '5000': .*the first 4096 items have been written"
    ):
        own.upsert(tercet.Item(str(i), vector=VECTORS[i, : 64 - i // 5000]) for i in range(5001))
    client.create_collection("own", exist_ok=True).drop()
    code, text = client.create_collection("code"), inspect.getsource(inspect.getsourcefile)
    code.upsert({"a": text, "b": text + "# a copy", "c": "def retry(): pass"})
    assert [[one.item.id for one in group] for group in code.duplicates()] == [["a", "b"]]
    assert [hits[0].id for hits in code.search_all(["retry", "copy"], mode="keyword")] == ["c", "b"]
    code.drop()


def test_verify(client, tmp_path):
    point = dataclasses.make_dataclass("Point", ["x", "tags"])
    assert client.verify(point(1.0, {b"a", 2}), {"x": 1.1, "tags": {2, b"a"}}, tolerances={"x": {"atol": 0.2}})
    assert not client.verify({1: "a"}, {"1": "a"}) and client.verify(np.ones(2, ">f8"), [1.0, 1.0])
    assert list(map(bool, client.verify_all([(1, 1.0), (2**80, 2**80 + 1)], preset="math"))) == [True, False]
    (tmp_path / "r.py").write_text("def f(x: int): return abs(x)")
    (report,) = client.verify_port(tmp_path / "r.py", python_port(tmp_path, "f = int"), cases=99, no_failures=True)
    assert (report["cases"], report["findings"][0]["args"]) == (99, [-1])


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda c: c.embed(["a", None]), tercet.InvalidInputError, "item 1: "),
        (lambda c: c.embed(["a", "\ud800"]), tercet.InvalidInputError, "item 1: "),
        (lambda c: c.embed(["a", [10**9]]), tercet.InvalidInputError, "item 1: .*token"),
        (lambda c: c.embed("a", model="other"), tercet.NotFoundError, "mock:static"),
        (lambda c: c.embed("a", overflow="cut"), ValueError, "not one of truncate, refuse, windows"),
        (lambda c: c.parse(Path("/nowhere.py")), FileNotFoundError, "nowhere"),
        (lambda c: c.parse("a", tree=True), TypeError, "no option 'tree'"),
        (lambda c: c.verify(np.ones(1, complex), 1), tercet.InvalidInputError, "complex128 cannot be compared"),
        (lambda c: c.embed({"id": "text"}), TypeError, "not a dict"),
        (lambda c: c.embed([bytearray(b"a")]), tercet.InvalidInputError, "not bytearray"),
        (lambda c: c.similarity(["a"], []), tercet.InvalidInputError, "columns is empty"),
        (lambda c: c.verify(np.array([2.0**53, 0.5]), [2**53 + 1, 0.5]), tercet.InvalidInputError, "would round"),
        (lambda c: c.collection("x").upsert({"id": "a", "text": "b"}), TypeError, "lone item in a list"),
        (lambda c: c.collection("x").search("a"), tercet.NotFoundError, "no collection 'x'"),
        (lambda c: c.verify_port("/nowhere.py", "true"), tercet.TercetError, "cannot read /nowhere.py"),
    ],
)
def test_mistakes_are_named(client, call, kind, message):
    with pytest.raises(kind, match=message):
        call(client)
    assert client.status().version == tercet.__version__


def test_no_server_and_no_time_say_what_to_do(connect):
    with pytest.raises(tercet.UnavailableError, match=r"no server answers at .*tercet.local\(\)"):
        connect(f"127.0.0.1:{free_port()}", retries=1).status()
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(tercet.DeadlineError, match="longer timeout"):
        connect(f"127.0.0.1:{silent.getsockname()[1]}", timeout=0.2).status()


def test_a_stream_goes_on_from_where_its_server_died(connect, server):
    texts, address = [f"text {i}" for i in range(40_000)], f"--listen=127.0.0.1:{free_port()}"
    servers = []

    def start():
        servers.append(Server("--model=mock:static", "--device=cpu", address))

    def replace_once(done, total):
        if len(servers) == 1:
            servers[0].process.kill()
            servers[0].process.wait()
            start()

    start()
    vectors = connect(servers[0].address, progress=replace_once).embed(texts)
    with servers[1]:
        assert 0 < servers[1].metric("tercet_items_total", operation="embed") < len(texts)
    assert np.array_equal(vectors, connect(server.address).embed(texts))


def test_assert_close_says_where(server):
    with tercet.Client(server.address) as blocking:
        tercet.assert_close(VECTORS * (1 + 1e-6), VECTORS, rtol=1e-5, client=blocking)
        with pytest.raises(AssertionError, match=r"first at \$.a\[1\]: expected 2.0, actual 2.5"):
            tercet.assert_close({"a": [1.0, 2.5]}, {"a": [1.0, 2.0]}, client=blocking)


def test_a_private_server_is_its_owners_alone_and_dies_with_it(connect):
    with pytest.raises(tercet.UnavailableError, match="has ended with code 2: .*--device"):
        tercet.local(device="tpu")
    script = """if True:
        import os, tercet
        client = tercet.local(model="mock:static")
        print(client.address, client.embed("x").size, flush=True)
        os.kill(os.getpid(), 9)
    """
    env = environment({"TERCET_BIN_DIR": str(BUILD / "bin"), "PYTHONPATH": str(ROOT / "client/python")})
    address, size = subprocess.run(
        [sys.executable, "-B", "-c", script], env=env, stdout=subprocess.PIPE, text=True
    ).stdout.split()
    assert int(size) > 0 and os.stat(Path(address[5:]).parent).st_mode & 0o777 == 0o700
    wait_until(lambda: address[5:] not in Path("/proc/net/unix").read_text())


@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_larger_than_the_servers_memory_are_compared_in_slices(order):
    expected = np.asarray(np.random.default_rng(0).uniform(1, 2, (900, 70, 100)), order=order)
    actual = expected.astype(np.float32)
    actual[400, 3, 5] += 0.5
    actual[899, 69, 99] += 0.75
    expected[700, 0, 1], actual[700, 0, 1] = 0.001, 0.25
    flags = "--model=none", "--device=cpu", "--max-in-flight-bytes=32MiB", "--max-item-bytes=4MiB"
    with Server(*flags) as small, tercet.Client(small.address) as client:
        same, differs, typed = (
            client.verify(expected, other, preset=preset, rtol=1e-6, atol=0).message
            for other, preset in [(expected, "numpy"), (actual, "numpy"), (actual, "torch")]
        )
    assert (same.compared_count, same.mismatch_count, typed.mismatch_count) == (expected.size, 0, 1)
    assert differs.mismatch_count == np.count_nonzero(~np.isclose(actual, expected, rtol=1e-6, atol=0)) == 3
    places = [one.place for one in (differs.first_mismatch, differs.worst_absolute, differs.worst_relative)]
    assert places == ["[400, 3, 5]", "[899, 69, 99]", "[700, 0, 1]"] and differs.tolerable
