"""Collects the constants, tables and regular expressions of running code, as material for inputs."""

import ast
import inspect
import itertools
import re
from collections.abc import Mapping
from types import FrameType, ModuleType
from typing import Any

_MAX_TEXT = 100
_MAX_PATTERN = 4000
_MAX_TABLE = 64
# What re.VERBOSE ignores, after what it keeps: an escape, or a class of characters.
_LAYOUT = re.compile(r"(\\.|\[(?:\\.|[^\]])*\])|#[^\n]*|\s+")


class Constants:
    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()
        self._new: dict[str, list[str]] = {}

    def take(self) -> dict[str, list[str]]:
        """The "texts", "ints" and "patterns" that were found since the last call."""
        new, self._new = self._new, {}
        return {kind: sorted(found) for kind, found in new.items()}

    def add_frame(self, frame: FrameType) -> None:
        """Its code's own constants, and the globals and class attributes that the code names."""
        code = frame.f_code
        first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        owner = first if isinstance(first, type) else type(first)
        scopes = [frame.f_globals, *(vars(each) for each in owner.__mro__[:-1])]
        named = [scope[name] for name in code.co_names if name[:2] != "__" for scope in scopes if name in scope]
        for value in (*code.co_consts, *named):
            self._add(value, 0)

    def add_operands(self, expressions: list[ast.AST], names: Mapping[str, Any]) -> None:
        """The literals in the expressions, and the values of their names and attributes. No code is run."""
        for node in (each for expression in expressions for each in ast.walk(expression)):
            value = _value_of(node, names)
            self._add(value, 0)
            if isinstance(node, ast.Name) and not isinstance(value, (type, ModuleType)):  # Such as a token's text.
                self._add(list(value) if isinstance(value, tuple) else list(_fields_of(value).values()), 1)

    def add_pattern(self, pattern: Any, flags: int) -> None:
        if isinstance(pattern, bytes):
            pattern = pattern.decode("latin-1")
        if isinstance(pattern, str):
            self._keep("patterns", _LAYOUT.sub(r"\1", pattern) if flags & re.VERBOSE else pattern, _MAX_PATTERN)

    def _add(self, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is bytes:
            self._add(value.decode("latin-1"), depth)
        elif kind is str and (len(value) <= 10 or " " not in value):  # Otherwise it is a message or a docstring.
            self._keep("texts", value, _MAX_TEXT)
        elif kind is int and value.bit_length() <= 128:
            self._keep("ints", str(value), _MAX_TEXT)
        elif kind is re.Pattern:
            self.add_pattern(value.pattern, value.flags)
        elif isinstance(getattr(value, "__self__", None) if kind is type(len) else None, re.Pattern):
            self._add(value.__self__, depth)  # As in `match = re.compile(...).match`.
        elif kind in (tuple, list, set, frozenset, dict) and depth < 2:
            for item in itertools.islice(value.items() if kind is dict else value, _MAX_TABLE):
                self._add(item, depth + 1)

    def _keep(self, kind: str, text: str, most: int) -> None:
        if 0 < len(text) <= most and (kind, text) not in self._seen:
            self._seen.add((kind, text))
            self._new.setdefault(kind, []).append(text.encode(errors="ignore").decode())


def _value_of(node: ast.AST, names: Mapping[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        return inspect.getattr_static(_value_of(node.value, names), node.attr, None)
    return names.get(node.id) if isinstance(node, ast.Name) else node.value if isinstance(node, ast.Constant) else None


def _fields_of(value: Any) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}
