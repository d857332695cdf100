"""Installed as sitecustomize for --from-tests: it saves the arguments of calls into one package.

It stands alone, since it runs in the tests' own interpreter.
"""

import atexit
import os
import pickle
import sys
import threading
from types import FrameType
from typing import Any

MAX_CALLS = 200  # For each function.
MAX_LENGTH = 500


class Watcher:
    def __init__(self, root: str) -> None:
        self._root = root
        self._calls: dict[str, dict[str, dict[str, Any]]] = {}  # By function, and then by their text.
        self._objects: dict[int, tuple[Any, dict[str, Any]]] = {}  # By id: each object, and how it was made.

    def on_event(self, frame: FrameType, event: str, arg: Any) -> None:
        code = frame.f_code
        if event != "call" or not code.co_filename.startswith(self._root) or code.co_name.startswith("<"):
            return
        variadic = bool(code.co_flags & 4) + bool(code.co_flags & 8)  # CO_VARARGS and CO_VARKEYWORDS.
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + variadic]
        function = getattr(code, "co_qualname", code.co_name)
        local = frame.f_locals
        if len(self._calls.get(function, ())) >= MAX_CALLS and code.co_name != "__init__":
            return
        example = {}
        for name in names:
            try:
                example[name] = self._plain(local[name])
            except (KeyError, TypeError, RecursionError):  # The parameter is left to its default.
                continue
        if code.co_name == "__init__" and names and len(self._objects) < 100_000:
            example.pop(names[0], None)
            made = local[names[0]]
            self._objects.setdefault(id(made), (made, {"$class": type(made).__name__, **example}))
        calls = self._calls.setdefault(function, {})
        if len(calls) < MAX_CALLS:
            calls[repr(example)] = example

    def save(self, folder: str) -> None:
        sys.setprofile(None)
        with open(os.path.join(folder, f"{os.getpid()}.calls"), "wb") as file:
            pickle.dump({name: list(calls.values()) for name, calls in self._calls.items()}, file, protocol=4)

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
    watcher = Watcher(os.environ["TERCET_WATCHED"])
    atexit.register(watcher.save, os.environ["TERCET_CALLS"])
    threading.setprofile(watcher.on_event)
    sys.setprofile(watcher.on_event)
