"""Watches which lines each case runs, and reports what no earlier case in this process reached."""

import os
import re
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Optional

from .branches import SourceMap
from .constants import Constants

# A case is traced for only so many lines. This bounds the cost of tracing, and keeps it the same on every machine.
MAX_LINES = 3000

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
        """Coverage is counted within `root`: the package's folder, or the module's file. Any code may guide inputs."""
        self._root = root
        self._steps: set[Step] = set()
        self._seen: set[Step] = set()
        self._lines_left = 0
        self._keys: dict[int, int] = {}  # By the code's id. 0 for code that is not traced.
        self._codes: dict[int, CodeType] = {}  # By key.
        self._alive: list[CodeType] = []  # So that no id is used again.
        self._declared: set[int] = set()
        self._maps: dict[str, Optional[SourceMap]] = {}
        self._constants = Constants()
        self._answers: set[str] = set()
        self._patterns: set[Any] = set()

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        self._steps = set()
        self._lines_left = MAX_LINES
        sys.settrace(self._on_call)
        try:
            return function(*args)
        finally:
            sys.settrace(None)

    def path(self) -> int:
        """A number that is equal for cases that took the same steps."""
        return hash(frozenset(self._steps))

    def news(self, answer: str) -> Optional[dict[str, list[str]]]:
        """What the last run reached first, or None. `answer` is its sort of outcome, such as an exception's class."""
        if answer in self._answers and self._steps <= self._seen:
            return None
        new = sorted(self._steps - self._seen)
        self._seen.update(new)
        self._answers.add(answer)
        reached, goals = [answer], []
        for key, start, end in new:
            code = self._codes[key]
            reached.append(f"{key:x} {start} {end}")
            if source := self._source_map(code.co_filename):
                reached += source.reached(start, end)
                if key not in self._declared:
                    self._declared.add(key)
                    goals += source.goals(code.co_firstlineno, code.co_name)
        return {"reached": reached, "goals": goals, **self._constants.take()}

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        code = frame.f_code
        key = self._keys.get(id(code))
        if key is None:
            key = self._meet(frame)
        if not key:
            if code is _COMPILE_PATTERN:
                self._on_pattern(frame.f_locals.get("pattern"), frame.f_locals.get("flags", 0))
            return None
        add = self._steps.add
        last = 0

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal last
            if event == "exception" and arg[0] is StopIteration:  # It is how a loop ends.
                return on_line
            line = frame.f_lineno if event == "line" else 0 if event == "return" else -1
            add((key, last, line))
            last = line
            self._lines_left -= 1
            if self._lines_left < 0:
                sys.settrace(None)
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
            self._constants.add_frame(frame)
        return key

    def _on_pattern(self, pattern: Any, flags: Any) -> None:
        if isinstance(pattern, (str, bytes)) and isinstance(flags, int) and pattern not in self._patterns:
            self._patterns.add(pattern)
            self._constants.add_pattern(pattern, flags)

    def _source_map(self, file: str) -> Optional[SourceMap]:
        if file not in self._maps:
            self._maps[file] = None
            if file == self._root or file.startswith(self._root + os.sep):
                try:
                    with open(file, "rb") as source:
                        name = os.path.relpath(file, os.path.dirname(self._root))
                        self._maps[file] = SourceMap(name, source.read())
                except (OSError, SyntaxError, RecursionError):  # The code then guides inputs, and is not counted.
                    pass
        return self._maps[file]
