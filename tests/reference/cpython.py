"""What CPython says of a source, in the terms of `tercet parse --json`."""

import ast
import hashlib
import io
import json
import sys
import token
import tokenize
import warnings


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def tokens_of(source):
    """Over the text as `tokenize.open` reads it, with universal newlines."""
    unified = source.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    found = tokenize.tokenize(io.BytesIO(unified).readline)
    next(found)
    return [[token.tok_name[t.exact_type], t.string, list(t.start), list(t.end)] for t in found]


def reference(source):
    """A valid file's dump and tokens, or the line of an invalid one's error, where it has one."""
    assert sys.version_info[:2] == (3, 15), "the reference is CPython 3.15"
    with warnings.catch_warnings(action="ignore"):
        sys.set_int_max_str_digits(4300)
        try:
            tree = ast.parse(source)
        except (SyntaxError, ValueError) as error:
            return {"error_line": max(getattr(error, "lineno", 0) or 0, 0)}
        sys.set_int_max_str_digits(0)
        sys.setrecursionlimit(100_000)
        return {"dump": ast.dump(tree, include_attributes=True), "tokens": tokens_of(source)}


def observed(reply):
    if reply["errors"]:
        return {"error_line": reply["errors"][0]["line"]}
    return {"dump": reply["dump"], "tokens": [[t["type"], t["text"], t["start"], t["end"]] for t in reply["tokens"]]}
