import json

import numpy as np
import pytest
from support import checkpoints, golden
from support.needs import need_model
from support.programs import Server, embed, run, tercet_json


@pytest.fixture(scope="module")
def minilm():
    need_model()
    with Server("--device=cpu") as server:
        (model,) = json.loads(server.get("/status")[1])["models"]
        assert model["loaded"], model.get("error")
        server.idle_bytes = server.metric("process_resident_memory_bytes")
        yield server


def test_minilm_idles_under_180_mb(minilm):
    assert minilm.idle_bytes < 180e6


@pytest.mark.parametrize("alone", [False, True])
def test_minilm_matches_sentence_transformers(minilm, alone):
    rows = golden.read("minilm.jsonl")
    texts = [row["text"] for row in rows]
    calls = [[text] for text in texts] if alone else [texts]
    replies = [reply for call in calls for reply in embed(call, "--server", minilm.address)]
    for row, reply in zip(rows, replies, strict=True):
        assert reply["token_ids"] == row["ids"], row["text"]
        assert (reply["token_count"], reply["truncated"]) == (len(row["ids"]), row["truncated"])
        assert golden.cosine(reply["embedding"], golden.unpack(row["vector"], "<f2")) > 0.999999
        assert (reply["execution"]["device"], reply["execution"]["implementation"]) == ("cpu", "real")
    assert (max(reply["execution"]["batch_size"] for reply in replies) == 1) == alone


def test_token_ids_give_the_vector_of_their_text_even_when_cut(minilm):
    word = 2773
    text, ids = embed(["word " * 300, [101, *[word] * 300, 102]], "--server", minilm.address)
    assert ids["truncated"] and ids["token_ids"] == text["token_ids"] == [101, *[word] * 254, 102]
    np.testing.assert_allclose(ids["embedding"], text["embedding"], atol=1e-6)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("fp16", 1e-3), ("bf16", 8e-3)])
def test_the_simulator_gives_the_cpus_minilm_vectors(minilm, precision, tolerance):
    texts = [row["text"] for row in golden.read("minilm.jsonl")[:10]]
    on_cpu = embed(texts, "--server", minilm.address)
    for want, reply in zip(on_cpu, embed(texts, "--local", "--device=cuda-sim", "--precision", precision), strict=True):
        np.testing.assert_allclose(reply["embedding"], want["embedding"], rtol=0, atol=tolerance)
        assert (reply["execution"]["device"], reply["execution"]["implementation"]) == ("cuda:0", "simulated")


@pytest.mark.parametrize("device", ["cpu", "cuda-sim"])
@pytest.mark.parametrize("row", golden.read("tiny_models.jsonl"), ids=lambda row: row["model"])
def test_a_models_own_files_decide_its_vectors(tmp_path, row, device):
    checkpoints.write_model(row["model"], tmp_path)
    replies = embed(checkpoints.TEXTS, "--local", "--model", tmp_path, "--device", device, "--precision=fp32")
    for reply, vector in zip(replies, row["vectors"], strict=True):
        np.testing.assert_allclose(reply["embedding"], golden.unpack(vector, "<f4"), rtol=2e-5, atol=2e-5)
    assert replies[4]["truncated"] == ("unlimited" not in row["model"])


def test_bad_records_fail_alone(tmp_path):
    lines = [
        '{"id": "ok", "text": "x"}',
        '{"id": 2, "token_ids": [5, 30522]}',
        '{"id": 3, "token_ids": []}',
        '{"id": 4, "text": "\\ud800"}',
        '{"id": 5, "text": 7}',
        '{"id": 6, "token_ids": [1.5]}',
        '{"id": 7}',
        "{broken",
        "",
        '{"id": 123456789012345678901234567890, "token_ids": [30521]}',
    ]
    path = tmp_path / "in.jsonl"
    path.write_bytes("\r\n".join(lines).encode("utf-16"))
    first, *bad, last = tercet_json("embed", path, "--local", "--model=mock:bert-tiny", "--device=cuda-sim", expect=2)
    assert (first["id"], last["id"]) == ("ok", 123456789012345678901234567890)
    assert first["execution"]["implementation"] == last["execution"]["implementation"] == "mock"
    assert [reply["error"] for reply in bad] == [
        "token_ids[1] is 30522, outside the model's vocabulary of 0 to 30521",
        "token_ids is empty, and this model needs at least one token",
        "text holds a lone surrogate, which is not a character",
        "text must be a string",
        "token_ids[0] is 1.5, which is not a 32-bit integer",
        'the record must have either "text" or "token_ids"',
        "invalid JSON at column 2: expected a key in double quotes",
    ]


def cut(name, size):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:size])


def swap(name, old, new):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes().replace(old, new))


def poison(folder):
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-4] + np.float32("nan").tobytes())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut("model.safetensors", -1), "runs past the end of the file"),
        (cut("model.safetensors", 100), "the header claims"),
        (cut("model.safetensors", 0), "too short"),
        (poison, "LayerNorm.bias holds NaN or infinity"),
        (swap("model.safetensors", b"layer.1.output.dense", b"layer.1.output.other"), "output.dense.weight is missing"),
        (swap("model.safetensors", b"[40, 24]", b"[41, 24]"), "does not fit its shape [41, 24]"),
        (swap("config.json", b": 40", b": 48"), "has shape [40, 24], but the model's configuration needs [48, 24]"),
        (swap("config.json", b'heads": 3', b'heads": 0'), "config.json: num_attention_heads must be"),
        (swap("config.json", b'"bert"', b'"t5"'), "model_type 't5' is not supported"),
        (cut("tokenizer.json", 50), "tokenizer.json: invalid JSON"),
        (swap("tokenizer.json", b"WordPiece", b"WordLevel"), "'WordLevel' is not supported"),
        (swap("tokenizer.json", b'"def": ', b'"def": 9'), "but vocab_size is"),
        (swap("modules.json", b"models.Normalize", b"models.LSTM"), "LSTM' is not supported"),
        (swap("modules.json", b"models.Normalize", b"models.Pooling"), "Pooling' is not supported in that place"),
        (swap("sentence_bert_config.json", b"48", b'"48"'), "max_seq_length must be an integer, not a string"),
        (lambda folder: (folder / "modules.json").write_text("null"), "modules.json must hold an array"),
        (
            lambda folder: (folder / "config_sentence_transformers.json").write_text('{"truncate_dim": 0}'),
            "truncate_dim",
        ),
        (swap("modules.json", b"1_Pooling", b"../other"), "outside its folder"),
        (lambda folder: (folder / "1_Pooling/config.json").unlink(), "has no 1_Pooling/config.json"),
    ],
)
def test_a_damaged_model_stops_the_start_and_is_named(tmp_path, damage, message):
    damage(checkpoints.write_bert(tmp_path))
    done = run("tercetd", "--model", tmp_path, "--listen=127.0.0.1:0", "--metrics-listen=off")
    assert done.returncode == 1
    assert message in json.loads(done.stderr.splitlines()[-1])["message"]


def test_a_request_chooses_among_models():
    with Server("--model=mock:static", "--model=mock:bert-tiny") as server:
        assert len(embed(["x"], "--server", server.address)[0]["embedding"]) == 256
        assert len(embed(["x"], "--server", server.address, "--model=mock:bert-tiny")[0]["embedding"]) == 128
        done = run("tercet", "embed", "-", "--server", server.address, "--model=other", stdin='{"text": "x"}')
    assert done.returncode == 2
    assert "'other' is not served; the server has mock:static, mock:bert-tiny" in done.stderr
