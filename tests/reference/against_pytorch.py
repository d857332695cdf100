"""Holds `tercet embed` against sentence-transformers and model2vec, on real functions."""

import sys
import tempfile
from pathlib import Path

import torch
from model2vec import StaticModel
from real_code import library_functions
from sentence_transformers import SentenceTransformer
from static_model import MINILM, write_static_model

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.golden import cosine  # noqa: E402
from support.programs import Server, embed  # noqa: E402

OTHERS = [
    "ibm-granite/granite-embedding-small-english-r2",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
]


def check(label, replies, ids, vectors):
    wrong = sum(reply["token_ids"] != want for reply, want in zip(replies, ids, strict=True))
    least = min(cosine(reply["embedding"], want) for reply, want in zip(replies, vectors, strict=True))
    print(f"{label}: {len(replies)} functions, {wrong} with other token ids, least cosine {least:.9f}")
    return wrong == 0 and least >= (0.999 if "fp16" in label else 0.9999)


def check_model(spec, texts, ids, vectors):
    with Server("--model", spec, "--device=cpu") as server:
        mixed = embed(texts, "--server", server.address)
        alone = [embed([text], "--server", server.address)[0] for text in texts]
    # The simulator takes seconds for each hundred tokens of a large model.
    few = len(texts) if len(texts) > 20 else 3
    simulated = embed(texts[:few], "--local", "--model", spec, "--device=cuda-sim")
    runs = {"in a batch": mixed, "alone": alone, "on the simulator, in fp16": simulated}
    verdicts = [
        check(f"{Path(spec).name} {name}", replies, ids[: len(replies)], vectors[: len(replies)])
        for name, replies in runs.items()
    ]
    return all(verdicts)


def check_transformer(name, texts):
    model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": torch.float32})
    ids = model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]
    return check_model(name, texts, ids, model.encode(texts, batch_size=1))


def main():
    texts = library_functions(300)
    verdicts = [check_transformer(MINILM, texts), *(check_transformer(name, texts[:20]) for name in OTHERS)]
    verdicts.append(check_transformer(OTHERS[0], ["\n\n".join(texts[:16])]))
    with tempfile.TemporaryDirectory(suffix="-static") as folder:
        static = StaticModel.from_pretrained(write_static_model(folder))
        verdicts.append(check_model(folder, texts, static.tokenize(texts), static.encode(texts)))
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
