"""Serve a Python module's functions as a port would. `tercet verify` runs this as the reference.

The first line of input holds each function's types, as tercet.v1.ReferenceFunction describes them.
"""

# ruff: noqa: E402
import sys

del sys.path[0]  # The user's files must not stand in for the modules below.

import base64
import dataclasses
import enum
import importlib
import importlib.machinery
import importlib.util
import inspect
import io
import json
import os
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, BinaryIO

PLAIN = {int, float, str, bool, type(None)}
TAGS = {"$bytes", "$set", "$map"}
MOST_REPLY_BYTES = 16 << 20
MISSING = object()

spell = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def load(path: str) -> Any:
    """Import the file, as part of its package if it is in one."""
    folder, name = os.path.split(os.path.abspath(path))
    names = [os.path.splitext(name)[0]]
    root = folder
    while os.path.isfile(os.path.join(root, "__init__.py")) and os.path.basename(root).isidentifier():
        root, package = os.path.split(root)
        names.insert(0, package)
    sys.path.insert(0, root)
    if len(names) > 1 and names[-1].isidentifier() and name.endswith(".py") and names[0] not in sys.modules:
        sys.path.append(folder)
        return importlib.import_module(".".join(names[:-1] if names[-1] == "__init__" else names))
    sys.path.insert(0, folder)
    name = names[-1] + "_" * (names[-1] in sys.modules)
    loader = importlib.machinery.SourceFileLoader(name, os.path.abspath(path))
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader, origin=loader.path))
    module.__file__ = loader.path
    sys.modules[name] = module
    loader.exec_module(module)
    return module


def to_wire(value: Any) -> Any:
    kind = type(value)
    if kind in PLAIN:
        return value
    if kind is list or kind is tuple:
        return value if PLAIN.issuperset(map(type, value)) else [to_wire(item) for item in value]
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, Mapping):
        if all(type(key) is str for key in value) and not (len(value) == 1 and TAGS.issuperset(value)):
            return {key: to_wire(item) for key, item in value.items()}
        return {"$map": [[to_wire(key), to_wire(item)] for key, item in value.items()]}
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, Set) and not kind.__name__.endswith(("_keys", "_items")):
        return {"$set": [to_wire(item) for item in value]}
    if dataclasses.is_dataclass(value):
        return {field.name: to_wire(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):
        return to_wire(value.tolist())
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, complex):  # As from (-1) ** 0.5. No port gives this, so it is a finding.
        return {"$complex": repr(value)}
    if isinstance(value, Iterable):
        return [to_wire(item) for item in value]
    raise TypeError(f"a {kind.__name__} has no spelling in JSON")


def tagged(value: Any, tag: str) -> Any:
    return value.get(tag) if isinstance(value, dict) and len(value) == 1 else None


def pairs_of(value: dict[str, Any]) -> Any:
    pairs = tagged(value, "$map")
    return [list(pair) for pair in value.items()] if pairs is None else pairs


def find_class(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(module or "builtins"), attribute)


class Types:
    """Builds Python's values from their spelling."""

    def __init__(self, module: Any, table: list[dict[str, Any]]) -> None:
        self.module = module
        self.table = table

    def reachable(self, index: int) -> list[dict[str, Any]]:
        found = [index]
        for next_index in found:
            found += {item for item in self.table[next_index]["items"] if item not in found}
        return [self.table[each] for each in found]

    def is_plain(self, index: int) -> bool:
        """Whether json.loads has already made such values."""
        kinds = ("int", "float", "str", "choice", "list", "union")
        return all(
            t["kind"] in kinds and not t["builtin"] and not t["class_name"] and not any("{" in c for c in t["choices"])
            for t in self.reachable(index)
        )

    def fits(self, index: int, value: Any) -> bool:
        t = self.table[index]
        kind, items = t["kind"], t["items"]
        if kind == "union":
            return any(self.fits(item, value) for item in items)
        if kind == "absent" or value is MISSING:
            return kind == "absent" and value is MISSING
        if kind == "choice":
            return any(repr(value) == repr(json.loads(choice)) for choice in t["choices"])
        if kind in ("int", "float", "str", "bytes"):
            return tagged(value, "$bytes") is not None if kind == "bytes" else type(value).__name__ == kind
        if kind in ("dict", "record") and (not isinstance(value, dict) or tagged(value, "$set") is not None):
            return False
        if kind == "record":
            parts = [value.get(key, MISSING) for key in t["keys"]]
            return set(value) <= set(t["keys"]) and all(map(self.fits, items, parts))
        parts = pairs_of(value) if kind == "dict" else tagged(value, "$set") if kind == "set" else value
        if not isinstance(parts, list) or tagged(value, "$bytes") is not None:
            return False
        if kind == "tuple":
            return len(parts) == len(items) and all(map(self.fits, items, parts))
        return all(self.fits(items[0], part) for part in parts)

    def build(self, index: int, value: Any) -> Any:
        t = self.table[index]
        kind, items = t["kind"], t["items"]
        if kind == "union":
            fitting = (item for item in items if item != index and self.fits(item, value))
            return self.build(next(fitting, items[-1]), value)
        own = getattr(self.module, t["class_name"]) if t["class_name"] else None
        if kind == "choice" and own:
            return own[value]
        if kind == "record":
            fields = {key: self.build(items[t["keys"].index(key)], item) for key, item in value.items()}
            return own(**fields) if own else fields
        if kind == "tuple":
            return own(*map(self.build, items, value)) if own else tuple(map(self.build, items, value))
        if kind == "dict":
            value = dict(self.build(items[0], pair) for pair in pairs_of(value))
        elif kind == "set":
            value = {self.build(items[0], item) for item in value["$set"]}
        elif kind == "list":
            value = [self.build(items[0], item) for item in value]
        elif isinstance(value, dict):
            value = base64.b64decode(value["$bytes"])
        if t["builtin"] == "numpy.ndarray":
            element = self.table[items[0]]
            dtype = element["builtin"] or {"choice": "bool"}.get(element["kind"], element["kind"])
            return find_class("numpy.array")(value, dtype.removeprefix("numpy."))
        return find_class(t["builtin"])(value) if t["builtin"] else value


class Function:
    def __init__(self, module: Any, description: dict[str, Any]) -> None:
        self.call: Callable[..., Any] = getattr(module, description["name"])
        self.types = Types(module, description["types"])
        arguments = description["types"][description["arguments"]]
        self.to_build = [(i, index) for i, index in enumerate(arguments["items"]) if not self.types.is_plain(index)]
        reachable = self.types.reachable(description["arguments"])
        self.mutable = any(t["kind"] in ("list", "set", "dict", "record") or t["builtin"] for t in reachable)
        self.mutable &= all(t["builtin"] != "iter" for t in reachable)  # A look would use it up.
        parameters = list(inspect.signature(self.call).parameters.values())
        # A decorator may hide the signature.
        if [p.name for p in parameters] == arguments["keys"] and any(p.kind >= p.VAR_POSITIONAL for p in parameters):
            self.call = spread(self.call, parameters)

    def answer(self, args: list[Any]) -> dict[str, Any]:
        try:
            for i, index in self.to_build:
                args[i] = self.types.build(index, args[i])
            before = self.mutable and repr(to_wire(args))
        except Exception as error:
            return {"error": f"its arguments could not be built: {describe(error)}", "unfinished": "unusable"}
        try:
            result = self.call(*args)
            if type(result) not in PLAIN and hasattr(result, "__next__"):
                result = list(result)  # What a generator raises is the function's doing.
        except (MemoryError, RecursionError) as error:
            # Running out of stack is quick, so it is no reason to keep later inputs small.
            return {"error": describe(error), "unfinished": "exhausted" if type(error) is MemoryError else "unusable"}
        except BaseException as error:
            return {"error": describe(error)}
        try:
            if self.mutable and without_digit_limit(repr, after := to_wire(args)) != before:
                return {"result": to_wire(result), "args": after}
            return {"result": to_wire(result)}
        except Exception as error:
            return {"error": f"its result could not be written: {describe(error)}", "unfinished": "unusable"}


def spread(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """Take one value for each parameter, of whatever kind."""

    def call(*args: Any) -> Any:
        positional: list[Any] = []
        keywords: dict[str, Any] = {}
        for parameter, value in zip(parameters, args):  # noqa: B905 (Python 3.9 has no `strict`)
            if parameter.kind <= parameter.VAR_POSITIONAL:
                positional += value if parameter.kind == parameter.VAR_POSITIONAL else [value]
            else:
                keywords.update(value if parameter.kind == parameter.VAR_KEYWORD else {parameter.name: value})
        return function(*positional, **keywords)

    return call


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:2000].removesuffix(": ")
    except Exception:
        return type(error).__name__


def without_digit_limit(convert: Callable[[Any], Any], value: Any) -> Any:
    """The module keeps Python's limit on the digits of an int, since that is part of how it behaves."""
    try:
        return convert(value)
    except ValueError:
        limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(value)
    finally:
        sys.set_int_max_str_digits(limit)


def serve(requests: BinaryIO, replies: BinaryIO, printed: io.BytesIO) -> None:
    descriptions = {each["name"]: each for each in json.loads(requests.readline())}
    module = load(sys.argv.pop())
    functions: dict[str, Function] = {}
    read = json.JSONDecoder().raw_decode
    for line in requests:
        request = read(line.decode())[0]
        name = request["function"]
        if name not in functions and name in descriptions and callable(getattr(module, name, None)):
            functions[name] = Function(module, descriptions[name])
        if printed.tell():
            printed.seek(0)
            printed.truncate()
        missing = {"error": "the module does not define it once it is imported", "unfinished": "unusable"}
        reply = functions[name].answer(request["args"]) if name in functions else missing
        reply["id"] = request["id"]
        if printed.tell():
            reply["printed"] = printed.getvalue()[:300].decode(errors="replace")
        text = without_digit_limit(spell, reply)
        if len(text) > MOST_REPLY_BYTES:
            text = spell({"id": request["id"], "error": "its result is over 16 MiB", "unfinished": "exhausted"})
        replies.write(text.encode() + b"\n")
        replies.flush()


def main() -> None:
    # Nothing that the module reads or prints can then disturb the protocol.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        printed = io.BytesIO()
        sys.stdout = io.TextIOWrapper(printed, "utf-8", "backslashreplace", write_through=True)
        serve(requests, replies, printed)


main()
