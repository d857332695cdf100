"""A small module, to be held against its port in port/src/port.rs."""

from dataclasses import dataclass
from enum import Enum


class Tax(Enum):
    EXEMPT = 0
    REDUCED = 7
    FULL = 19


@dataclass
class Line:
    cents: int
    tax: Tax


def total(lines: list[Line]) -> int:
    return sum(line.cents * (100 + line.tax.value) for line in lines) // 100


def instalment(cents: int, months: int) -> int:
    if months < 1:
        raise ValueError("months must be positive")
    return cents // months


def heading(customer: str) -> str:
    return customer.ljust(6, ".")
