"""Real functions to embed."""

import ast
import contextlib
import random
import sysconfig
from pathlib import Path


def functions_in(files):
    for file in files:
        lines = file.read_text(encoding="utf-8").split("\n")
        for node in ast.walk(ast.parse("\n".join(lines))):
            if isinstance(node, ast.FunctionDef):
                yield "\n".join(lines[node.lineno - 1 : node.end_lineno])


def library_functions(count):
    """A fixed sample, from the standard library of the running Python."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return random.Random(0).sample(list(functions_in(files)), count)


def package_functions(count):
    """Different functions, shuffled, from the first of the running Python's installed packages."""
    found = {}
    for file in sorted(Path(sysconfig.get_path("purelib")).rglob("*.py")):
        with contextlib.suppress(SyntaxError, UnicodeError):
            found |= dict.fromkeys(functions_in([file]))
        if len(found) >= count:
            break
    return random.Random(0).sample(list(found), count)


def package_lines(count):
    """Different lines of 30 to 60 characters, shuffled, likewise."""
    found = {}
    for file in sorted(Path(sysconfig.get_path("purelib")).rglob("*.py")):
        lines = (line.strip() for line in file.read_text("utf-8", "replace").split("\n"))
        found |= dict.fromkeys(line for line in lines if 30 <= len(line) <= 60)
        if len(found) >= count:
            break
    return random.Random(0).sample(list(found), count)
