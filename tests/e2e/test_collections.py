"""Collections through gRPC, against a brute-force model."""

import collections
import json
import math
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import checkpoints, rpc
from support.fake_machine import FakeMachine
from support.programs import Server, embed
from support.vectors import cosines, exported, hard_vectors, items, packed

# Each is its own stem.
WORDS = ["red", "green", "blue", "cat", "dog", "bird", "fish", "tree"]
FILTERS = {
    "": lambda m: True,
    '{"n": {"$gte": 2, "$lt": 7}}': lambda m: 2 <= m["n"] < 7,
    '{"$or": [{"n": 0}, {"tags": "a"}]}': lambda m: m["n"] == 0 or "a" in m["tags"],
    '{"n": 99}': lambda m: False,
}


def serve(store, *flags, device="cpu", **options):
    return Server("--store", store, "--device", device, *(flags or ["--model=none"]), **options)


@pytest.fixture(scope="module")
def calls(new_store):
    with serve(new_store(), "--model=mock:static") as server:
        yield rpc.Whole(server)


def bm25(texts, query):
    """Each text's score, and the sum of the query's weights."""
    counts = [collections.Counter(text.split()) for text in texts]
    lengths = np.array([count.total() for count in counts])
    scores, ideal = np.zeros(len(texts)), 0
    for word in set(query.split()):
        tf = np.array([count[word] for count in counts])
        if holders := np.count_nonzero(tf):
            idf = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
            scores += idf * tf * 1.6 / (tf + 0.6 * np.maximum(lengths, 1) / lengths.mean())
            ideal += idf
    return scores, ideal


class Model:
    """A collection as a dict, beside the server's."""

    def __init__(self, seed):
        self.rng, self.items = np.random.RandomState(seed), {}
        self.pool = hard_vectors(self.rng, 3000, 12)

    def ids(self, count):
        return [f"é{i}" for i in self.rng.choice(4000, count, replace=False)]

    def upsert(self, calls):
        rng, gone = self.rng, self.ids(self.rng.choice([0, 30]))
        new = {}
        for id in self.ids(rng.choice([1, 3, 40, 1200])):
            metadata = {"n": int(rng.randint(10)), "tags": list(rng.choice(list("abcdef"), 2))}
            new[id] = (" ".join(rng.choice(WORDS, rng.randint(6))), metadata, self.pool[rng.randint(3000)])
        sent = [{"id": id, "text": t, "metadata": json.dumps(m), "vector": packed(v)} for id, (t, m, v) in new.items()]
        reply = calls.Upsert(collection="c", items=sent, delete_ids=gone)
        assert reply.deleted_count == sum(self.items.pop(id, None) is not None for id in gone)
        self.items |= new

    def delete(self, calls):
        if self.rng.rand() < 0.8:
            gone = self.ids(self.rng.choice([1, 600]))
            reply = calls.Delete(collection="c", ids=gone + gone[:1])
        else:
            which = self.rng.choice(list(FILTERS)[1:])
            gone = [id for id, item in self.items.items() if FILTERS[which](item[1])]
            reply = calls.Delete(collection="c", filter=which)
        assert reply.deleted_count == sum(self.items.pop(id, None) is not None for id in gone)

    def search(self, calls):
        rng, ids = self.rng, sorted(self.items)
        which, k, mode = rng.choice(list(FILTERS)), rng.choice([1, 10, 60]), rng.choice(["HYBRID", "VECTOR", "KEYWORD"])
        vector, text, least = self.pool[rng.choice([0, -1, 7])], " ".join(rng.choice(WORDS, 2)), rng.choice([-2, 0.5])
        query = {"text": text, "vector": packed(vector)}
        reply = calls.Search(
            collection="c", queries=[query], k=k, filter=which, mode=f"SEARCH_MODE_{mode}", min_score=least
        )
        if not ids:
            assert not reply.hits
            return
        (cosine,) = cosines([vector], [self.items[id][2] for id in ids])
        words, ideal = bm25([self.items[id][0] for id in ids], text)
        scores = {"VECTOR": cosine, "KEYWORD": words, "HYBRID": 0.85 * cosine + 0.15 * words / (ideal or 1)}[mode]
        wanted = [i for i in np.argsort(-scores, kind="stable") if FILTERS[which](self.items[ids[i]][1])]
        wanted = [i for i in wanted if scores[i] >= least and (mode != "KEYWORD" or words[i])][:k]
        found = [ids.index(hit.item.id) for hit in reply.hits]
        np.testing.assert_allclose([hit.score for hit in reply.hits], scores[wanted], rtol=1e-6, atol=1e-7)
        np.testing.assert_allclose(scores[found], scores[wanted], rtol=1e-6, atol=1e-7)
        assert mode != "VECTOR" or found == wanted
        order = [(-hit.score, hit.item.id) for hit in reply.hits]
        assert order == sorted(set(order))

    def export(self, calls):
        have = [(i.id, i.text, json.loads(i.metadata), i.vector) for i in exported(calls, "c", page_size=700)]
        assert have == [(id, text, metadata, packed(v)) for id, (text, metadata, v) in sorted(self.items.items())]
        assert calls.DescribeCollection(collection="c").collection.item_count == len(have)


@pytest.mark.parametrize(("device", "seed"), [("cpu", 0), ("cpu", 1), ("cuda-sim", 2)])
def test_random_operations_agree_with_a_model_across_restarts(new_store, device, seed):
    model, store = Model(seed), new_store()
    for start in range(3):
        with serve(store, device=device) as server:
            calls = rpc.Whole(server)
            if start == 0:
                calls.CreateCollection(collection="c", dimensions=12)
            for step in model.rng.choice([model.search] * 4 + [model.upsert] * 3 + [model.delete], 70):
                step(calls)
            model.export(calls)


def fill(calls, name, vectors):
    calls.CreateCollection(collection=name, dimensions=vectors.shape[1])
    for at in range(0, len(vectors), 10_000):
        part = vectors[at : at + 10_000]
        calls.Upsert(collection=name, items=items([f"{i:06}" for i in range(at, at + len(part))], part))


def test_a_collection_too_large_for_the_gpu_is_searched_from_the_host_and_says_so(tmp_path):
    rng = np.random.RandomState(0)
    with serve(tmp_path / "s.db", device="cuda-sim", env={"TERCET_SIM_MEMORY_MIB": "160"}) as server:
        calls = rpc.Whole(server)
        for name, count, device in [("small", 100, "cuda:0"), ("large", 24_000, "cpu")]:
            vectors = rng.randn(count, 2048).astype(np.float32)
            calls.CreateCollection(collection=name, dimensions=2048)
            for at in range(0, count, 4000):
                calls.Upsert(collection=name, items=items(range(at, min(count, at + 4000)), vectors[at : at + 4000]))
            reply = calls.Search(collection=name, queries=[{"vector": packed(vectors[7])}], k=3)
            assert [int(hit.item.id) for hit in reply.hits] == list(np.argsort(-cosines(vectors[7:8], vectors)[0])[:3])
            assert (reply.execution.device, "do not fit" in reply.execution.fallback_reason) == (
                device,
                device == "cpu",
            )
            assert calls.DescribeCollection(collection=name).collection.gpu_bytes == (
                128 * 2048 * 2 if name == "small" else 0  # In float16, and in whole groups of 32.
            )
        assert (
            "do not fit"
            in calls.Cluster(collection="large", options={"k": 2, "max_rounds": 1}).execution.fallback_reason
        )
        calls.DropCollection(collection="small")
        assert server.metric("tercet_collection_memory_bytes", place="gpu") == 0


def test_a_search_outlasts_the_loss_of_the_gpu(tmp_path):
    machine, vectors = FakeMachine(tmp_path), np.random.RandomState(0).randn(500, 8)
    with machine.serve("--model=none", "--store", tmp_path / "s.db") as server:
        calls = rpc.Whole(server)
        fill(calls, "c", vectors)
        before = calls.Search(collection="c", queries=[{"vector": packed(vectors[3])}])
        machine.inject("crash")
        after = calls.Search(collection="c", queries=[{"vector": packed(vectors[3])}])
        assert after.hits == before.hits and after.hits[0].item.id == "000003"
        assert (before.execution.device, after.execution.device) == ("cuda:0", "cpu")


def test_concurrent_searches_share_a_pass_and_never_see_half_of_a_write(tmp_path):
    rng = np.random.RandomState(0)
    vectors = rng.randn(40_000, 256).astype(np.float32)
    with serve(tmp_path / "s.db", "--model=none", "--cpu-workers=1") as server, ThreadPoolExecutor(1) as pool:
        calls, stop = rpc.Whole(server), threading.Event()
        fill(calls, "c", vectors)
        memory = calls.DescribeCollection(collection="c").collection.host_bytes
        assert vectors.nbytes < memory < 1.5 * vectors.nbytes and server.metric("tercet_collection_items") == 40_000

        def write(round):
            calls.Upsert(collection="c", items=[i | {"text": str(round)} for i in items("abc", vectors[[0, 0, 0]])])

        def keep_writing():
            for round in iter(lambda: None if stop.is_set() else rng.randint(1 << 30), None):
                write(round)

        write(0)
        writing = pool.submit(keep_writing)
        method, request = calls.method("Search")
        asked = request(collection="c", queries=[{"vector": packed(vectors[0])}], k=4, include_text=True)
        replies = [future.result() for future in [method.future(asked) for _ in range(300)]]
        stop.set()
        writing.result()
    assert max(reply.execution.batch_size for reply in replies) > 1
    for reply in replies:
        assert [hit.item.id for hit in reply.hits] == ["000000", "a", "b", "c"]
        assert len({hit.item.text for hit in reply.hits[1:]}) == 1


def test_a_collection_is_created_listed_described_and_dropped(calls):
    made = calls.CreateCollection(collection="life", dimensions=7, model="mock:static").collection
    assert rpc.failure(calls.CreateCollection, collection="life")[0] == "ALREADY_EXISTS"
    assert made in calls.ListCollections().collections and (made.model, made.dimensions) == ("mock:static", 7)
    calls.Upsert(collection="life", items=[{"id": "a", "text": "x"}])
    reply = calls.Search(collection="life", queries=[{"text": "x"}], include_vectors=True)
    assert (
        len(reply.hits[0].item.vector) == 28 and reply.execution.implementation == rpc.execution_pb2.IMPLEMENTATION_MOCK
    )
    calls.DropCollection(collection="life")
    code, message = rpc.failure(calls.Search, collection="life", queries=[{"text": "x"}])
    assert code == "NOT_FOUND" and "there is no collection 'life'" in message
    calls.CreateCollection(collection="life")
    assert not list(exported(calls, "life"))
    for name in ("", "a b", "x'; DROP TABLE collections; --"):
        assert rpc.failure(calls.CreateCollection, collection=name)[0] == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"id": "b", "vector": packed([1, 2, 3])}, "items[1], id 'b': the vector has 3 dimensions, not 2"),
        ({"id": "b", "vector": packed([1, np.inf])}, "not finite: element 1 is inf"),
        ({"id": "b", "vector": b"123"}, "not a whole number of float32"),
        ({"id": "a", "vector": packed([1, 2])}, "items[0] has the same id"),
        ({"vector": packed([1, 2])}, "id is empty"),
        ({"id": "b"}, "neither text nor a vector"),
        ({"id": "b", "text": "x"}, "has no model to embed text with"),
        ({"id": "b", "vector": packed([1, 2]), "metadata": "[]"}, "metadata must be a JSON object"),
        ({"id": "b", "text": "x" * (3 << 20)}, "over the limit of 2097152"),
    ],
)
def test_one_bad_item_refuses_its_whole_batch(calls, item, message):
    calls.CreateCollection(collection="bad", dimensions=2)
    calls.Upsert(collection="bad", items=items(["old"], [[1, 1]]))
    assert (
        message
        in rpc.failure(calls.Upsert, collection="bad", items=[*items("a", [[1, 0]]), item], delete_ids=["old"])[1]
    )
    assert [one.id for one in exported(calls, "bad")] == ["old"]
    calls.DropCollection(collection="bad")


def test_a_collection_takes_only_its_own_models_vectors(tmp_path):
    store, folder = tmp_path / "s.db", checkpoints.write_bert(tmp_path / "model")
    texts = [{"id": "a", "text": "def add"}]
    with serve(store, "--model", folder) as server:
        calls = rpc.Whole(server)
        made = calls.CreateCollection(collection="c").collection
        assert calls.Upsert(collection="c", items=texts).embedded_count == 1
        assert calls.Upsert(collection="c", items=texts, reuse_vectors=True).embedded_count == 0
        vector = packed(embed(["def add"], "--server", server.address)[0]["embedding"])
        assert (
            calls.Search(collection="c", queries=[{"vector": vector}], model=f"{made.model}@{made.revision}")
            .hits[0]
            .score
            == 1
        )
        for model, message in [("", "set `model`"), ("other", "not from other"), (f"{made.model}@v2", "not from")]:
            assert message in rpc.failure(calls.Search, collection="c", queries=[{"vector": vector}], model=model)[1]
            assert (
                message
                in rpc.failure(calls.Upsert, collection="c", items=[{"id": "b", "vector": vector}], model=model)[1]
            )
    moved = shutil.copytree(folder, tmp_path / "moved")
    checkpoints.write_bert(folder, pooling="cls_token")
    with serve(store, "--model", folder) as server:
        calls = rpc.Whole(server)
        for call, fields in [(calls.Search, {"queries": [{"text": "add"}]}), (calls.Upsert, {"items": texts})]:
            code, message = rpc.failure(call, collection="c", **fields)
            assert (
                code == "FAILED_PRECONDITION"
                and f"its vectors are from the model {made.model}@{made.revision}" in message
            )
        assert calls.Search(collection="c", queries=[{"text": "add"}], mode="SEARCH_MODE_KEYWORD").hits
    with serve(store, "--model=mock:static", "--model", moved) as server:
        assert rpc.Whole(server).Search(collection="c", queries=[{"text": "def add"}]).hits[0].cosine == 1


def test_keywords_are_the_stems_of_split_identifiers(calls):
    texts = [
        "HTTPServer",
        "read_file",
        "retries",
        "utf8Decode",
        "ÜberMaß",
        "数据解析",
        "it is the",
        "to_dict",
        "getURLs",
    ]
    calls.CreateCollection(collection="words")
    calls.Upsert(collection="words", items=[{"id": text, "text": text} for text in texts])
    queries = ["http", "readFile", "readfile", "retrying", "UTF", "über", "解析", "the", "dictionary", "url", "absent"]
    reply = calls.Search(collection="words", queries=[{"text": q} for q in queries], mode="SEARCH_MODE_KEYWORD")
    assert [(hit.query, hit.item.id) for hit in reply.hits] == list(enumerate([*texts[:2], *texts[1:]]))


METADATA = {
    "a": {"n": 1, "s": "src/a.py", "on": True, "deep": {"x": [1, 2]}, "big": 2**53 + 1},
    "b": {"n": 1.5, "s": "lib/b.py", "on": False, "big": 2**53},
    "c": {"n": "1", "s": None},
}


@pytest.fixture(scope="module")
def filtered(calls):
    calls.CreateCollection(collection="filters")
    calls.Upsert(
        collection="filters", items=[{"id": id, "text": "x", "metadata": json.dumps(m)} for id, m in METADATA.items()]
    )
    return lambda filter: "".join(
        item.id for item in exported(calls, "filters", filter=json.dumps(filter), page_size=1)
    )


@pytest.mark.parametrize(
    ("filter", "ids"),
    [
        ({}, "abc"),
        ({"n": 1.0}, "a"),
        ({"n": {"$ne": 1}}, "bc"),
        ({"n": {"$gt": 1}}, "b"),
        ({"n": {"$lte": 1.5}, "on": False}, "b"),
        ({"n": {"$in": ["1", 1.5]}}, "bc"),
        ({"n": {"$nin": []}}, "abc"),
        ({"on": 1}, ""),
        ({"s": {"$prefix": "src/"}}, "a"),
        ({"s": {"$lt": "m"}}, "b"),
        ({"s": {"$exists": False}}, "c"),
        ({"deep.x": 2}, "a"),
        ({"big": 2**53}, "b"),
        ({"$not": {"$and": [{"n": 1}, {"on": True}]}}, "bc"),
    ],
)
def test_filters(filtered, filter, ids):
    assert filtered(filter) == ids


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ([], "expected an object"),
        ({"n": {"$like": 1}}, "n: $like is none of $eq"),
        ({"n": [1]}, "takes a string, a number or a bool, not an array"),
        ({"n": {"$in": 1}}, "n: $in takes an array"),
        ({"$xor": []}, "none of $and, $or and $not"),
    ],
)
def test_a_bad_filter_is_named(filtered, filter, message):
    assert message in rpc.failure(filtered, filter)[1]


def test_duplicates_by_tokens_are_every_pair_over_the_threshold(calls):
    rng = np.random.RandomState(0)
    numbers = [rng.randint(0, 30, rng.randint(30, 90)) for _ in range(40)]
    numbers = [np.where(rng.rand(len(n)) < rng.rand() / 8, 99, n)[rng.randint(6) :] for n in numbers for _ in range(4)]
    runs = [{tuple(n[i : i + 4]) for i in range(len(n) - 3)} for n in numbers]
    calls.CreateCollection(collection="numbers")
    calls.Upsert(
        collection="numbers", items=[{"id": f"{i:03}", "text": " ".join(map(str, n))} for i, n in enumerate(numbers)]
    )
    dice = np.array([[2 * len(a & b) / (len(a) + len(b)) for a in runs] for b in runs]) - np.eye(len(runs))
    for threshold in (0.5, 0.8, 1):
        found = calls.FindDuplicates(collection="numbers", threshold=threshold, min_tokens=0).duplicates
        groups = {int(member.item.id): member.group for member in found}
        assert sorted(groups) == list(np.flatnonzero(dice.max(1) >= threshold))
        assert all(groups[a] == groups[b] for a, b in np.argwhere(dice >= threshold))
        for member in found:
            assert member.similarity == pytest.approx(dice[int(member.item.id)].max())
            assert groups[int(member.nearest_id)] == member.group


def test_duplicates_by_vectors(calls):
    vectors = np.random.RandomState(0).randn(60, 40)
    vectors[10:40], vectors[51] = vectors[0], vectors[50] + 0.05
    fill(calls, "near", vectors)
    groups = collections.defaultdict(list)
    for member in calls.FindDuplicates(collection="near", likeness="LIKENESS_VECTORS").duplicates:
        groups[member.group].append(int(member.item.id))
    assert list(groups.values()) == [[0, *range(10, 40)], [50, 51]]
