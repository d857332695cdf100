import subprocess
import sys

import pytest
from support import checkpoints, golden, rpc
from support.needs import need, need_tool
from support.programs import ROOT, Server, embed, run, tercet_json, tokenize

FILES = {row["model"]: row["files"] for row in golden.read("architectures.jsonl")}


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    with Server("--model", checkpoints.write_bert(tmp_path_factory.mktemp("bert")), "--device=cpu") as server:
        yield server


def ids(*entries):
    return [checkpoints.VOCABULARY.index(entry) for entry in entries]


def test_ids_and_offsets_are_those_of_hugging_faces_library():
    script = ROOT / "tests/reference/against_tokenizers.py"
    python = need_tool("python-with-clients")
    fetch = "from against_tokenizers import *\nfor name in ON_THE_HUB: hf_hub_download(name, 'tokenizer.json')"
    fetched = subprocess.run([python, "-c", fetch], cwd=script.parent, capture_output=True, text=True)
    need(fetched.returncode == 0, f"the hub's tokenizers cannot be fetched\n{fetched.stderr}")
    done = subprocess.run([python, script], stdout=sys.stdout, stderr=sys.stderr)
    assert done.returncode == 0


def test_offsets_count_bytes_of_the_text_as_given(bert):
    (reply,) = tokenize(["Éb  中 Deffer"], "--server", bert.address)
    assert reply["token_ids"] == ids("[CLS]", "e", "##b", "中", "def", "##f", "##er", "[SEP]")
    assert reply["offsets"] == [[0, 0], [0, 2], [2, 3], [5, 8], [9, 12], [12, 13], [13, 15], [0, 0]]
    assert (reply["token_count"], reply["too_long"], reply["execution"]["device"]) == (8, False, "cpu")


def test_parts_can_be_left_out_and_nothing_is_cut(bert):
    options = {"omit_special_tokens": True, "omit_ids": True, "omit_offsets": True}
    request = rpc.embed_pb2.TokenizeRequest(options=options, inputs=[{"text": "a " * n} for n in (0, 46, 47, 900)])
    results = rpc.stub(bert, "Embed").Tokenize(request).results
    assert [(r.token_count, r.too_long) for r in results] == [(0, False), (46, False), (47, True), (900, True)]
    assert not any(r.token_ids or r.offsets for r in results)


def test_a_text_larger_than_a_message_comes_back_whole(bert):
    (reply,) = tokenize(["a " * 700_000], "--server", bert.address, "--no-special-tokens")
    assert reply["token_ids"] == ids("a") * 700_000
    assert reply["offsets"] == [[at, at + 1] for at in range(0, 1_400_000, 2)]


def test_a_bad_record_fails_alone(bert):
    lines = '{"id": 1, "token_ids": [1]}\n{"id": 2, "text": "a"}'
    bad, good = tercet_json("tokenize", "-", "--server", bert.address, stdin=lines, expect=2)
    assert bad == {"id": 1, "error": 'the record must have "text"'} and good["token_count"] == 3
    assert "2: 3 tokens\n" in run("tercet", "tokenize", "-", "--server", bert.address, stdin=lines).stdout


@pytest.mark.parametrize("name", ["mpnet", "roberta", "qwen3", "xlm-roberta"])
def test_huge_runs_finish(tmp_path, name):
    """In quadratic time, none would before the deadline."""
    texts = [piece * 500_000 for piece in ("  ", "\n ", "==", "er", "\u0301\u0323", "'s", "<s")]
    checkpoints.write_described(tmp_path, FILES[name])
    replies = embed(texts, "--local", "--model", tmp_path, "--device=cpu", "--timeout=120")
    assert all(reply["token_count"] <= 200 for reply in replies) and replies[2]["truncated"]


def test_the_generic_tokenizer_class_takes_its_file_as_it_is(tmp_path):
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": False}
    checkpoints.write_json(checkpoints.write_bert(tmp_path) / "tokenizer_config.json", settings)
    assert tokenize(["DEF"], "--local", "--model", tmp_path)[0]["token_ids"] == ids("[CLS]", "def", "[SEP]")


def test_a_static_model_cuts_text_by_the_characters_of_its_median_entry(tmp_path):
    checkpoints.write_static(tmp_path, {"max_length": 10})
    tokenizer = checkpoints.tokenizer_json() | {"post_processor": None}
    entries = [*checkpoints.SPECIALS, "a", *(chr(0x430 + i) + "ж" for i in range(30))]
    tokenizer["model"]["vocab"] = {text: i for i, text in enumerate(entries)}
    checkpoints.write_json(tmp_path / "tokenizer.json", tokenizer)
    texts = [" " * 19 + "a", " " * 20 + "a"]
    assert [reply["truncated"] for reply in embed(texts, "--local", "--model", tmp_path)] == [False, True]
    assert [reply["too_long"] for reply in tokenize(texts, "--local", "--model", tmp_path)] == [False, True]


@pytest.mark.parametrize("command", ["embed", "tokenize"])
def test_source_in_place_of_records_is_one_error(command):
    done = run("tercet", command, __file__, "--local", "--model=mock:static")
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "is not JSON Lines" in done.stderr
