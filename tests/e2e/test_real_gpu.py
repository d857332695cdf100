"""The server on a real GPU."""

import os

import pytest
from support import golden
from support.programs import Server, embed, run

pytestmark = pytest.mark.skipif(os.environ.get("TERCET_GPU_TESTS") != "1", reason="set TERCET_GPU_TESTS=1")


def test_the_doctor_passes_its_gate():
    done = run("tercet", "doctor", "--require-gpu")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.999999), ("fp16", 0.9999)])
def test_minilm_matches_sentence_transformers(precision, least):
    rows = golden.read("minilm.jsonl")
    with Server("--device=cuda", "--require-real", "--precision", precision) as server:
        replies = embed([row["text"] for row in rows], "--server", server.address, "--require-gpu")
        assert server.metric("tercet_tensor_core_fallback_active") == 0
    for row, reply in zip(rows, replies, strict=True):
        assert golden.cosine(reply["embedding"], golden.unpack(row["vector"], "<f2")) > least
