"""Reads a request from each line of input, and writes a reply to each."""

import io
import json
import os
import sys
from typing import BinaryIO

from .calling import Function, Reply
from .descriptions import FunctionDescription
from .encoding import without_digit_limit
from .loading import import_file

MAX_REPLY_BYTES = 16 << 20
MAX_PRINTED_BYTES = 300

_to_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def serve(path: str, requests: BinaryIO, replies: BinaryIO, printed: io.BytesIO) -> None:
    """Serve the module at `path` until the requests end. `printed` is where its sys.stdout writes.

    The first line is an array of FunctionDescription. Each later one is {"id": 1, "function": "f", "args": [...]}.
    """
    descriptions: dict[str, FunctionDescription] = {each["name"]: each for each in json.loads(requests.readline())}
    module = import_file(path)
    functions: dict[str, Function] = {}
    from_json = json.JSONDecoder().raw_decode
    for line in requests:
        request = from_json(line.decode())[0]
        name = request["function"]
        if name not in functions and name in descriptions and callable(getattr(module, name, None)):
            functions[name] = Function(module, descriptions[name])
        if printed.tell():
            printed.seek(0)
            printed.truncate()
        if name in functions:
            reply: Reply = functions[name].answer(request["args"])
        else:
            reply = {"error": "the module does not define it once it is imported", "unfinished": "unusable"}
        reply["id"] = request["id"]
        if printed.tell():
            reply["printed"] = printed.getvalue()[:MAX_PRINTED_BYTES].decode(errors="replace")
        text = without_digit_limit(_to_json, reply)
        if len(text) > MAX_REPLY_BYTES:
            text = _to_json({"id": request["id"], "error": "its result is over 16 MiB", "unfinished": "exhausted"})
        replies.write(text.encode() + b"\n")
        replies.flush()


def main(path: str) -> None:
    """Serve on copies of standard input and output, so that nothing the module reads or prints disturbs them."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        printed = io.BytesIO()
        sys.stdout = io.TextIOWrapper(printed, "utf-8", "backslashreplace", write_through=True)
        serve(path, requests, replies, printed)
