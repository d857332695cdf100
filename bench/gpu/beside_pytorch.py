"""Times PyTorch on the work that gpu_bench has measured, and checks Tercet's vectors against it.

    beside_pytorch.py FIGURES.jsonl WORK_FOLDER [--simulate]

PyTorch gets token ids that are already padded and on the GPU, sorted by length, at the best of several
batch sizes, in fp16. Its search is an fp16 product and `topk`, which is not exact. Its k-means starts
from the first points, with no seeding. With --simulate it runs on the CPU.
"""

import json
import re
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

try:
    import torch
    from transformers import AutoModel, AutoModelForSequenceClassification
except ImportError as error:
    print(f"Skipped: {error}")
    sys.exit(77)

FIGURES, FOLDER = map(Path, sys.argv[1:3])
SIMULATED = "--simulate" in sys.argv
DEVICE, HALF = ("cpu", torch.float32) if SIMULATED else ("cuda", torch.float16)
DIMENSIONS = 384
LEAST_COSINE = 0.9999
LEAST_AGREEMENT = 0.98


def record(kind: str, work: str, **fields: object) -> None:
    line = json.dumps({**fields, "kind": kind, "work": work})
    print(line, flush=True)
    with FIGURES.open("a") as file:
        print(line, file=file)


def median_seconds(work: Callable[[], object], runs: int) -> float:
    """`work` ends by copying its result to the host, which waits for the GPU."""
    times = []
    for _ in range(2 if SIMULATED else runs + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def padded(inputs: list[list[int]], size: int) -> list[tuple[torch.Tensor, torch.Tensor | None]]:
    """Each batch's ids, and its mask if it has padding."""
    batches = []
    for first in range(0, len(inputs), size):
        rows = [torch.tensor(ids) for ids in inputs[first : first + size]]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(DEVICE)
        batches.append((ids, None if ids.all() else ids != 0))
    return batches


def embed(model: Any, batches: list[tuple[torch.Tensor, torch.Tensor | None]]) -> torch.Tensor:
    if hasattr(model, "classifier"):
        return torch.cat([model(input_ids=ids, attention_mask=mask).logits for ids, mask in batches]).float().cpu()
    sums = []
    for ids, mask in batches:
        states = model(input_ids=ids, attention_mask=mask).last_hidden_state
        sums.append((states if mask is None else states * mask[..., None]).sum(1, dtype=torch.float32))
    return torch.nn.functional.normalize(torch.cat(sums)).cpu()


def measure_model(folder: Path) -> bool:
    """Returns whether Tercet's vectors are right."""
    reranks = "reranker" in folder.name
    kind = AutoModelForSequenceClassification if reranks else AutoModel
    exact, half = (kind.from_pretrained(folder, dtype=dtype).to(DEVICE) for dtype in (torch.float32, HALF))
    right = True
    for file in sorted(folder.glob("*.inputs")):
        shared = json.loads(file.read_text())
        work, inputs = shared["work"], shared["inputs"]
        ours = torch.frombuffer(bytearray(file.with_suffix(".vectors").read_bytes()), dtype=torch.float32)
        theirs = embed(exact, padded(inputs[-128:], 32))
        ours = ours.view(len(inputs), -1)[-128:]
        if reranks:
            check, value, least = "1 less the largest difference from", 1 - (ours - theirs).abs().max(), LEAST_AGREEMENT
        else:
            check, value, least = "least cosine to", torch.cosine_similarity(ours, theirs).min(), LEAST_COSINE
        record("checks", work, check=f"{check} transformers in fp32", value=float(value), least=least)
        right &= float(value) >= least
        inputs.sort(key=len)
        sizes, runs = ((64, 256, 1024), 1) if len(inputs) > 1 else ((1,), 21)
        seconds = min(median_seconds(partial(embed, half, padded(inputs, size)), runs) for size in sizes)
        record("times", work, side="pytorch", seconds=seconds, count=len(inputs), unit=shared["unit"])
    return right


def measure_search(work: str, count: int, at_once: int) -> None:
    corpus = torch.randn(count, DIMENSIONS, device=DEVICE, dtype=HALF)
    queries = torch.randn(at_once, DIMENSIONS, dtype=HALF)
    seconds = median_seconds(lambda: (queries.to(DEVICE) @ corpus.T).topk(10).indices.cpu(), 21)
    record("times", work, side="pytorch", seconds=seconds, count=at_once, unit="queries")


def lloyd(on_host: torch.Tensor, k: int, rounds: int) -> torch.Tensor:
    points = on_host.to(DEVICE)
    centroids = points[:k].clone()
    for done in range(rounds + 1):
        labels = torch.addmm(-centroids.square().sum(1) / 2, points, centroids.T).argmax(1)
        if done < rounds:
            sizes = torch.bincount(labels, minlength=k).clamp(min=1)
            centroids = torch.zeros_like(centroids).index_add_(0, labels, points) / sizes[:, None]
    return labels.cpu()


def measure_vectors(line: dict[str, Any]) -> bool:
    work = line["work"]
    if line.get("side") == "gpu" and (search := re.match(r"Top 10 of (\d+)", work)):
        measure_search(work, int(search[1]), int(line["count"]))
    elif line["kind"] == "shapes":
        run = partial(lloyd, torch.randn(line["points"], DIMENSIONS), line["k"], line["rounds"])
        record("times", work, side="pytorch", seconds=median_seconds(run, 1), count=1, unit="runs")
    return True


def main() -> int:
    if not SIMULATED and not torch.cuda.is_available():
        print("Skipped: this PyTorch cannot use a GPU.")
        return 77
    # ModernBERT is first, since the step may run out of time and that figure matters most.
    parts = [partial(measure_model, file.parent) for file in sorted(FOLDER.glob("*/0.inputs"), reverse=True)]
    parts += [partial(measure_vectors, json.loads(line)) for line in FIGURES.read_text().splitlines()]
    failed = False
    for part in parts:
        try:
            failed |= not part()
        except Exception:
            traceback.print_exc()
            failed = True
    return int(failed)


if __name__ == "__main__":
    with torch.inference_mode():
        sys.exit(main())
