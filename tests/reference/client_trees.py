"""Holds the Python client's trees against those of CPython 3.15, which runs this: client_trees.py FOLDER"""

import ast
import sys
import warnings
from pathlib import Path

import tercet

warnings.simplefilter("ignore")
sys.set_int_max_str_digits(4300)
paths = [*Path(sys.argv[1]).glob("*.py"), *sorted(Path(ast.__file__).parent.glob("*.py"))[::4]]
held = 0
for path, parsed in zip(paths, tercet.Client().parse_all(paths, ast=True), strict=True):
    try:
        expected = ast.dump(ast.parse(path.read_bytes()), include_attributes=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        continue
    assert ast.dump(parsed.ast, include_attributes=True) == expected, path
    held += 1
assert held > 50
