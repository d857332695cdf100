"""Guesses the types of parameters that nothing describes, by calling the function with samples."""

import itertools
from collections.abc import Callable
from typing import Any, Optional

from .building import bind
from .descriptions import Parameter
from .guard import Guard
from .time_limit import TimeLimit, TooSlow

MAX_UNKNOWN = 3
SECONDS = 0.1  # For one call.
SAMPLES: dict[Any, Any] = {str: "ab", int: 2, list[int]: [1, 2], float: 1.5, bytes: b"ab"}


def probe(
    function: Callable[..., Any], parameters: list[Parameter], known: dict[str, Any], unknown: list[str], guard: Guard
) -> dict[str, Any]:
    """A type for each of `unknown`, or none at all. `known` has the types of the other required parameters.

    Types with which the call returns are the best. Next come those with which it does not complain of a type.
    """
    if len(unknown) > MAX_UNKNOWN:
        return {}
    given = {name: SAMPLES.get(kind, 2) if isinstance(kind, type) else [1, 2] for name, kind in known.items()}
    accepted: dict[str, Any] = {}
    for kinds in sorted(itertools.product(SAMPLES, repeat=len(unknown)), key=lambda each: len(set(each))):
        samples = {name: SAMPLES[kind][:] if kind == list[int] else SAMPLES[kind] for name, kind in zip(unknown, kinds)}
        error = _error_of(function, *bind(parameters, {**given, **samples}), guard)
        if error is None or guard.attempt or isinstance(error, TooSlow):
            return dict(zip(unknown, kinds))
        if not accepted and not isinstance(error, (TypeError, AttributeError)):
            accepted = dict(zip(unknown, kinds))
    return accepted


def _error_of(
    function: Callable[..., Any], positional: list[Any], keywords: dict[str, Any], guard: Guard
) -> Optional[BaseException]:
    try:
        with guard, TimeLimit(SECONDS):
            result = function(*positional, **keywords)
            if hasattr(result, "__next__"):
                next(result, None)
    except BaseException as error:
        return error
    return None
