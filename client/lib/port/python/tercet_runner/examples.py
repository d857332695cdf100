"""Real calls, from doctests and from a project's tests. They give valid inputs, and types where there are none.

An example maps parameters' names to plain values. An object is the arguments of its constructor, with its class's name
under "$class".
"""

import ast
import contextlib
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Optional, Union

from .building import CLASS_KEY
from .loading import root_of
from .members import Member, constructor

Example = dict[str, Any]
SELF = "self"

# A doctest's statement, with its continuation lines.
_PROMPTED = re.compile(r"^[ \t]*>>> (.*(?:\n[ \t]*\.\.\. .*)*)", re.MULTILINE)


class Doctests:
    """Reads the calls in docstrings whose arguments are literals. It runs nothing."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._variables: dict[str, Any] = {}

    def examples(self, member: Member) -> list[Example]:
        owner, _, name = member.name.rpartition(".")
        found: list[Example] = []
        for node in self._nodes(member):
            with contextlib.suppress(Exception):  # Not a literal.
                called = node.func if isinstance(node, ast.Call) and member.access != "property" else node
                if _last_name(called) != (owner if name == "__init__" else name):
                    continue
                values = self._bind(member, node) if member.access != "property" else {}
                if member.takes_object and isinstance(called, ast.Attribute):
                    values = {SELF: self._value(called.value), **values}
                found.append(values)
        return found

    def texts(self, member: Member) -> list[str]:
        """The strings in its examples and in its class's."""
        nodes = self._nodes(member)
        return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]

    def _nodes(self, member: Member) -> Iterator[ast.AST]:
        documented = [member.target, member.owner, getattr(member.owner, "__init__", None)]
        for docstring in dict.fromkeys(getattr(each, "__doc__", None) for each in documented):
            for text in _PROMPTED.findall(docstring) if isinstance(docstring, str) else []:
                with contextlib.suppress(SyntaxError, ValueError):
                    tree = ast.parse(re.sub(r"\n[ \t]*\.\.\. ", "\n", text))
                    yield from ast.walk(tree)
                    if tree.body and isinstance(statement := tree.body[0], ast.Assign):
                        self._variables[ast.unparse(statement.targets[0])] = self._value(statement.value)

    def _bind(self, member: Member, call: Any) -> Example:
        positional = [self._value(each) for each in call.args]
        values = {each.arg: self._value(each.value) for each in call.keywords}
        parameters = {each.name: each for each in member.parameters() or []}
        for name in (name for name, each in parameters.items() if each.kind == each.VAR_KEYWORD):
            values[name] = {key: values.pop(key) for key in list(values) if key not in parameters}
        return {**by_name(member, positional), **values}

    def _value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Name) and node.id in self._variables:
            return self._variables[node.id]
        if isinstance(node, ast.Call):
            name = _last_name(node.func)
            if name == "range":
                return list(range(*map(ast.literal_eval, node.args))[:100])
            if isinstance(made := getattr(self._module, name, None), type):
                with contextlib.suppress(TypeError):
                    return {CLASS_KEY: name, **self._bind(constructor(name, made), node)}
        return ast.literal_eval(node)


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def by_name(member: Member, positional: list[Any]) -> Example:
    """Gives values the names of the parameters that they would fill, in order."""
    values: Example = {}
    for i, parameter in enumerate(member.parameters() or []):
        if parameter.kind == parameter.VAR_POSITIONAL:
            return {**values, parameter.name: positional[i:]}
        if i < len(positional):
            values[parameter.name] = positional[i]
    return values


def watch_tests(command: str, module: ModuleType, scratch: str) -> dict[str, list[Example]]:
    """Runs the shell command, and gives the calls that its Python processes made into the module's package."""
    sources: Any = sys.modules[__name__].__loader__  # See bootstrap.py.
    with open(os.path.join(scratch, "sitecustomize.py"), "w") as file:
        file.write(sources.sources[f"{__package__}.watching"])
    path = os.pathsep.join(filter(None, [scratch, os.environ.get("PYTHONPATH")]))
    watched = {"PYTHONPATH": path, "TERCET_WATCHED": root_of(module), "TERCET_CALLS": scratch}
    done = subprocess.run(command, shell=True, env={**os.environ, **watched}, capture_output=True)
    calls: dict[str, list[Example]] = {}
    for name in sorted(each for each in os.listdir(scratch) if each.endswith(".calls")):
        with open(os.path.join(scratch, name), "rb") as saved:
            for function, examples in pickle.load(saved).items():
                calls.setdefault(function, []).extend(examples)
    if not calls:
        output = (done.stdout + done.stderr).decode(errors="replace").strip()[-300:]
        advice = " (a command that sets PYTHONPATH must keep its value, as in PYTHONPATH=src:$PYTHONPATH)"
        raise ValueError(
            f"--from-tests made no call into {root_of(module)}{advice * ('PYTHONPATH' in command)}; "
            f"it exited with {done.returncode}: {output}"
        )
    return calls


def type_of(values: list[Any], module: ModuleType) -> Optional[Any]:
    """A type that covers the values."""
    by_kind: dict[Any, list[Any]] = {}
    for value in values:
        is_object = type(value) is dict and CLASS_KEY in value
        by_kind.setdefault(getattr(module, value[CLASS_KEY], None) if is_object else type(value), []).append(value)
    kinds = [each for kind, alike in by_kind.items() if (each := _type_of(kind, alike, module))]
    return Union[tuple(kinds)] if kinds else None


def _type_of(kind: Any, values: list[Any], module: ModuleType) -> Optional[Any]:
    if kind not in (dict, list, set, frozenset, tuple):
        return kind
    item = type_of([item for value in values for item in value], module)
    if kind is dict:
        mapped = type_of([item for value in values for item in value.values()], module)
        return item and mapped and kind[item, mapped]
    if item and kind is tuple and len(set(map(len, values))) == 1 and 1 < len(values[0]) < 5:
        parts = tuple(type_of(list(each), module) or item for each in zip(*values))
        return kind[parts] if len(set(parts)) > 1 or len(values) > 5 else Union[kind[parts], kind[item, ...]]
    return item and (kind[item, ...] if kind is tuple else kind[item])
