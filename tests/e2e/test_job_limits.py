"""Each job's and file reader's limit names itself. Those that are not here are tested beside their jobs."""

import io
import json
import subprocess
import zipfile

import numpy as np
import pytest
from support import rpc
from support.ports import python_port, verify
from support.programs import BUILD, Server, environment, run, tercet_json
from support.vectors import inputs, items, packed

MIB = 1 << 20
ONE = inputs([[1, 2]])
MODULE = {"source": b"def f(x: int): pass"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("store") / "s.db"
    with Server("--model=mock:static", "--device=cpu", "--max-message-bytes=160MiB", "--store", store) as started:
        yield started


@pytest.fixture(scope="module")
def calls(server):
    whole = rpc.Whole(server)
    whole.CreateCollection(collection="c", dimensions=2)
    whole.Upsert(collection="c", items=items(range(3000), np.random.RandomState(0).randn(3000, 2)))
    return whole


def tercet(server, *arguments):
    return run("tercet", *arguments, "--server", server.address)


def nested(depth):
    return '{"$not":' * depth + "{}" + "}" * depth


def many_texts():
    return {"texts": ["x"] * 1_000_001}


def one_item(**fields):
    return {"collection": "c", "items": [{"id": "a", "vector": packed([1, 2])} | fields]}


def search(count=1, **fields):
    return {"collection": "c", "queries": [{"vector": packed([1, 2])}] * count} | fields


def generate(**fields):
    return {"module": MODULE, "function": "f", "count": 1} | fields


# The requests are made on demand, since some are large.
REFUSALS = [
    ("Similarity", lambda: {"rows": inputs(np.ones((1, 16_385)))}, "dimensions is 16385, but must be from 1 to 16384"),
    (
        "Similarity",
        lambda: {"rows": ONE, "columns": many_texts()},
        "columns has 1000001 texts, over the limit of 1000000",
    ),
    (
        "TopK",
        lambda: {"queries": inputs(np.ones((1_000_001, 1))), "corpus": ONE},
        "queries has 1000001 items, over the",
    ),
    ("TopK", lambda: {"queries": ONE, "corpus": many_texts()}, "corpus has 1000001 texts, over the limit"),
    (
        "TopK",
        lambda: {"queries": inputs(np.ones((10_000, 1))), "corpus": inputs(np.ones((10_000, 1))), "k": 10_000},
        "over the limit of 1073741824; send fewer queries, or lower k",
    ),
    ("KMeans", lambda: {"points": many_texts(), "options": {"k": 1}}, "points has 1000001 texts, over the limit"),
    (
        "KMeans",
        lambda: {"points": inputs(np.ones((1025, 16_384), "f4")), "options": {"k": 1025}},
        "k times the dimensions is 16793600, over the limit of 16777216",
    ),
    ("CreateCollection", lambda: {"collection": "n" * 129, "dimensions": 2}, "must have 1 to 128 of"),
    ("CreateCollection", lambda: {"collection": "n", "dimensions": 16_385}, "must be from 1 to 16384"),
    ("CreateCollection", lambda: {"collection": "n", "model": "m" * 8193}, "has 8193 bytes, over the limit of 8192"),
    ("Upsert", lambda: one_item(id="i" * 8193), "id has 8193 bytes, over the limit of 8192"),
    ("Upsert", lambda: one_item(metadata="{}" + " " * 262_143), "metadata has 262145 bytes, over the limit of 262144"),
    ("Upsert", lambda: one_item(metadata=nested(1000)), "values nest more than 1000 deep"),
    ("Upsert", lambda: {"collection": "c", "items": [{}] * 1_000_001}, "has 1000001 texts to embed, over the limit"),
    ("Search", lambda: {"collection": "c", "queries": [{}] * 1_000_001}, "queries has 1000001 items, over the limit"),
    ("Search", lambda: search(20_000, k=3000), "over the limit of 1073741824; send fewer queries, or lower k"),
    ("Search", lambda: search(queries=[{"text": "x" * (2 * MIB + 1)}]), "2097153 bytes, over the limit of 2097152"),
    ("Search", lambda: search(filter="{}" + " " * 65_535), "filter has 65537 bytes, over the limit of 65536"),
    ("Search", lambda: search(filter=nested(1000)), "values nest more than 1000 deep"),
    ("IndexSources", lambda: {"files": [{}] * 1_000_001}, "files has 1000001 items, over the limit of 1000000"),
    (
        "IndexSources",
        lambda: {"collection": "c", "kept_paths": ["a"] * 1_000_001},
        "kept_paths has 1000001 items, over the limit",
    ),
    (
        "IndexSources",
        lambda: {"collection": "c", "roots": ["a" * 4097]},
        "roots[0] has 4097 bytes, over the limit of 4096",
    ),
    ("AnalyzePackage", lambda: {"files": [{}] * 1_000_001}, "files has 1000001 items, over the limit of 1000000"),
    ("DescribeFunctions", lambda: {"module": {"source": b"#" * (16 * MIB + 1)}}, "bytes, over the limit of 16777216"),
    ("DescribeFunctions", lambda: {"module": MODULE, "functions": ["f"] * 10_001}, "functions has 10001 items, over"),
    (
        "DescribeFunctions",
        lambda: {"module": {"source": "".join(f"def f{i}(x: int): pass\n" for i in range(10_001)).encode()}},
        "has 10001 public functions, over the limit of 10000",
    ),
    ("GenerateInputs", lambda: generate(module=MODULE | {"bounds": [{}] * 10_001}), "bounds has 10001 items, over"),
    ("GenerateInputs", lambda: generate(module=MODULE | {"bounds": [{"int_bits": 4097}]}), "must be from 2 to 4096"),
    ("GenerateInputs", lambda: generate(too_costly=["[1]"] * 10_001), "too_costly has 10001 items, over the limit"),
    ("GenerateInputs", lambda: generate(too_costly=[" " * (64 * MIB + 1)]), "bytes, over the limit of 67108864"),
    (
        "ShrinkInput",
        lambda: {"module": MODULE, "function": "f", "args": " " * (64 * MIB + 1)},
        "args has 67108865 bytes, over the limit of 67108864",
    ),
    ("GenerateTensor", lambda: {"dtype": "DATA_TYPE_INT8", "shape": [2**30 + 1]}, "over the limit of 1073741824"),
    ("GenerateTensor", lambda: {"dtype": "DATA_TYPE_INT8", "shape": [1] * 65}, "65 dimensions, over the limit of 64"),
]


@pytest.mark.parametrize(("method", "fields", "message"), REFUSALS, ids=[row[0] for row in REFUSALS])
def test_a_request_past_a_limit_is_refused_by_name(calls, method, fields, message):
    code, details = rpc.failure(getattr(calls, method), **fields())
    assert code == "INVALID_ARGUMENT" and message in details


def test_an_item_at_every_limit_is_stored_and_found(calls):
    calls.CreateCollection(collection="n" * 128, dimensions=16_384)
    metadata = json.dumps({"k" * 1024: 1, "k" * 1025: 1}).ljust(262_144)
    item = {"id": "i" * 8192, "text": "x" * (2 * MIB), "metadata": metadata, "vector": packed(np.ones(16_384))}
    calls.Upsert(collection="n" * 128, items=[item])

    def hits(key):
        query = {"queries": [{"vector": item["vector"]}], "filter": json.dumps({key: 1}).ljust(65_536)}
        return calls.Search(collection="n" * 128, k=2**31 - 1, include_text=True, **query).hits

    (hit,) = hits("k" * 1024)
    assert (hit.item.id, hit.item.text, hit.item.metadata) == (item["id"], item["text"], metadata)
    assert not hits("k" * 1025)


def chain(count, line):
    return "".join(line.format(i + 1, i) + "\n" for i in range(count))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (f"def f(x: {'list[' * 101}int{']' * 101}): pass", "nests past the limit of 100 levels"),
        (f"def f(x: tuple[{'list[int], ' * 5001}]): pass", "types are over the limit of 5000"),
        (
            "class C0(TypedDict): a: int\n" + chain(22, "class C{0}(C{1}): pass") + "def f(x: C22): pass",
            "base classes go past the limit of 20 levels",
        ),
        (
            "class C0(TypedDict): pass\n" + chain(18, "class C{0}(C{1}, C{1}): pass") + "def f(x: C18): pass",
            "base classes over the limit of 100000",
        ),
    ],
    ids=["levels", "types", "bases", "steps"],
)
def test_a_type_past_a_limit_skips_its_function(calls, source, reason):
    assert reason in calls.DescribeFunctions(module={"source": source.encode()}).functions[0].skip_reason


def test_items_in_a_message(server):
    parse = rpc.parse_pb2.ParseRequest(files=[{}] * 100_001)
    assert "100001 items, over the limit of 100000" in rpc.failure(rpc.stub(server, "Parse").Parse, parse)[1]
    cases = rpc.verify_pb2.VerifyRequest(cases=[{}] * 100_001)
    assert "100001 items, over the limit of 100000" in rpc.failure(rpc.stub(server, "Verify").Verify, cases)[1]
    texts = rpc.embed_pb2.TokenizeRequest(inputs=[{}] * 10_001)
    assert "10001 items, over the limit of 10000" in rpc.failure(rpc.stub(server, "Embed").Tokenize, texts)[1]


def test_a_text_past_the_limit_fails_alone(server):
    long, short = rpc.stub(server, "Embed").Embed(rpc.embed_request("x" * (128 * MIB + 1), "x")).results
    assert "134217729 bytes, over the limit of 134217728" in long.error.message and not short.error.code


def test_an_api_cuts_long_text_and_fails_on_a_huge_definition(server, tmp_path):
    (tmp_path / "long.py").write_text(f"'{'d' * 300_000}'\nx = '{'v' * 5000}'\n")
    (module,) = tercet_json("api", tmp_path / "long.py", "--server", server.address)
    for text, most in [(module["docstring"], 256 << 10), (module["definitions"][0]["value"], 4096)]:
        assert text.endswith("…") and len(text) == most + 1
    (tmp_path / "huge.py").write_text("def f(" + ",".join(f"a{i}='{'v' * 4000}'" for i in range(900)) + "): pass")
    assert "over the limit of 3 MiB" in tercet(server, "api", tmp_path / "huge.py").stderr


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def test_source_past_the_limit_is_not_read_even_from_a_pipe(server, tmp_path):
    done = tercet(server, "parse", sparse(tmp_path / "a.py", 256 * MIB + 1))
    assert done.returncode == 2 and "268435457 bytes, over the limit of 268435456" in done.stderr
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        command = [BUILD / "bin/tercet", "parse", "-", "--server", server.address]
        done = subprocess.run(command, stdin=endless.stdout, capture_output=True, text=True, env=environment())
    assert done.returncode == 2 and "- is over the limit of 268435456 bytes" in done.stderr


@pytest.mark.parametrize("command", ["embed {}", "index {} -c n", "compare {} {}", "replay {} --port=true"])
def test_a_text_file_past_the_limit_is_not_read(server, tmp_path, command):
    path = sparse(tmp_path / "a.jsonl", 2**32 + 1)
    done = tercet(server, *(word.format(path) for word in command.split()))
    assert done.returncode == 2 and "4294967297 bytes, over the limit of 4294967296" in done.stderr


def test_records_to_index_may_be_larger_than_any_source_file(server, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 1, "text": "x"}\n' + " " * (256 * MIB))
    assert tercet_json("index", tmp_path / "a.jsonl", "-c", "records", "--server", server.address)[0]["items"] == 1


def test_an_archive_that_would_unpack_past_the_limit_is_not_read(server, tmp_path):
    np.save(array := io.BytesIO(), np.zeros(1))
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a.npy", "b.npy"):
            archive.writestr(name, array.getvalue())
            archive.getinfo(name).file_size = 33 << 30
    done = tercet(server, "compare", tmp_path / "a.npz", tmp_path / "a.npz")
    assert done.returncode == 2 and "would unpack to over the limit of 68719476736 bytes" in done.stderr


def test_huge_results_of_the_reference_and_of_the_port(server, tmp_path):
    (tmp_path / "r.py").write_text("def f(n: int) -> str:\n    return 'x' * n")
    port = python_port(tmp_path, "def f(n): sys.stdout.write('x' * (65 << 20)); time.sleep(999)")

    def report(size, expect):
        flags = "--function=f", f"--args=[{size}]", "--case-timeout=60"
        return verify(tmp_path / "r.py", port, *flags, where=f"--server={server.address}", expect=expect)["f"]

    assert "its result is over 16 MiB" in report(16 * MIB, 2)["notes"][0]
    assert "a line of over 64 MiB" in report(1, 1)["findings"][0]["port"]["fault"]
