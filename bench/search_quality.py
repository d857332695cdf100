"""Gives each model's MRR@10 on a code-search set such as CoSQA, by cosine alone, and its speed on that code.

The folder holds functions.jsonl, of {id, text}, and dev-queries.jsonl, of {id, text, answer}.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import Server, embed, tercet_json  # noqa: E402

# Prompts that a model's card asks for, and its files lack.
PROMPTS = {"intfloat/e5-small-v2": ("query: ", "passage: ")}


def mean_and_error(points):
    return f"{points.mean():.3f} ± {points.std() / len(points) ** 0.5:.3f}"


def measure(model, precision, functions, queries):
    prompts = [f"--prompt={text}" for text in PROMPTS.get(model, ())] or [
        "--prompt-name=query",
        "--prompt-name=document",
    ]
    with Server("--model", model, "--device=cpu", "--precision", precision) as server:
        idle = server.metric("process_resident_memory_bytes") / 1e6
        asked = embed([row["text"] for row in queries], "--server", server.address, "--normalize", prompts[0])
        start = time.perf_counter()
        found = embed([row["text"] for row in functions], "--server", server.address, "--normalize", prompts[1])
        seconds = time.perf_counter() - start
    scores = np.array([r["embedding"] for r in asked]) @ np.array([r["embedding"] for r in found]).T
    places = {row["id"]: place for place, row in enumerate(functions)}
    ranks = np.array([(row >= row[places[query["answer"]]]).sum() for row, query in zip(scores, queries, strict=True)])
    points = np.where(ranks <= 10, 1 / ranks, 0)
    quality = f"MRR@10 {mean_and_error(points)}"
    print(f"{model} {precision}: {quality}, {len(functions) / seconds:.0f} functions/s, idle {idle:.0f} MB", flush=True)


def measure_modes(model, precision, folder, queries):
    """Through `tercet index` and `tercet search`. Settings were tuned on the first half of the queries."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["-c", "set", "--local", "--store", f"{scratch}/store.db", "--precision", precision]
        tercet_json("index", folder / "functions.jsonl", "--model", model, *options)
        for mode in ("hybrid", "code", "vector", "keyword"):
            replies = tercet_json("search", "--queries", folder / "dev-queries.jsonl", "--mode", mode, *options)
            points = [
                sum(1 / rank for rank, hit in enumerate(reply["hits"], 1) if hit["id"] == query["answer"])
                for reply, query in zip(replies, queries, strict=True)
            ]
            first, second = np.array_split(points, 2)
            print(f"{model} {mode}: MRR@10 {mean_and_error(second)} held out, {mean_and_error(first)} tuned on")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--modes", action="store_true", help="score each mode of search instead")
    options = parser.parse_args()
    names = ("functions.jsonl", "dev-queries.jsonl")
    data = [list(map(json.loads, (options.folder / name).read_bytes().splitlines())) for name in names]
    for model in options.models:
        if options.modes:
            measure_modes(model, options.precision, options.folder, data[1])
        else:
            measure(model, options.precision, *data)


if __name__ == "__main__":
    main()
