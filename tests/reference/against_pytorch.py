"""Holds `tercet embed` against sentence-transformers and model2vec, on real functions."""

import sys
import tempfile
from pathlib import Path

from model2vec import StaticModel
from model2vec.distill import distill
from real_code import library_functions
from sentence_transformers import SentenceTransformer

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.golden import cosine  # noqa: E402
from support.programs import Server, embed  # noqa: E402

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def check(label, replies, ids, vectors):
    wrong = sum(reply["token_ids"] != want for reply, want in zip(replies, ids, strict=True))
    least = min(cosine(reply["embedding"], want) for reply, want in zip(replies, vectors, strict=True))
    print(f"{label}: {len(replies)} functions, {wrong} with other token ids, least cosine {least:.9f}")
    return wrong == 0 and least >= 0.9999


def check_model(spec, texts, ids, vectors):
    with Server("--model", spec, "--device=cpu") as server:
        mixed = embed(texts, "--server", server.address)
        alone = [embed([text], "--server", server.address)[0] for text in texts]
    simulated = embed(texts, "--local", "--model", spec, "--device=cuda-sim")
    runs = {"in a batch": mixed, "alone": alone, "on the simulator, in fp16": simulated}
    verdicts = [check(f"{Path(spec).name} {name}", replies, ids, vectors) for name, replies in runs.items()]
    return all(verdicts)


def check_every_character(folder, tokenizer):
    chars = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
    texts = [" ".join(f"a{char}b" for char in chars[at : at + 16]) for at in range(0, len(chars), 16)]
    wanted = [[i for i in e.ids if i != tokenizer.model.token_to_id("[UNK]")] for e in tokenizer.encode_batch(texts)]
    replies = embed(texts, "--local", "--model", folder, "--device=cpu")
    wrong = [text for text, reply, want in zip(texts, replies, wanted, strict=True) if reply["token_ids"] != want]
    print(f"every character: {len(wrong)} groups with other token ids", [hex(ord(text[1])) for text in wrong[:40]])
    return not wrong


def main():
    texts = library_functions(300)
    minilm = SentenceTransformer(MINILM, device="cpu")
    ids = minilm.tokenizer(texts, truncation=True, max_length=minilm.max_seq_length)["input_ids"]
    good = check_model(MINILM, texts, ids, minilm.encode(texts))
    with tempfile.TemporaryDirectory(suffix="-distilled") as folder:
        distill(MINILM, pca_dims=32, vocabulary=["self assert", "__init__"]).save_pretrained(folder)
        static = StaticModel.from_pretrained(folder)
        good &= check_model(folder, texts, static.tokenize(texts), static.encode(texts))
        good &= check_every_character(folder, static.tokenizer)
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
