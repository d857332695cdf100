"""Writes tests/testdata/parse.jsonl. Run it with CPython 3.15."""

import json
from pathlib import Path

from cpython import digest, reference
from generate_programs import programs

TESTDATA = Path(__file__).resolve().parents[1] / "testdata"
CORNERS = [
    b"{a: 1, **b}, {a for a in b}\nmatch x:\n case None: pass",
    b"(a).b: int",
    b"(a, b).c: int",
    b"match x:\n case C(1, _=1): pass",
    b"match x:\n case C(_=1, a=2): pass",
    b"from __future__ import nothing",
    b"'doc'\nfrom __future__ import annotations\nfrom __future__ import braces",
    b"x = 1\nfrom __future__ import braces",
    b"(*a or b for a in c)",
    b"(*a or b, c)",
    b"{**a or b for a in c}",
    b"{**a or b}",
    b"with (a, b): pass\nwith (a, b) as c: pass\nwith (a as b, c,): pass",
    b'f"{a:\\N{DIGIT ONE}b}"',
    b'f"{a:{b}{{c}}}"',
    b't"{a = !r:>{w}}" t"{ b #c\n}"',
    b"a\rb\r\n'''c\rd'''",
    b"if x:\n\\\n  y\n \\\n\nz",
    b"x\n   ",
    b"# coding: shift_jis\n'\x93\xfa\x96\x7b\\n~'",
    b"# -*- coding: Windows-1252 -*-\n'\x80'",
    b"# coding: cp1252\n'\x81'",
    b"# coding: euc-kr\n\xc7\xd1 = 1",
    b"# coding: no-such-codec\n",
    b"x\n# coding: latin-1\n'\xe9'",
    "f'{a!ｒ}'; ｘ.ﬁ; e\u0301; \u1100\u1161\u11a8".encode(),
    "Ｎone".encode(),
    "a € b".encode(),
    b"1e16, 1e15, 1e-5, 1e999, 1e16j, 0.0001, 123456789012345678.0, 5e-324, 1e-400",
    b"if a: pass\n" + b"elif a: pass\n" * 300,
    b"-" * 2000 + b"1",
    b"()," * 300,
]


def golden(source):
    answer = reference(source)
    return answer if "error_line" in answer else {key: digest(value) for key, value in answer.items()}


def rows():
    for file in sorted((TESTDATA / "python").glob("*.py")):
        yield {"file": file.name, **golden(file.read_bytes())}
    for source in [*CORNERS, *programs(600, seed=2)]:
        yield {"latin1": source.decode("latin-1"), **golden(source)}


if __name__ == "__main__":
    (TESTDATA / "parse.jsonl").write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows()))
