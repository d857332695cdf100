"""`tercet verify --port-module`: the types that the interpreter finds for parameters."""

import pytest
from support.module_ports import calls, verdicts, verify


@pytest.mark.parametrize(
    ("annotation", "check"),
    [
        ("datetime.date", "type(x) is datetime.date"),
        ("datetime.datetime", "type(x) is datetime.datetime"),
        ("datetime.time", "type(x) is datetime.time"),
        ("datetime.timedelta", "type(x) is datetime.timedelta"),
        ("decimal.Decimal", "x.is_finite()"),
        ("fractions.Fraction", "type(x) is fractions.Fraction"),
        ("complex", "type(x) is complex"),
        ("uuid.UUID", "type(x) is uuid.UUID"),
        ("pathlib.PurePosixPath", "type(x) is pathlib.PurePosixPath"),
        ("range", "type(x) is range"),
        ("typing.Generator[int, None, None]", "iter(x) is x and (x := list(x)) is not None"),
        ("typing.Callable[[int], bool]", "type(x := x(3)) is bool"),
        ("typing.SupportsIndex", "type(x) is int"),
        ("Sortable", "type(x) is int"),
        ("Union[int, typing.IO[str]]", "type(x) is int"),
        ("'Optional[other.Box[str]]'", "x is None or type(x := x.item) is str"),
        ("'Lazy'", "type(x := x.size) is int"),
        ("typing.Annotated[str, Pattern('^[ab]{2}-[0-9]+$')]", "re.fullmatch('[ab][ab]-[0-9]+', x)"),
    ],
)
def test_a_parameter_gets_values_of_its_type(project, annotation, check):
    source = f"""
        import dataclasses, datetime, decimal, fractions, pathlib, re, typing, uuid
        from typing import Optional, Union
        import other
        if typing.TYPE_CHECKING:
            from other import Lazy
        class Sortable(typing.Protocol):
            def __lt__(self, other): ...
        Pattern = dataclasses.make_dataclass("Pattern", ["pattern"], frozen=True)
        def f(x: {annotation}):
            assert {check}
            return repr(x)
    """
    other = """
        import dataclasses, typing
        T = typing.TypeVar("T")
        @dataclasses.dataclass
        class Box(typing.Generic[T]):
            item: T
        class Lazy:
            def __init__(self, text: str, /, *, times: int = 1):
                self.size = len(text) * times
    """
    project(source, other__py=other)
    report = verify("--function=f", "--cases=200", expect=0)["f"]
    assert (report["verdict"], report["both_failed"]) == ("no_difference", 0)
    assert report["matched"] > 0.75 * report["cases"]


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("def f(x):\n    return x * 2", {"original__pyi": "def f(x: bytes) -> bytes: ..."}),
        ("def f(x):\n    return x * 2", {"port__pyi": "def f(x: bytes) -> bytes: ..."}),
        ("def f(x):\n    '''\n    >>> f(b'ab')\n    '''\n    return x * 2", {}),
        ("def f(x):\n    return x.decode('latin-1') * 2", {}),
    ],
    ids=["the reference's stub", "the port's stub", "a doctest", "probing"],
)
def test_a_parameter_with_no_annotation_gets_a_type(project, source, files):
    project(source, "* 2", "* 3", **files)
    assert calls(verify(expect=1)["f"])[0].startswith("f(b'")


def test_what_cannot_be_generated_keeps_its_default(project):
    project("import re\ndef f(s: str, m: re.Pattern = re.compile('a'), n: int = 1): return m.sub('b', s) * (n % 3)")
    assert verdicts(verify(expect=0)) == {"f": "no_difference"}


def test_a_coroutine_is_awaited_and_an_endless_generator_is_cut(project):
    source = """
        import asyncio, itertools
        async def f(x: int):
            await asyncio.sleep(0)
            return x + 1
        def g(x: int):
            yield from (each + 1 for each in itertools.count(x))
    """
    project(source, "+ 1", "+ 2")
    reports = verify("--cases=50", expect=1)
    assert reports["f"]["findings"][0]["reference"] == {"result": 1}
    assert reports["g"]["findings"][0]["reference"] == {"result": list(range(1, 201))}


def test_classes_with_the_same_fields_are_told_apart(project):
    source = """
        from dataclasses import dataclass
        @dataclass
        class Add:
            n: int
        @dataclass
        class Sub:
            n: int
        def apply(op: "Add | Sub"):
            return op.n if isinstance(op, Add) else -op.n
    """
    project(source, "-op.n", "op.n")
    report = verify("--function=apply", expect=1)["apply"]
    assert calls(report) == ["apply(Sub(n=1))"] and report["findings"][0]["args"] == [{"$class": "Sub", "n": 1}]


def test_one_type_variable_has_one_type_in_a_case(project):
    project("from typing import AnyStr\ndef f(a: AnyStr, b: AnyStr): return len(a + b)")
    report = verify(expect=0)["f"]
    assert report["both_failed"] == 0 and report["matched"] > 200


def test_a_default_that_cannot_be_spelled_is_used_too(project):
    project("ABSENT = object()\ndef f(x: int, y: int = ABSENT): return -x if y is ABSENT else y", "-x", "x")
    assert calls(verify(expect=1)["f"]) == ["f(1)"]


def test_keyword_arguments_take_the_names_that_examples_use(project):
    source = "def f(**sizes):\n    '''>>> f(width=2)'''\n    return sizes.get('width', 0)"
    project(source, "sizes.get('width', 0)", "0")
    assert calls(verify(expect=1)["f"]) == ["f(width=1)"]


def test_a_date_is_among_the_types_that_are_tried(project):
    project("def f(x): return x.year * 12 + x.month", "12", "13")
    assert calls(verify(expect=1)["f"])[0].startswith("f(datetime(")


def test_times_have_zones(project):
    project("import datetime\ndef f(t: datetime.datetime): return t.isoformat()", "t.iso", "t.replace(tzinfo=None).iso")
    assert "tzinfo=timezone" in calls(verify(expect=1)["f"])[0]


BAG = """
    class Item:
        def __init__(self, low, high):
            self.low, self.high = low, high
        def __hash__(self):
            return hash(self.low)
        def __eq__(self, other):
            return self.low == other.low
    class Bag:
        def __init__(self, items=None, key=None):
            self._items = sorted(items or [], key=lambda each: key(each.low) if key else each.low)
        def __getitem__(self, index):
            if isinstance(index, slice):
                return [each.high for each in self._items[index]]
            return self._items[index].low
"""


@pytest.mark.parametrize(
    ("old", "new", "function", "shown"),
    [
        ("each.high for", "each.low for", "Bag.__getitem__", "__getitem__(slice("),
        ("key(each.low) if key else ", "", "Bag.__getitem__", "lambda"),
        ("hash(self.low)", "hash(self.high)", "Item.__hash__", ") == hash(Item("),
    ],
)
def test_trial_calls_find_the_types_of_a_class_with_no_annotations(project, old, new, function, shown):
    project(BAG, old, new)
    assert shown in calls(verify("--cases=2000", f"--function={function}", expect=1)[function])[-1]
