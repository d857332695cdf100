"""The types that a parameter with no annotation may have, and a few values of each, for trial calls."""

import collections.abc
import copy
import datetime
import decimal
import inspect
import re
import typing
from typing import Annotated, Any, NamedTuple

from .members import Member

# Keys, indices and items must often be equal for a container to do anything.
SMALL_INT: Any = Annotated[int, range(-2, 8)]
FUNCTION: Any = collections.abc.Callable[..., Any]


class Candidate(NamedTuple):
    annotation: Any
    makers: list[collections.abc.Callable[[], Any]]  # Each gives a new value.


def _of(annotation: Any, *values: Any) -> Candidate:
    return Candidate(annotation, [lambda value=value: copy.deepcopy(value) for value in values])  # type: ignore[misc]


def built_in(integer: Any) -> list[Candidate]:
    return [
        _of(integer, 2, 5, 0),
        _of(str, "ab", "1.2.3"),
        _of(list[integer], [1, 2, 3]),
        _of(float, 1.5),
        _of(bytes, b"ab"),
        _of(dict[str, integer], {"a": 1, "b": 2}),
        _of(list[tuple[integer, integer]], [(1, 2), (3, 4)]),
        _of(list[str], ["a", "b"]),
        _of(FUNCTION, lambda *args: args[0] if args else 0),
        _of(slice, slice(0, 2)),
        _of(tuple[integer, integer], (1, 2)),
        _of(set[integer], {1, 2}),
        _of(bool, True, False),
        _of(datetime.datetime, datetime.datetime(2020, 2, 3, 4, 5, tzinfo=datetime.timezone.utc)),
        _of(datetime.timedelta, datetime.timedelta(2, 5)),
        _of(datetime.date, datetime.date(2020, 2, 3)),
        _of(datetime.time, datetime.time(4, 5)),
        _of(decimal.Decimal, decimal.Decimal("1.5")),
    ]


def for_annotation(annotation: Any) -> list[Candidate]:
    """The built-in candidates that suit it."""
    origin = typing.get_origin(annotation) or annotation
    if origin is Annotated or getattr(origin, "_name", getattr(origin, "__name__", "")) in ("Union", "UnionType"):
        return [each for member in typing.get_args(annotation) for each in for_annotation(member)]
    if origin is typing.Literal:
        return [_of(annotation, *typing.get_args(annotation))]
    if isinstance(annotation, typing.TypeVar) or annotation is Any:
        return built_in(int)[:1]
    try:
        suited = [each for each in built_in(int) if isinstance(each.makers[0](), origin)]
    except TypeError:
        return []
    return sorted(suited, key=lambda each: (each.annotation != annotation, each.annotation != list[int]))


_BY_NAME = {
    list: re.compile(r"iterables?|items|values|keys|elements|seq(uence)?s?"),
    collections.abc.Callable: re.compile(r"(.*_)?(func(tion)?|fn|callback|pred(icate)?|factory)"),
    datetime.datetime: re.compile(r"(.*_)?(dt|datetime|now|when)"),
    str: re.compile(r"(.*_)?(s|str(ing)?|text|name|path|url|prefix|suffix|sep(arator)?|pattern)"),
}


def is_suggested(member: Member, name: str, annotation: Any) -> bool:
    """A trial call may only store a value, or never get to it. Its name is then a clue, as is code that calls it."""
    kind = typing.get_origin(annotation) or annotation
    if kind is collections.abc.Callable and re.search(rf"(?<![\w.]){name}\(", _body(member.target)):
        return True
    return kind in _BY_NAME and bool(_BY_NAME[kind].fullmatch(name))


def _body(function: Any) -> str:
    try:
        return inspect.getsource(function).partition("(")[2] if inspect.isroutine(function) else ""
    except (OSError, TypeError):
        return ""
