"""OpenAI's routes, through plain HTTP and through the clients that people have."""

import base64
import contextlib
import http.client
import json
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import checkpoints, golden
from support.http_clients import call, run_client
from support.needs import need_model
from support.programs import ROOT, Server, run, wait_until

TEXTS = checkpoints.TEXTS[:4]
# sentence-transformers' vectors, which this model does not normalise.
(ROW,) = (row for row in golden.read("tiny_models.jsonl") if row["model"] == "bert-cls-cased")
RAW = np.array([golden.unpack(vector, "<f4") for vector in ROW["vectors"]])
WANTED = RAW / np.linalg.norm(RAW, axis=1, keepdims=True)
HTTP = "--http-listen=127.0.0.1:0"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = checkpoints.write_model(ROW["model"], tmp_path_factory.mktemp("model"))
    flags = ["--model=mock:static", "--device=cpu", "--max-message-bytes=2MiB", "--http-overflow=truncate"]
    with Server(HTTP, "--model", folder, *flags) as server:
        server.model = str(folder)
        yield server


def test_floats_and_base64_are_the_references_unit_vectors(server):
    before = server.metric("tercet_items_total", operation="embed") or 0
    status, floats, _ = call(server, {"input": TEXTS, "model": server.model, "user": "x"})
    assert (status, floats["object"], floats["model"]) == (200, "list", server.model)
    assert [(item["object"], item["index"]) for item in floats["data"]] == [("embedding", i) for i in range(4)]
    np.testing.assert_allclose([item["embedding"] for item in floats["data"]], WANTED[:4], atol=2e-5)
    packed = call(server, {"input": "", "encoding_format": "base64", "dimensions": 5})[1]
    assert packed["usage"] == {"prompt_tokens": 2, "total_tokens": 2} and packed["model"] == server.model
    vector = np.frombuffer(base64.b64decode(packed["data"][0]["embedding"]), "<f4")
    np.testing.assert_allclose(vector, RAW[1, :5] / np.linalg.norm(RAW[1, :5]), atol=2e-5)
    assert server.metric("tercet_items_total", operation="embed") == before + 5


def test_a_reply_says_what_ran_and_what_was_cut(server):
    (item,) = call(server, {"input": checkpoints.TEXTS[4], "model": "mock:static"})[1]["data"]
    assert item["truncated"] and item["execution"]["implementation"] == "mock"


@pytest.mark.parametrize(
    ("body", "status", "param", "message"),
    [
        ({"input": [1, 2]}, 400, "input", "check_embedding_ctx_length=False"),
        ({"input": [[1, 2]], "model": "text-embedding-ada-002"}, 400, "input", "check_embedding_ctx_length=False"),
        ({}, 400, "input", "input must be a string, or an array"),
        ({"input": []}, 400, "input", "1 to 2048 strings"),
        ({"input": ["x"] * 2049}, 400, "input", "2049 items"),
        ({"input": ["x", None]}, 400, "input", "input[1] must be a string"),
        ({"input": ["x", "\ud800"]}, 400, "input", "input[1]: text is not UTF-8"),
        ({"input": ["x", "a " * 99], "overflow": "refuse"}, 400, "input", "input[1]: the input is too long"),
        ({"input": "x", "model": "other"}, 404, "model", "'other' is not served"),
        ({"input": "x", "model": 1}, 400, "model", "must be a string"),
        ({"input": "x", "encoding_format": "int8"}, 400, "encoding_format", "float, base64"),
        ({"input": "x", "dimensions": 0}, 400, "dimensions", "positive integer"),
        ({"input": "x", "dimensions": 25}, 400, "dimensions", "the model's 24"),
        ("{", 400, None, "invalid JSON"),
        ("[]", 400, None, "must be a JSON object"),
        pytest.param([b" " * 800_000] * 3, 413, None, "--max-message-bytes", id="chunked"),
    ],
)
def test_errors_have_the_apis_shape(server, body, status, param, message):
    code, reply, _ = call(server, body)
    error = reply["error"]
    assert (code, error["param"], error["type"]) == (status, param, "invalid_request_error")
    assert message in error["message"] and error["code"] == ("model_not_found" if status == 404 else None)


def test_other_routes(server):
    assert [model["id"] for model in call(server, route="/v1/models")[1]["data"]] == [server.model, "mock:static"]
    status, reply, _ = call(server, "{}", "/v1/chat/completions")
    assert status == 404 and "POST /v1/embeddings" in reply["error"]["message"]
    done = run("tercetd", "--model=none", "--listen=127.0.0.1:0", "--metrics-listen=off", "--http-listen", server.http)
    assert done.returncode == 1 and "(--http-listen): is it in use" in done.stderr


def test_a_refused_body_or_a_range_does_not_spoil_the_next_reply(server):
    connection = http.client.HTTPConnection(server.http, timeout=120)
    form = '--x\r\nContent-Disposition: form-data; name="input"\r\n\r\n' + "a" * 9999 + "\r\n--x--\r\n"
    for body, headers, status in [
        (form, {"Content-Type": "multipart/form-data; boundary=x"}, 400),
        (" " * (9 << 20), {}, 413),
        ('{"input": "x"}', {"Range": "bytes=0-5"}, 200),
    ]:
        connection.request("POST", "/v1/embeddings", body, headers)
        reply = connection.getresponse()
        assert (reply.status, "error" in json.load(reply)) == (status, status != 200)


def test_a_slow_upload_does_not_keep_the_server_from_stopping():
    with Server(HTTP, "--model=mock:static", "--model=mock:static", "--device=cpu", "--drain-seconds=0") as server:
        assert len(call(server, route="/v1/models")[1]["data"]) == 1
        connection = http.client.HTTPConnection(server.http)
        connection.request("POST", "/v1/embeddings", " ", {"Content-Length": "999999"})
        call(server, route="/v1/models")
        server.process.send_signal(signal.SIGTERM)

        def stopped():
            with contextlib.suppress(OSError):
                connection.send(b" ")
            return server.process.poll() == 0

        wait_until(stopped)


def test_a_full_queue_gives_429_and_a_drain_finishes_what_it_took():
    flags = ["--model=mock:minilm", "--device=cpu", "--cpu-workers=1", "--max-queue-bytes=1KiB"]
    with Server(HTTP, *flags, "--drain-seconds=600") as server, ThreadPoolExecutor() as pool:
        assert call(server, {"input": "x " * 300})[0] == 400
        slow = pool.submit(call, server, {"input": ["x " * 200] * 60})
        wait_until(lambda: server.metric("tercet_queue_items", operation="embed"))
        status, reply, headers = call(server, {"input": "x"})
        assert (status, headers["Retry-After"], reply["error"]["code"]) == (429, "1", "rate_limit_exceeded")
        server.process.send_signal(signal.SIGTERM)
        assert len(slow.result()[1]["data"]) == 60 and server.process.wait(60) == 0


OPENAI = """
import openai
client = openai.OpenAI(base_url=url, api_key="unused")
replies = [client.embeddings.create(model=model, input=texts, **more) for more in ({}, {"encoding_format": "float"})]
out = {"vectors": [[item.embedding for item in reply.data] for reply in replies]}
out["models"] = [one.id for one in client.models.list()] + [client.models.retrieve(model).id]
out["tokens"] = client.embeddings.create(model=model, input="a b").usage.prompt_tokens
try:
    client.embeddings.create(model="other", input="x")
except openai.NotFoundError as error:
    out["code"] = error.code
"""
LANGCHAIN = """
import openai, tiktoken
from langchain_openai import OpenAIEmbeddings
texts_only = OpenAIEmbeddings(base_url=url, api_key="unused", model=model, check_embedding_ctx_length=False)
out = {"vectors": [*texts_only.embed_documents(texts), texts_only.embed_query(texts[0])]}
# Any vocabulary will do, and this one needs no download.
ranks = {bytes([i]): i for i in range(256)}
tiktoken.get_encoding = lambda name: tiktoken.Encoding(name, pat_str=".", mergeable_ranks=ranks, special_tokens={})
try:
    OpenAIEmbeddings(base_url=url, api_key="unused", model=model).embed_query("x")
except openai.BadRequestError as error:
    out["refusal"] = error.message
"""


def test_the_openai_package(server):
    out = run_client(server, OPENAI, TEXTS)
    np.testing.assert_allclose(out.pop("vectors"), [WANTED[:4]] * 2, atol=2e-5)
    assert out == {"models": [server.model, "mock:static", server.model], "tokens": 4, "code": "model_not_found"}


def test_langchain(server):
    out = run_client(server, LANGCHAIN, TEXTS)
    np.testing.assert_allclose(out["vectors"], WANTED[[0, 1, 2, 3, 0]], atol=2e-5)
    assert "check_embedding_ctx_length=False" in out["refusal"]


FRAMEWORKS = """
from langchain_openai import OpenAIEmbeddings
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core import Document, VectorStoreIndex
from llama_index.embeddings.openai import OpenAIEmbedding
chunks = RecursiveCharacterTextSplitter().split_text(texts[0])
vectors = OpenAIEmbeddings(base_url=url, api_key="unused", check_embedding_ctx_length=False).embed_documents(chunks)
out = {"longest": max(map(len, chunks)), "widths": sorted({len(vector) for vector in vectors})}
embedding = OpenAIEmbedding(api_base=url, api_key="unused", max_retries=0)
index = VectorStoreIndex.from_documents([Document(text=text) for text in texts], embed_model=embedding)
out["found"] = index.as_retriever().retrieve("how is bread baked?")[0].text
out["longest_node"] = max(len(node.text) for node in index.docstore.docs.values())
"""


def test_the_manuals_server_takes_the_default_chunks_of_langchain_and_llamaindex():
    need_model()
    manual = (ROOT / "docs/openai.md").read_text()
    (line,) = (line for line in manual.splitlines() if line.startswith("tercetd") and "--model-alias" in line)
    with Server(*line.replace(":8080", ":0").split()[1:], "--device=cpu") as server:
        server.model, bread = "", "Knead the dough, let it rise, and put the loaf in a hot oven."
        out = run_client(server, FRAMEWORKS, [(ROOT / "docs/limits.md").read_text()[:9000], bread])
        assert "text-embedding-ada-002" in [model["id"] for model in call(server, route="/v1/models")[1]["data"]]
    # The model itself reads about 1,000 characters.
    assert min(out["longest"], out["longest_node"]) > 2500 and out["widths"] == [384] and out["found"] == bread


@pytest.mark.parametrize(
    ("alias", "message"), [("a=b", "'b' is not served"), ("mock:static", "a model's own name"), ("=a", "ALIAS=MODEL")]
)
def test_a_bad_alias_stops_the_server(alias, message):
    done = run("tercetd", "--model=mock:static", "--device=cpu", "--metrics-listen=off", f"--model-alias={alias}")
    assert done.returncode != 0 and message in done.stderr
