"""Times `tercet search` from nothing and after an edit, a query on many chunks beside semble's, and duplicates.

It needs tests/reference/requirements.txt, whose packages are also the code that it searches. Install semble==0.7.0
afterwards, in a copy of that environment, since it needs an older model2vec than the other benchmarks.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "client/python")]
import tercet  # noqa: E402
from support.programs import Server, tercet_json  # noqa: E402

PACKAGES = Path(sysconfig.get_path("purelib"))
QUERIES = ["retry with backoff", "how are gradients clipped", "load weights from a sharded checkpoint", "LayerNorm"]
QUERIES += ["parse a version string", "cache the result of a function on disk", "sparse matrix product", "get_logger"]


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def summary(times):
    return f"{1000 * statistics.median(times):.0f} ms ({1000 * min(times):.0f} to {1000 * max(times):.0f})"


def copy_code(files, folder, enough):
    """Copies files until they have `enough` lines, and counts those."""
    lines = 0
    for file in files:
        if lines >= enough:
            break
        copy = folder / file.relative_to(PACKAGES)
        copy.parent.mkdir(parents=True, exist_ok=True)
        lines += shutil.copy(file, copy).read_bytes().count(b"\n")
    return lines


def fresh(scratch):
    folder = scratch / "small"
    lines = copy_code(sorted((PACKAGES / "huggingface_hub").rglob("*.py")), folder, 25_000)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-mA"]):
        subprocess.run(git + arguments, cwd=folder, check=True, capture_output=True)
    os.chdir(folder)
    first = [seconds(tercet_json, "search", QUERIES[0], "--local", f"--store={scratch}/{i}.db") for i in range(7)]
    print(f"The first search of {lines} lines, with a private server: {summary(first)}")
    edited = max(folder.rglob("*.py"), key=lambda file: file.stat().st_size)
    with Server("--device=cpu", f"--store={scratch}/small.db") as server:
        for title in ("while vectors fill in", "with all vectors"):
            tercet_json("search" if "fill" in title else "index", ".", "--server", server.address)
            times = []
            for number in range(9):
                name = f"added_{len(title)}_{number}"
                edited.write_text(f"{edited.read_text()}\n\ndef {name}(x):\n    return x + {number}\n")
                start = time.perf_counter()
                (reply,) = tercet_json("search", name, "--server", server.address)
                times.append(time.perf_counter() - start)
                assert reply["hits"][0]["name"] == name
            print(f"A search after an edit of its largest file, {title}: {summary(times)}")


def large(scratch):
    """Embedding so many chunks would take an hour, so the items get random vectors. The queries are embedded.

    semble gets a static model that needs no other download. Only a model's width affects its speed.
    """
    from reference.static_model import write_static_model
    from semble import SembleIndex

    files = [
        file for name in ("torch", "scipy", "sympy", "transformers") for file in sorted((PACKAGES / name).rglob("*.py"))
    ]
    # The two cut code differently, so each gets as much as gives it 100,000 chunks.
    copy_code(files, scratch / "theirs", 1_700_000)
    copy_code(files, scratch / "ours", 1_900_000)
    theirs = SembleIndex.from_path(scratch / "theirs", model_path=write_static_model(scratch / "static"))
    with Server("--device=cpu", f"--store={scratch}/large.db") as server, tercet.Client(server.address) as client:
        arguments = "index", scratch / "ours", "-c", "words", "--no-vectors", "--no-ignore", "--server", server.address
        print(f"Indexing words: {seconds(tercet_json, *arguments):.1f} s")
        items, ours = client.collection("words").items(), client.create_collection("large")
        for item, vector in zip(
            items, np.random.default_rng(0).standard_normal((len(items), 384), np.float32), strict=True
        ):
            item.vector = vector
        ours.upsert(items, model=ours.describe().model)
        sides = {"Tercet": lambda query: ours.search(query, mode="code"), "semble": theirs.search}
        assert all(len(search(query)) == 10 for search in sides.values() for query in QUERIES)
        rounds = [
            [sum(seconds(search, query) for query in QUERIES) / len(QUERIES) for search in sides.values()]
            for _ in range(7)
        ]
    for name, count, times in zip(sides, (len(items), len(theirs.chunks)), zip(*rounds, strict=True), strict=True):
        print(f"{name}, a query on {count} chunks: {summary(times)}")
    print(f"Ratio: {statistics.median(b / a for a, b in rounds):.1f}")


def duplicates(scratch):
    chance = random.Random(0)
    with (
        Server("--model=mock:static", "--device=cpu", f"--store={scratch}/d.db") as server,
        tercet.Client(server.address) as client,
    ):
        for count in (1000, 3000, 10_000, 30_000):
            copies = client.create_collection(f"c{count}")
            lines = (
                [f"    x = step{j}(x, {chance.randrange(99) if chance.random() < 0.1 else j})" for j in range(20)]
                for _ in range(count)
            )
            copies.upsert({f"{i}": "\n".join(["def f(x):", *body]) for i, body in enumerate(lines)})
            start = time.perf_counter()
            groups = copies.duplicates()
            print(f"{count} near-copies: {time.perf_counter() - start:.2f} s, {len(groups[0])} in the largest group")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fresh, large, duplicates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default, all")
    with tempfile.TemporaryDirectory() as folder:
        for name in parser.parse_args().parts or parts:
            parts[name](Path(folder))
