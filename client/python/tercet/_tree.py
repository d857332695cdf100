"""Builds `ast` nodes from a tercet.v1.Tree."""

import ast
import functools
import re
import sys
from decimal import Decimal
from typing import Any

import numpy as np

from tercet._errors import TercetError
from tercet.v1 import python_tree_pb2


def _names(enum: Any, prefix: str) -> dict[int, str]:
    return {number: name.removeprefix(prefix).lower() for name, number in enum.items()}


_KINDS = _names(python_tree_pb2.NodeKind, "NODE_KIND_")
_FIELDS = _names(python_tree_pb2.NodeField, "NODE_FIELD_")
_TAGS = _names(python_tree_pb2.NodeTag, "NODE_TAG_")
# `expr` is the abstract class, and `Expr` the statement.
_CLASSES = {
    name.lower().replace("_", ""): value
    for name, value in sorted(vars(ast).items(), reverse=True)
    if isinstance(value, type) and issubclass(value, ast.AST)
}
_SINGLETONS = {"none_value": None, "true": True, "false": False, "ellipsis": ...}
_CONVERSIONS = {"convert_str": ord("s"), "convert_repr": ord("r"), "convert_ascii": ord("a")}


def _too_new(what: str) -> TercetError:
    version = ".".join(map(str, sys.version_info[:2]))
    return TercetError(
        f"the `ast` module of Python {version} has no {what}; use a newer Python, or dump=True", "OUT_OF_RANGE"
    )


@functools.cache
def _class_of(name: str) -> tuple[Any, frozenset[str]]:
    """The class, and its fields that are lists."""
    kind = _CLASSES.get(name.replace("_", ""))
    if kind is None:
        raise _too_new(name.replace("_", " "))
    return kind, frozenset(re.findall(r"\*\?? (\w+)", kind.__doc__ or ""))


def _constant(tag: str, value: bytes) -> object:
    if tag in _SINGLETONS:
        return _SINGLETONS[tag]
    if tag == "int":
        return int(value) if len(value) < 600 else int(Decimal(value.decode()))  # int() has a limit on digits.
    if tag in ("float", "imaginary"):
        return float(value) if tag == "float" else complex(0, float(value.removesuffix(b"j")))
    return value if tag == "bytes" else value.decode("utf-8", "surrogatepass")


def _leaf(kind: str, tag: str, value: bytes) -> object:
    """A field that is no node of its own in CPython."""
    if kind == "operator":
        return _class_of(tag)[0]()
    return None if kind == "absent" else int(value) if kind == "dots" else _constant("str", value)


def _node(name: str, tag: str, value: bytes, children: list[tuple[int, int, Any]]) -> Any:
    kind, lists = _class_of(name)
    fields: dict[str, Any] = {field: [] if field in lists else None for field in kind._fields}
    for _, number, child in children:
        field = _FIELDS[number]
        if field not in fields:
            raise _too_new(f"{kind.__name__}.{field}")
        if field in lists:
            fields[field].append(child)
        else:
            fields[field] = child
    if name in ("constant", "match_singleton"):
        fields["value"] = _constant(tag, value)
    if name == "name":
        fields["id"] = value.decode()
    if tag == "u_str":
        fields["kind"] = "u"
    if tag == "lazy" and "is_lazy" not in fields:
        raise _too_new("lazy import")
    for field in fields.keys() & {"ctx", "op"}:
        fields[field] = _class_of(tag)[0]()
    for field in fields.keys() & {"simple", "is_async", "is_lazy"}:
        fields[field] = int(tag != "unspecified")
    if "conversion" in fields:
        fields["conversion"] = _CONVERSIONS.get(tag, -1)
    if "level" in fields:
        fields["level"] = fields["level"] or 0
    return kind(**fields)


def build(tree: Any, line_offsets: bytes) -> ast.Module:
    """The tree must have no error. It uses no recursion, so it may have any depth."""
    starts = np.frombuffer(line_offsets, "<u4")

    def positions(column: bytes) -> list[tuple[int, int]]:
        offsets = np.frombuffer(column, "<u4")
        lines = np.searchsorted(starts, offsets, "right")
        return list(zip(lines.tolist(), (offsets - starts[lines - 1]).tolist(), strict=True))

    sizes, value_ends = (np.frombuffer(column, "<u4").tolist() for column in (tree.sizes, tree.value_ends))
    columns = zip(
        tree.kinds, tree.fields, tree.tags, sizes, value_ends, positions(tree.begins), positions(tree.ends), strict=True
    )
    values, value_begin = tree.values, 0
    stack: list[tuple[int, int, Any]] = []  # Those with no parent yet: their index, their field, and themselves.
    for index, (kind, field, tag, size, value_end, begin, end) in enumerate(columns):
        name, value, value_begin = _KINDS[kind], values[value_begin:value_end], value_end
        if name in ("identifier", "operator", "absent", "text", "dots"):
            stack.append((index, field, _leaf(name, _TAGS[tag], value)))
            continue
        first = len(stack)
        while first > 0 and stack[first - 1][0] > index - size:
            first -= 1
        node = _node(name, _TAGS[tag], value, stack[first:])
        if node._attributes:
            (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset) = begin, end
        stack[first:] = [(index, field, node)]
    module: ast.Module = stack[0][2]
    return module
