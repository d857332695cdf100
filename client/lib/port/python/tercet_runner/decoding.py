"""Builds the values that a function's annotations ask for, from what json.loads gives."""

import base64
import itertools
import json
from typing import Any

from .building import Side
from .descriptions import Builder, ValueType

_ABSENT = object()  # Stands for the value of a key that a record leaves out.
# The class that json.loads gives for each kind, where that is not dict.
_JSON_CLASSES = {"int": int, "float": float, "str": str, "list": list, "tuple": list, "absent": object}


class Decoder:
    """For one function. A type is named by its index in the function's table of types."""

    def __init__(self, side: Side, types: list[ValueType], classes: dict[str, Builder]) -> None:
        self._side = side
        self._classes = classes
        self._types = types
        self._choices = [{repr(json.loads(each)) for each in t["choices"]} for t in types]  # Since 1 == 1.0 == True.
        self._is_plain = [self.is_plain_json(index) for index in range(len(types))]
        self._members = {index: self._members_by_class(index) for index, t in enumerate(types) if t["kind"] == "union"}

    def reachable(self, index: int) -> list[ValueType]:
        """The type, its parts, their parts and so on, each once."""
        found = [index]
        for each in found:
            found += {item for item in self._types[each]["items"] if item not in found}
        return [self._types[each] for each in found]

    def is_plain_json(self, index: int) -> bool:
        """Whether json.loads already gives values of this type, so that they need no decoding."""
        kinds = ("int", "float", "str", "choice", "list", "union", "absent")
        return all(
            t["kind"] in kinds and not t["builtin"] and not t["class_name"] and not any("{" in c for c in t["choices"])
            for t in self.reachable(index)
        )

    def decode(self, index: int, value: Any) -> Any:
        if self._is_plain[index]:
            return value
        t = self._types[index]
        kind, items = t["kind"], t["items"]
        if kind == "union":
            likely = self._members[index].get(type(value), [])
            if len(likely) == 1:
                return self.decode(likely[0], value)
            # Looking only at the top of the value mostly settles it, and saves reading it once for each level.
            likely = [item for item in likely if self._fits(item, value, levels=2)]
            fitting = (item for item in likely[:-1] if self._fits(item, value))
            return self.decode(next(fitting, (likely or items)[-1]), value)
        if kind == "record":
            value = {key: self.decode(items[t["keys"].index(key)], item) for key, item in value.items()}
        elif kind == "tuple":
            value = tuple(map(self.decode, items, value))
        if t["class_name"]:
            return self._side.build(self._classes.get(t["class_name"]) or self._own_class(t), value)
        if kind in ("record", "tuple"):
            return value
        if kind == "dict":
            value = dict(self.decode(items[0], pair) for pair in _pairs(value))
        elif kind == "set":
            value = {self.decode(items[0], item) for item in value["$set"]}
        elif kind == "list":
            value = [self.decode(items[0], item) for item in value]
        elif isinstance(value, dict):
            value = base64.b64decode(value["$bytes"])
        if t["builtin"] == "numpy.ndarray":
            element = self._types[items[0]]
            dtype = element["builtin"] or {"choice": "bool"}.get(element["kind"], element["kind"])
            return self._side.convert("numpy.array", value, dtype.removeprefix("numpy."))
        return self._side.convert(t["builtin"], value) if t["builtin"] else value

    def fit_one_member(self, values: list[tuple[int, Any]]) -> bool:
        """Whether, given a value for each of several unions, one position in the unions suits them all."""
        members = zip(*(self._types[index]["items"] for index, _ in values))
        return any(all(self._fits(item, value) for item, (_, value) in zip(each, values)) for each in members)

    def _members_by_class(self, union: int) -> dict[type, list[int]]:
        """For each class that json.loads gives, the members that a value of it may be, in order."""
        members: dict[type, list[int]] = {}
        for member in self._types[union]["items"]:
            for each in self._json_classes(member, {union}):
                members.setdefault(each, []).append(member)
        return members

    def _json_classes(self, index: int, within: set[int]) -> set[type]:
        """`within` has the unions that lead here, since one may be its own member."""
        t = self._types[index]
        if index in within:
            return set()
        if t["kind"] == "union":
            return {each for item in t["items"] for each in self._json_classes(item, within | {index})}
        if t["kind"] == "choice":
            return {type(json.loads(each)) for each in t["choices"]}
        return {_JSON_CLASSES.get(t["kind"], dict)}

    def _own_class(self, t: ValueType) -> Builder:
        """For a class that the server read from the module's source."""
        module = self._side.module.__name__
        return {"kind": "enum" if t["kind"] == "choice" else "fields", "module": module, "name": t["class_name"]}

    def _fits(self, index: int, value: Any, levels: int = -1) -> bool:
        """Whether the value has this type's shape, down to so many levels. It chooses among the members of a union."""
        if not levels:
            return True
        t = self._types[index]
        kind, items = t["kind"], t["items"]
        if kind == "union":
            members = self._members[index].get(type(value), [])
            return any(map(self._fits, members, itertools.repeat(value), itertools.repeat(levels)))
        if kind == "absent" or value is _ABSENT:
            return kind == "absent" and value is _ABSENT
        if kind == "choice":
            return repr(value) in self._choices[index]
        if kind in ("int", "float", "str", "bytes"):
            return _tagged(value, "$bytes") is not None if kind == "bytes" else type(value).__name__ == kind
        if kind in ("dict", "record") and (not isinstance(value, dict) or _tagged(value, "$set") is not None):
            return False
        below = itertools.repeat(levels - 1)
        if kind == "record":
            parts = (value.get(key, _ABSENT) for key in t["keys"])
            return all(map(self._fits, items, parts, below)) and set(value) <= set(t["keys"])
        listed = _pairs(value) if kind == "dict" else _tagged(value, "$set") if kind == "set" else value
        if not isinstance(listed, list) or _tagged(value, "$bytes") is not None:
            return False
        if kind == "tuple":
            return len(listed) == len(items) and all(map(self._fits, items, listed, below))
        return levels == 1 or all(map(self._fits, itertools.repeat(items[0]), listed, below))


def _tagged(value: Any, tag: str) -> Any:
    """X, if the value is {tag: X}. Otherwise None."""
    return value.get(tag) if isinstance(value, dict) and len(value) == 1 else None


def _pairs(value: dict[str, Any]) -> Any:
    """The [key, value] pairs of an object, or of {"$map": PAIRS}."""
    pairs = _tagged(value, "$map")
    return [list(pair) for pair in value.items()] if pairs is None else pairs
