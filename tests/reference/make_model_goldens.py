"""Writes the golden files of embedding and of the torch preset. It needs requirements.txt."""

import json
import sys
import tempfile
from pathlib import Path

import torch
from model2vec import StaticModel
from real_code import functions_in
from sentence_transformers import SentenceTransformer

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import checkpoints, golden  # noqa: E402
from support.programs import ROOT, TESTDATA  # noqa: E402

HARD_TEXTS = [
    "",
    " \t\n",
    "naïve Café İstanbul ΣΊΣΥΦΟΣ ǅ ß",
    "数据解析 한국어 ひらがな ｆｕｌｌ",
    "emoji \U0001f600\U0001f3f3\ufe0f\u200d\U0001f308 and \u00a0\u2028\u3000 spaces",
    "a\x00b\x07c\u200bd\ufffde\x0bf\x85g",
    "[CLS] x[SEP]y [mask] [MASK]",
    "a" * 100 + " " + "a" * 101,
    "e\u0323\u0301 \u0301x «quoted» ¿qué? — … €5 ^_^",
    "word " * 254,
    "word " * 255,
]


def write(name, rows):
    (TESTDATA / name).write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def ids_of(model, text):
    return model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"]


def minilm():
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    own = sorted([*ROOT.glob("scripts/*.py"), *ROOT.glob("tests/support/*.py")])
    for text in [*HARD_TEXTS, *functions_in(own)]:
        ids = ids_of(model, text)
        truncated = len(model.tokenizer(text)["input_ids"]) > len(ids)
        yield {"text": text, "ids": ids, "truncated": truncated, "vector": golden.pack(model.encode(text), "<f2")}


def tiny_models():
    for name in checkpoints.BERT_MODELS | checkpoints.STATIC_MODELS:
        with tempfile.TemporaryDirectory() as folder:
            checkpoints.write_model(name, Path(folder))
            load = SentenceTransformer if name in checkpoints.BERT_MODELS else StaticModel.from_pretrained
            vectors = load(folder).encode(checkpoints.TEXTS)
        yield {"model": name, "vectors": [golden.pack(vector, "<f4") for vector in vectors]}


def torch_verdicts():
    for name, rtol in {"float16": 1e-3, "bfloat16": 1.6e-2, "float32": 1.3e-6, "float64": 1e-7}.items():
        pairs = golden.boundary_pairs(rtol, 1e-7 if name == "float64" else 1e-5)
        expected, actual = (torch.tensor(side).to(getattr(torch, name)) for side in pairs)
        verdicts = ""
        for e, a in zip(expected, actual, strict=True):
            try:
                torch.testing.assert_close(a, e)
                verdicts += "="
            except AssertionError:
                verdicts += "!"
        sides = [golden.pack(side.view(torch.uint8).numpy(), "u1") for side in (expected, actual)]
        yield {"dtype": name, "expected": sides[0], "actual": sides[1], "verdicts": verdicts}


if __name__ == "__main__":
    write("minilm.jsonl", minilm())
    write("tiny_models.jsonl", tiny_models())
    write("torch_preset.jsonl", torch_verdicts())
