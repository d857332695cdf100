"""Similarity, TopK and KMeans, against numpy."""

import numpy as np
import pytest
from support import checkpoints, rpc
from support.programs import Server, embed, wait_until
from support.vectors import cosines, hard_vectors, inputs, packed


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    model = checkpoints.write_bert(tmp_path_factory.mktemp("model"))
    flags = ["--model", model, "--model=mock:static", "--precision=fp32"]
    with Server(*flags, "--device=cpu") as cpu, Server(*flags, "--device=cuda-sim") as simulator:
        yield {"cpu": cpu, "cuda:0": simulator}


@pytest.fixture(params=["cpu", "cuda:0"])
def calls(request, servers):
    calls = rpc.Whole(servers[request.param])
    calls.device = request.param
    return calls


def floats(data):
    return np.frombuffer(data, "<f4")


def hits(reply):
    ends = np.cumsum(reply.hit_counts)[:-1]
    return np.split(np.frombuffer(reply.indices, "<i4"), ends), np.split(floats(reply.scores), ends)


@pytest.mark.parametrize(("rows", "columns", "width"), [(1, 1, 1), (7, 33, 5), (1030, 1100, 40), (70, 3, 9000)])
def test_similarity(calls, rows, columns, width):
    rng = np.random.RandomState(rows)
    a, b = hard_vectors(rng, rows, width), hard_vectors(rng, columns, width)
    reply = calls.Similarity(rows=inputs(a), columns=inputs(b))
    assert (reply.row_count, reply.column_count, reply.execution.device) == (rows, columns, calls.device)
    np.testing.assert_allclose(floats(reply.scores).reshape(rows, columns), cosines(a, b), atol=1e-5)
    assert abs(floats(reply.scores)).max() <= 1 and not reply.HasField("embedding")


@pytest.mark.parametrize(
    ("count", "width", "k"), [(1, 1, 5), (70, 3, 70), (2100, 48, 10), (20_000, 16, 1), (1500, 8, 1100)]
)
def test_top_k_is_exact_and_ties_fall_in_order(calls, count, width, k):
    rng = np.random.RandomState(count)
    corpus = hard_vectors(rng, count, width)
    queries = np.concatenate([corpus[[0, -1]], np.zeros((1, width)), rng.randn(2, width)])
    reply = calls.TopK(queries=inputs(queries), corpus=inputs(corpus), k=k)
    for indices, scores, exact in zip(*hits(reply), cosines(queries, corpus), strict=True):
        assert list(indices) == list(np.argsort(-exact, kind="stable")[:k])
        assert list(scores) == list(exact[indices])
    assert (reply.execution.device, reply.execution.fallback_reason) == (calls.device, "")


def test_a_threshold_keeps_the_scores_that_reach_it(calls):
    corpus = np.random.RandomState(0).randn(300, 8)
    (exact,) = cosines(corpus[:1], corpus)
    least = np.sort(exact)[-7]
    reply = calls.TopK(queries=inputs(corpus[:1]), corpus=inputs(corpus), k=10**12, min_score=least)
    assert sorted(hits(reply)[0][0]) == list(np.flatnonzero(exact >= least))


def test_texts_are_embedded_and_a_mock_model_is_named(calls, servers):
    texts = checkpoints.TEXTS[:4]
    vectors = [reply["embedding"] for reply in embed(texts, "--server", servers["cpu"].address)]
    reply = calls.Similarity(rows={"texts": texts})
    np.testing.assert_allclose(floats(reply.scores).reshape(4, 4), cosines(vectors, vectors), atol=1e-5)
    assert reply.embedding.device == calls.device
    assert list(hits(calls.TopK(queries={"texts": texts[2:3]}, corpus=inputs(vectors), k=1))[0][0]) == [2]
    reply = calls.KMeans(
        points={"texts": ["open(socket)", "open(socket) "] * 2 + ["x.sqrt"]}, options={"k": 2}, model="mock:static"
    )
    assert sorted(list(one.names) for one in reply.clustering.clusters) == [["open", "socket"], ["sqrt"]]
    assert reply.execution.implementation == rpc.execution_pb2.IMPLEMENTATION_MOCK


def cluster(calls, points, **options):
    found = calls.KMeans(points=inputs(points), options=options).clustering
    return found, np.frombuffer(found.labels, "<i4"), floats(found.centroids).reshape(-1, found.dimensions)


def distances(points, centroids):
    return np.stack([((points.astype(np.float64) - centroid) ** 2).sum(1) for centroid in centroids], 1)


def test_k_means_finds_planted_clusters(calls):
    rng = np.random.RandomState(0)
    truth = rng.randint(0, 12, 5000)
    points = (1000 + 10 * rng.randn(12, 20)[truth] + rng.randn(5000, 20)).astype(np.float32)
    found, labels, centroids = cluster(calls, points, k=12)
    assert found.converged and len(set(zip(labels, truth, strict=True))) == 12
    np.testing.assert_allclose(centroids, [points[labels == i].mean(0, np.float64) for i in range(12)], rtol=2e-7)
    assert [one.size for one in found.clusters] == list(np.bincount(labels))


@pytest.mark.parametrize(("count", "width", "k"), [(600, 30, 17), (300, 2, 40), (1200, 4, 1100)])
def test_each_round_is_lloyds_and_a_seed_repeats_on_any_device(servers, count, width, k):
    points = np.random.RandomState(1).randn(count, width).astype(np.float32)
    cpu, simulator = map(rpc.Whole, servers.values())
    found, labels, centroids = cluster(cpu, points, k=k, max_rounds=1, seed=5)
    exact = distances(points, centroids)
    assert list(labels) == list(exact.argmin(1)) and found.round_count == 1
    np.testing.assert_allclose(floats(found.distances), exact.min(1), rtol=1e-6)
    assert found.inertia == pytest.approx(exact.min(1).sum())
    means = [points[labels == i].mean(0, np.float64) for i in range(k)]
    np.testing.assert_allclose(cluster(cpu, points, k=k, max_rounds=2, seed=5)[2], means, atol=1e-6)
    assert cluster(simulator, points, k=k, max_rounds=1, seed=5)[0] == found
    assert cluster(cpu, points, k=k, max_rounds=1, seed=6)[0] != found


def test_empty_clusters_are_repaired_while_there_are_distinct_points(calls):
    # The seeding's sample misses most of the lone points, so its centroids coincide.
    points = np.zeros((20_000 if calls.device == "cpu" else 6000, 2))
    points[:30, 0] = np.arange(1, 31)
    found = cluster(calls, points, k=31)[0]
    assert min(one.size for one in found.clusters) == 1 and found.inertia == 0 and found.converged
    points[:90, 0] = np.repeat(2.0 ** np.arange(30), 3)
    assert min(one.size for one in cluster(calls, points, k=31, max_rounds=1)[0].clusters) == 3
    assert sorted(one.size for one in cluster(calls, [[1], [1], [2]], k=3)[0].clusters) == [0, 1, 2]


def test_a_long_job_yields_and_can_be_cancelled():
    with Server("--model=none", "--device=cpu", "--cpu-workers=1") as server:
        calls = rpc.Whole(server)
        method, request = calls.method("KMeans")
        points = inputs(np.random.RandomState(0).randn(200_000, 64))
        job = method.future(request(points=points, options={"k": 20_000, "tolerance": 0, "max_rounds": 10**6}))
        wait_until(lambda: (server.metric("tercet_batch_size_count", operation="kmeans") or 0) > 5)
        assert calls.Similarity(rows=inputs([[1.0]])).row_count == 1 and not job.done()
        job.cancel()
        wait_until(lambda: server.metric("tercet_requests_total", method="KMeans", code="CANCELLED"))


ONE = inputs([[1, 0]])


@pytest.mark.parametrize(
    ("method", "fields", "message"),
    [
        ("Similarity", {}, "rows has neither texts nor vectors"),
        ("Similarity", {"rows": ONE | {"texts": ["x"]}}, "rows has both"),
        ("Similarity", {"rows": ONE, "columns": inputs([[1]])}, "2 in rows, and 1 in columns"),
        ("Similarity", {"rows": ONE | {"dimensions": -1}}, "rows: dimensions is -1"),
        ("Similarity", {"rows": ONE | {"dimensions": 3}}, "8 bytes are not a whole number of vectors of 3"),
        ("Similarity", {"rows": inputs(np.ones((20_000, 1)))}, "over the limit of 1073741824"),
        ("Similarity", {"rows": ONE, "continued": True}, "only for streams"),
        (
            "TopK",
            {"queries": ONE, "corpus": inputs([[1, 2], [3, np.nan]])},
            "corpus[1]: the vector is not finite: element 1",
        ),
        ("TopK", {"queries": ONE, "corpus": ONE, "k": -1}, "k must not be negative"),
        ("TopK", {"queries": ONE, "corpus": ONE, "min_score": np.nan}, "min_score must be a number"),
        ("KMeans", {"points": ONE, "options": {"k": 2}}, "k is 2, but must be from 1 to the number of points, 1"),
        ("KMeans", {"points": inputs([[3e38], [-3e38]]), "options": {"k": 1}}, "within 1e15 of their mean"),
    ],
)
def test_a_bad_request_is_named(servers, method, fields, message):
    code, details = rpc.failure(getattr(rpc.Whole(servers["cpu"]), method), **fields)
    assert code == "INVALID_ARGUMENT" and message in details


def test_require_real_gpu(calls):
    assert rpc.failure(calls.TopK, queries=ONE, corpus=ONE, require_real_gpu=True)[0] == "FAILED_PRECONDITION"


def test_a_stream_carries_more_than_a_stock_client_takes_in_a_message(servers):
    method, request = rpc.Whole(servers["cpu"], 4 << 20).method("StreamSimilarity")
    rows = np.random.RandomState(0).randn(1200, 4)
    data = packed(rows)
    parts = [
        request(rows={"vectors": data[:99], "dimensions": 4}, continued=True),
        request(rows={"vectors": data[99:]}),
    ]
    *first, second = method(iter([*parts, request(rows=ONE)]))
    assert [reply.continued for reply in first] == [True] * (len(first) - 1) + [False]
    np.testing.assert_allclose(floats(b"".join(r.scores for r in first)), cosines(rows, rows).ravel(), atol=1e-6)
    assert list(floats(second.scores)) == [1]
    assert "ended in a request that has `continued` set" in rpc.failure(method, iter(parts[:1]))[1]
