"""Cross-encoders against sentence-transformers' scores, which tests/reference/ recorded."""

import json

import numpy as np
import pytest
import tercet
from support import checkpoints, golden, rpc
from support.http_clients import call, run_client
from support.needs import need_model
from support.programs import Server, run, tercet_json, write_files

ROWS = {row["model"]: row for row in golden.read("rerankers.jsonl")}
REAL = "cross-encoder/ms-marco-MiniLM-L6-v2"
TINY = sorted(ROWS.keys() - {REAL})
TEXTS, QUERIES = checkpoints.TEXTS, checkpoints.QUERIES


def scores_of(server, queries=QUERIES, texts=TEXTS):
    with tercet.Client(server.address) as client:
        ranked = [client.rerank(query, texts) for query in queries]
    assert all(one == sorted(one, key=lambda document: -document.score) for one in ranked)
    return [[document.score for document in sorted(one, key=lambda document: document.index)] for one in ranked]


@pytest.mark.parametrize(
    ("device", "precision", "error"),
    [("cpu", "fp32", 2e-5), ("cuda-sim", "fp32", 2e-5), ("cuda-sim", "fp16", 1e-2), ("cpu", "int8", 5e-2)],
)
@pytest.mark.parametrize("name", TINY)
def test_each_kind_gives_the_references_scores(tmp_path, name, device, precision, error):
    folder = checkpoints.write_described(tmp_path, ROWS[name]["files"])
    with Server("--model=mock:static", "--model", folder, "--device", device, "--precision", precision) as server:
        np.testing.assert_allclose(scores_of(server), ROWS[name]["scores"], rtol=0, atol=error)
        assert server.metric("tercet_items_total", operation="rerank") == len(QUERIES) * len(TEXTS)


def test_a_real_model():
    need_model(REAL)
    with Server("--model", REAL, "--device=cpu") as server:
        np.testing.assert_allclose(scores_of(server), ROWS[REAL]["scores"], rtol=0, atol=2e-4)
    with Server("--model", REAL, "--device=cuda-sim") as server:
        np.testing.assert_allclose(scores_of(server, QUERIES[:1], TEXTS[:2])[0], ROWS[REAL]["scores"][0][:2], atol=0.03)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = checkpoints.write_described(tmp_path_factory.mktemp("model"), ROWS["bert"]["files"])
    flags = "--http-listen=127.0.0.1:0", "--device=cpu", f"--model-alias=ranker={folder}", f"--store={folder}/s.db"
    with Server("--model=mock:static", "--model", folder, *flags) as server:
        server.model = "ranker"
        yield server


WANTED = ROWS["bert"]["scores"][0][:4]
BEST = sorted(range(4), key=lambda index: -WANTED[index])


def test_jinas_form(server):
    documents = [TEXTS[0], *({"text": text} for text in TEXTS[1:4])]
    status, reply, _ = call(server, {"query": QUERIES[0], "documents": documents, "top_n": 3}, "/v1/rerank")
    assert status == 200 and reply["usage"]["total_tokens"] > 0 and reply["execution"]["device"] == "cpu"
    assert [(one["index"], one["document"]["text"]) for one in reply["results"]] == [(i, TEXTS[i]) for i in BEST[:3]]
    assert call(server, {"query": "x", "documents": []}, "/v1/rerank")[1]["results"] == []


COHERE = """
import cohere
out = []
for kind in (cohere.Client, cohere.ClientV2):
    reply = kind(api_key="unused", base_url=url.removesuffix("/v1")).rerank(model=model, query=%r, documents=texts)
    out.append([[one.index, one.relevance_score] for one in reply.results])
"""


def test_coheres_clients(server):
    out = run_client(server, COHERE % QUERIES[0], TEXTS[:4])
    np.testing.assert_allclose(out, [[[index, WANTED[index]] for index in BEST]] * 2, atol=2e-5)


@pytest.mark.parametrize(
    ("body", "status", "param", "message"),
    [
        ({"documents": ["a"]}, 400, "query", "query must be a string"),
        ({"query": "", "documents": ["a"]}, 400, "query", "from 1 to 65536 bytes"),
        ({"query": "a", "documents": "a"}, 400, "documents", "documents must be an array"),
        ({"query": "a", "documents": ["a", {"title": "b"}]}, 400, "documents", "documents[1] must be a string"),
        ({"query": "a", "documents": ["\ud800"]}, 400, "documents", "documents[0]: text is not UTF-8"),
        ({"query": "a", "documents": [""] * 10_001}, 400, "documents", "over the limit of 10000"),
        ({"query": "a", "documents": ["a"], "top_n": -1}, 400, "top_n", "negative"),
        ({"query": "a", "documents": ["a"], "model": "mock:static"}, 400, "model", "needs a cross-encoder"),
        ({"query": "a", "documents": ["a"], "model": "other"}, 404, "model", "'other' is not served"),
    ],
)
def test_bad_requests_name_their_cause(server, body, status, param, message):
    code, reply, _ = call(server, body, "/v1/rerank")
    assert (code, reply["error"]["param"]) == (status, param) and message in reply["error"]["message"]


def test_a_cross_encoder_is_no_embedder_and_a_classifier_is_neither(server, tmp_path):
    assert "cross-encoder" in call(server, {"input": "x", "model": "ranker"})[1]["error"]["message"]
    assert "cross-encoder" in rpc.failure(rpc.Whole(server).CreateCollection, collection="c", model="ranker")[1]
    files = json.loads(json.dumps(ROWS["bert"]["files"]))
    files["model.safetensors"]["classifier.weight"][1][0] = 3
    done = run("tercetd", "--model", checkpoints.write_described(tmp_path, files), "--metrics-listen=off")
    assert done.returncode == 1 and "a classifier with 3 labels" in done.stderr


def test_search_orders_its_hits_by_the_rerankers_scores(server, tmp_path):
    records = "\n".join(json.dumps({"id": i, "text": TEXTS[i]}) for i in (0, 2, 3))
    where = "-c", "texts", "--server", server.address
    tercet_json("index", write_files(tmp_path, {"a.jsonl": records}) / "a.jsonl", *where)
    (reply,) = tercet_json("search", QUERIES[0], "--rerank", "-k2", *where)
    best = [index for index in BEST if index != 1][:2]
    assert [(hit["id"], hit["score"]) for hit in reply["hits"]] == [
        (i, pytest.approx(WANTED[i], abs=2e-5)) for i in best
    ]
    with Server("--model=mock:static", "--device=cpu", f"--store={tmp_path}/s.db") as plain:
        tercet_json("index", tmp_path / "a.jsonl", "-c", "c", "--server", plain.address)
        assert (
            "has no cross-encoder"
            in run("tercet", "search", "x", "--rerank", "-c", "c", "--server", plain.address).stderr
        )
