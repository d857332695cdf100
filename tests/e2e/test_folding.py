"""Folded constants, against Python's own arithmetic."""

import ast
import random

from support.programs import tercet_json

INTEGERS = [0, 1, 2, 3, 7, 10, 63, 64, "0xff", "1_000", 2**53 + 1, 3**70, 10**320]
LITERALS = [*map(str, INTEGERS), "0.0", "0.1", "2.5", "3.0", "1e308", "5e-324", "1e999", "'ab'", "''", "b'c'"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"]


def fold(sources):
    """Each one's value as the tree spells it, or None if it is not folded."""
    (reply,) = tercet_json("parse", "--local", "--fold-constants", "--with=tree", "-", stdin="\n".join(sources))
    nodes = reply["tree"]
    return [
        nodes[i - 1].get("value") if node["size"] == 2 else None
        for i, node in enumerate(nodes)
        if node["kind"] == "Expr"
    ]


def expression(rng, depth):
    if depth == 0:
        return rng.choice(["", "", "-", "~"]) + rng.choice(LITERALS)
    return (
        f"({expression(rng, rng.randrange(depth))}) {rng.choice(OPERATORS)} ({expression(rng, rng.randrange(depth))})"
    )


def test_what_is_folded_is_what_python_computes():
    rng = random.Random(0)
    sources = [expression(rng, rng.choice([1, 1, 2, 3])) for _ in range(20_000)]
    folded = [(source, value) for source, value in zip(sources, fold(sources), strict=True) if value is not None]
    assert len(folded) > 5000
    for source, value in folded:
        want = eval(source)
        if not isinstance(want, bytes):
            assert value == (want if isinstance(want, str) else repr(want)), source


def test_everyday_arithmetic_is_folded():
    sources = [
        "60 * 60 * 24",
        "-7 // 2",
        "-7 % 2",
        "7.5 % -2",
        "2 ** -1",
        "1 << 64",
        "1 / 3",
        "'-' * 3 + 'a'",
        "1" + "+1" * 100_000,
    ]
    assert fold(sources) == [*(str(eval(source)) for source in sources[:-1]), "100001"]


def test_what_raises_or_costs_too_much_is_left():
    sources = [
        "1 / 0",
        "1 % 0",
        "0 ** -1",
        "(-8) ** 0.5",
        "1 << -1",
        "1.0 << 1",
        "'a' + 1",
        "2.0 ** 9999",
        "9 ** 9 ** 9",
        "1 << 10 ** 9",
        "'a' * 10 ** 9",
        "x + 1",
    ]
    assert fold(sources) == [None] * len(sources)


def test_the_dump_has_the_constant_in_the_expressions_place():
    (reply,) = tercet_json("parse", "--local", "--fold-constants", "--with=dump", "-", stdin="f(x, 2 * (3 + 4))")
    expected = ast.parse("f(x, 2 * (3 + 4))").body[0].value.args[1]
    place = ", ".join(f"{name}={getattr(expected, name)}" for name in expected._attributes)
    assert f"Constant(value=14, {place})" in reply["dump"]
