"""Plants one error in each of some real files, and counts what `tercet parse` keeps of them.

A top-level function or class that the error does not touch survives if it is still in the module's body, with
the same nodes and no Error among them. CPython says where the definitions are, and that the error is one.
"""

import argparse
import ast
import io
import random
import sys
import sysconfig
import tokenize
import warnings
from collections import Counter
from pathlib import Path

from parse_sources import parse

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SPARES = [*"()[]{},:=*.@$'\"\\", '"""', "f'{", "if", "else", "def", "class", "lambda", "x"]

# Each picks its tokens, and gives what replaces one.
PLANTS = {
    "drop a token": (lambda t: t.string.strip(), lambda t, rng: ""),
    "add a token": (lambda t: t.string.strip(), lambda t, rng: f"{rng.choice(SPARES)} {t.string}"),
    "drop a closing bracket": (lambda t: t.string in (")", "]", "}"), lambda t, rng: ""),
    "drop an opening bracket": (lambda t: t.string in ("(", "[", "{"), lambda t, rng: " "),
    "drop a colon": (lambda t: t.string == ":", lambda t, rng: ""),
    "drop a closing quote": (lambda t: t.type == tokenize.STRING, lambda t, rng: t.string[:-1]),
    "drop closing triple quotes": (lambda t: t.string.endswith('"""'), lambda t, rng: t.string[:-3]),
    "drop opening triple quotes": (lambda t: t.string.startswith('"""'), lambda t, rng: t.string[3:]),
    "indent a line": (lambda t: t.string.strip() and not t.line[: t.start[1]].strip(), lambda t, rng: " " + t.string),
}


def is_broken(text):
    try:
        ast.parse(text)
    except SyntaxError:
        return True
    return False


def plant(text, rng):
    """The kind of error, the broken text, and the lines that it touches."""
    lines = text.split("\n")
    tokens = [t for t in tokenize.generate_tokens(io.StringIO(text).readline) if t.type != tokenize.COMMENT]
    while True:
        kind = rng.choice(list(PLANTS))
        picks, change = PLANTS[kind]
        if choices := [t for t in tokens if picks(t)]:
            token = rng.choice(choices)
            (first, begin), (last, end) = token.start, token.end
            changed = lines[first - 1][:begin] + change(token, rng) + lines[last - 1][end:]
            broken = "\n".join([*lines[: first - 1], changed, *lines[last:]])
            if broken.count("\n") == text.count("\n") and is_broken(broken):
                return kind, broken, range(first, last + 1)


def definitions_in(nodes):
    """Each top-level definition's nodes, by its line."""
    found, at = {}, len(nodes) - 2
    while at >= 0:
        node = nodes[at]
        if node["kind"] in ("FunctionDef", "AsyncFunctionDef", "ClassDef"):
            found[node["start"][0]] = nodes[at + 1 - node["size"] : at + 1]
        at -= node["size"]
    return found


def real_files(folder, count, rng):
    files = sorted(folder.rglob("*.py"))
    rng.shuffle(files)
    for path in files:
        try:
            text = path.read_text(encoding="utf-8")
            definitions = [node for node in ast.parse(text).body if isinstance(node, DEFINITIONS)]
        except (SyntaxError, ValueError):
            continue
        if len(definitions) >= 2 and len(text) < 60_000 and "\f" not in text:
            yield path, text, definitions
            if (count := count - 1) == 0:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path(sysconfig.get_path("stdlib")))
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each file that lost a definition or has two errors")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rng = random.Random(options.seed)
    tally = Counter()
    for path, text, definitions in real_files(options.folder, options.files, rng):
        kind, broken, touched = plant(text, rng)
        whole, recovered = parse([text.encode(), broken.encode()], "--with=tree")
        before, after = definitions_in(whole["tree"]), definitions_in(recovered["tree"])
        lost = 0
        for node in definitions:
            top = min(part.lineno for part in [node, *node.decorator_list])
            if touched[-1] < top or node.end_lineno < touched[0]:
                tally["untouched"] += 1
                lost += before[node.lineno] != after.get(node.lineno)
        tally.update(files=1, lost=lost, once=len(recovered["errors"]) == 1)
        if options.show and (lost or len(recovered["errors"]) != 1):
            print(
                f"{path}:{touched[0]}: {kind}: lost {lost}",
                [(e["line"], e["message"]) for e in recovered["errors"][:3]],
            )
    survived = 1 - tally["lost"] / tally["untouched"]
    print(
        f"{tally['files']} files: {survived:.2%} of {tally['untouched']} untouched definitions survive, "
        f"and {tally['once'] / tally['files']:.1%} of files have exactly one error"
    )
    return int(survived < 0.98 or tally["once"] < 0.9 * tally["files"])


if __name__ == "__main__":
    sys.exit(main())
