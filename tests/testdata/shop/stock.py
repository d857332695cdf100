"""Classes for the scaffold. stock.rs and orders.rs are the ports of the two modules."""

import datetime
import enum
from dataclasses import dataclass


class Care(enum.Flag):
    COLD = 1
    DRY = 2


@dataclass
class Crate:
    width: int
    tall: bool

    def turn(self, times: int = 1) -> None:
        self.tall ^= times % 2 == 1


class Shelf:
    def __init__(self, room: int = 3, scale: float = 1):
        if room < 0:
            raise ValueError(room)
        self._room = room
        self._items: list[int] = []

    @classmethod
    def of(cls, *items: int) -> "Shelf":
        shelf = cls()
        shelf._items = list(items)
        return shelf

    def put(self, item: int, first: bool = False) -> None:
        if len(self._items) >= self._room:
            raise OverflowError
        self._items.insert(0 if first else len(self._items), item)

    def take(self) -> int:
        return self._items.pop()

    @property
    def top(self) -> int | None:
        return self._items[-1] if self._items else None

    def __eq__(self, other):
        return self._items == other._items

    def __str__(self):
        return " ".join(map(str, self._items))


def label(care: Care, packed: datetime.date) -> str:
    return f"{care.value} {packed}"
