"""Turns Python's values into JSON. What JSON lacks is tagged, as in {"$bytes": "AA=="} and {"$set": [1]}."""

import base64
import dataclasses
import enum
import itertools
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from types import ModuleType
from typing import Any, Optional

SCALARS = {int, float, str, bool, type(None)}
TAGS = {"$bytes", "$set", "$map"}
MAX_OBJECT_DEPTH = 3  # Objects may refer to each other in cycles.


def encode(value: Any, max_items: Optional[int] = None, depth: int = 0) -> Any:
    """A value that the json module can write. It may share its lists with `value`.

    An iterable of unknown length is cut after `max_items`. `depth` counts the objects that hold this value.
    """
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is list or kind is tuple:
        return value if SCALARS.issuperset(map(type, value)) else [encode(item, max_items, depth) for item in value]

    def inner(item: Any) -> Any:
        return encode(item, max_items, depth)

    if isinstance(value, enum.Enum):
        return _flag_name(value) if isinstance(value, enum.Flag) else value.name
    if isinstance(value, Mapping):
        if all(type(key) is str for key in value) and not (len(value) == 1 and TAGS.issuperset(value)):
            return {key: inner(item) for key, item in value.items()}
        return {"$map": [[inner(key), inner(item)] for key, item in value.items()]}
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": base64.b64encode(value).decode()}
    # A dict's keys() and items() are sets too, but they have an order, so they become lists.
    if isinstance(value, Set) and not kind.__name__.endswith(("_keys", "_items")):
        return {"$set": [inner(item) for item in value]}
    if isinstance(value, type):
        return value.__name__
    if dataclasses.is_dataclass(value):
        return {field.name: inner(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):
        return inner(value.tolist())
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, complex):  # As from (-1) ** 0.5.
        return {"$complex": repr(value)}
    if isinstance(value, Iterable):
        return [inner(item) for item in itertools.islice(value, None if isinstance(value, Collection) else max_items)]
    return _observe(value, max_items, depth)


def _flag_name(value: enum.Flag) -> Optional[str]:
    """Such as "READ|WRITE", and None for no bits. Before 3.11, a combination has no name of its own."""
    return value.name or "|".join(str(each.name) for each in type(value) if each.value and each in value) or None


def _observe(value: Any, max_items: Optional[int], depth: int) -> Any:
    """What a user can see of an object: its text if its class defines one, or else its public attributes."""
    if isinstance(value, BaseException):  # Its message is no more compared than that of one that is raised.
        return {"$error": type(value).__name__}
    if isinstance(value, re.Match):
        return encode([value.span(), value.group(), *value.groups()])
    if any("__str__" in vars(each) for each in type(value).__mro__[:-1]):
        return str(value)
    seen: dict[str, Any] = {}
    for name in dir(value) if depth < MAX_OBJECT_DEPTH and not isinstance(value, ModuleType) else []:
        try:
            if not name.startswith("_") and not callable(item := getattr(value, name)):
                seen[name] = encode(item, max_items, depth + 1)
        except Exception:
            seen[name] = {"$error": True}
    return seen


def without_digit_limit(to_text: Callable[[Any], str], value: Any) -> str:
    """Call `to_text` on a value that may hold integers past Python's limit of 4,300 digits.

    The limit is lifted only for this call, because it is part of how the reference behaves.
    """
    try:
        return to_text(value)
    except ValueError:
        limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return to_text(value)
    finally:
        sys.set_int_max_str_digits(limit)
