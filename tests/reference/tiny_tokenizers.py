"""Small tokenizers of each kind, trained by Hugging Face's library on this project's own tests."""

import json
from pathlib import Path

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def trained(model, trainer, normalizer, pre_tokenizer, **settings):
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    files = [str(path) for path in sorted(Path(__file__).parents[1].glob("e2e/*.py"))]
    tokenizer.train(files, trainer(special_tokens=SPECIALS, show_progress=False, **settings))
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def word_piece():
    steps = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer = trained(models.WordPiece(unk_token="<unk>"), trainers.WordPieceTrainer, *steps, vocab_size=240)
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def byte_bpe():
    steps = None, pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    return trained(models.BPE(), trainers.BpeTrainer, *steps, vocab_size=360, initial_alphabet=alphabet)


def unigram():
    """It has entries for the bytes of Latin letters and of CJK, which byte_fallback can use."""
    steps = None, pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer = trained(models.Unigram(), trainers.UnigramTrainer, *steps, vocab_size=220, unk_token="<unk>")
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    settings = json.loads(tokenizer.to_str())
    settings["model"]["vocab"] += [[f"<0x{byte:02X}>", -9.0] for byte in [*range(0x80, 0xC4), 0xE4]]
    return Tokenizer.from_str(json.dumps(settings))


def split_then_bytes(pattern):
    split = pre_tokenizers.Split(Regex(pattern), "isolated")
    return pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
