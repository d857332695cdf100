"""Holds `tercet tokenize` against Hugging Face's tokenizers: real tokenizer.json files, and each step by itself."""

import argparse
import json
import random
import string
import sys
import tempfile
import unicodedata
from pathlib import Path

from huggingface_hub import hf_hub_download
from real_code import library_functions, package_functions
from tiny_tokenizers import QWEN_PATTERN, byte_bpe, split_then_bytes, unigram, word_piece
from tokenizers import AddedToken, Regex, Tokenizer, processors
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.checkpoints import write_around_tokenizer  # noqa: E402
from support.programs import tokenize  # noqa: E402

ON_THE_HUB = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
    "ibm-granite/granite-embedding-small-english-r2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
]
# In these the library gives each byte of an unknown run the whole run, and trims a space that it added itself.
COARSER = ["byte fallback", "a space first"]
PIECES = [
    *"ab|z|AZ|0|19|123456|_|-|==|===|.|(|)|'|'s|'S|'ll|'RE|'ve|'ſ|''|don't|x'|self.|__init__|▁|▁▁|##|Ġ".split("|"),  # noqa: SIM905
    *"éÉñİıßẞΣςǅﬁ™½²Ⅷ٣ªｆ中文ひが한국ำ«¿—…€😀🇩𝐀𠀀",
    *["\U00011de0", "\U00016ff4", "ｶﾞ", "क्षि", "🇩🇪"],
    *["e\u0301", "\u0301", "\u0323\u0301", "\u0301\u0323", "\u1112\u1161\u11ab", "\u0600", "\u212b", "\u0344"],
    *["👩\u200d💻", "\ufe0f", "\u200b", "\u200d", "\ufeff", "\ufffd", "\u00ad", "\ue000", "\U0010ffff"],
    *[" ", " ", " ", "  ", "    ", "\n", "\n\n", "\r\n", "\r", "\t", "\n        ", " " * 30],
    *"\x00\x04\x0b\x0c\x1c\x7f\x85\xa0\u2028\u2003\u3000",
]


def hard_texts(tokenizer):
    added = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    added = added[:6] + added[-3:]
    pieces = PIECES + added + [token[:-1] for token in added]
    plain = [piece for piece in pieces if piece.isascii() and piece.strip("\x00\x04\x1c\x7f")]
    rng = random.Random(0)
    texts = ["", *pieces]
    texts += ["".join(rng.choices(among, k=rng.randint(1, 60))) for among in (pieces, plain) for _ in range(1500)]
    texts += [piece * count for piece in [*"a =-\n0é中😀\u0301▁", "ab", "a ", "🇩"] for count in (63, 64, 101, 9001)]
    return texts + ["".join(rng.choices(letters, k=20_000)) for letters in ("ab", "=-", "etaoin", " \n")]


def every_character():
    chars = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
    return ["".join(f"a{c}b {c}'s 1{c} " for c in chars[at : at + 16]) for at in range(0, len(chars), 16)]


def changed(tokenizer, added=(), model=None, **steps):
    settings = json.loads(tokenizer.to_str())
    settings["model"] |= model or {}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    for name, step in steps.items():
        setattr(tokenizer, name, step)
    tokenizer.add_tokens(list(added))
    return Tokenizer.from_str(tokenizer.to_str())


def single_steps(real_bpe):
    pieces, bpe, grams = word_piece(), byte_bpe(), unigram()
    normalizers = [n.NFC(), n.NFD(), n.NFKC(), n.NFKD(), n.Lowercase(), n.StripAccents(), n.Strip()]
    normalizers += [n.Prepend("▁"), n.Replace("ab", "é"), n.Replace(Regex(" {2,}"), " "), n.BertNormalizer()]
    for step in [*normalizers, n.Replace(Regex(r"\s+"), " ")]:
        yield str(step), changed(bpe, normalizer=step)
    splits = [p.Whitespace(), p.WhitespaceSplit(), p.Punctuation(), p.Digits(), p.Digits(True), p.BertPreTokenizer()]
    for step in splits:
        yield str(step), changed(pieces, normalizer=None, pre_tokenizer=step)
    for step in [p.Metaspace(), p.Metaspace(prepend_scheme="first"), p.Metaspace(prepend_scheme="never", split=False)]:
        yield str(step), changed(grams, normalizer=None, pre_tokenizer=step)
    spaced = [n.Replace(mark, f" {mark} ") for mark in string.punctuation]
    distilled = n.Sequence([n.Lowercase(), *spaced, n.Replace(Regex(r"\s+"), " "), n.Strip()])
    yield "as model2vec 0.7 writes it", changed(grams, normalizer=distilled, pre_tokenizer=p.Metaspace(split=False))
    yield "byte fallback", changed(grams, normalizer=None, model={"byte_fallback": True})
    yield "Qwen's pattern", changed(real_bpe, pre_tokenizer=split_then_bytes(QWEN_PATTERN))
    llama = split_then_bytes(QWEN_PATTERN.replace(r"|\p{N}|", r"|\p{N}{1,3}|"))
    yield "Llama's pattern", changed(real_bpe, pre_tokenizer=llama, model={"ignore_merges": True})
    yield "no pattern", changed(real_bpe, pre_tokenizer=p.ByteLevel(False, use_regex=False))
    yield "a space first", changed(bpe, pre_tokenizer=p.ByteLevel(True), post_processor=processors.ByteLevel())
    added = [AddedToken("ab", single_word=True), AddedToken("==", lstrip=True), AddedToken("É", rstrip=True)]
    yield "added tokens", changed(bpe, [*added, AddedToken("=", normalized=False)], normalizer=n.Lowercase())


def in_bytes(text, offsets):
    if text.isascii():
        return [list(pair) for pair in offsets]
    at = [0]
    for char in text:
        at.append(at[-1] + len(char.encode()))
    return [[at[begin], at[end]] for begin, end in offsets]


def offsets_are_defined(text):
    """Where characters vanish or merge, the library's own offsets drift."""
    return not any(unicodedata.category(c)[0] in "CM" and c not in "\n\t" or c in "ｶำ\u1112\ufffd" for c in text)


def check(name, tokenizer, texts):
    with tempfile.TemporaryDirectory() as folder:
        write_around_tokenizer(Path(folder), tokenizer.to_str())
        replies = tokenize(texts, "--local", "--device=cpu", "--model", folder)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    wrong = {"ids": [], "offsets": []}
    for text, reply, want in zip(texts, replies, tokenizer.encode_batch(texts), strict=True):
        if reply["token_ids"] != want.ids:
            wrong["ids"].append(text)
        elif reply["offsets"] != in_bytes(text, want.offsets) and offsets_are_defined(text) and name not in COARSER:
            wrong["offsets"].append(text)
    shortest = [ascii(text[:80]) for texts in wrong.values() for text in sorted(texts, key=len)[:3]]
    counts = f"{len(wrong['ids'])} with other ids, {len(wrong['offsets'])} with other offsets"
    print(f"{name}: {len(texts)} texts, {counts}", *shortest, flush=True)
    return not shortest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="20,000 functions, and every character")
    options = parser.parse_args()
    functions = package_functions(20_000) if options.full else library_functions(1000)
    real = {name: Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")) for name in ON_THE_HUB}
    characters = every_character() if options.full else []
    good = [check(name, one, hard_texts(one) + functions + characters) for name, one in real.items()]
    good += [check(name, one, hard_texts(one) + functions[:200]) for name, one in single_steps(real[ON_THE_HUB[4]])]
    return int(not all(good))


if __name__ == "__main__":
    sys.exit(main())
