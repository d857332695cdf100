"""Holds `tercet api` against griffe, on installed packages. docs/accuracy.md has the known differences."""

import ast
import importlib.util
import json
import logging
import subprocess
import sys
from collections import Counter
from pathlib import Path

import griffe
from parse_sources import BUILD

KINDS = {"property": "attribute", "variable": "attribute", "constant": "attribute", "type_alias": "attribute"}
PARAMETER_KINDS = ["positional_only", "positional_or_keyword", "var_positional", "keyword_only", "var_keyword"]


class Unquote(ast.NodeTransformer):
    """griffe reads the strings in an annotation as code."""

    def visit_Constant(self, node):
        try:
            return self.visit(ast.parse(node.value, mode="eval").body) if isinstance(node.value, str) else node
        except SyntaxError:
            return node


def meaning(expression):
    """Free of spacing, quotes and brackets."""
    if expression is None or str(expression) == "":
        return None
    try:
        return ast.dump(Unquote().visit(ast.parse(f"({expression})")))
    except SyntaxError:
        return str(expression)


def our_signature(signature):
    parameters = signature.get("parameters", [])
    listed = [(p["name"], p["kind"], meaning(p.get("annotation")), meaning(p.get("default_value"))) for p in parameters]
    return listed, meaning(signature.get("returns"))


def their_signature(function):
    listed = []
    for p in function.parameters:
        kind = PARAMETER_KINDS[list(griffe.ParameterKind).index(p.kind)]
        listed.append((p.name, kind, meaning(p.annotation), None if kind.startswith("var") else meaning(p.default)))
    return listed, meaning(function.returns)


def facts(ours, theirs):
    """Each is a name, and both sides' values."""
    yield (
        "kind",
        KINDS.get(ours["kind"], ours["kind"]),
        "import" if theirs.is_alias else theirs.kind.value.replace("type alias", "attribute"),
    )
    if theirs.is_alias or ours["kind"] == "import":
        return
    yield "docstring", ours.get("docstring", "").rstrip(), theirs.docstring.value if theirs.docstring else ""
    if theirs.is_class or theirs.is_function:
        yield "decorators", [*map(meaning, ours.get("decorators", []))], [meaning(d.value) for d in theirs.decorators]
    if theirs.is_class:
        bases = [b for b in ours.get("bases", []) if not b.partition("=")[0].strip().isidentifier() or "=" not in b]
        yield "bases", [*map(meaning, bases)], [*map(meaning, theirs.bases)]
    elif theirs.is_function and "signature" in ours:
        yield "signature", our_signature(ours["signature"]), their_signature(theirs)
        yield (
            "overloads",
            [*map(our_signature, ours.get("overloads", []))],
            [*map(their_signature, theirs.overloads or [])],
        )
    elif theirs.is_attribute:
        yield "property", ours["kind"] == "property", "property" in theirs.labels
        yield "annotation", meaning(ours.get("annotation")), meaning(theirs.annotation)
        yield "value", meaning(ours.get("value")), meaning(theirs.value)


def members(owner, scope=""):
    for name, member in owner.members.items():
        if member.is_alias or not member.is_module:
            yield (scope, name), member
            if not member.is_alias and member.is_class:
                yield from members(member, f"{scope}.{name}".lstrip("."))


def modules(module):
    yield module
    for member in module.members.values():
        if not member.is_alias and member.is_module:
            yield from modules(member)


def known_reason(fact, ours, theirs, module):
    """Why the two differ, if it is by design."""
    tree = ast.parse(Path(module.filepath).read_bytes())
    line = 0 if theirs is None else theirs.alias_lineno if theirs.is_alias else theirs.lineno
    if fact == "only ours":
        if "overloads" in ours:
            return "overloads with no implementation"
        if ours["kind"] in ("variable", "constant") and "value" not in ours:
            return "names bound by unpacking"
        if ours["name"] in module.members and module.members[ours["name"]].is_module:
            return "a name that is also a submodule"
    if fact == "kind" and ours["kind"] == "import":
        handlers = [node for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler)]
        if any(handler.lineno <= line <= handler.end_lineno for handler in handlers):
            return "fallbacks under except"
    if fact == "only theirs" and any(
        isinstance(n, ast.Delete) and theirs.name in map(ast.unparse, n.targets) for n in ast.walk(tree)
    ):
        return "deleted names"
    guards = [node for node in tree.body if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)]
    if any(guard.lineno <= line <= guard.end_lineno for guard in guards):
        return "names under a __main__ guard"
    imported = [a.name for g in guards for n in ast.walk(g) if isinstance(n, ast.ImportFrom) for a in n.names]
    if fact == "public" and ours["name"] in imported:
        return "names under a __main__ guard"
    if fact == "public" and (ours["kind"] == "import" or ours["name"] == "__all__"):
        return "re-exports without __all__"
    if fact == "public" and not ours["public"] and not hasattr(importlib.import_module(module.path), ours["name"]):
        return "names that exist only for type checkers"
    if fact == "value" and ours.get("value", "").endswith("…"):
        return "long values are cut"
    if fact == "annotation" and ours.get("annotation", "").split("[")[0].endswith("ClassVar"):
        return "ClassVar is kept"
    return None


def compare(package):
    folder = Path(importlib.util.find_spec(package).origin).parent
    done = subprocess.run(
        [BUILD / "bin/tercet", "api", "--local", "--json", folder], check=True, stdout=subprocess.PIPE
    )
    our_modules = {module["module"]: module for module in map(json.loads, done.stdout.splitlines())}
    loader = griffe.GriffeLoader(extensions=griffe.Extensions(), allow_inspection=False)
    root = loader.load(package)
    loader.expand_exports(root)
    loader.expand_wildcards(root, external=False)
    tally = Counter()

    def judge(path, fact, mine, other, *context):
        outcome = "agree" if mine == other else (context and known_reason(fact, *context)) or "unexplained"
        tally[outcome] += 1
        if outcome == "unexplained":
            print(f"{path}: {fact}\n  Tercet {str(mine)[:300]}\n  griffe {str(other)[:300]}")

    judge(package, "modules", set(our_modules), {module.path for module in modules(root)})
    for module in modules(root):
        our_module = our_modules[module.path]
        judge(
            module.path,
            "__all__",
            set(our_module.get("all", [None])),
            {None} if module.exports is None else {*map(str, module.exports)},
        )
        ours = {(d.get("scope", ""), d["name"]): d for d in our_module["definitions"]}
        theirs = dict(members(module))
        for key in sorted(ours.keys() | theirs.keys()):
            mine, other, path = ours.get(key), theirs.get(key), ".".join(filter(None, (module.path, *key)))
            if mine is None or other is None:
                judge(path, "only theirs" if mine is None else "only ours", mine, other, mine, other, module)
                continue
            for fact, a, b in [
                *facts(mine, other),
                *([("public", mine["public"], other.is_public)] if not key[0] else []),
            ]:
                judge(path, fact, a, b, mine, other, module)
    print(package, dict(tally))
    return tally["unexplained"]


if __name__ == "__main__":
    logging.disable()
    sys.exit(int(sum(map(compare, sys.argv[1:])) > 0))
