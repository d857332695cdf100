"""Times Tercet beside sentence-transformers in bf16 (or fp16), on one GPU and in one run.

It needs no network: both load a seeded model of MiniLM's shape, and embed this Python's own library.
"""

import ast
import json
import os
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

try:
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel
except ImportError as error:
    print(f"Skipped: {error}")
    sys.exit(77)

SIMULATED = sys.argv[1] == "cuda-sim"
ROUNDS = 1 if SIMULATED else 5
if not SIMULATED and not torch.cuda.is_available():
    print("Skipped: this PyTorch cannot use a GPU.")
    sys.exit(77)
BF16 = SIMULATED or torch.cuda.get_device_capability() >= (8, 0)
PRECISION, DTYPE = ("bf16", torch.bfloat16) if BF16 else ("fp16", torch.float16)


def library_functions():
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        lines = file.read_text(encoding="utf-8").split("\n")
        nodes = (node for node in ast.walk(ast.parse("\n".join(lines))) if isinstance(node, ast.FunctionDef))
        yield from ("\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in nodes)


def write_model(folder, texts):
    words = Counter(word for text in texts for word in re.findall(r"[a-z0-9]{2,}", text.lower()))
    letters = [chr(code) for code in range(33, 127)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    (folder / "vocab.txt").write_text("\n".join([*vocabulary, *(word for word, _ in words.most_common(30000))]))
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 256}')
    torch.manual_seed(0)
    config = BertConfig(hidden_size=384, num_hidden_layers=6, num_attention_heads=12, intermediate_size=1536)
    BertModel(config).save_pretrained(folder)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(folder, texts, address):
    peer = SentenceTransformer(str(folder), device="cpu" if SIMULATED else "cuda").to(DTYPE)
    records = "\n".join(json.dumps({"text": text}) for text in texts).encode()

    def ours(*options):
        command = ["tercet", "embed", "-", "--server", address, *options]
        return subprocess.run(command, input=records, stdout=subprocess.PIPE, check=True).stdout

    def theirs(size):
        return peer.encode(texts, batch_size=size, convert_to_tensor=True, show_progress_bar=False).float().cpu()

    replies = [json.loads(line) for line in ours("--json").splitlines()]
    least = torch.cosine_similarity(torch.tensor([reply["embedding"] for reply in replies]), theirs(256)).min()
    print(f"{len(texts)} functions; least cosine to sentence-transformers {least:.5f}")
    assert least > 0.995 and all(reply["execution"]["device"].startswith("cuda:") for reply in replies)
    size = min((64, 256, 1024), key=lambda size: seconds(lambda: theirs(size)))
    times = [(seconds(ours), seconds(lambda: theirs(size))) for _ in range(ROUNDS)]
    if SIMULATED:
        return print("Both sides ran. No figure is given, since the GPU is simulated.")
    mine, other = (statistics.median(side) for side in zip(*times, strict=True))
    tokens = sum(reply["token_count"] for reply in replies)
    print(f"Tercet {tokens / mine:,.0f} tokens/s; sentence-transformers {tokens / other:,.0f} (batches of {size})")
    return print(f"Ratio {other / mine:.2f} in {PRECISION} on {torch.cuda.get_device_name()}; the H100 target is 1.5")


def main():
    texts = list(library_functions())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_model(folder, texts)
        address = f"unix:{folder}/socket"
        command = ["tercetd", "--listen", address, "--metrics-listen=off", "--model", folder, "--precision", PRECISION]
        one_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=one_gpu) as server:
            try:
                assert server.stdout.readline(), "the server did not start"
                race(folder, texts[:6] if SIMULATED else texts * 3, address)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
