"""Functions whose ports, in port.rs, each come in a faithful form and with one planted bug."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, TypedDict

try:
    from annotated_types import Ge, Le
except ImportError:  # Only Hypothesis needs the real ones.
    Ge = Le = float


@dataclass
class Span:
    start: int
    end: int


class Tier(Enum):
    BASIC = 1
    SILVER = 2
    GOLD = 3


class Order(TypedDict):
    tier: Tier
    cents: int
    coupon: str | None


def floor_divide(a: int, b: int) -> int:
    return a // b


def wrap(index: int, size: int) -> int:
    return index % size


def midpoint(low: int, high: int) -> int:
    return (low + high) // 2


def magnitude(x: int) -> int:
    return abs(x)


def root(n: Annotated[int, Ge(0)]) -> int:
    return math.isqrt(n)


def is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def postage(grams: int) -> int:
    return 990 if grams >= 2500 else 490


def to_cents(amount: Annotated[float, Ge(-1e9), Le(1e9)]) -> int:
    return round(amount * 100)


def ratio(part: float, whole: float) -> float:
    return part / whole


def clamp(x: float, low: float, high: float) -> float:
    return max(low, min(x, high))


def total(values: list[float]) -> float:
    result = 0.0
    for value in values:
        result += value
    return result


def show(x: float) -> str:
    return str(x)


def shorten(text: str, width: Annotated[int, Ge(0), Le(200)]) -> str:
    return text if len(text) <= width else text[:width] + "..."


def fits_in_post(text: str) -> bool:
    return len(text) <= 20


def word_count(text: str) -> int:
    return len(text.split())


def line_count(text: str) -> int:
    return len(text.splitlines())


def shout(text: str) -> str:
    return text.upper()


def whisper(text: str) -> str:
    return text.lower()


def without_prefix(text: str, prefix: str) -> str:
    return text.removeprefix(prefix)


def occurrences(text: str, part: str) -> int:
    return text.count(part)


def last_digits(text: str) -> int:
    if not text.isascii():
        raise ValueError("not ASCII")
    return abs(int(text)) % 1000


def setting(line: str) -> tuple[str, str] | None:
    if "=" not in line:
        return None
    key, value = line.split("=", 1)
    return key, value


def sort_names(names: list[str]) -> list[str]:
    return sorted(names)


def rank(players: list[tuple[str, int]]) -> list[str]:
    return [name for name, _ in sorted(players, key=lambda player: player[1])]


def winner(players: list[tuple[str, int]]) -> str:
    return max(players, key=lambda player: player[1])[0]


def unique(values: list[int]) -> list[int]:
    return list(dict.fromkeys(values))


def pick(values: list[int], index: int) -> int:
    return values[index]


def page_size(limit: int | None = None) -> int:
    return limit or 50


def fill_gaps(readings: list[int | None]) -> None:
    for i in range(1, len(readings)):
        if readings[i] is None:
            readings[i] = readings[i - 1]


def merge(base: dict[str, int], update: dict[str, int]) -> dict[str, int]:
    return base | update


def checksum(data: bytes) -> int:
    return sum(data) % 65521


def overlaps(a: Span, b: Span) -> bool:
    return a.start < b.end and b.start < a.end


def discount(order: Order) -> int:
    if order["tier"] is Tier.GOLD and order["coupon"] == "SPRING":
        return 25
    return 10 if order["cents"] > 10_000 else 0
