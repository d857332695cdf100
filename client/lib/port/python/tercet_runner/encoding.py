"""Turns Python's values into JSON. What JSON lacks is tagged, as in {"$bytes": "AA=="} and {"$set": [1]}."""

import base64
import dataclasses
import enum
import itertools
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from types import ModuleType
from typing import Any, NamedTuple, Optional

SCALARS = {int, float, str, bool, type(None)}
TAGS = {"$bytes", "$set", "$map"}
MAX_OBJECT_DEPTH = 3  # Objects may refer to each other in cycles.


class Style(NamedTuple):
    observes: bool = True  # Whether an object that is no plain data is written as what a user can see of it.
    max_items: Optional[int] = None  # Where an iterable of unknown length is cut.
    hides_private_fields: bool = False
    reads_iterators: bool = True
    depth: int = 0  # How many objects hold the value.


_USUAL = Style()


def encode(value: Any, style: Style = _USUAL) -> Any:
    """A value that the json module can write. It may share its lists with `value`."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is list or kind is tuple:
        return value if SCALARS.issuperset(map(type, value)) else [encode(item, style) for item in value]

    def inner(item: Any) -> Any:
        return encode(item, style)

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
    if isinstance(value, type) and style.observes:
        return value.__name__
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return {
            name: inner(getattr(value, name)) for name in names if not (style.hides_private_fields and name[0] == "_")
        }
    if hasattr(kind, "tolist"):
        return inner(value.tolist())
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, complex):  # As from (-1) ** 0.5.
        return {"$complex": repr(value)}
    if not style.reads_iterators and isinstance(value, Iterable) and not isinstance(value, Collection):
        return None
    if isinstance(value, Iterable):
        most = None if isinstance(value, Collection) else style.max_items
        return [inner(item) for item in itertools.islice(value, most)]
    if not style.observes:
        raise TypeError(f"a {kind.__name__} has no spelling in JSON")
    return _observe(value, style)


def observed_as(made: type) -> str:
    """What `encode` makes of the class's objects: "fields", "items", "text" or "attributes"."""
    if dataclasses.is_dataclass(made) or issubclass(made, Iterable):
        return "fields" if dataclasses.is_dataclass(made) else "items"
    return "text" if _has_text(made) else "attributes"


def _has_text(made: type) -> bool:
    return any("__str__" in vars(each) for each in made.__mro__[:-1])


def without_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-f]+", "", text)


def _flag_name(value: enum.Flag) -> Optional[str]:
    """Such as "READ|WRITE", and None for no bits. Before 3.11, a combination has no name of its own."""
    return value.name or "|".join(str(each.name) for each in type(value) if each.value and each in value) or None


def _observe(value: Any, style: Style) -> Any:
    """What a user can see of an object: its text if its class defines one, or else its public attributes."""
    if isinstance(value, BaseException):  # Its message is no more compared than that of one that is raised.
        return {"$error": type(value).__name__}
    if isinstance(value, re.Match):
        return encode([value.span(), value.group(), *value.groups()])
    if _has_text(type(value)):
        return without_addresses(str(value))
    seen: dict[str, Any] = {}
    for name in dir(value) if style.depth < MAX_OBJECT_DEPTH and not isinstance(value, ModuleType) else []:
        try:
            if not name.startswith("_") and not callable(item := getattr(value, name)):
                seen[name] = encode(item, style._replace(depth=style.depth + 1))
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
