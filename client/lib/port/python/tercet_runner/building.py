"""Makes the objects that a stub's classes stand for, and calls their members."""

import contextlib
import copy
import enum
import functools
import importlib
import inspect
import math
import operator
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple, Optional

from .descriptions import Builder, Parameter

CLASS_KEY = "$class"  # In a record whose union has another like it.
CALL_KEY = "$call"  # In a step of a sequence: the member's name.
HISTORY_KEY = "$calls"  # In an object: the steps that are taken on it once it is made.
LEFT_OUT = "$default"  # For a parameter whose default cannot be spelled.
OBJECT_KEY = "$object"  # In a step, or as its argument: the number of one of the sequence's objects.

# What is passed for a Callable, by its name in a case.
CALLABLES = {
    "first": "lambda *args: args[0] if args else 0",
    "count": "lambda *args: len(args)",
    "size": "lambda *args: len(repr(args))",
    "text": "lambda *args: ''.join(map(str, args))",
    "true": "lambda *args: True",
    "false": "lambda *args: False",
    "truthy": "lambda *args: all(args)",
    "negated": "lambda *args: -args[0] if args and type(args[0]) is int else 0",
    "even": "lambda *args: len(repr(args)) % 2 == 0",
}

_ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift matmul".split()
_OTHERS = "eq ne lt le gt ge neg pos abs invert index contains getitem setitem delitem".split()


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda target, other: function(other, target)


def _unpickled(target: Any) -> Any:
    return import_name("pickle.loads")(import_name("pickle.dumps")(target))


# What these give is the class's own business, so the copy that they lead to is compared.
COPIES: dict[str, Callable[..., Any]] = {
    "__copy__": copy.copy,
    "__deepcopy__": copy.deepcopy,
    **{f"__{name}__": _unpickled for name in ("reduce", "reduce_ex", "getstate", "setstate")},
}
# Special methods are reached as a user reaches them, so that NotImplemented and reflection work.
OPERATORS: dict[str, Callable[..., Any]] = {
    **{f"__{name}__": getattr(operator, f"__{name}__") for name in _ARITHMETIC + _OTHERS},
    **{f"__i{name}__": getattr(operator, f"__i{name}__") for name in _ARITHMETIC},
    **{f"__r{name}__": _reflected(getattr(operator, f"__{name}__")) for name in _ARITHMETIC},
    **{f"__{each.__name__}__": each for each in (str, repr, len, bool, int, float, bytes, iter, next, reversed)},
    **{f"__{each.__name__}__": each for each in (format, round, divmod, math.floor, math.ceil, math.trunc)},
    **COPIES,
    "__call__": lambda target, *args, **keywords: target(*args, **keywords),
    "__hash__": lambda target, other: hash(target) == hash(other) and target == other,  # The number may differ.
}

_KEYWORD_ONLY = inspect.Parameter.KEYWORD_ONLY
_SIMPLE = (type(None), bool, int, float, str, bytes)


class Step(NamedTuple):
    """One call of a sequence."""

    builder: Builder
    values: dict[str, Any]


class EarlierObject(NamedTuple):
    number: int


def bind(parameters: list[Parameter], values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Values go by position until one is left out, since a port may name its parameters otherwise."""
    positional: list[Any] = []
    keywords: dict[str, Any] = {}
    gap = False
    for name, kind in parameters:
        if name not in values:
            gap = True
        elif kind == inspect.Parameter.VAR_KEYWORD:
            keywords.update(values[name])
        elif kind == inspect.Parameter.VAR_POSITIONAL:
            positional += [] if gap else values[name]
        elif gap or kind == _KEYWORD_ONLY:
            keywords[name] = values[name]
        else:
            positional.append(values[name])
    return positional, keywords


def without_defaults(parameters: list[Parameter], defaults: dict[str, str], values: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the last values that equal their defaults, so that each side's own defaults are compared too."""
    values = {name: value for name, value in values.items() if type(value) is not str or value != LEFT_OUT}
    for name, kind in reversed(parameters if defaults else []):
        if name in defaults and type(values.get(name)) in _SIMPLE and ascii(values.get(name)) == defaults[name]:
            values.pop(name, None)
        elif kind < _KEYWORD_ONLY and name in values:
            break
    return values


def find(root: Any, dotted: str) -> Any:
    return functools.reduce(getattr, dotted.split("."), root)


def import_name(name: str) -> Any:
    """Such as "frozenset" or "collections.deque"."""
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(module or "builtins"), attribute)


class Side:
    """The reference's module or the port's, reached by the reference's names."""

    def __init__(self, module: ModuleType, port_names: Optional[dict[str, str]] = None) -> None:
        self.module = module
        self.is_port = port_names is not None
        self._names = port_names or {}
        self._classes: dict[tuple[str, str], Any] = {}

    def name_of(self, name: str) -> str:
        """This side's dotted name for a function, a class or a member."""
        if name.endswith("="):
            return self.name_of(name[:-1]) + "="
        owner, dot, member = name.rpartition(".")
        return self.name_of(owner) + dot + self._names.get(name, member) if dot else self._names.get(name, name)

    def find(self, name: str) -> Any:
        return find(self.module, self.name_of(name))

    def member(self, access: str, name: str) -> Callable[..., Any]:
        """A function of the object and then the member's arguments. `name` is "Class.member"."""
        own = self.name_of(name).rpartition(".")[2]
        if access == "operator" and own in OPERATORS:
            return OPERATORS[own]
        if own.endswith("="):
            return lambda target, value: setattr(target, own[:-1], value)
        if access == "property":
            return operator.attrgetter(own)
        return lambda target, /, *args, **keywords: getattr(target, own)(*args, **keywords)

    def build(self, builder: Builder, value: Any) -> Any:
        """`value` is a choice, or the decoded parts of a record or a tuple."""
        kind = builder["kind"]
        if isinstance(value, dict):
            value = {key: item for key, item in value.items() if key not in (CLASS_KEY, CALL_KEY)}
        if kind in ("dict", "step"):
            return value if kind == "dict" else Step(builder, value)
        if kind == "earlier":
            return EarlierObject(value[OBJECT_KEY])
        if kind == "callable":
            return eval(CALLABLES[value])
        if kind == "zone":
            return import_name("datetime.datetime").fromisoformat(f"2000-01-01T00:00{value}").tzinfo
        made = self._class(builder)
        if "factory" in builder:
            made = getattr(made, self.name_of(f"{builder['name']}.{builder['factory']}").rpartition(".")[2])
        if kind == "enum":
            return made[value] if isinstance(made, enum.EnumMeta) else getattr(made, value)
        if kind == "flag":
            return functools.reduce(operator.or_, (made[name] for name in value.split("|"))) if value else made(0)
        if kind == "fields":
            return made(**value) if isinstance(value, dict) else made(*value)
        positional, keywords = bind(builder["parameters"], value)
        target = made(*positional, **keywords)
        for step in value.get(HISTORY_KEY, []):
            with contextlib.suppress(Exception):
                self.call(builder["name"], step, target)
        return target

    def call(self, class_name: str, step: Step, target: Any) -> Any:
        positional, keywords = bind(step.builder["parameters"], step.values)
        member = self.member(step.builder["access"], f"{class_name}.{step.builder['name']}")
        return member(target, *positional, **keywords)

    def convert(self, builtin: str, value: Any, *more: Any) -> Any:
        """Applies a class such as "collections.deque"."""
        return import_name(builtin)(value, *more)

    def _class(self, builder: Builder) -> Any:
        key = builder["module"], builder["name"]
        if key not in self._classes:
            self._classes[key] = self._ports_class(key[1]) or find(importlib.import_module(key[0]), key[1])
        return self._classes[key]

    def _ports_class(self, name: str) -> Any:
        """The class or the factory of that name in the port's module, or elsewhere in its package."""
        package = self.module.__name__.partition(".")[0]
        others = [module for key, module in sys.modules.items() if key.partition(".")[0] == package]
        for module in [self.module, *others] if self.is_port else []:
            if callable(found := getattr(module, self.name_of(name), None)):
                return found
        return None
