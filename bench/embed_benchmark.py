"""Times Embed and Tokenize beside their peers. It needs tests/reference/requirements.txt and a build with tests.

The two sides take turns, each answer is checked, and each figure is the median of its rounds. `--only tokenizers`
needs just that package, so it can be run with any version of it.
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import tokenizers
from huggingface_hub import hf_hub_download
from timing import keep_freed_memory, race, timed

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from reference.real_code import library_functions, package_functions  # noqa: E402
from support.golden import cosine  # noqa: E402
from support.programs import BUILD, ROOT, Server, embed, tokenize  # noqa: E402

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
GRANITE = "ibm-granite/granite-embedding-small-english-r2"
QUERIES = [f"{verb} a {noun} in python" for verb in ("parse", "how to read", "retry") for noun in ("json file", "url")]


@contextlib.contextmanager
def tercet(folder, *flags):
    """Gives a server, and a function that has a client time it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        Server("--device=cpu", *flags) as server,
        subprocess.Popen([BUILD / "bin/embed_bench", server.address], **pipes) as client,
    ):

        def measure(mode, texts, tokens=None):
            (folder / "texts").write_text("\0".join(texts), encoding="utf-8")
            time.sleep(0.2)  # Until the peer's threads have stopped spinning.
            print(mode, folder / "texts", file=client.stdin, flush=True)
            seconds, counted = client.stdout.readline().split()
            assert tokens in (None, int(counted))
            return float(seconds)

        yield server, measure


def load_tokenizer(model):
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    if hasattr(tokenizer, "compile"):  # From version 1.
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def padded_batches(tokenizer, texts, size):
    """Sorted by token count, which pads least."""
    ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
    for at in range(0, len(order), size):
        rows = order[at : at + size]
        batch = np.zeros((len(rows), len(ids[rows[-1]])), np.int64)
        for place, row in enumerate(rows):
            batch[place, : len(ids[row])] = ids[row]
        yield rows, batch, (batch != 0).astype(np.int64)


def run_peer(runs, tokenizer, texts, size):
    vectors, batches = np.zeros((len(texts), 384), np.float32), iter(list(padded_batches(tokenizer, texts, size)))

    def work(run):
        for rows, ids, mask in batches:
            pooled = (mask[:, None, :].astype(np.float32) @ run(ids, mask))[:, 0]
            vectors[rows] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)

    if len(runs) == 1:
        work(runs[0])
    else:
        with ThreadPoolExecutor(len(runs)) as pool:
            list(pool.map(work, runs))
    return vectors


def best_settings(found, tokenizer, texts):
    """Each runtime at its best: the cores on one batch or on one each, and the batches' size."""
    best = {}
    for name, runs in found:
        run_peer(runs, tokenizer, texts[:16], 1)
        for size in (1, 4, 16):
            seconds = timed(lambda runs=runs, size=size: run_peer(runs, tokenizer, texts, size))()
            best[name] = min(best.get(name, (seconds + 1,)), (seconds, size, runs), key=lambda entry: entry[0])
    return {name: entry[1:] for name, entry in best.items()}


def bench_minilm(options, folder, precision):
    from minilm_peers import peers

    texts, tokenizer = library_functions(300), load_tokenizer(MINILM)
    tokenizer.enable_truncation(256)
    tokens = sum(len(encoding.ids) for encoding in tokenizer.encode_batch(texts))
    calibration = [batch[1:] for batch in padded_batches(tokenizer, texts[:64], 1)]
    found = [(name, [make() for _ in range(n)]) for name, n, make in peers(folder, precision == "int8", calibration)]
    exact = [reply["embedding"] for reply in embed(texts, "--local", "--model", MINILM, "--device=cpu")]
    with tercet(folder, "--model", MINILM, "--precision", precision) as (server, ours):
        answers = {"Tercet": [reply["embedding"] for reply in embed(texts, "--server", server.address)]}
        for name, (size, runs) in best_settings(found, tokenizer, texts[:150]).items():
            answers[name] = run_peer(runs, tokenizer, texts, size)
            race(
                f"MiniLM {precision}",
                tokens,
                "tokens",
                partial(ours, "embed", texts, tokens),
                f"{name} ({len(runs)} at once, batches of {size})",
                timed(lambda runs=runs, size=size: run_peer(runs, tokenizer, texts, size)),
                options.rounds,
            )
        for name, runs in found:

            def peer(runs=runs):
                return statistics.median(timed(lambda q=q: run_peer(runs, tokenizer, [q], 1))() for q in QUERIES * 20)

            if len(runs) == 1:
                lone = partial(ours, "query", QUERIES * 20)
                race(f"a lone query, {precision}", 1, "queries", lone, name, peer, options.rounds)
    for name, vectors in answers.items():
        cosines = [cosine(a, b) for a, b in zip(vectors, exact, strict=True)]
        print(f"{name} {precision}: cosine to Tercet's fp32: mean {np.mean(cosines):.6f}, least {min(cosines):.6f}")
        assert precision == "int8" or min(cosines) > 0.9999


def race_on_fresh_text(label, sets, mine, peer_name, peer):
    """Both sides cache words, so no round sees a function twice."""
    size = statistics.mean(sum(len(text.encode()) for text in texts) for texts in sets) / 1e6
    for_us, for_them = iter(sets), iter(sets)
    race(label, size, "MB", lambda: mine(next(for_us)), peer_name, timed(lambda: peer(next(for_them))), len(sets) - 1)


def fresh_sets(options):
    texts = package_functions(10_000 * (options.rounds + 1))
    return [texts[at : at + 10_000] for at in range(0, len(texts), 10_000)]


def bench_tokenizers(options, folder):
    sets = fresh_sets(options)
    methods = {"ids": "encode_batch_fast", "offsets": "encode_batch"}
    if hasattr(tokenizers.Tokenizer, "compile"):
        methods = {"ids": "encode_batch"}
    for kind, model in {"WordPiece": MINILM, "BPE": GRANITE}.items():
        for mode, method in methods.items():
            peer, name = getattr(load_tokenizer(model), method), f"tokenizers {tokenizers.__version__}"
            with tercet(folder, "--model", model) as (server, ours):
                race_on_fresh_text(f"{kind}, {mode}", sets, partial(ours, mode), name, peer)
                replies = tokenize(sets[0][:500], "--server", server.address)
            assert [reply["token_ids"] for reply in replies] == [list(one.ids) for one in peer(sets[0][:500])]


def bench_static(options, folder):
    import model2vec
    from reference.static_model import write_static_model

    sets, path = fresh_sets(options), write_static_model(folder / "static")
    peer = model2vec.StaticModel.from_pretrained(path)
    with tercet(folder, "--model", path) as (server, ours):
        race_on_fresh_text("static", sets, partial(ours, "embed"), f"model2vec {model2vec.__version__}", peer.encode)
        replies = embed(sets[0][:500], "--server", server.address)
    assert (
        min(cosine(r["embedding"], want) for r, want in zip(replies, peer.encode(sets[0][:500]), strict=True)) > 0.9999
    )


def bench_python_client(options, folder):
    from reference.static_model import write_static_model

    sys.path.insert(0, str(ROOT / "client/python"))
    from tercet import Client

    texts = package_functions(10_000)
    with (
        tercet(folder, "--model", write_static_model(folder / "static")) as (server, ours),
        Client(server.address) as client,
    ):
        in_python = timed(lambda: client.embed(texts))
        race(
            "10,000 static embeddings from Python",
            len(texts),
            "texts",
            in_python,
            "from C++",
            partial(ours, "embed", texts),
            options.rounds,
        )
        replies = embed(texts[-500:], "--server", server.address)
        assert np.array_equal(client.embed(texts)[-500:], np.float32([reply["embedding"] for reply in replies]))


def main():
    jobs = {name: lambda *given, name=name: bench_minilm(*given, name) for name in ("fp32", "int8")}
    jobs |= {"tokenizers": bench_tokenizers, "static": bench_static, "python": bench_python_client}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=jobs, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    keep_freed_memory()
    for name in options.only or jobs:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](options, Path(folder))


if __name__ == "__main__":
    main()
