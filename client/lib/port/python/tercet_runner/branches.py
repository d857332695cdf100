"""Finds the statements and the branches of a source file, so that traced lines can be named."""

import ast
from collections.abc import Iterator
from typing import NamedTuple, Optional, Union

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# These may run without a line of their own.
_SILENT = (ast.Global, ast.Nonlocal, ast.Try, ast.Pass)


class Body(NamedTuple):
    """The lines that a branch leads to when it is taken."""

    first: int
    last: int


class SourceMap:
    """A statement is named "PATH:LINE". The two ways out of an `if`, a loop or a `case` add "+" and "-"."""

    def __init__(self, name: str, source: bytes) -> None:
        self._name = name
        self._statements: dict[int, int] = {}  # From each line to the first of its statement.
        self._bodies: dict[int, Body] = {}
        self._tests: dict[int, list[ast.AST]] = {}
        self._assigned: dict[str, ast.expr] = {}  # While a function is read: the last value of each name.
        self._functions = {(_first_line(each), each.name): each for each in _functions(ast.parse(source))}

    def read_function(self, first_line: int, name: str) -> list[str]:
        """Gives its statements and branches. The other methods know only the functions that have been read."""
        goals: list[str] = []
        self._assigned = {}
        if function := self._functions.get((first_line, name)):
            self._visit(function, goals)
        return goals

    def reached(self, start: int, end: int) -> list[str]:
        """What a step from one line to another reaches. An `end` of 0 is a return, and -1 an exception."""
        start, end = self._statements.get(start, start), self._statements.get(end, end)
        found = [f"{self._name}:{end}"] if end > 0 else []
        body = self._bodies.get(start)
        if body and end not in (start, -1):
            found.append(f"{self._name}:{start}{'+' if body.first <= end <= body.last else '-'}")
        return found

    def test(self, line: int) -> tuple[str, list[ast.AST]]:
        """The name of the branch at a line, its test, and the expressions that gave the test's names their values."""
        line = self._statements.get(line, line)
        return f"{self._name}:{line}", self._tests.get(line, [])

    def _visit(self, node: ast.AST, goals: list[str]) -> None:
        for child in _blocks(node):
            if not isinstance(child, ast.ExceptHandler):
                self._add(child, goals)
            if not isinstance(child, _FUNCTIONS):
                self._visit(child, goals)

    def _add(self, node: ast.AST, goals: list[str]) -> None:
        line = _first_line(node)
        body: Optional[list[ast.stmt]] = getattr(node, "body", None)
        inner = body or getattr(node, "cases", None)
        end = _first_line(inner[0]) - 1 if inner else getattr(node, "end_lineno", line)
        for each in range(line, end + 1):
            self._statements.setdefault(each, line)
        if _leaves_no_trace(node):
            return
        goals.append(f"{self._name}:{line}")
        if isinstance(node, ast.Assign):
            self._assigned.update((name, node.value) for target in node.targets for name in _names(target))
        if body and end >= line and _is_branch(node):
            self._bodies[line] = Body(end + 1, body[-1].end_lineno or end + 1)
            goals += [f"{self._name}:{line}+", f"{self._name}:{line}-"]
            if test := getattr(node, "test", None) or getattr(node, "pattern", None):
                self._tests[line] = [test, *(self._assigned[name] for name in _names(test) if name in self._assigned)]


def _blocks(node: ast.AST) -> list[ast.AST]:
    """The statements, handlers and cases that are directly within it."""
    return [each for field in ("body", "handlers", "cases", "orelse", "finalbody") for each in getattr(node, field, [])]


def _functions(node: ast.AST) -> Iterator[Union[ast.FunctionDef, ast.AsyncFunctionDef]]:
    for child in _blocks(node):
        if isinstance(child, _FUNCTIONS):
            yield child
        yield from _functions(child)


def _names(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


def _first_line(node: ast.AST) -> int:
    parts = [getattr(node, "pattern", node), *getattr(node, "decorator_list", [])]
    return min(getattr(part, "lineno", 0) for part in parts)


def _leaves_no_trace(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, _SILENT) or (isinstance(node, ast.AnnAssign) and node.value is None)


def _is_branch(node: ast.AST) -> bool:
    if isinstance(node, (ast.If, ast.While)):
        return not isinstance(node.test, ast.Constant)
    if hasattr(node, "pattern"):  # `case _:` always matches.
        return bool(getattr(node, "guard", None) or getattr(node.pattern, "pattern", True))
    return isinstance(node, (ast.For, ast.AsyncFor))
