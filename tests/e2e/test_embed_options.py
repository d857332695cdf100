"""Prompts, dimensions, long input and priority."""

import numpy as np
import pytest
from support import checkpoints, golden, rpc
from support.programs import Server, embed, run, wait_until

ROWS = {row["model"]: row for row in golden.read("architectures.jsonl")}
TEXTS = checkpoints.TEXTS_WITH_SPECIALS


def unit(vector):
    return np.asarray(vector) / np.linalg.norm(vector)


@pytest.fixture(scope="module", params=["cpu", "cuda-sim"])
def models(request, tmp_path_factory):
    """Gives, for a model's name, the options that choose it on one server."""
    root = tmp_path_factory.mktemp("models")
    folders = [checkpoints.write_described(root / name, ROWS[name]["files"]) for name in ("roberta", "mpnet")]
    folders += [checkpoints.write_model(name, root / name) for name in ("bert-mean", "static-short")]
    with Server(*(f"--model={folder}" for folder in folders), "--device", request.param, "--precision=fp32") as server:
        yield lambda name: ("--server", server.address, "--model", root / name)


def test_a_prompt_of_ones_own_is_the_named_one(models):
    for name in ("roberta", "mpnet"):
        for reply, want in zip(embed(TEXTS, *models(name), "--prompt=find: "), ROWS[name]["queries"], strict=True):
            np.testing.assert_allclose(reply["embedding"], golden.unpack(want, "<f4"), atol=3e-5)


def test_the_default_prompt_can_be_left_out(models):
    def count(*options):
        return embed(["x"], *models("mpnet"), *options)[0]["token_count"]

    assert count("--prompt", "") == count("--prompt-name=document") == 3 < count() == count("--prompt-name=code")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--prompt-name=other", "the model has no prompt 'other'; it has code, document, query"),
        ("--dimensions=21", "dimensions is 21, but must be from 1 to the model's 20"),
        ("--prompt=" + "é" * 200, "the prompt leaves no room for text"),
    ],
)
def test_an_option_that_the_model_cannot_meet_is_named(models, option, message):
    done = run("tercet", "embed", "-", *models("roberta"), option, stdin='{"text": "x"}')
    assert done.returncode == 2 and message in done.stderr


def test_dimensions_are_cut_and_then_normalised_as_the_model_is(models):
    for name, options, finish in [("roberta", [], unit), ("mpnet", [], list), ("mpnet", ["--normalize"], unit)]:
        (reply,) = embed(TEXTS[:1], *models(name), "--dimensions=7", *options)
        whole = golden.unpack(ROWS[name]["vectors"][0], "<f4")
        np.testing.assert_allclose(reply["embedding"], finish(whole[:7]), atol=3e-5)


def test_long_input_is_refused_alone(models):
    fits, long, ids = embed(["a " * 46, "a " * 47, [5] * 49], *models("bert-mean"), "--overflow=refuse", expect=2)
    assert (fits["token_count"], fits["truncated"]) == (48, False)
    assert long["error"] == ids["error"] == "the input is too long: it has 49 tokens, and the model takes at most 48"


@pytest.mark.parametrize("words", [45, 46, 91, 1500])
def test_windows_give_the_weighted_mean_of_their_own_vectors(models, words):
    letters = list(np.random.RandomState(0).choice(list("abcdefgh"), words))
    parts = [letters[at : at + 45] for at in range(0, words, 45)]
    apart = embed([" ".join(["def", *part]) for part in parts], *models("bert-mean"))
    whole, _ = embed([" ".join(letters), "x"], *models("bert-mean"), "--overflow=windows", "--prompt=def ")
    assert (whole["window_count"], whole["truncated"]) == (len(parts), False)
    assert whole["token_ids"] == [i for reply in apart for i in reply["token_ids"]]
    want = np.average([reply["embedding"] for reply in apart], 0, [len(part) for part in parts])
    np.testing.assert_allclose(whole["embedding"], unit(want), atol=1e-5)


def test_ids_make_the_same_windows_as_their_text(models):
    text, ids = embed(["a " * 99, [2, *[5] * 99, 3]], *models("bert-mean"), "--overflow=windows")
    assert text["token_ids"] == ids["token_ids"] and ids["window_count"] == 3


def test_a_static_model_takes_all_of_a_long_text(models):
    a, b, both = embed(["a", "b", "a " * 30 + "b " * 10], *models("static-short"), "--overflow=windows")
    np.testing.assert_allclose(both["embedding"], np.average([a["embedding"], b["embedding"]], 0, [3, 1]), atol=1e-4)


@pytest.mark.parametrize(
    ("text", "options"),
    [("retry with backoff", {}), ("a\nb", {"prompt_name": "query"}), ("a\nb", {"priority": "PRIORITY_INTERACTIVE"})],
)
def test_a_query_passes_a_thousand_bulk_calls(text, options):
    with Server("--model=mock:minilm", "--device=cpu", "--cpu-workers=1") as server:
        stub = rpc.stub(server, "Embed")
        bulk = [stub.Embed.future(rpc.embed_request("x = 1\n" * 60)) for _ in range(1000)]
        wait_until(lambda: server.metric("tercet_queue_items", operation="embed") or 0)
        wait_until(lambda: server.metric("tercet_queue_items") + sum(call.done() for call in bulk) > 990)
        reply = stub.Embed(rpc.embed_pb2.EmbedRequest(options=options, inputs=[{"text": text}]))
        assert reply.execution.batch_size == 1 and server.metric("tercet_queue_items") > 500
        for call in bulk:
            call.cancel()


def test_memory_stays_flat_over_mixed_lengths():
    rng = np.random.RandomState(0)
    with Server("--model=mock:bert-tiny", "--device=cpu", "--cpu-workers=2") as server:
        stub, seen = rpc.stub(server, "Embed"), []
        for _ in range(40):
            stub.Embed(rpc.embed_request(*("x " * n for n in rng.randint(1, 700, rng.randint(1, 30)))))
            seen.append(
                [server.metric(name) for name in ("tercet_device_memory_bytes", "process_resident_memory_bytes")]
            )
    assert seen[-1][0] == seen[0][0] and seen[-1][1] < seen[5][1] + 8e6


def test_a_models_own_truncate_dim_cuts_after_windows_are_normalised(tmp_path):
    options = ["--local", "--overflow=windows", "--model", checkpoints.write_bert(tmp_path)]
    (whole,) = embed(["a b c " * 40], *options)
    checkpoints.write_json(tmp_path / "config_sentence_transformers.json", {"truncate_dim": 5})
    np.testing.assert_allclose(
        embed(["a b c " * 40], *options)[0]["embedding"], unit(whole["embedding"])[:5], atol=1e-6
    )
