"""Calls one function of the reference, and turns what happens into a reply."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any, Literal, TypedDict

from .decoding import Decoder
from .descriptions import FunctionDescription
from .encoding import SCALARS, encode, without_digit_limit

MAX_ERROR_LENGTH = 2000


class Reply(TypedDict, total=False):
    """It has either "result" or "error"."""

    id: int
    result: Any
    error: str
    args: Any  # The arguments after the call, if it changed them.
    printed: str  # The start of what the call printed.
    # The error is not the function's answer, so the case is not compared. "exhausted" also asks for smaller inputs.
    unfinished: Literal["unusable", "exhausted"]


class Function:
    def __init__(self, module: ModuleType, description: FunctionDescription) -> None:
        self._call: Callable[..., Any] = getattr(module, description["name"])
        self._decoder = decoder = Decoder(module, description["types"])
        arguments = description["types"][description["arguments"]]
        self._to_decode = [(i, index) for i, index in enumerate(arguments["items"]) if not decoder.is_plain_json(index)]
        reachable = decoder.reachable(description["arguments"])
        mutable = any(t["kind"] in ("list", "set", "dict", "record") or t["builtin"] for t in reachable)
        # Looking at an iterator would use it up.
        self._watches_arguments = mutable and all(t["builtin"] != "iter" for t in reachable)
        parameters = list(inspect.signature(self._call).parameters.values())
        # The names differ if a decorator hides the signature. Every value is then passed by position.
        if [p.name for p in parameters] == arguments["keys"] and any(p.kind >= p.VAR_POSITIONAL for p in parameters):
            self._call = _by_position(self._call, parameters)

    def answer(self, args: list[Any]) -> Reply:
        """`args` has one value for each parameter, as json.loads gives it."""
        try:
            for i, index in self._to_decode:
                args[i] = self._decoder.decode(index, args[i])
            before = self._watches_arguments and repr(encode(args))
        except Exception as error:
            return {"error": f"its arguments could not be built: {_describe(error)}", "unfinished": "unusable"}
        try:
            result = self._call(*args)
            if type(result) not in SCALARS and hasattr(result, "__next__"):
                result = list(result)  # Here, so that what a generator raises counts as the function's error.
        except (MemoryError, RecursionError) as error:
            # Running out of stack is quick, so it is no reason to keep later inputs small.
            return {"error": _describe(error), "unfinished": "exhausted" if type(error) is MemoryError else "unusable"}
        except BaseException as error:
            return {"error": _describe(error)}
        try:
            if self._watches_arguments and without_digit_limit(repr, after := encode(args)) != before:
                return {"result": encode(result), "args": after}
            return {"result": encode(result)}
        except Exception as error:
            return {"error": f"its result could not be written: {_describe(error)}", "unfinished": "unusable"}


def _by_position(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """Wrap f(a, *rest, key, **more) so that it is called as f(a, [REST], key, {MORE})."""

    def call(*args: Any) -> Any:
        positional: list[Any] = []
        keywords: dict[str, Any] = {}
        for parameter, value in zip(parameters, args):
            if parameter.kind <= parameter.VAR_POSITIONAL:
                positional += value if parameter.kind == parameter.VAR_POSITIONAL else [value]
            else:
                keywords.update(value if parameter.kind == parameter.VAR_KEYWORD else {parameter.name: value})
        return function(*positional, **keywords)

    return call


def _describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:MAX_ERROR_LENGTH].removesuffix(": ")
    except Exception:  # Its __str__ is the user's code too.
        return type(error).__name__
