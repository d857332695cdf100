"""Writes sentence-transformers' scores for a tiny cross-encoder of each kind, and for a real one.

It needs requirements.txt. The tiny models are kept as make_architecture_goldens.py keeps its own.
"""

import json
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from make_architecture_goldens import SIZES, WINDOWED, describe
from make_model_goldens import write
from sentence_transformers import CrossEncoder
from tiny_tokenizers import byte_bpe, unigram
from tokenizers import Tokenizer

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import checkpoints  # noqa: E402

REAL = "cross-encoder/ms-marco-MiniLM-L6-v2"


def bert_tokenizer():
    backend = Tokenizer.from_str(json.dumps(checkpoints.tokenizer_json() | {"truncation": None}))
    names = ["input_ids", "token_type_ids", "attention_mask"]
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[PAD]", model_input_names=names)


def wrapped(make):
    names = ["input_ids", "attention_mask"]
    return lambda: transformers.PreTrainedTokenizerFast(
        tokenizer_object=make(), pad_token="<pad>", model_input_names=names
    )


# The model_type, its settings, its tokenizer, and whether sentence-transformers saves it again.
CASES = {
    "bert": ("bert", {}, bert_tokenizer, False),
    "bert-resaved": ("bert", {}, bert_tokenizer, True),
    "roberta": ("roberta", {"type_vocab_size": 1}, wrapped(byte_bpe), False),
    "xlm-roberta": ("xlm-roberta", {}, wrapped(unigram), False),
    "modernbert": ("modernbert", WINDOWED | {"classifier_pooling": "mean"}, wrapped(byte_bpe), False),
}


def scores(model):
    return [model.predict([(query, text) for text in checkpoints.TEXTS]).tolist() for query in checkpoints.QUERIES]


def tiny(name, model_type, settings, make_tokenizer, resave):
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        config = transformers.AutoConfig.for_model(model_type, **SIZES | settings, num_labels=1)
        transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(first)
        tokenizer = make_tokenizer()
        tokenizer.model_max_length = 100
        tokenizer.save_pretrained(first)
        if resave:
            CrossEncoder(first, activation_fn=torch.nn.Identity()).save(first, create_model_card=False)
        files = {str(path.relative_to(first)): describe(path) for path in sorted(Path(first).rglob("*.*"))}
        checkpoints.write_described(Path(second), files)
        return {"model": name, "files": files, "scores": scores(CrossEncoder(second))}


if __name__ == "__main__":
    rows = [tiny(name, *case) for name, case in CASES.items()]
    write("rerankers.jsonl", [*rows, {"model": REAL, "scores": scores(CrossEncoder(REAL, device="cpu"))}])
