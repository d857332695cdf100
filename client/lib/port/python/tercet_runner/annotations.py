"""Finds a parameter's type: in its annotation, or in a .pyi file, with the names that only type checkers import."""

import ast
import builtins
import contextlib
import functools
import importlib.util
import inspect
import os
import sys
import typing
from types import ModuleType
from typing import Any, Optional, Union

from .members import Member, module_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LAZY_ANNOTATIONS = importlib.import_module("__future__").annotations.compiler_flag


class Unresolved:
    """An annotation that could not be evaluated."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __call__(self) -> None:
        """Before 3.11, `typing` takes only what is callable."""


class Scope(dict[str, Any]):
    """The names in which annotations are evaluated."""

    def __missing__(self, name: str) -> Any:
        if name.startswith("SupportsRichComparison"):  # It exists only in typeshed.
            return int
        for module in (builtins, typing):
            if hasattr(module, name):
                return getattr(module, name)
        raise KeyError(name)

    def resolve(self, annotation: Any) -> Any:
        """Evaluates text. Each member of a union is evaluated alone, so that one bad name loses no other."""
        if isinstance(annotation, typing.ForwardRef):
            annotation = annotation.__forward_arg__
        if not isinstance(annotation, str):
            return annotation
        try:
            return self._evaluate(ast.parse(annotation.strip(), mode="eval").body)
        except SyntaxError:
            return Unresolved(annotation)

    def _evaluate(self, node: ast.expr) -> Any:
        try:
            if isinstance(node, ast.BinOp):
                return Union[self._evaluate(node.left), self._evaluate(node.right)]
            value = eval(compile(ast.Expression(node), "<annotation>", "eval"), {}, self)
            return self.resolve(value) if isinstance(node, ast.Constant) else value
        except Exception:
            return Unresolved(ast.unparse(node))

    def execute(self, statements: list[ast.stmt]) -> None:
        """Runs the imports, aliases and classes that bind names not yet bound."""
        for statement in statements:
            if isinstance(statement, ast.If):
                self.execute(statement.body + statement.orelse)
            elif not isinstance(statement, _FUNCTIONS) and getattr(statement, "name", None) not in self:
                if isinstance(statement, ast.ClassDef):  # Such as @type_check_only, which does not exist at run time.
                    statement.decorator_list = []
                for each in _single_imports(statement):
                    names = dict(self)
                    with contextlib.suppress(Exception):
                        exec(compile(ast.Module([each], []), "<stub>", "exec", _LAZY_ANNOTATIONS), names)
                    self.update({name: value for name, value in names.items() if name not in self})


def _single_imports(statement: ast.stmt) -> list[ast.stmt]:
    """An import for each name. One from typing_extensions, which may not be installed, is also tried from typing."""
    if not isinstance(statement, ast.ImportFrom):
        return [statement]
    modules = [statement.module, *["typing"] * (statement.module == "typing_extensions")]
    singles = [ast.ImportFrom(module, [name], statement.level) for name in statement.names for module in modules]
    return [ast.copy_location(each, statement) for each in singles]


def source_of(module: Optional[ModuleType], suffix: str = ".py") -> str:
    """The text of the module's file with that suffix, or ""."""
    path = getattr(module, "__file__", None) or ""
    if suffix != ".py":
        path = os.path.join(os.path.dirname(path), os.path.basename(path).partition(".")[0] + suffix)
    with contextlib.suppress(OSError, SyntaxError, UnicodeError), open(path, "rb") as file:
        return "" if path.endswith(".so") else importlib.util.decode_source(file.read())
    return ""


@functools.cache
def _parse(source: str) -> list[ast.stmt]:
    with contextlib.suppress(SyntaxError):  # A stub may be written for a later Python.
        return ast.parse(source).body
    return []


class Annotations:
    def __init__(self) -> None:
        self._scopes: dict[str, Scope] = {}
        self._stubs: dict[str, tuple[list[ast.stmt], Scope]] = {}

    def scope(self, module: Optional[ModuleType]) -> Scope:
        """The module's names, and those under its `if TYPE_CHECKING`."""
        name = module.__name__ if module else ""
        if name not in self._scopes:
            scope = self._scopes[name] = Scope(vars(module) if module else {})
            source = source_of(module)
            for each in _parse(source) if "TYPE_CHECKING" in source else []:
                if isinstance(each, ast.If) and ast.unparse(each.test).endswith("TYPE_CHECKING"):
                    scope.execute(each.body)
        return self._scopes[name]

    def declared(self, member: Member, position: int, parameter: inspect.Parameter) -> Optional[tuple[Any, Scope]]:
        """The parameter's annotation, as a type or as text, and where to evaluate it. A stub's comes first."""
        function = member.target.__init__ if member.name.endswith(".__init__") else member.target
        home = module_of(function) or module_of(member.target) or module_of(member.owner)
        return self.from_stub(member, home, position, parameter) or (
            None if parameter.annotation is parameter.empty else (parameter.annotation, self.scope(home))
        )

    def result(self, member: Member) -> Optional[tuple[Any, Scope]]:
        """The annotation of what it returns, as `declared` gives a parameter's."""
        home = module_of(member.target) or module_of(member.owner)
        statements, scope = self._stub(home.__name__ if home else "")
        if texts := [ast.unparse(each.returns) for each in _find(statements, member.name) if each.returns]:
            return " | ".join(texts), scope
        signature = member.signature()
        if not signature or signature.return_annotation is signature.empty:
            return None
        return signature.return_annotation, self.scope(home)

    def as_written(self, member: Member) -> tuple[str, dict[str, tuple[str, str]]]:
        """From a function's source: its type parameters, such as "[T]", and each parameter's annotation and default."""
        statements = _parse(source_of(module_of(member.target)))
        found = [each for each in statements if isinstance(each, ast.FunctionDef) and each.name == member.name]
        if not found:
            return "", {}
        arguments = found[-1].args
        positional = arguments.posonlyargs + arguments.args
        defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
        written = {
            each.arg: (ast.unparse(each.annotation), ast.unparse(default) if default else "")
            for each, default in zip(positional + arguments.kwonlyargs, defaults)
            if each.annotation
        }
        variables = ", ".join(map(ast.unparse, getattr(found[-1], "type_params", [])))
        return variables and f"[{variables}]", written

    def from_stub(
        self, member: Member, home: Optional[ModuleType], position: int, parameter: inspect.Parameter
    ) -> Optional[tuple[str, Scope]]:
        """From the stub of the module, or of the nearest package around it. Overloads give a union."""
        name = home.__name__ if home else ""
        while name:
            statements, scope = self._stub(name)
            found = [_annotation(each.args, member, position, parameter) for each in _find(statements, member.name)]
            if texts := dict.fromkeys(filter(None, found)):
                return " | ".join(texts), scope
            name = name.rpartition(".")[0]
        return None

    def _stub(self, name: str) -> tuple[list[ast.stmt], Scope]:
        if name not in self._stubs:
            module = sys.modules.get(name)
            statements = _parse(source_of(module, ".pyi"))
            classes = {key: value for key, value in vars(module or builtins).items() if isinstance(value, type)}
            scope = Scope(classes, __name__=name, __package__=getattr(module, "__package__", None))
            scope.execute(statements)
            self._stubs[name] = statements, scope
        return self._stubs[name]


def _find(statements: list[ast.stmt], dotted: str) -> list[Union[ast.FunctionDef, ast.AsyncFunctionDef]]:
    name, _, rest = dotted.partition(".")
    found = []
    for each in statements:
        if isinstance(each, ast.If):
            found += _find(each.body + each.orelse, dotted)
        elif isinstance(each, ast.ClassDef) and each.name == name and rest:
            found += _find(each.body, rest) or _find(each.body, "__new__" if rest == "__init__" else "")
        elif isinstance(each, _FUNCTIONS) and each.name == dotted:
            found.append(each)
    return found


def _annotation(arguments: ast.arguments, member: Member, position: int, parameter: inspect.Parameter) -> str:
    positional = arguments.posonlyargs + arguments.args
    if member.owner and positional and positional[0].arg in ("self", "cls"):
        positional = positional[1:]
    named = {each.arg: each for each in positional + arguments.kwonlyargs}
    found = named.get(parameter.name)
    if parameter.kind == parameter.VAR_KEYWORD:
        found = arguments.kwarg
    elif not found and parameter.kind < parameter.KEYWORD_ONLY:
        found = positional[position] if position < len(positional) else arguments.vararg
    return ast.unparse(found.annotation) if found and found.annotation else ""
