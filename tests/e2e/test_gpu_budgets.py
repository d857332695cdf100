"""What each job costs on a GPU, in the simulator's counts. None of them depends on a clock."""

import ast
import json
import subprocess
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest
from support import checkpoints, golden, rpc
from support.fake_machine import FakeMachine
from support.programs import BUILD, ROOT


class Gpu:
    def __init__(self, server, file):
        self.server, self.calls, self.file = server, rpc.Whole(server), file

    def count(self, work):
        """The counts of `work`, and its result."""
        self.file.write_text("")
        result = work()
        return sum((Counter(json.loads(line)) for line in self.file.read_text().splitlines()), Counter()), result

    def embed(self, inputs, **options):
        stub = rpc.stub(self.server, "Embed")
        counts, reply = self.count(lambda: stub.Embed(rpc.embed_pb2.EmbedRequest(inputs=inputs, options=options)))
        assert {result.execution.device for result in reply.results} == {"cuda:0"}
        return counts


@contextmanager
def serve(folder, *flags):
    file = folder / "counts"
    flags += "--gpu-check-seconds=3600", f"--store={folder}/store.db"
    with FakeMachine(folder).serve(*flags, TERCET_SIM_COUNTS_FILE=str(file)) as server:
        yield Gpu(server, file)


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("machine"), "--model=mock:bert-tiny") as one:
        yield one


def ids(length):
    return {"token_ids": {"ids": [5] * length}}


def vectors(array):
    return {"vectors": array.astype("<f4").tobytes(), "dimensions": array.shape[1]}


def test_an_encoder_batch_uploads_once_waits_once_and_allocates_nothing(gpu):
    counts = gpu.embed([ids(300)])
    assert [counts[what] for what in ("uploads", "downloads", "waits", "allocations")] == [1, 1, 1, 0]
    assert counts["bytes down"] < 1024  # One vector of 128, and its alignment.


def test_only_some_batches_time_each_op(gpu):
    events = [gpu.embed([ids(5)])["events"] for _ in range(64)]
    # Each of the three workers samples one batch in 16.
    assert min(events) == 2 and 1 <= sum(count > 2 for count in events) <= 7


def test_interactive_calls_have_a_stream_of_high_priority_and_bulk_work_pauses_for_them(gpu):
    query, bulk = (gpu.embed([ids(8)], priority=f"PRIORITY_{name}") for name in ("INTERACTIVE", "BULK"))
    assert query["high-priority launches"] > 0 and query["Pause blocks"] == 0
    assert bulk["high-priority launches"] == 0 and bulk["Pause blocks"] > 0


def real_lengths():
    """Of this project's own functions, at three bytes a token."""
    source = (ROOT / "client/python/tercet/_collections.py").read_text()
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return [min(len(ast.get_source_segment(source, node)) // 3, 512) for node in functions]


@pytest.mark.parametrize(("precision", "kernel"), [("fp16", "FlashAttention"), ("fp32", "Attention")])
def test_a_rotary_model_with_sliding_windows_fuses_its_ops_and_fills_attentions_blocks(tmp_path, precision, kernel):
    files = next(row["files"] for row in golden.read("architectures.jsonl") if row["model"] == "modernbert")
    checkpoints.write_described(tmp_path / "model", files)
    layers = files["config.json"]["num_hidden_layers"]
    with serve(tmp_path, "--model", tmp_path / "model", "--precision", precision) as gpu:
        lengths = real_lengths()
        assert max(lengths) > 10 * min(lengths)
        counts = gpu.embed([ids(length) for length in lengths])
        assert counts[f"{kernel} working blocks"] >= 0.9 * counts[f"{kernel} blocks"] > 0
        # A layer has four products, attention, an activation and two norms. Without tensor cores it rotates apart.
        # The other five embed, normalise, pick the first token (twice) and pool.
        query = gpu.embed([ids(8)])
        assert query["launches"] == 5 + layers * (8 if precision == "fp16" else 9)


def fill(calls, name, corpus, batch):
    calls.CreateCollection(collection=name, dimensions=corpus.shape[1])
    for at in range(0, len(corpus), batch):
        rows = enumerate(corpus[at : at + batch], at)
        calls.Upsert(collection=name, items=[{"id": f"{i:06}", "vector": row.tobytes()} for i, row in rows])


@pytest.mark.parametrize("count", [100, 40_000])
def test_a_search_of_a_resident_collection_waits_once_and_stays_exact(gpu, count):
    corpus = np.random.RandomState(0).randn(count, 32).astype("<f4")
    # More near-copies than a GPU lists, which float16 cannot tell apart.
    corpus[::100] = corpus[0] * (1 + 2e-3 * np.random.RandomState(1).randn(len(corpus[::100]), 32))
    name = f"c{count}"
    fill(gpu.calls, name, corpus, 10_000)
    gpu.calls.Delete(collection=name, ids=["000001"])
    queries = [{"vector": row.tobytes()} for row in corpus[:3]]
    gpu.calls.Search(collection=name, queries=queries[:1])
    assert gpu.calls.DescribeCollection(collection=name).collection.gpu_bytes < 0.7 * corpus.nbytes

    counts, reply = gpu.count(lambda: gpu.calls.Search(collection=name, queries=queries[2:]))
    assert [counts[what] for what in ("waits", "uploads", "launches", "allocations")] == [1, 1, 2, 0]
    assert counts["bytes up"] + counts["bytes down"] < 10_000 and reply.execution.device == "cuda:0"

    units = corpus / np.linalg.norm(corpus.astype(np.float64), axis=1, keepdims=True)
    cosines = (units[:3] @ units.T).astype(np.float32)
    cosines[:, 1] = -2
    hits = gpu.calls.Search(collection=name, queries=queries).hits
    assert [int(hit.item.id) for hit in hits] == list(np.argsort(-cosines, kind="stable")[:, :10].flat)


def test_a_round_of_k_means_waits_once_and_sends_nothing(gpu):
    points = np.random.RandomState(0).randn(1500, 16)

    def run(rounds):
        options = {"k": 12, "max_rounds": rounds, "tolerance": 0}
        counts, reply = gpu.count(lambda: gpu.calls.KMeans(points=vectors(points), options=options))
        assert (reply.execution.device, reply.clustering.round_count) == ("cuda:0", rounds)
        return counts

    one, four = run(1), run(4)
    assert [four[what] - one[what] for what in ("waits", "bytes up", "allocations")] == [3, 0, 0]
    assert four["bytes down"] - one["bytes down"] == 3 * 12 * 16
    assert one["KMeansChoose blocks"] == 12 and one["bytes up"] < 1.1 * points.size * 4
    assert one["device-wide waits"] == 0


def test_work_that_the_bus_would_slow_runs_on_the_cpu(gpu):
    tensor = {"tensor": {"dtype": "DATA_TYPE_UINT8", "shape": [100_000], "data": bytes(100_000)}}
    many = vectors(np.random.RandomState(0).randn(1000, 8))
    calls, verify = gpu.calls, rpc.stub(gpu.server, "Verify").Verify
    request = rpc.verify_pb2.VerifyRequest(cases=[{"expected": tensor, "actual": tensor}])
    for work in (
        lambda: verify(request).results[0],
        lambda: calls.GenerateTensor(dtype="DATA_TYPE_FLOAT32", shape=[1000]),
        lambda: calls.TopK(queries=vectors(np.ones((1, 8))), corpus=many),
        lambda: calls.Similarity(rows=vectors(np.ones((1, 8))), columns=many),
    ):
        counts, reply = gpu.count(work)
        assert (counts, reply.execution.device, reply.execution.fallback_reason) == ({}, "cpu", "")
    request.options.require_real_gpu = True
    assert "would run on the simulator" in rpc.failure(verify, request)[1]


@pytest.mark.parametrize(("flags", "kept"), [([], False), (["--parse-device=gpu"], True)])
def test_the_parsers_stacks_are_kept_only_if_the_gpu_parses(tmp_path, flags, kept):
    with serve(tmp_path, "--model=mock:bert-tiny", *flags) as gpu:
        assert gpu.embed([ids(8)])["waits with large stacks"] == kept


@pytest.mark.parametrize("step", ["minilm", "modernbert", "rerank", "search", "kmeans", "parse", "compare"])
def test_each_check_of_the_bundle_passes_and_fails_on_a_planted_bug(tmp_path, step):
    figures = tmp_path / "figures.jsonl"
    command = [BUILD / "bin/gpu_bench", step, figures, tmp_path, ROOT / "client/python/tercet", "--simulate"]
    for flags, code in ([], 0), (["--plant-bug"], 1):
        figures.write_text("")
        assert subprocess.run(command + flags, capture_output=True).returncode == code
        checks = [line for line in map(json.loads, figures.read_text().splitlines()) if line["kind"] == "checks"]
        failed = {check["check"] for check in checks if check["value"] < check["least"]}
        assert checks and failed == ({check["check"] for check in checks} if code else set())
