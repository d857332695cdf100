"""Tiny seeded models, in the layouts that sentence-transformers and model2vec read."""

import json
import string
import struct
import zlib

import numpy as np

SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
LETTERS = string.ascii_letters + string.digits
WORDS = ["def", "return", "self", "for", "in", "if", "import", "value", "##ing", "##er", "é", "中", "ß"]
VOCABULARY = [*SPECIALS, *LETTERS, *string.punctuation, *(f"##{c}" for c in LETTERS), *WORDS]
TEXTS = [
    "def add(a, b):\n    return a + b",
    "",
    "Self.Value = self assert x, myself asserts; __init__ and a__init__b [SEP] [sep]",
    "Café 中文 straße \U0001f600 a\u200bb",
    "for value in values: " * 200,
    "x" * 101 + " y",
    "\U0001f600",
]
# For cross-encoders. The long ones are cut along with a long text, and are shorter and longer than it.
QUERIES = ["add two values", "return self if " * 150, "import value for " * 900]
TEXTS_WITH_SPECIALS = [*TEXTS, "a <pad> b<s>'s </s>  "]
DTYPES = {"uint16": "BF16", "float16": "F16", "float32": "F32", "float64": "F64", "int8": "I8", "int64": "I64"}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def write_safetensors(path, tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in tensors.items():
        span = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": DTYPES[array.dtype.name], "shape": array.shape, "data_offsets": span}
        data += array.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def seeded_tensor(name, dtype, shape):
    values = np.random.RandomState(zlib.crc32(name.encode())).randn(*shape).astype(np.float32)
    values *= 0.25 if len(shape) == 1 else 1 if "embed" in name or "bias" in name else shape[1] ** -0.5
    values += len(shape) == 1 and name.endswith("weight")
    if dtype == "BF16":
        return (values.view(np.uint32) >> 16).astype(np.uint16)
    return values.astype({"F16": np.float16, "F32": np.float32}[dtype])


def write_described(folder, files):
    """`files` holds each JSON file's value, and each safetensors file's types and shapes."""
    for name, content in files.items():
        if name.endswith(".json"):
            write_json(folder / name, content)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_safetensors(folder / name, {key: seeded_tensor(key, *entry) for key, entry in content.items()})
    return folder


def write_around_tokenizer(folder, tokenizer):
    """The least transformer that takes any tokenizer.json."""
    sizes = dict.fromkeys(["hidden_size", "head_dim", "intermediate_size"], 2) | {"max_position_embeddings": 512}
    config = {"model_type": "qwen3", "vocab_size": 260_000, "num_hidden_layers": 1, "num_attention_heads": 1, **sizes}
    parts = [f"self_attn.{x}_proj" for x in "qkvo"] + [f"mlp.{x}_proj" for x in ("gate", "up", "down")]
    parts += ["self_attn.q_norm", "self_attn.k_norm", "input_layernorm", "post_attention_layernorm"]
    shapes = {f"layers.0.{part}": [2] if "norm" in part else [2, 2] for part in parts}
    shapes |= {"norm": [2], "embed_tokens": [260_000, 2]}
    tensors = {f"{name}.weight": ["F32", shape] for name, shape in shapes.items()}
    write_described(folder, {"config.json": config, "model.safetensors": tensors})
    (folder / "tokenizer.json").write_text(tokenizer, encoding="utf-8")
    return folder


def tokenizer_json(lowercase=True, added=()):
    """`added` holds pairs of content and single_word."""
    flags = {"lstrip": False, "rstrip": False}
    tokens = [
        {"id": i, "content": text, "single_word": False, "normalized": False, "special": True, **flags}
        for i, text in enumerate(SPECIALS)
    ]
    tokens += [
        {"id": i, "content": text, "single_word": single, "normalized": True, "special": False, **flags}
        for i, (text, single) in enumerate(added, len(VOCABULARY))
    ]
    steps = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": lowercase}
    return {
        "version": "1.0",
        "truncation": {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": tokens,
        "normalizer": {"type": "BertNormalizer", **steps},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {text: i for i, text in enumerate(VOCABULARY)},
        },
    }


def bert_tensors(width, inner, positions):
    rng = np.random.RandomState(1)
    shapes = {"word": len(VOCABULARY), "position": positions, "token_type": 2}
    tensors = {f"embeddings.{name}_embeddings.weight": rng.randn(rows, width) for name, rows in shapes.items()}
    norms, linears = ["embeddings.LayerNorm"], {}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            linears[f"{layer}.attention.{name}"] = (width, width)
        linears |= {f"{layer}.intermediate.dense": (inner, width), f"{layer}.output.dense": (width, inner)}
    for name, shape in (linears | dict.fromkeys(norms, (width,))).items():
        tensors[f"{name}.weight"] = rng.randn(*shape) * 0.25 + (name in norms)
        tensors[f"{name}.bias"] = rng.randn(shape[0]) * 0.25
    return tensors


def write_modules(folder, *modules):
    listed = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (path, kind) in enumerate(modules)
    ]
    write_json(folder / "modules.json", listed)


def write_bert(
    folder,
    pooling="mean_tokens",
    normalize=True,
    activation="gelu",
    prefix="",
    lowercase=True,
    plain=False,
    overruled=False,
):
    """A `plain` model has only the files of transformers, with vocab.txt for its tokenizer."""
    sizes = {"hidden_size": 24, "intermediate_size": 40, "max_position_embeddings": 80, "vocab_size": len(VOCABULARY)}
    config = {"model_type": "bert", "num_hidden_layers": 2, "num_attention_heads": 3, "hidden_act": activation}
    write_json(folder / "config.json", config | sizes | {"dtype": "float32"})
    write_json(folder / "tokenizer_config.json", {"do_lower_case": lowercase, "model_max_length": int(1e30)})
    dtype = np.float16 if prefix else np.float32
    tensors = {prefix + name: array.astype(dtype) for name, array in bert_tensors(24, 40, 80).items()}
    write_safetensors(folder / "model.safetensors", tensors)
    if plain:
        (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
        return folder
    write_json(folder / "tokenizer.json", tokenizer_json(lowercase or overruled))
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 48, "do_lower_case": False})
    modes = {"pooling_mode_mean_tokens": False, f"pooling_mode_{pooling}": True}
    write_json(folder / "1_Pooling/config.json", {"word_embedding_dimension": 24, **modes})
    write_modules(folder, ("", "Transformer"), ("1_Pooling", "Pooling"), *[("2_Normalize", "Normalize")] * normalize)
    return folder


def write_static(folder, config, dtype="float32", quantized=False, nested=False):
    rng = np.random.RandomState(2)
    added = [("self assert", True), ("__init__", False)]
    count = len(VOCABULARY) + len(added)
    table = (rng.randn(20 if quantized else count, 33) * 30).astype(dtype)
    tensors = {"embedding.weight" if nested else "embeddings": table}
    if quantized:
        tensors |= {"mapping": rng.randint(0, 20, count), "weights": rng.rand(count)}
    inner = folder / "0_StaticEmbedding" if nested else folder
    write_json(folder / ("config_sentence_transformers.json" if nested else "config.json"), config)
    tokenizer = tokenizer_json(added=added) | {"post_processor": None, "truncation": None}
    tokenizer["model"]["vocab"] |= {text: i for i, (text, _) in enumerate(added, len(VOCABULARY))}
    write_json(inner / "tokenizer.json", tokenizer)
    write_safetensors(inner / "model.safetensors", tensors)
    return folder


BERT_MODELS = {
    "bert-mean": {},
    "bert-cls-cased": {"pooling": "cls_token", "normalize": False, "lowercase": False},
    "bert-max-relu": {"pooling": "max_tokens", "activation": "relu"},
    "bert-last-tanh": {"pooling": "lasttoken", "activation": "gelu_new"},
    "bert-sqrt-half": {"pooling": "mean_sqrt_len_tokens", "normalize": False, "prefix": "bert."},
    "bert-plain": {"plain": True},
    "bert-config-outranks-tokenizer": {"lowercase": False, "overruled": True},
}
STATIC_MODELS = {
    "static": {"config": {"normalize": True}},
    "static-short": {"config": {"normalize": False, "max_length": 12}},
    "static-unlimited-int8": {"config": {"normalize": True, "max_length": None}, "dtype": "int8"},
    "static-quantized": {"config": {"normalize": True}, "quantized": True},
    "static-nested": {"config": {}, "nested": True},
}


def write_model(name, folder):
    return (
        write_bert(folder, **BERT_MODELS[name]) if name in BERT_MODELS else write_static(folder, **STATIC_MODELS[name])
    )
