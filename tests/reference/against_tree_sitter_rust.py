"""Holds the chunks of Rust files against the items that tree-sitter-rust finds. It needs tests/e2e/requirements.txt.

Each item must have chunks with its name, its last line, and a first line that covers its doc comments and attributes.
Any other named chunk must be inside a macro call, which tree-sitter does not read. No character may be lost.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import tree_sitter
import tree_sitter_rust

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.programs import tercet_json  # noqa: E402

PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_rust.language()))
LEAVES = {"function", "function_signature", "struct", "enum", "union", "const", "static", "type"}
HOLDERS = {"impl", "trait", "mod", "foreign_mod"}
SCRAP_BYTES = 20


def is_docs(node):
    return node.type == "attribute_item" or node.child_by_field_name("outer") is not None


def first_lines(node):
    """The lines at which its chunk may begin: that of its docs and attributes, or of any comments above those."""
    lines = [node.start_point.row + 1]
    while (node := node.prev_sibling) and (is_docs(node) or "comment" in node.type):
        lines = [node.start_point.row + 1] + ([] if is_docs(node) else lines)
    return lines


def type_name(node):
    """None for a type with no single name, such as a tuple."""
    while node is not None and node.type not in ("type_identifier", "primitive_type"):
        node = next(filter(None, map(node.child_by_field_name, ("name", "type", "trait"))), None)
    return node and node.text.decode()


def items_in(parent, scope, in_type, macros):
    for node in parent.named_children:
        kind, body = node.type.removesuffix("_item"), node.child_by_field_name("body")
        name = node.child_by_field_name("name")
        name = type_name(node.child_by_field_name("type")) if kind == "impl" else name and name.text.decode()
        path = scope if kind == "foreign_mod" else [*scope, name and name.removeprefix("r#")]
        if kind in HOLDERS and body:
            yield from items_in(body, path, kind in ("impl", "trait"), macros)
        elif (kind in LEAVES and not (kind == "type" and in_type)) or kind == "macro_definition":
            yield path, first_lines(node), node.end_point.row + 1
        elif kind in ("macro_invocation", "expression_statement"):
            macros.append(range(node.start_point.row + 1, node.end_point.row + 2))


def problems_in(source, items):
    tree = PARSER.parse(source)
    if tree.root_node.has_error:
        return None
    spans = {}
    for item in sorted(items, key=lambda item: (item["metadata"]["line"], len(item["id"]))):
        about = item["metadata"]
        if about["kind"] not in ("module", "impl", "trait"):
            span = spans.setdefault(about.get("part_of", item["id"]), [about["name"].split("::"), about["line"], 0])
            span[2] = about["end_line"]
    by_end = defaultdict(list)
    for span in spans.values():
        by_end[span[2]].append(span)
    problems, macros, count = [], [], 0
    for count, (path, firsts, last) in enumerate(items_in(tree.root_node, [], False, macros), 1):  # noqa: B007
        for span in by_end[last]:
            if (
                span[1] in firsts
                and len(span[0]) == len(path)
                and all(b in (a, None) for a, b in zip(span[0], path, strict=True))
            ):
                by_end[last].remove(span)
                break
        else:
            problems.append(f"no chunk for {path}, lines {firsts[-1]} to {last}")
    problems += [
        f"no item for {span}"
        for left in by_end.values()
        for span in left
        if not any(span[2] in lines for lines in macros)
    ]
    covered = {line for item in items for line in range(item["metadata"]["line"], item["metadata"]["end_line"] + 1)}
    for number, line in enumerate(source.split(b"\n"), 1):
        if number not in covered and len(line.strip()) >= SCRAP_BYTES:
            problems.append(f"line {number} is in no chunk")
    return count, problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    with tempfile.TemporaryDirectory() as folder:
        where = "--local", f"--store={folder}/s.db"
        tercet_json("index", *parser.parse_args().paths, "-c", "c", "--no-vectors", "--model=mock:static", *where)
        files = defaultdict(list)
        for item in tercet_json("collections", "export", "c", "--language=rust", *where):
            files[item["metadata"]["path"]].append(item)
    results = {path: problems_in(Path(path).read_bytes(), items) for path, items in files.items()}
    held = {path: result for path, result in results.items() if result}
    problems = [f"{path}: {problem}" for path, (_, found) in held.items() for problem in found]
    total = sum(count for count, _ in held.values())
    print(*problems[:40], sep="\n")
    print(
        f"{total} items in {len(held)} files: {len(problems)} problems.",
        f"tree-sitter cannot parse {len(files) - len(held)} more.",
    )
    return bool(problems) or total == 0


if __name__ == "__main__":
    sys.exit(main())
