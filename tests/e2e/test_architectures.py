"""Each transformer against sentence-transformers' vectors, which tests/reference/ recorded."""

import json

import numpy as np
import pytest
from support import checkpoints, golden
from support.needs import need_model
from support.programs import Server, embed, run

TINY = {row["model"]: row for row in golden.read("architectures.jsonl")}
TEXTS = checkpoints.TEXTS_WITH_SPECIALS
GRANITE = "ibm-granite/granite-embedding-small-english-r2"


def write(name, folder, **changes):
    """`changes` go to config.json, where None removes a key."""
    files = TINY[name]["files"]
    config = {key: value for key, value in (files["config.json"] | changes).items() if value is not None}
    return checkpoints.write_described(folder, files | {"config.json": config})


def assert_same(replies, vectors):
    for reply, vector in zip(replies, vectors, strict=True):
        np.testing.assert_allclose(reply["embedding"], golden.unpack(vector, "<f4"), rtol=0, atol=3e-5)


def least_cosine(replies, vectors, dtype="<f4"):
    return min(golden.cosine(r["embedding"], golden.unpack(v, dtype)) for r, v in zip(replies, vectors, strict=True))


@pytest.mark.parametrize("device", ["cpu", "cuda-sim"])
@pytest.mark.parametrize("name", TINY)
def test_fp32_is_the_reference(tmp_path, name, device):
    with Server("--model", write(name, tmp_path), "--device", device, "--precision=fp32") as server:
        assert_same(embed(TEXTS, "--server", server.address), TINY[name]["vectors"])
        assert_same(embed(TEXTS, "--server", server.address, "--prompt-name=query"), TINY[name]["queries"])
        assert_same(embed(TEXTS[4:5], "--server", server.address), TINY[name]["vectors"][4:5])


@pytest.mark.parametrize(
    ("device", "precision"), [("cuda-sim", "fp16"), ("cuda-sim", "bf16"), ("cpu", "bf16"), ("cpu", "int8")]
)
@pytest.mark.parametrize("name", TINY)
def test_lower_precisions_stay_close_and_are_named(tmp_path, name, device, precision):
    replies = embed(TEXTS, "--local", "--model", write(name, tmp_path), "--device", device, "--precision", precision)
    assert least_cosine(replies, TINY[name]["vectors"]) > (0.99 if precision == "int8" else 0.999)
    assert {reply["execution"]["precision"] for reply in replies} == {precision}


@pytest.mark.parametrize("name", [GRANITE, "sentence-transformers/all-mpnet-base-v2"])
def test_real_checkpoints(name):
    need_model(name)
    rows = [row for row in golden.read("hub_models.jsonl") if row["model"] == name]
    texts, vectors = [row["text"] for row in rows], [row["vector"] for row in rows]
    replies = embed(texts, "--local", "--model", name, "--device=cpu")
    assert [reply["token_ids"] for reply in replies] == [row["ids"] for row in rows]
    assert least_cosine(replies, vectors, "<f2") > 0.99999
    assert least_cosine(embed(texts, "--local", "--model", name, "--precision=int8"), vectors, "<f2") > 0.99
    simulated = embed(texts[6:8], "--local", "--model", name, "--device=cuda-sim")
    assert least_cosine(simulated, vectors[6:8], "<f2") > 0.999
    assert {reply["execution"]["precision"] for reply in simulated} == {"fp16"}


def test_older_files_name_their_settings_otherwise(tmp_path):
    names = {"n_embd": "hidden_size", "n_head": "num_attention_heads", "n_layer": "num_hidden_layers"}
    names |= {"n_inner": "intermediate_size", "n_positions": "max_position_embeddings"}
    nomic = {old: TINY["nomic_bert"]["files"]["config.json"][new] for old, new in names.items()}
    nomic |= dict.fromkeys([*names.values(), "head_dim", "hidden_act"])
    older = {
        "nomic_bert": nomic | {"rotary_emb_base": 1000, "activation_function": "swiglu", "rotary_emb_fraction": 1.0},
        "modernbert": {"layer_types": None, "global_rope_theta": 160000.0, "local_rope_theta": 10000.0},
        "qwen3": {"rope_theta": 1000000},
    }
    for name, changes in older.items():
        folder = write(name, tmp_path / name, rope_parameters=None, **changes)
        assert_same(embed(TEXTS, "--local", "--device=cpu", "--model", folder), TINY[name]["vectors"])


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("qwen3", {"model_type": "qwen2"}, "model_type 'qwen2' is not supported; only bert, roberta,"),
        ("qwen3", {"rope_scaling": {"rope_type": "yarn"}}, "rope_type 'yarn' is not supported"),
        ("qwen3", {"use_sliding_window": True}, "use_sliding_window true is not supported"),
        ("qwen3", {"num_key_value_heads": 3}, "num_key_value_heads must divide"),
        ("qwen3", {"quantization_config": {}}, "quantization_config is not supported"),
        ("roberta", {"position_embedding_type": "rotary"}, 'position_embedding_type "rotary" is not supported'),
        ("roberta", {"auto_map": {"AutoModel": "own.Model"}}, 'own code, "own.Model", is not supported'),
        ("roberta", {"is_causal": True}, "is_causal true is not supported"),
        ("modernbert", {"hidden_activation": "mish"}, 'hidden_activation "mish" is not supported'),
        ("modernbert", {"layer_types": ["full_attention"]}, "layer_types"),
        ("nomic_bert", {"moe_every_n_layers": 2}, "moe_every_n_layers 2 is not supported"),
        ("nomic_bert", {"rotary_scaling_factor": 2}, "rotary_scaling_factor 2 is not supported"),
        ("nomic_bert", {"prenorm": True}, "prenorm true is not supported"),
    ],
)
def test_what_would_change_the_vectors_is_refused_by_name(tmp_path, name, changes, message):
    assert message in refusal(write(name, tmp_path, **changes))


def refusal(model):
    done = run("tercet", "embed", "-", "--local", "--device=cpu", "--model", model, stdin='{"text": "x"}')
    assert done.returncode == 2
    return done.stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"normalizer": {"type": "Nmt"}}, "the normalizer 'Nmt' is not supported"),
        ({"normalizer": {"type": "Replace", "pattern": {"Regex": "a+"}}}, 'the pattern "a+" is not supported'),
        ({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAA"}}, "precompiled_charsmap is damaged"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "the pre_tokenizer 'UnicodeScripts' is not supported"),
        ({"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "x"}}}, 'not with {"Regex": "x"}'),
        ({"pre_tokenizer": {"type": "Whitespace"}}, "'BPE' is not supported without the pre_tokenizer ByteLevel"),
        ({"model": {"type": "WordLevel"}}, "the tokenizer model 'WordLevel' is not supported"),
        ({"model": {"type": "BPE", "vocab": {"a": 0}, "dropout": 0.1}}, "BPE with dropout is not supported"),
        ({"model": {"type": "BPE", "vocab": {"a": 0}, "merges": ["a b"]}}, "the merge 'a b' is not in the vocabulary"),
        ({"post_processor": {"type": "Other"}}, "the post_processor 'Other' is not supported"),
    ],
)
def test_a_tokenizer_step_is_refused_by_name(tmp_path, changes, message):
    tokenizer = TINY["roberta"]["files"]["tokenizer.json"] | changes
    (write("roberta", tmp_path) / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert message in refusal(tmp_path)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("sentence_bert_config.json", {"modality_config": {"message": {}}}, "a chat template, is not"),
        ("sentence_bert_config.json", {"modality_config": {"text": {"method_output_name": "x"}}}, '"x" is not'),
        ("sentence_bert_config.json", {"module_output_name": "sentence_embedding"}, "module_output_name"),
        ("sentence_bert_config.json", {"query_length": 8}, "query_length is not supported"),
        ("sentence_bert_config.json", {"config_kwargs": {"num_hidden_layers": 1}}, "config_kwargs.num_hidden_layers"),
        ("sentence_bert_config.json", {"model_kwargs": {"variant": "fp16"}}, "model_kwargs.variant is not"),
        ("sentence_bert_config.json", {"processor_kwargs": {"do_lower_case": False}}, "processor_kwargs.do_lower"),
        ("tokenizer_config.json", {"split_special_tokens": True}, "split_special_tokens is not supported"),
        ("2_Normalize/config.json", {"module_input_name": "token_embeddings"}, "module_input_name"),
        ("adapter_config.json", {}, "an adapter is not supported"),
    ],
)
def test_a_setting_around_the_model_is_refused_by_name(tmp_path, file, content, message):
    checkpoints.write_json(checkpoints.write_bert(tmp_path) / file, content)
    assert message in refusal(tmp_path)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("sentence_roberta_config.json", {"max_seq_length": 5}),
        ("sentence_xlm-roberta_config.json", {"max_seq_length": 5, "model_kwargs": {"attn_implementation": "eager"}}),
        ("sentence_bert_config.json", {"max_seq_length": 9, "processor_kwargs": {"model_max_length": 5}}),
    ],
)
def test_the_length_is_read_wherever_it_stands(tmp_path, file, content):
    (checkpoints.write_bert(tmp_path) / "sentence_bert_config.json").unlink()
    checkpoints.write_json(tmp_path / file, content)
    assert len(embed(["a " * 20], "--local", "--device=cpu", "--model", tmp_path)[0]["token_ids"]) == 5


def test_a_chat_template_is_refused_only_where_it_would_be_applied(tmp_path):
    (write("qwen3", tmp_path) / "chat_template.jinja").write_text("{{ messages }}")
    assert_same(embed(TEXTS, "--local", "--device=cpu", "--model", tmp_path), TINY["qwen3"]["vectors"])
    (tmp_path / "modules.json").unlink()
    assert "a chat template" in refusal(tmp_path)


def test_nomic_bert_reads_rope_theta_wherever_it_stands(tmp_path):
    models = [
        write("nomic_bert", tmp_path / "new", rope_parameters={"rope_theta": 7.0}),
        write("nomic_bert", tmp_path / "old", rope_parameters=None, rope_theta=7.0),
    ]
    new, old = (embed(TEXTS[:1], "--local", "--model", model)[0]["embedding"] for model in models)
    assert new == old


def test_a_missing_shard_is_named(tmp_path):
    shards = sorted(write("qwen3", tmp_path).glob("model-*.safetensors"))
    shards[1].unlink()
    assert f"the model has no {shards[1].name}" in refusal(tmp_path)


@pytest.mark.parametrize("device", ["cpu", "cuda-sim"])
@pytest.mark.parametrize(("dtype", "order", "width"), [("<f4", "C", 1), (">f8", "F", 301), ("<f2", "C", 70_001)])
def test_a_bare_matrix_gives_the_mean_of_its_rows(tmp_path, dtype, order, width, device):
    matrix = np.random.RandomState(0).randn(9, width).astype(dtype, order)
    np.save(tmp_path / "m.npy", matrix)
    records = [[8], [0, 3, 3], [1, 2] * 400]
    *replies, outside, text = embed(
        [*records, [9], "x"], "--local", "--device", device, "--model", tmp_path / "m.npy", expect=2
    )
    for ids, reply in zip(records, replies, strict=True):
        np.testing.assert_allclose(reply["embedding"], matrix.astype(np.float64)[ids].mean(0), atol=5e-5)
    assert "outside the model's vocabulary of 0 to 8" in outside["error"]
    assert "takes only token_ids" in text["error"]


def test_a_matrix_is_chosen_from_safetensors_by_name(tmp_path):
    path, table = tmp_path / "w.safetensors", np.eye(3, dtype=np.float16)
    checkpoints.write_safetensors(path, {"wte": table})
    assert embed([[1]], "--local", "--model", path)[0]["embedding"] == [0, 1, 0]
    checkpoints.write_safetensors(path, {"wte": table, "weights": table[0]})
    assert embed([[2]], "--local", "--model", f"{path}#wte")[0]["embedding"] == [0, 0, 1]
    assert "choose one with FILE#NAME" in refusal(path)
    assert "must be a matrix" in refusal(f"{path}#weights")
    assert "there is no such file" in refusal(tmp_path / "absent.npy")
