"""Parsing."""

import os
import re
from ast import Module
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from tercet import _tree
from tercet._exchange import Items, Plan, listed, raise_item_errors
from tercet.v1 import execution_pb2, parse_pb2

Source = str | bytes | os.PathLike[str]

_DECLARATION = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding)[:=]")


class ParseOptions(TypedDict, total=False):
    ast: bool
    dump: bool
    tokens: bool
    api: bool
    chunks: bool
    python_version: str
    require_gpu: bool


@dataclass(frozen=True)
class Parsed:
    errors: list[SyntaxError]  # The first is the one that CPython reports.
    ast: Module | None  # If it was asked for, and there is no error.
    dump: str
    execution: execution_pb2.Execution
    message: parse_pb2.ParseResult  # It has the tokens, the API and the chunks.


def _fill(file: Any, source: Source) -> int:
    if isinstance(source, os.PathLike):
        if Path(source).suffix == ".ipynb":
            file.format = parse_pb2.SOURCE_FORMAT_NOTEBOOK
        source = Path(source).read_bytes()
    elif isinstance(source, str):
        source = _DECLARATION.sub(r"\1 ", source).encode()  # It is already decoded.
    file.source = source
    return len(source)


def parse_all(sources: Iterable[Source], **options: Unpack[ParseOptions]) -> Plan[list[Parsed]]:
    """Parse many files, as `parse` does one."""
    if unknown := options.keys() - ParseOptions.__annotations__.keys():
        raise TypeError(f"there is no option {unknown.pop()!r}")
    given = [sources] if isinstance(sources, str | bytes) else listed(sources, "sources")
    wanted = parse_pb2.ParseOptions(
        include_tree=options.get("ast", False),
        include_dump=options.get("dump", False),
        include_tokens=options.get("tokens", False),
        include_api=options.get("api", False),
        include_chunks=options.get("chunks", False),
        python_version=options.get("python_version"),
        require_real_gpu=options.get("require_gpu", False),
    )
    parsed: list[Parsed] = []

    def keep(results: Sequence[Any], first: int) -> None:
        raise_item_errors(results, first)
        for source, result in zip(given[first : first + len(results)], results, strict=True):
            name = os.fspath(source) if isinstance(source, os.PathLike) else "<source>"
            errors = [SyntaxError(e.message, (name, e.line, e.column, e.excerpt)) for e in result.syntax_errors]
            tree = _tree.build(result.tree, result.line_offsets) if wanted.include_tree and not errors else None
            parsed.append(Parsed(errors, tree, result.dump, result.execution, result))

    yield Items(parse_pb2.StreamParseRequest(options=wanted), "files", given, _fill, keep)
    return parsed


def parse(source: Source, **options: Unpack[ParseOptions]) -> Plan[Parsed]:
    """Parse code, or the file at a Path, as CPython 3.15 does. A syntax error is part of the result.

    Options: ast, dump, tokens, api, chunks, python_version and require_gpu.
    """
    return (yield from parse_all([source], **options))[0]
