"""Times Embed and Verify beside their peers. It needs tests/reference/requirements.txt and a build with tests.

The two sides take turns, each answer is checked, and each figure is the median of its rounds.
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from timing import race, timed

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from reference.real_code import library_functions  # noqa: E402
from support.golden import cosine  # noqa: E402
from support.programs import BUILD, Server, embed, run  # noqa: E402

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def bench_embed(options):
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    texts = library_functions(500)
    model = SentenceTransformer(MINILM, device="cpu")
    # Sorted by token count, which pads less than the library's own sort by characters.
    ids = model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]
    order = sorted(range(len(texts)), key=lambda i: len(ids[i]))

    def peer(size):
        batches = ([texts[i] for i in order[at : at + size]] for at in range(0, len(texts), size))
        return np.concatenate([model.encode(batch, batch_size=size) for batch in batches])

    size = min((4, 8, 32), key=lambda size: min(timed(lambda: peer(size))() for _ in range(2)))
    with Server("--model", MINILM, "--device=cpu") as server:
        print(f"idle with MiniLM: {server.metric('process_resident_memory_bytes') / 1e6:.0f} MB resident")
        replies = embed(texts, "--server", server.address)
        assert min(cosine(replies[i]["embedding"], want) for i, want in zip(order, peer(size), strict=True)) > 0.9999
        lines = "\n".join(json.dumps({"text": text}) for text in texts)
        ours = timed(
            lambda: run("tercet", "embed", "-", "--json", "--server", server.address, stdin=lines).check_returncode()
        )
        name = f"PyTorch (batches of {size})"
        race("embed 500 functions", sum(map(len, ids)), "tokens", ours, name, timed(lambda: peer(size)), options.rounds)


def bench_verify_shape(server, folder, cases, elements, rounds):
    rng = np.random.default_rng(0)
    expected = rng.normal(size=(cases, elements)).astype(np.float32)
    actual = expected * (1 + rng.uniform(-5e-6, 5e-6, expected.shape)).astype(np.float32)
    expected.tofile(folder / "expected")
    actual.tofile(folder / "actual")

    def ours():
        command = [BUILD / "bin/verify_bench", server.address, folder / "expected", folder / "actual", str(cases)]
        seconds, differing = subprocess.run(command, check=True, capture_output=True).stdout.split()
        assert differing == b"0"
        return float(seconds)

    def in_workers():
        before = server.metric("tercet_compute_duration_seconds_sum")
        ours()
        return server.metric("tercet_compute_duration_seconds_sum") - before

    @timed
    def peer():
        for e, a in zip(expected, actual, strict=True):
            np.testing.assert_allclose(a, e, rtol=1e-5)

    label = f"verify {cases} x {elements} float32"
    race(f"{label}, through gRPC", expected.size / 1e6, "M elements", ours, "numpy", peer, rounds)
    race(f"{label}, workers' time", expected.size / 1e6, "M elements", in_workers, "numpy", peer, rounds)


def bench_verify(options):
    with tempfile.TemporaryDirectory() as folder, Server("--model=none", "--device=cpu") as server:
        for cases, elements in [(10_000, 16), (10_000, 256), (10_000, 4096), (1, 1 << 24)]:
            bench_verify_shape(server, Path(folder), cases, elements, options.rounds)


def main():
    jobs = {"embed": bench_embed, "verify": bench_verify}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=jobs)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    # The peers keep freed memory, as Tercet does, rather than pay for fresh pages each time.
    for parameter in (-1, -3):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
        ctypes.CDLL(None).mallopt(parameter, 1 << 30)
    for name in [options.only] if options.only else jobs:
        jobs[name](options)


if __name__ == "__main__":
    main()
