"""A function for each kind of annotation. Each checks its arguments, and gives them back."""

import collections
import typing as t
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Annotated, Any, Literal, NamedTuple, NewType, NotRequired, Optional, TypedDict, TypeVar
from typing import List as L


def Ge(*bounds, **named):
    return bounds, named


Lt = Len = Field = MultipleOf = Ge

T = TypeVar("T")
LIMIT = 2**10
Pair = tuple[T, T]
UserId = NewType("UserId", int)
Json: t.TypeAlias = "None | bool | str | list[Json] | dict[str, Json]"


class Color(Enum):
    RED = auto()
    GREEN = auto()
    CRIMSON = RED


class Level(IntEnum):
    LOW = 1
    HIGH = 2


@dataclass(frozen=True)
class Base:
    type: str


@dataclass(frozen=True)
class Tree(Base):
    color: Color
    left: Optional["Tree"] = None
    children: tuple["Tree", ...] = ()
    count: t.ClassVar[int] = 0


@dataclass
class Counter:
    step: int = field(default=1)


class Point(NamedTuple):
    x: float
    y: float = 0.0


class Movie(TypedDict):
    title: str
    year: NotRequired[int]


def scalars(a: int, b: float, c: bool, d: str, e: bytes, f: None) -> tuple[int, float, bool, str, bytes, None]:
    assert [type(x) for x in (a, b, c, d, e)] == [int, float, bool, str, bytes] and -(2**63) <= a < 2**63
    d.encode()
    return a, b, c, d, e, f


def lists(a: L[int], b: Sequence[list[str]], c: tuple[float, ...], d: Pair[bytes]) -> tuple[list[int], list[list[str]], list[float], Pair[bytes]]:
    assert [type(x) for x in (a, b, c, d)] == [list, list, tuple, tuple] and type(d[1]) is bytes
    return a, b, c, d


def sets(a: set[int], b: frozenset[tuple[str, float]]) -> tuple[set[int], frozenset[tuple[str, float]]]:
    assert (type(a), type(b)) == (set, frozenset)
    return a, b


def dicts(a: dict[str, int], b: Mapping[int, Color], c: dict[Color, bytes]) -> tuple[dict[str, int], dict[int, Color], dict[Color, bytes]]:
    assert all(type(k) is int and type(v) is Color for k, v in b.items()) and all(type(k) is Color for k in c)
    "$set" in a
    return a, b, c


def choices(a: Literal["x", "y"], b: Literal[1, None], c: Level, d: UserId | None) -> tuple[str, Any, Level, int | None]:
    assert a in "xy" and b in (1, None) and type(c) is Level
    return a, b, c, d


def classes(a: Tree, b: Point, c: Movie, d: Counter) -> tuple[Tree, Point, Movie, Counter]:
    assert [type(x) for x in (a, b, c, d)] == [Tree, Point, dict, Counter] and all(type(x) is Tree for x in a.children)
    return a, b, c, d


def unions(a: int | float | Point | Counter | set[str], b: Json, c: Any) -> tuple[Any, Json, Any]:
    assert type(a) in (int, float, Point, Counter, set)
    return a, b, c


def bounded(
    a: Annotated[int, Ge(-3), Lt(LIMIT - 1), "a remark"],
    b: Annotated[float, Field(gt=0, le=1)],
    c: Annotated[list[Annotated[str, Len(1, 2)]], Len(2, 3)],
    d: Annotated[int, Ge(10**30), MultipleOf(7)],
    e: Annotated[int | None, range(5)],
) -> tuple[int, float, list[str], Annotated[int, Ge(10**30)], int | None]:
    assert -3 <= a < 1023 and 0 < b <= 1 and 2 <= len(c) <= 3 and all(1 <= len(s) <= 2 for s in c)
    assert d >= 10**30 and d % 7 == 0 and e in (None, 0, 1, 2, 3, 4)
    return a, b, c, d, e


def kinds(a: int, /, b="x", *c: bool, d: t.Callable | None = None, **e: int) -> tuple[int, str, list[bool], None, dict[str, int]]:
    assert type(b) is str and type(c) is tuple and d is None
    return a, b, c, d, e


def others(a: collections.deque[int], b: bytearray, c: Annotated[int, Ge(2**200)]) -> tuple[list[int], bytes, Annotated[int, Ge(2**200)]]:
    assert (type(a), type(b)) == (collections.deque, bytearray)
    return a, b, c
