"""The first line of input, which describes each function as tercet.v1.ReferenceFunction does."""

from typing import TypedDict


class ValueType(TypedDict):
    kind: str  # A tercet.v1.ValueKind in lower case, such as "int", "list" or "record".
    class_name: str  # The module's own class, or "".
    builtin: str  # Another class that the kind does not imply, such as "collections.deque", or "".
    items: list[int]  # The types of its parts, as indices into the function's table.
    keys: list[str]  # The names of its parts.
    choices: list[str]  # The values of a "choice", as JSON.


class FunctionDescription(TypedDict):
    name: str
    types: list[ValueType]
    arguments: int  # The index of a "tuple" with one part for each parameter.
