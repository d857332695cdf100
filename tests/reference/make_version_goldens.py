"""Writes tests/testdata/versions.jsonl: the oldest CPython that parses each source.

Its arguments are the interpreters of 3.8 to 3.15, in order.
"""

import json
import subprocess
import sys
from pathlib import Path

SOURCES = r'''
@a.b.c(1)(2)⏎def f(): pass
@a.b.c(x[0])⏎def f(): pass
@a[0].b⏎class C: pass
@(a)⏎def f(): pass
@(a.b)(1)⏎def f(): pass
if x:⏎  @a⏎  def f(): pass⏎@b⏎def g(): pass
with (a as b, c as d): pass
with (a as b): pass
with (a, b): pass
with (a) as b, (c) as d: pass
with (a, b) as c: pass
async def f():⏎  async with (a as b,): pass
{x := 1, 2}
{(x := 1), 2}
{x := 1 for y in z}
{a for y in (x := z)}
[x := 1, 2]
f(x := 1 for y in z)
a[x := 1]
a[(x := 1)]
a[1, x := 1]
a[(1, x := 1)]
for x in *a, *b: pass
for x in (*a, *b): pass
for x in (a), *(b): pass
x += *a, b
x: tuple = *a, b
def f(): return *a, b
def f(a, /, b): pass
match x:⏎  case 1: pass
match = case = type = lazy = 1
match x:⏎  case +1: pass
match x:⏎  case {+1: a}: pass
match x:⏎  case -1 + 2j: pass
try: pass⏎except* E: pass
try: pass⏎except A, B: pass
try: pass⏎except (A), (B): pass
try: pass⏎except (A, B): pass
try: pass⏎except* A, B: pass
a[*b]
a[1, *b]
a[(*b,)]
def f(*a: *T): pass
type X = int
type X[T] = list[T]
def f[T](): pass
class C[T, *U, **P]: pass
class C[T = int]: pass
f"{x=} {y!r:>{w}} {'a'} \n {{"
f"{"a"}"
f"{'\n'}"
f"{x:\n}"
f"{'#'}"
f"""{x # c⏎}"""
f"""{x +⏎y} {"a"} {'b'}"""
f"{x +⏎y}"
f"{f'{x}'}"
f"{f'{"a"}'}"
f"""{f"{f'{x}'}"}"""
f"{x!r }"
f"{x!r:>3}" f"{ x }" f"{x != y }"
f"{x:{y:{z}}}"
t"{x}"
lazy import a
lazy from a import b
[*a for a in b]
{**a for a in b}
f(*a for a in b)
{a: b for a in b}
'''

PROBE = "import ast, sys; ast.parse(sys.stdin.read())"


def oldest(source):
    accepted = [
        subprocess.run([p, "-c", PROBE], input=source, text=True, capture_output=True).returncode == 0
        for p in sys.argv[1:]
    ]
    assert len(accepted) == 8 and accepted == sorted(accepted), (source, accepted)
    return 8 + accepted.index(True)


sources = [line.replace("⏎", "\n") + "\n" for line in SOURCES.strip().split("\n")]
rows = (json.dumps({"source": source, "oldest": oldest(source)}) + "\n" for source in sources)
(Path(__file__).resolve().parents[1] / "testdata/versions.jsonl").write_text("".join(rows))
