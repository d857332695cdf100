"""Watches which lines each case runs, and reports what no earlier case in this process reached."""

import collections
import dis
import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from types import CodeType, FrameType
from typing import Any, Optional

from .branches import SourceMap
from .constants import Constants

# These bound the cost of tracing one case, and keep it the same on every machine. Limits for each call and each
# function leave room for the code that comes after a long loop.
MAX_LINES = 3000
MAX_CALLS = 3000
MAX_LINES_OF_CALL = 1000
MAX_CALLS_OF_FUNCTION = 24
MAX_CALLS_WITHOUT_BRANCHES = 2

_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Their paths depend on their caches more than on the input.
_MACHINERY = tuple(
    _LIBRARY + name
    for name in (
        "re/",
        "re.py",
        "sre_",
        "importlib",
        "typing.py",
        "enum.py",
        "asyncio",
        "warnings.py",
        "_py_warnings.py",
        "linecache.py",
        "logging",
        "gettext.py",
    )
)
_COMPILE_PATTERN = vars(re)["_compile"].__code__  # Every function of `re` passes its pattern to it.

Step = tuple[int, int, int]  # A key for the code, a line, and the next line as SourceMap.reached takes it.


class Tracer:
    def __init__(self, root: str) -> None:
        """`root` is the reference's own code: its package's folder, or its file. Any code may guide inputs."""
        self._root = root
        self._steps: list[Step] = []
        self._size = 0
        self._calls_left = 0
        self._calls: dict[int, int] = {}  # By key: how many more of its calls to trace in this run.
        self._converting = False  # What the runner calls to convert values is none of the reference's doing.
        self._own: set[int] = set()  # The keys of the code within the root.
        self._most_calls: dict[int, int] = {}
        self._names: dict[Step, Mapping[str, Any]] = {}  # The variables at each step that may be news.
        self._taken: dict[int, set[Step]] = collections.defaultdict(set)  # By size.
        # The least size of a case with each feature: a step and about how often it was taken, or a sort of answer.
        self._least_sizes: dict[Any, int] = {}
        self._known: dict[int, set[Any]] = collections.defaultdict(set)  # By size: what is no news, with exact counts.
        self._keys: dict[int, int] = {}  # By the code's id. 0 for code that is not traced.
        self._codes: dict[int, CodeType] = {}  # By key.
        self._alive: list[CodeType] = []  # So that no id is used again.
        self._declared: set[int] = set()
        self._maps: dict[str, Optional[SourceMap]] = {}
        self._constants = Constants()
        self._patterns: set[Any] = set()

    def run(self, function: Callable[..., Any], args: list[Any], length: int) -> Any:
        """Calls `function` with the one argument `args`, which as text has that `length`."""
        self._steps = []
        self._names = {}
        self._calls_left = MAX_CALLS
        self._calls = {}
        self._converting = False
        self._size = (length * length).bit_length()
        sys.settrace(self._on_call)
        try:
            return function(args)
        finally:
            sys.settrace(None)

    def path(self) -> frozenset[Step]:
        """The steps of the last run."""
        return frozenset(self._steps)

    def news(self, answer: str) -> Optional[dict[str, Any]]:
        """What the last run reached first, or with a shorter case than before, or None.

        `answer` is its sort of outcome, such as an exception's class.
        """
        size = self._size
        known = self._known[size]
        counts = collections.Counter(self._steps).items()
        if answer in known and counts <= known:
            return None
        unknown = sorted(counts - known)
        known.update(unknown, [answer])
        self._taken[size].update(self._names)
        news: dict[str, Any] = {"size": size, "reached": [], "goals": [], "operands": {}}
        features = [answer] * self._is_least(answer, size)
        for step, count in unknown:
            if self._is_least(step, size):
                features.append("{:x} {} {}".format(*step))
                self._describe(step, news)
            if count > 1 and self._is_least((step, often := _about(count)), size):
                features.append("{:x} {} {}*{}".format(*step, often))
        return {**news, "features": features, **self._constants.take()} if features else None

    def _describe(self, step: Step, news: dict[str, Any]) -> None:
        key, start, end = step
        code = self._codes[key]
        if code.co_name.startswith("<") or not (source := self._source_map(code.co_filename)):
            return
        if key not in self._declared:
            self._declared.add(key)
            news["goals"] += source.read_function(code.co_firstlineno, code.co_name)
        news["reached"] += source.reached(start, end)
        branch, test = source.test(start)
        if test and step in self._names:
            operands = Constants()
            operands.add_operands(test, self._names[step])
            news["operands"][branch] = operands.take()

    def _is_least(self, feature: Any, size: int) -> bool:
        is_least = size < self._least_sizes.get(feature, size + 1)
        if is_least:
            self._least_sizes[feature] = size
        return is_least

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        code = frame.f_code
        key = self._keys.get(id(code))
        if key is None:
            key = self._meet(frame)
        if not key:
            if code is _COMPILE_PATTERN:
                self._on_pattern(frame.f_locals.get("pattern"), frame.f_locals.get("flags", 0))
            return None
        if key in self._own:
            self._converting = False
        elif frame.f_back and (caller := frame.f_back.f_code).co_filename.startswith(__package__):
            self._converting = caller.co_name not in ("_run", "call") and not code.co_flags & inspect.CO_GENERATOR
        if self._converting:
            return None
        self._calls_left -= 1
        if not self._calls_left:
            sys.settrace(None)
        left = self._calls.get(key, self._most_calls[key])
        if not left:
            return None
        self._calls[key] = left - 1
        steps, taken, names = self._steps, self._taken[self._size], self._names
        last, lines_left = 0, MAX_LINES_OF_CALL

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal last, lines_left
            if event == "line":
                step = key, last, (last := frame.f_lineno)
            elif event == "return" or arg[0] is not StopIteration:  # That is how a loop ends.
                step = key, last, (last := 0 if event == "return" else -1)
            else:
                return on_line
            steps.append(step)
            if step not in taken:
                names[step] = collections.ChainMap(dict(frame.f_locals), frame.f_globals)
            if len(steps) > MAX_LINES:
                sys.settrace(None)
            lines_left -= 1
            if not lines_left:
                frame.f_trace_lines = False
                return _ignore
            return on_line

        return on_line

    def _meet(self, frame: FrameType) -> int:
        code = frame.f_code
        file = code.co_filename
        ignored = file.startswith(("<", *_MACHINERY)) and not file.startswith(("<frozen posixpath", self._root))
        key = 0 if ignored or code.co_name == "<module>" else hash((file, code.co_firstlineno, code.co_name)) | 1
        self._alive.append(code)
        self._keys[id(code)] = key
        if key:
            self._codes[key] = code
            self._own.update([key] * self._is_own(file))
            straight = _JUMPS.isdisjoint(code.co_code[::2])
            self._most_calls[key] = MAX_CALLS_WITHOUT_BRANCHES if straight else MAX_CALLS_OF_FUNCTION
            self._constants.add_frame(frame)
        return key

    def _on_pattern(self, pattern: Any, flags: Any) -> None:
        if isinstance(pattern, (str, bytes)) and isinstance(flags, int) and pattern not in self._patterns:
            self._patterns.add(pattern)
            self._constants.add_pattern(pattern, flags)

    def _is_own(self, file: str) -> bool:
        return file == self._root or file.startswith(self._root + os.sep)

    def _source_map(self, file: str) -> Optional[SourceMap]:
        """The reference's own files are named from the folder that holds its root, and others by their whole paths."""
        if file not in self._maps:
            own = self._is_own(file)
            try:
                with open(file, "rb") as source:
                    name = os.path.relpath(file, os.path.dirname(self._root)) if own else os.path.abspath(file)
                    self._maps[file] = SourceMap(name, source.read())
            except (OSError, SyntaxError, RecursionError):  # The code then guides inputs, and is not counted.
                self._maps[file] = None
        return self._maps[file]


def _ignore(*event: Any) -> None:
    pass


def _about(count: int) -> int:
    return count if count <= 4 else 5 if count < 8 else 8
