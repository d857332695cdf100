"""Writes the fuzzer's first corpus into a folder, and its dictionary beside that."""

import json
import keyword
import sys
import token
from pathlib import Path

TESTDATA = Path(__file__).resolve().parents[1] / "testdata"
WORDS = [*keyword.kwlist, *keyword.softkwlist, *token.EXACT_TOKEN_TYPES, '"""', "'''", "f'{", 't"', "rb'", "\\N{"]
WORDS += [
    "\n    ",
    "\\\n",
    "type ",
    "lazy ",
    "print ",
    "__all__",
    "__init__(self):",
    "@overload\n",
    ".setter",
    "# coding:",
]


def rows(name):
    return map(json.loads, (TESTDATA / name).read_text().splitlines())


seeds = [path.read_bytes() + b"\0" for path in (TESTDATA / "python").glob("*.py")]
seeds += [row["latin1"].encode("latin-1") + b"\xf0" for row in rows("parse.jsonl") if "latin1" in row]
seeds += [row["source"].encode() + b"\0" for row in rows("versions.jsonl")]
seeds.append(json.dumps({"cells": [{"cell_type": "code", "source": ["%%time\n", "x = !ls"]}]}).encode() + b"\1")
folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for i, seed in enumerate(seeds):
    (folder / f"seed{i}").write_bytes(seed)
folder.with_suffix(".dict").write_text(
    "".join('"' + "".join(f"\\x{ord(c):02x}" for c in word) + '"\n' for word in WORDS)
)
