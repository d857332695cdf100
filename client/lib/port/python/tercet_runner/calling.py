"""Calls one function, method or sequence of calls, and turns what happens into a reply."""

import contextlib
import inspect
import itertools
from collections.abc import Callable, Collection, Iterable
from typing import Any, Literal, Optional, TypedDict

from .building import Side, Step, bind, import_name, without_defaults
from .decoding import Decoder
from .descriptions import FunctionDescription, Plan, Settings
from .encoding import SCALARS, Style, encode, without_addresses, without_digit_limit
from .guard import Guard, Stopped
from .sequences import Sequence
from .time_limit import TimeLimit, TooSlow
from .tracing import Tracer

MAX_ERROR_LENGTH = 2000
SHARE_OF_TIMEOUT = 0.05
MAX_ITEMS = 200  # Of an iterator, where both sides are Python's.

_NOTHING = contextlib.nullcontext()


class Reply(TypedDict, total=False):
    """It has one of "result", "error" and "panic"."""

    id: int
    result: Any
    error: str
    panic: str
    args: Any  # The arguments after the call, if it changed them.
    printed: str  # The start of what the call printed.
    # The error is not the function's answer, so the case is not compared. "exhausted" also asks for smaller inputs.
    unfinished: Literal["unusable", "exhausted"]
    coverage: dict[str, Any]  # As from Tracer.news.
    steps: int  # Equal for cases that took the same way through the code.


class Function:
    def __init__(
        self,
        side: Side,
        description: FunctionDescription,
        settings: Settings,
        tracer: Optional[Tracer] = None,
        guard: Optional[Guard] = None,
    ) -> None:
        self._side = side
        self._name = description["name"]
        self._plan: Plan = description.get("plan", {})
        self._tracer = tracer
        self._guard = guard
        both = settings.get("both_in_python", False)
        # Whole packages have many ways through them, and often loop for long on odd input. So their findings are
        # grouped by the way taken, and slow cases are given up early.
        self._explores = self._plan and (both or not description.get("readable"))
        hurried = self._explores and not side.is_port
        self._limit = TimeLimit(settings["case_seconds"] * SHARE_OF_TIMEOUT) if hurried else None
        self._style = Style(bool(self._explores), MAX_ITEMS if both else None, hides_private_fields=both)
        self._argument_style = self._style._replace(reads_iterators=False)
        self._packages = side.module.__name__.partition(".")[0], settings.get("reference_package", "")
        self._compare_errors = settings.get("compare_errors", False)
        self._normalize = import_name(self._plan["normalize"]) if self._plan.get("normalize") else None
        self._known = compile(self._plan["known"], "<known>", "eval") if self._plan.get("known") else None
        classes = self._plan.get("classes", {})
        self._decoder = decoder = Decoder(side, description["types"], classes)
        self._arguments = arguments = description["types"][description["arguments"]]
        self._to_decode = [(i, index) for i, index in enumerate(arguments["items"]) if not decoder.is_plain_json(index)]
        reachable = decoder.reachable(description["arguments"])
        mutable = any(t["kind"] in ("list", "set", "dict", "record") or t["builtin"] for t in reachable)
        # Looking at an iterator would use it up, and a command need not spell an object as Python does.
        self._has_objects = any(builder["kind"] in ("constructor", "step") for builder in classes.values())
        watchable = all(t["builtin"] != "iter" for t in reachable) and not self._has_objects
        self._watches_arguments = mutable and (
            watchable or (both and self._plan["access"] not in ("sequence", "property"))
        )
        self._call = self._planned_call() if self._plan else self._plain_call()
        self._is_simple = not (self._plan or self._to_decode or self._watches_arguments)
        self._before: Any = None
        self._built = False
        self.counts_of_objects: list[int] = []  # In the last sequence: before each step, and after the last.

    def answer(self, args: list[Any], length: int) -> Reply:
        """`args` has one value for each parameter, as json.loads gives it from text of that `length`."""
        if not (self._guard or self._limit or self._tracer):
            return self._answer(args, length)
        try:
            with self._guard or _NOTHING, self._limit or _NOTHING:
                reply: Reply = self._answer(args, length)
        except TooSlow:
            reply = {}
        if self._guard and self._guard.attempt:
            reply = _unusable(f"it was stopped when it tried to {self._guard.attempt} (see --guard)")
        elif self._limit and self._limit.passed:
            reason = f"it took over {self._limit.seconds:g} s, a twentieth of --case-timeout"
            reply = {"error": reason, "unfinished": "exhausted"}
        if self._tracer:
            result = reply.get("result")
            sort = reply["error"].partition(":")[0] if "error" in reply else f"{type(result).__name__} {bool(result)}"
            if news := self._tracer.news(sort):
                reply["coverage"] = news
            if self._explores:
                reply["steps"] = hash(self._tracer.path())
        return reply

    def _answer(self, args: list[Any], length: int) -> Reply:
        self._built = False
        try:
            result = self._tracer.run(self._run, args, length) if self._tracer else self._run(args)
        except _LeftOut as reason:
            return _unusable(str(reason))
        except (MemoryError, RecursionError) as error:
            # Running out of stack is quick, so it is no reason to keep later inputs small.
            return {"error": _describe(error), "unfinished": "exhausted" if type(error) is MemoryError else "unusable"}
        except BaseException as error:
            if _is_panic(error) and self._side.is_port:
                return {"panic": _describe(error)}
            if not self._built:
                reply = _unusable(f"its arguments could not be built: {_describe(error)}")
                # A constructor's fault is one finding, whatever the method would have done.
                return {**reply, "steps": 1} if self._side.is_port else reply
            return {"error": _describe(error)}
        try:
            reply = {"result": self._encode(result)}
            if self._watches_arguments:
                after = encode(args, self._argument_style)
                # Looking at an object beforehand could fill its caches, so it is reported whether or not it changed.
                if self._has_objects or without_digit_limit(repr, after) != self._before:
                    reply["args"] = after
            return reply
        except (Exception, Stopped) as error:
            return _unusable(f"its result could not be written: {_describe(error)}")
        except BaseException as error:  # A getter of the result has panicked.
            return {"panic": _describe(error)} if self._side.is_port else _unusable(_describe(error))

    def _run(self, args: list[Any]) -> Any:
        if self._is_simple:
            self._built = True
            result = self._call(*args)
            return result if type(result) in SCALARS else self._finish(result)
        if (shared := self._plan.get("same_variant")) and not self._decoder.fit_one_member(
            [(self._arguments["items"][i], args[i]) for i in shared]
        ):
            raise _LeftOut("its arguments give one type variable different types")
        for i, index in self._to_decode:
            args[i] = self._decoder.decode(index, args[i])
        if self._known and self._is_known(args):
            raise _LeftOut("the config file says that it is known to differ")
        if self._watches_arguments and not self._has_objects:
            self._before = repr(encode(args, self._argument_style))
        self._built = True
        return self._comparable(self._name, self._finish(self._call(*args)))

    def _is_known(self, args: list[Any]) -> bool:
        try:
            return bool(eval(self._known or "False", dict(zip(self._arguments["keys"], args))))
        except Exception as error:
            raise _LeftOut(f"the config file's `known` raised {_describe(error)}") from None

    def _comparable(self, member: str, result: Any) -> Any:
        """A repr may hold addresses, and the name of the port's package."""
        if not member.endswith(("__repr__", "__str__")) or not isinstance(result, str):
            return result
        own, references = self._packages
        return without_addresses(result.replace(f"{own}.", f"{references}.") if self._side.is_port else result)

    def _finish(self, result: Any) -> Any:
        """Runs a coroutine or a generator, so that what it raises counts as the function's error."""
        if type(result) in SCALARS:
            return result
        if inspect.iscoroutine(result) or inspect.isasyncgen(result):
            return self._finish(import_name("asyncio.run")(_awaited(result, self._style.max_items)))
        lazy = self._explores and isinstance(result, Iterable) and not isinstance(result, Collection)
        if hasattr(type(result), "__next__") or lazy:
            return list(itertools.islice(result, self._style.max_items))
        return result

    def _encode(self, result: Any) -> Any:
        if self._normalize and self._plan["access"] != "sequence":
            result = self._normalize(result)
        return encode(result, self._style)

    def _plain_call(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(self._side.module, self._name)
        parameters = [(each.name, int(each.kind)) for each in inspect.signature(function).parameters.values()]
        # The names differ if a decorator hides the signature. Every value is then passed by position.
        if [name for name, _ in parameters] != self._arguments["keys"] or all(kind < 2 for _, kind in parameters):
            return function
        return self._by_name(function, parameters)

    def _planned_call(self) -> Callable[..., Any]:
        access = self._plan["access"]
        if access == "sequence":
            return self._run_sequence
        if access == "function":
            return self._by_name(self._side.find(self._name.removesuffix(".__init__")), self._plan["parameters"])
        return self._by_name(self._side.member(access, self._name), self._plan["parameters"])

    def _by_name(self, function: Callable[..., Any], parameters: list[tuple[str, int]]) -> Callable[..., Any]:
        """Wrap f(a, *rest, key, **more) so that it is called as f(a, [REST], key, {MORE})."""
        keys = self._arguments["keys"]
        defaults = self._plan.get("defaults", {})

        def call(*args: Any) -> Any:
            positional, keywords = bind(parameters, without_defaults(parameters, defaults, dict(zip(keys, args))))
            return function(*positional, **keywords)

        return call

    def _run_sequence(self, first: Any, steps: list[Step]) -> list[Any]:
        """What each step gave, and then the objects."""
        sequence = Sequence(self._side, self._name, first, self._plan["keeps_results"])
        outcomes: list[Any] = []
        self.counts_of_objects = []
        for step in steps:
            self.counts_of_objects.append(len(sequence.objects))
            try:
                result = self._comparable(step.builder["name"], self._finish(sequence.call(step)))
                outcomes.append({"result": _copy(encode(result, self._style))})
            except (MemoryError, RecursionError):
                raise
            except Exception as error:
                outcomes.append({"error": type(error).__name__ if self._compare_errors else True})
        self.counts_of_objects.append(len(sequence.objects))
        return outcomes + sequence.objects


class _LeftOut(Exception):
    """The case is not one to compare."""


async def _awaited(result: Any, max_items: Optional[int]) -> Any:
    if inspect.iscoroutine(result):
        return await result
    items: list[Any] = []
    async for item in result:
        items.append(item)
        if len(items) == max_items:
            break
    return items


def _copy(value: Any) -> Any:
    """An encoded value may share its lists with an object that a later step changes."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, (list, tuple)) else value


def _is_panic(error: BaseException) -> bool:
    """PyO3 makes this class anew in each extension, so it is known only by its name."""
    return type(error).__name__ == "PanicException"


def _unusable(reason: str) -> Reply:
    return {"error": reason, "unfinished": "unusable"}


def _describe(error: BaseException) -> str:
    with contextlib.suppress(Exception):  # Its __str__ is the user's code too.
        return f"{type(error).__name__}: {error}"[:MAX_ERROR_LENGTH].removesuffix(": ")
    return type(error).__name__
