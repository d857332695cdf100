"""Writes a fuzzer's first corpus into a folder, and its dictionary beside that: write_seeds.py TARGET FOLDER"""

import io
import json
import keyword
import sys
import token
from pathlib import Path

import numpy as np

TESTDATA = Path(__file__).resolve().parents[1] / "testdata"
PYTHON_WORDS = [
    *keyword.kwlist,
    *keyword.softkwlist,
    *token.EXACT_TOKEN_TYPES,
    '"""',
    "'''",
    "f'{",
    't"',
    "rb'",
    "\\N{",
]
PYTHON_WORDS += ["\n    ", "\\\n", "type ", "lazy ", "print ", "__all__", "__init__(self):", "@overload\n", ".setter"]
ARRAYS = [np.arange(60.0).reshape(3, 4, 5).T, np.array(1, ">i2"), np.zeros((0, 3), "?"), np.ones((9, 9), "f2")]


def rows(name):
    return map(json.loads, (TESTDATA / name).read_text().splitlines())


def saved(save, *arrays):
    save(file := io.BytesIO(), *arrays)
    return file.getvalue()


def parse():
    seeds = [path.read_bytes() + b"\0" for path in (TESTDATA / "python").glob("*.py")]
    seeds += [row["latin1"].encode("latin-1") + b"\xf0" for row in rows("parse.jsonl") if "latin1" in row]
    seeds += [row["source"].encode() + b"\0" for row in rows("versions.jsonl")]
    seeds.append(json.dumps({"cells": [{"cell_type": "code", "source": ["%%time\n", "x = !ls"]}]}).encode() + b"\1")
    return seeds, [*PYTHON_WORDS, "# coding:"]


def inputs():
    parts = (TESTDATA / "every_type.py").read_text().split("\n\n\n")
    seeds = [part + "\ndef f(a: Tree, b: Color, c: Point, d: Movie, e: Json, f: Pair[int]): 1" for part in parts]
    seeds += [*parts, "type A[T] = list[A[T]] | T\ndef f[U: int](x: A[U] = [1]): 1"]
    words = "Annotated[ Literal[ Optional[ Union[ set[ dict[ tuple[ list[ NDArray[ float32 int str bytes float Any"
    words += " Ge( Lt( Len( MultipleOf( range( IsFinite Enum( TypedDict( NamedTuple( TypeVar( 1e308 inf ... ' |"
    return [seed.encode() for seed in seeds], words.split()


def json_lines():
    text = '{"a": [1, 2.5e3, NaN, null], "b": {"$set": [[1], "\\ud83d"]}}\n{"b": {"$map": [[1, {"$bytes": "AA=="}]]}}'
    words = ['{"$set":[', '{"$map":[[', '{"$bytes":"', "-Infinity", "\\u", "true", "1" * 25]
    return [text.encode(), text.encode("utf-16"), b'$.a[*]["b"]\n{"a": [{"b": 1.5}]}'], words


def csv():
    texts = [
        'a,b\n1,"x ""y"""\n',
        "\ufeffTitle;;\r\n\r\nn;m;n\r\n1,5;1.234,5;-inf\r\n",
        "sep=|\nx|y\n1e3|TRUE",
        "x\n1,5\n",
    ]
    return [text.encode() for text in texts], ["sep=", "\r\n", "\t", '""', ",000", "nan", "\xc2\xa0"]


def npy():
    return [saved(np.save, array) for array in ARRAYS], ["True", "False", "'>f8'", "'|O'", "9" * 18, ", 0", ", 1"]


def npz():
    return [saved(save, *ARRAYS[i : i + 2]) for save in (np.savez, np.savez_compressed) for i in (0, 2)], [".pkl"]


def safetensors():
    header = json.dumps({"__metadata__": {}, "w": {"dtype": "BF16", "shape": [2, 3], "data_offsets": [0, 12]}})
    return [len(header).to_bytes(8, "little") + header.encode() + bytes(12)], ["F64", "BOOL", "F8_E4M3", "9" * 18]


TARGETS = {"parse": parse, "inputs": inputs, "jsonl": json_lines, "csv": csv, "npy": npy, "npz": npz}
seeds, words = (TARGETS | {"safetensors": safetensors})[sys.argv[1]]()
folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for i, seed in enumerate(seeds):
    (folder / f"seed{i}").write_bytes(seed)
folder.with_suffix(".dict").write_text(
    "".join('"' + "".join(f"\\x{ord(c):02x}" for c in word) + '"\n' for word in words)
)
