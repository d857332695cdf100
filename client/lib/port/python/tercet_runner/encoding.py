"""Turns Python's values into JSON. What JSON lacks is tagged, as in {"$bytes": "AA=="} and {"$set": [1]}."""

import base64
import dataclasses
import enum
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

SCALARS = {int, float, str, bool, type(None)}
TAGS = {"$bytes", "$set", "$map"}


def encode(value: Any) -> Any:
    """A value that the json module can write. It may share its lists with `value`."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is list or kind is tuple:
        return value if SCALARS.issuperset(map(type, value)) else [encode(item) for item in value]
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, Mapping):
        if all(type(key) is str for key in value) and not (len(value) == 1 and TAGS.issuperset(value)):
            return {key: encode(item) for key, item in value.items()}
        return {"$map": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": base64.b64encode(value).decode()}
    # A dict's keys() and items() are sets too, but they have an order, so they become lists.
    if isinstance(value, Set) and not kind.__name__.endswith(("_keys", "_items")):
        return {"$set": [encode(item) for item in value]}
    if dataclasses.is_dataclass(value):
        return {field.name: encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):
        return encode(value.tolist())
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, complex):  # As from (-1) ** 0.5. No port returns this tag, so it shows as a difference.
        return {"$complex": repr(value)}
    if isinstance(value, Iterable):
        return [encode(item) for item in value]
    raise TypeError(f"a {kind.__name__} has no spelling in JSON")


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
