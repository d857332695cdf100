"""The server on a real GPU."""

import os

import pytest
from support import golden
from support.programs import TESTDATA, Server, embed, run, tercet_json

pytestmark = pytest.mark.skipif(
    os.environ.get("TERCET_GPU_TESTS") != "1", reason="set TERCET_GPU_TESTS=1 to run on a GPU"
)


def test_the_doctor_passes_its_gate():
    done = run("tercet", "doctor", "--require-gpu")
    assert done.returncode == 0, done.stdout


def test_the_gpu_parses_as_the_cpu_does():
    flags = ["parse", "--local", "--with=tokens,tree", TESTDATA / "python"]
    on_gpu, on_cpu = tercet_json(*flags, "--require-gpu", expect=1), tercet_json(*flags, "--device=cpu", expect=1)
    assert "cuda:0" in {reply.pop("execution")["device"] for reply in on_gpu}
    assert on_gpu == [{key: value for key, value in reply.items() if key != "execution"} for reply in on_cpu]


@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.999999), ("fp16", 0.9999)])
def test_minilm_matches_sentence_transformers(precision, least):
    rows = golden.read("minilm.jsonl")
    with Server("--device=cuda", "--require-real", "--precision", precision) as server:
        replies = embed([row["text"] for row in rows], "--server", server.address, "--require-gpu")
        assert server.metric("tercet_tensor_core_fallback_active") == 0
    for row, reply in zip(rows, replies, strict=True):
        assert golden.cosine(reply["embedding"], golden.unpack(row["vector"], "<f2")) > least
