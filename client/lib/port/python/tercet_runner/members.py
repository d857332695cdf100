"""Lists what a module offers: its functions, its classes, and their members."""

import enum
import functools
import inspect
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple, Optional

from .building import COPIES, OPERATORS

# From 3.14, annotations are evaluated on demand. This format leaves a name that is not defined as text.
_KEEP_UNDEFINED: dict[str, Any] = {"annotation_format": 3} if sys.version_info >= (3, 14) else {}
ON_OBJECT = ("method", "operator", "property")
VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Member(NamedTuple):
    name: (
        str  # "function", "Class.member", "Class.__init__", "Class.property=" for a setter, or "Class" for a sequence.
    )
    access: str  # As in Plan, or "" for a special method that is not driven.
    target: Any  # What has its signature and its docstring.
    owner: Optional[type] = None

    @property
    def takes_object(self) -> bool:
        return self.access != "function"

    def signature(self) -> Optional[inspect.Signature]:
        try:
            return inspect.signature(self.target, **_KEEP_UNDEFINED)
        except (TypeError, ValueError):
            return None

    def parameters(self) -> Optional[list[inspect.Parameter]]:
        """Those that a caller gives, so not `self`. None if they cannot be known."""
        if self.access in ("property", "sequence"):
            return []
        if self.access == "operator" and (special := self.name.rpartition(".")[2]) in ("__hash__", *COPIES):
            return [inspect.Parameter("other", inspect.Parameter.POSITIONAL_ONLY)] * (special == "__hash__")
        if not (signature := self.signature()):
            is_container = isinstance(self.target, type) and issubclass(self.target, (dict, set, frozenset))
            return [inspect.Parameter("items", inspect.Parameter.POSITIONAL_ONLY)] if is_container else None
        found = list(signature.parameters.values())
        found = found[1:] if self.takes_object and found and found[0].kind < found[0].VAR_POSITIONAL else found
        if self.access == "operator" and not self.name.endswith(".__call__"):  # As in `__or__ = union`.
            operands = (each for each in found if each.default is each.empty and each.kind <= each.VAR_POSITIONAL)
            return [each.replace(kind=each.POSITIONAL_ONLY) for each in operands]
        return found


def constructor(name: str, made: type) -> Member:
    return Member(f"{name}.__init__", "function", made, made)


def factories(made: type) -> list[Member]:
    """The class and static methods that are annotated to give an object of the class."""
    members = (each for each in _class_members(made.__name__, made) if each.access == "function")
    returned = ((each, str(getattr(each.target, "__annotations__", {}).get("return"))) for each in members)
    return [
        each for each, text in returned if re.fullmatch(rf"(.*\W)?(Self|{made.__name__})\W*", text) and "[" not in text
    ]


def module_of(target: Any) -> Optional[ModuleType]:
    return sys.modules.get(getattr(target, "__module__", None) or "")


def public_names(module: ModuleType) -> list[str]:
    """A second name for a function or a class is left out."""
    names = [name for name in list(vars(module)) if _is_public(module, name)]
    return [
        name
        for name in names
        if (own := getattr(vars(module)[name], "__name__", name)) == name
        or own not in names
        or vars(module)[own] is not vars(module)[name]
    ]


def _is_public(module: ModuleType, name: str) -> bool:
    """Whether the module means to offer the name, and has not just imported it."""
    if name in getattr(module, "__all__", ()):
        return True
    home = getattr(getattr(module, name), "__module__", None) or module.__name__
    native = not str(getattr(module, "__file__", "")).endswith(".py")
    return not name.startswith("_") and (native or f"{home}.".startswith(f"{module.__name__}."))


def members_of(module: ModuleType, name: str) -> list[Member]:
    """What can be driven under one of the module's names."""
    value = getattr(module, name, None)
    if not isinstance(value, type):
        is_function = inspect.isroutine(value) or (callable(value) and hasattr(value, "__wrapped__"))
        return [Member(name, "function", value)] if is_function or isinstance(value, functools.partial) else []
    if issubclass(value, (BaseException, enum.Enum)) or getattr(value, "_is_protocol", False) or is_typed_dict(value):
        return []
    found = list(_class_members(name, value))
    sequence = [Member(name, "sequence", value, value)] if any(each.takes_object for each in found) else []
    return [constructor(name, value)] * (not inspect.isabstract(value)) + found + sequence


def is_typed_dict(value: type) -> bool:
    return issubclass(value, dict) and hasattr(value, "__total__")


def _class_members(name: str, made: type) -> Iterator[Member]:
    package = made.__module__.partition(".")[0]
    own = [each for each in made.__mro__[:-1] if each.__module__.partition(".")[0] == package]
    for key, value in {key: value for each in reversed(own) for key, value in vars(each).items()}.items():
        special = key.startswith("__") and key.endswith("__")
        generated = getattr(getattr(inspect.unwrap(value), "__code__", None), "co_filename", "").startswith("<")
        generated |= "collections" in (
            type(value).__module__.strip("_"),
            getattr(value, "__module__", ""),
        )  # By namedtuple.
        if (key.startswith("_") and not special) or generated or key in ("__init__", "__new__"):
            continue
        whole = f"{name}.{key}"
        if special:
            written = inspect.isfunction(value) and (value.__module__ or "").partition(".")[0] == package
            if (written and not key.startswith("__annotate")) or (key in OPERATORS and inspect.isroutine(value)):
                yield Member(whole, "operator" if key in OPERATORS else "", value, made)
        elif isinstance(value, (classmethod, staticmethod)) or type(value).__name__ == "classmethod_descriptor":
            yield Member(whole, "function", getattr(made, key), made)
        elif hasattr(type(value), "__get__") and not callable(value) and not inspect.ismemberdescriptor(value):
            yield Member(whole, "property", getattr(value, "fget", None) or getattr(value, "func", value), made)
            if setter := getattr(value, "fset", None):
                yield Member(f"{whole}=", "method", setter, made)
        elif inspect.isroutine(value):
            yield Member(whole, "method", value, made)
