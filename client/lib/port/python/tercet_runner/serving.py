"""Reads a request from each line of input, and writes a reply to each."""

import importlib
import io
import json
import os
import sys
from collections.abc import Callable
from typing import Any, BinaryIO, Optional

from .building import Side
from .calling import Function, Reply
from .descriptions import Settings
from .encoding import without_digit_limit
from .guard import Guard
from .loading import import_module, root_of
from .showing import show
from .tracing import Tracer

MAX_REPLY_BYTES = 16 << 20
MAX_PRINTED_BYTES = 300
SHOW = "<show>"  # A function of another's name and its arguments, which gives the case as lines of Python.
UNTRACED = "<untraced>"  # Before a function's name. Tracing slows a call, which may change its result.

_to_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


class _Printed(io.BytesIO):
    """Where the module's sys.stdout writes."""

    def fileno(self) -> int:
        return 1  # So that it can be handed to a subprocess. It leads to standard error.


class _Functions:
    """The module's functions, each prepared at its first call."""

    def __init__(self, module: str, settings: Settings) -> None:
        self._settings = settings
        self._descriptions = {each["name"]: each for each in settings["functions"]}
        guarded = any(each.get("guarded") for each in settings["functions"])
        self._guard = Guard(settings["scratch"]) if guarded else None
        is_port = settings["role"] == "port"
        self._side = Side(import_module(module, settings), settings.get("port_names", {}) if is_port else None)
        self._tracer = None if is_port else Tracer(root_of(self._side.module))
        self._prepared: dict[str, Optional[Function]] = {}

    def answer(self, name: str, args: list[Any], length: int) -> Reply:
        if name == SHOW:
            return {"result": self._show(*args)}
        if name not in self._prepared:
            self._prepared[name] = self._prepare(name)
        if function := self._prepared[name]:
            return function.answer(args, length)
        return {"error": "the module does not define it once it is imported", "unfinished": "unusable"}

    def _show(self, name: str, args: list[Any]) -> list[str]:
        description = self._descriptions[name]
        counts = []
        if description["plan"].get("keeps_results") and (function := self._prepare(UNTRACED + name)):
            function.answer(json.loads(_to_json(args)), 0)  # Only a run tells which calls give objects.
            counts = function.counts_of_objects
        return show(self._side, description, args, counts)

    def _prepare(self, name: str) -> Optional[Function]:
        tracer = None if name.startswith(UNTRACED) else self._tracer
        name = name.removeprefix(UNTRACED)
        description = self._descriptions.get(name)
        if not description or not ("plan" in description or callable(getattr(self._side.module, name, None))):
            return None
        guard = self._guard if description.get("guarded") else None
        return Function(self._side, description, self._settings, tracer, guard)


def serve(module: str, requests: BinaryIO, replies: BinaryIO, printed: io.BytesIO) -> None:
    """Serve `module` until the requests end. `printed` is where its sys.stdout writes.

    The first line is the Settings. Each later one is {"id": 1, "function": "f", "args": [...]}.
    """
    settings: Settings = json.loads(requests.readline())
    answer: Callable[[str, list[Any], int], Reply]
    if settings["role"] == "describe":  # Imported only now, since most processes have no use for it.
        answer = importlib.import_module(".describing", __package__).Describer(module, settings).answer
    else:
        answer = _Functions(module, settings).answer
    from_json = json.JSONDecoder().raw_decode
    for line in requests:
        request = from_json(line.decode())[0]
        if printed.tell():
            printed.seek(0)
            printed.truncate()
        reply = answer(request["function"], request["args"], len(line) - line.find(b"["))
        reply["id"] = request["id"]
        if printed.tell():
            reply["printed"] = printed.getvalue()[:MAX_PRINTED_BYTES].decode(errors="replace")
        text = without_digit_limit(_to_json, reply)
        if len(text) > MAX_REPLY_BYTES:
            text = _to_json({"id": request["id"], "error": "its result is over 16 MiB", "unfinished": "exhausted"})
        replies.write(text.encode() + b"\n")
        replies.flush()


def main(module: str) -> None:
    """Serve on copies of standard input and output, so that nothing the module reads or prints disturbs them."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        printed = _Printed()
        sys.stdout = io.TextIOWrapper(printed, "utf-8", "backslashreplace", write_through=True)
        serve(module, requests, replies, printed)
