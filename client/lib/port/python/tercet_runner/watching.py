"""Installed as sitecustomize for --from-tests: it saves the arguments of calls into one package.

It stands alone, since it runs in the tests' own interpreter.
"""

import atexit
import collections
import importlib.machinery
import os
import pickle
import runpy
import sys
import threading
from types import FrameType
from typing import Any

MAX_SEEN = 20_000  # Calls of each function that are looked at.
MAX_SAVED = 600
MAX_STEPS = 24  # Of a sequence.
MAX_OBJECTS = 100_000
MAX_LENGTH = 500

Example = dict[str, Any]


class Watcher:
    def __init__(self, root: str) -> None:
        self._root = root
        self._depth = 0  # How many calls of the package are under way.
        self._counts: collections.Counter[tuple[str, bool]] = collections.Counter()
        # By function, by whether the package itself made the call, and by their text.
        self._calls: dict[tuple[str, bool], dict[str, Example]] = collections.defaultdict(dict)
        self._objects: dict[int, tuple[Any, Example]] = {}  # By id: each object, and how it was made.
        self._steps: dict[int, list[Example]] = {}  # By the object's id: the calls that the tests made on it.
        self._new: Example = {}  # The arguments of the last __new__.

    def on_event(self, frame: FrameType, event: str, arg: Any) -> None:
        code = frame.f_code
        if event[1] == "_" or not code.co_filename.startswith(self._root) or code.co_name.startswith("<"):
            return
        if event == "call":
            self._on_call(frame, is_inner=self._depth > 0)
        elif code.co_name == "__new__" and arg is not None and not hasattr(type(arg).__init__, "__code__"):
            self._remember(arg, self._new, is_inner=self._depth > 1)
        self._depth += 1 if event == "call" else -1

    def _on_call(self, frame: FrameType, is_inner: bool) -> None:
        code, local = frame.f_code, frame.f_locals
        variadic = bool(code.co_flags & 4) + bool(code.co_flags & 8)  # CO_VARARGS and CO_VARKEYWORDS.
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + variadic]
        first = local.get(names[0]) if names and names[0] in ("self", "cls") else None
        owner = first if isinstance(first, type) else type(first)
        member = code.co_name + "=" * (len(names) == 2 and isinstance(getattr(owner, code.co_name, None), property))
        function = getattr(code, "co_qualname", member) if first is None else f"{owner.__name__}.{member}"
        self._counts[function, is_inner] += 1
        if self._counts[function, is_inner] > MAX_SEEN and code.co_name not in ("__init__", "__new__"):
            return
        example = {}
        for name in names:
            try:
                example[name] = self._plain(local[name])
            except (KeyError, TypeError, RecursionError):  # The parameter is left to its default.
                continue
        arguments = {name: value for name, value in example.items() if first is None or name != names[0]}
        if code.co_name == "__new__":
            self._new = arguments
        elif code.co_name == "__init__":
            if id(first) not in self._objects:
                self._remember(first, arguments, is_inner)
        else:
            self._calls[function, is_inner][repr(example)] = example
            step = {"$call": member, **arguments}
            steps = self._steps.setdefault(id(first), []) if id(first) in self._objects and not is_inner else None
            # A generator is called again for each item.
            if steps is not None and len(steps) < 4 * MAX_STEPS and not (code.co_flags & 32 and steps[-1:] == [step]):
                steps.append(step)

    def _remember(self, made: Any, arguments: Example, is_inner: bool) -> None:
        if len(self._objects) < MAX_OBJECTS:
            self._objects[id(made)] = made, {"$class": type(made).__name__, **arguments}
            self._calls[f"{type(made).__name__}.__init__", is_inner][repr(arguments)] = arguments

    def save(self, folder: str) -> None:
        sys.setprofile(None)
        for key, steps in self._steps.items():
            made = self._objects[key][1]
            for first in range(0, len(steps), MAX_STEPS):
                example = {"self": made, "calls": steps[first : first + MAX_STEPS]}
                self._calls[made["$class"], False][repr(example)] = example
        saved: dict[str, list[Example]] = {}
        for (function, _), calls in sorted(self._calls.items(), key=lambda each: each[0]):
            examples = saved.setdefault(function, [])
            if room := MAX_SAVED - len(examples):  # They are taken from all through the run.
                examples += list(calls.values())[:: -(-len(calls) // room)]
        with open(os.path.join(folder, f"{os.getpid()}.calls"), "wb") as file:
            pickle.dump(saved, file, protocol=4)

    def _plain(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, float) or (kind is int and value.bit_length() < 4096):
            return value
        if kind in (str, bytes, list, tuple, set, frozenset, dict, range) and len(value) <= MAX_LENGTH:
            if kind is dict:
                return {self._plain(key): self._plain(item) for key, item in value.items()}
            return value if kind in (str, bytes) else (list if kind is range else kind)(map(self._plain, value))
        return self._objects[id(value)][1]


if __name__ == "sitecustomize":
    others = [each for each in sys.path if each != os.environ["TERCET_CALLS"]]
    if (hidden := importlib.machinery.PathFinder.find_spec(__name__, others)) and hidden.origin:
        runpy.run_path(hidden.origin)
    watcher = Watcher(os.environ["TERCET_WATCHED"])
    atexit.register(watcher.save, os.environ["TERCET_CALLS"])
    threading.setprofile(watcher.on_event)
    sys.setprofile(watcher.on_event)
