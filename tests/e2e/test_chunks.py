import ast
import sysconfig
from pathlib import Path

from support.programs import tercet_json

SOURCE = '''"""Shop."""
import os

# Touches it.
@ (cache)
def f():  # Trails.
    def inner(): pass
    return 1  # Too.

class C:
    x = 1
    def m(self): pass
    y = 2
if os.name:
    pass
else:
    def g(): pass
main()
'''


def chunks(*arguments, **options):
    return [reply["chunks"] for reply in tercet_json("parse", "--local", "--with=chunks", *arguments, **options)]


def test_one_chunk_for_each_definition_and_each_stretch_between():
    (found,) = chunks("-", stdin=SOURCE)
    assert [(c["kind"], c["qualified_name"], c["part"], c["line"], c["end_line"]) for c in found] == [
        ("module", "", 0, 1, 2),
        ("function", "f", 0, 4, 8),
        ("class", "C", 0, 10, 11),
        ("method", "C.m", 0, 12, 12),
        ("class", "C", 1, 13, 13),
        ("module", "", 1, 14, 16),
        ("function", "g", 0, 17, 17),
        ("module", "", 2, 18, 18),
    ]
    assert all(c["text"].split("\n") == SOURCE.split("\n")[c["line"] - 1 : c["end_line"]] for c in found)


def test_long_ones_split_between_statements_and_nothing_is_lost():
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-d]*.py"))
    for path, found in zip(paths, chunks("--max-chunk-bytes=300", *paths), strict=True):
        text = path.read_text()
        assert "".join("".join(c["text"] for c in found).split()) == "".join(text.split())
        simple = [
            n
            for n in ast.walk(ast.parse(text))
            if isinstance(n, ast.stmt) and not hasattr(n, "body") and not isinstance(n, ast.Match)
        ]
        starts = {c["line"] for c in found}
        assert not any(starts & set(range(n.lineno + 1, n.end_lineno + 1)) for n in simple)
        for chunk in (c for c in found if len(c["text"].encode()) > 300):
            assert sum(chunk["line"] <= n.lineno <= chunk["end_line"] for n in simple) <= 1, chunk
