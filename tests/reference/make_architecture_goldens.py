"""Writes the golden files of the transformer architectures. It needs requirements.txt.

transformers and sentence-transformers write a tiny model of each. Its files are kept, but for the tensors' values,
which support/checkpoints.py draws from their names. The vectors are sentence-transformers', from that folder.
"""

import json
import struct
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from make_model_goldens import HARD_TEXTS, ids_of, write
from real_code import functions_in
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer
from tiny_tokenizers import QWEN_PATTERN, byte_bpe, split_then_bytes, unigram, word_piece
from tokenizers import normalizers, processors

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import checkpoints, golden  # noqa: E402
from support.programs import ROOT  # noqa: E402

SIZES = {"hidden_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2, "intermediate_size": 72}
SIZES |= {"vocab_size": 368, "max_position_embeddings": 202, "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
PROMPTS = {"prompts": {"query": "find: ", "document": "", "code": "def"}}
WINDOWED = {"num_hidden_layers": 4, "local_attention": 16, "cls_token_id": 0, "sep_token_id": 2}
BIASES = {"attention_bias": True, "mlp_bias": True, "norm_bias": True}


def qwen_tokenizer():
    tokenizer = byte_bpe()
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFC(), split_then_bytes(QWEN_PATTERN)
    ending = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)])
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(trim_offsets=False), ending])
    return tokenizer


def heads():
    return [Dense(64, 80), Dense(80, 20, bias=False, activation_function=torch.nn.Identity()), Normalize()]


# The model_type, its settings, its tokenizer, and what sentence-transformers adds.
CASES = {
    "roberta": ("roberta", {"type_vocab_size": 1}, byte_bpe, {"after": heads}),
    "xlm-roberta": ("xlm-roberta", {}, unigram, {"pooling": "cls", "dtype": torch.float16, "truncate_dim": 48}),
    "mpnet": ("mpnet", {}, word_piece, {"include_prompt": False, "default_prompt_name": "code"}),
    "modernbert": ("modernbert", WINDOWED, byte_bpe, {"pooling": "cls", "dtype": torch.bfloat16}),
    "modernbert-biased": ("modernbert", WINDOWED | BIASES | {"num_attention_heads": 4}, byte_bpe, {}),
    "nomic_bert": ("nomic_bert", {}, word_piece, {"pooling": "cls", "after": heads}),
    "qwen3": (
        "qwen3",
        {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 32, "rope_theta": 1e6},
        qwen_tokenizer,
        {"pooling": "lasttoken", "dtype": torch.bfloat16, "shard": "60KB", "after": lambda: [Normalize()]},
    ),
}


def save(folder, model_type, settings, tokenizer, options):
    config = transformers.AutoConfig.for_model(model_type, **SIZES | settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>")
    wrapped.save_pretrained(folder)
    encoder = Transformer(str(folder), max_seq_length=200)
    pooling = Pooling(64, options.get("pooling", "mean"), options.get("include_prompt", True))
    extras = {key: options[key] for key in ("default_prompt_name", "truncate_dim") if key in options}
    model = SentenceTransformer(modules=[encoder, pooling, *options.get("after", list)()], **PROMPTS, **extras)
    model.save(str(folder), create_model_card=False)
    (folder / "model.safetensors").unlink()
    stored = encoder.auto_model.to(options.get("dtype", torch.float32))
    stored.save_pretrained(folder, max_shard_size=options.get("shard", "1GB"))


def describe(path):
    if path.suffix == ".json":
        return json.loads(path.read_text())
    data = path.read_bytes()
    header = json.loads(data[8 : 8 + struct.unpack("<Q", data[:8])[0]])
    return {name: [entry["dtype"], entry["shape"]] for name, entry in header.items() if name != "__metadata__"}


def tiny(name, model_type, settings, make_tokenizer, options):
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        save(Path(first), model_type, settings, make_tokenizer(), options)
        paths = sorted(path for path in Path(first).rglob("*.*"))
        files = {str(path.relative_to(first)): describe(path) for path in paths}
        checkpoints.write_described(Path(second), files)
        model = SentenceTransformer(second, model_kwargs={"dtype": torch.float32})
    row = {"model": name, "files": files}
    for key, encode in {"vectors": model.encode, "queries": model.encode_query}.items():
        row[key] = [golden.pack(encode(text), "<f4") for text in checkpoints.TEXTS_WITH_SPECIALS]
    return row


def real(name):
    model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": torch.float32})
    functions = list(functions_in([ROOT / "scripts/clang_tidy.py", ROOT / "tests/support/programs.py"]))
    for text in [*HARD_TEXTS[:7], *functions[:5], "\n\n".join(functions[:8])]:
        yield {
            "model": name,
            "text": text,
            "ids": ids_of(model, text),
            "vector": golden.pack(model.encode(text), "<f2"),
        }


if __name__ == "__main__":
    write("architectures.jsonl", (tiny(name, *case) for name, case in CASES.items()))
    names = ["ibm-granite/granite-embedding-small-english-r2", "sentence-transformers/all-mpnet-base-v2"]
    write("hub_models.jsonl", (row for name in names for row in real(name)))
