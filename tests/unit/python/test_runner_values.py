"""The runner's values: from JSON to what the annotations ask for, and back. docs/protocol.md spells them."""

import collections
import dataclasses
import datetime
import enum
import json
import sys
import typing

import numpy as np
import pytest
from support.value_types import T, table
from tercet_runner.building import Side
from tercet_runner.decoding import Decoder
from tercet_runner.encoding import encode, without_digit_limit


class Color(enum.IntEnum):
    RED = 1


@dataclasses.dataclass
class Point:
    x: int
    tag: bytes


class Pair(typing.NamedTuple):
    left: int
    right: str


INT, STR, BYTES, NONE = T("int"), T("str"), T("bytes"), T("choice", choices=["null"])
POINT = T("record", INT, BYTES, class_name="Point", keys=["x", "tag"])


def decoder(kind):
    return Decoder(Side(sys.modules[__name__]), table(kind), {})


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (BYTES, '{"$bytes": "AP8="}', b"\0\xff"),
        (T("bytes", builtin="bytearray"), '{"$bytes": ""}', bytearray()),
        (T("set", INT), '{"$set": [1]}', {1}),
        (T("set", INT, builtin="frozenset"), '{"$set": []}', frozenset()),
        (T("list", INT, builtin="collections.deque"), "[1, 2]", collections.deque([1, 2])),
        (T("tuple", INT, BYTES), '[1, {"$bytes": "YQ=="}]', (1, b"a")),
        (T("tuple", INT, STR, class_name="Pair"), '[1, "a"]', Pair(1, "a")),
        (T("choice", class_name="Color", choices=['"RED"']), '"RED"', Color.RED),
        (POINT, '{"x": 1, "tag": {"$bytes": ""}}', Point(1, b"")),
        (T("dict", T("tuple", STR, INT)), '{"b": 1, "a": 2}', {"b": 1, "a": 2}),
        (T("dict", T("tuple", INT, INT)), '{"$map": [[2, 1], [1, 2]]}', {2: 1, 1: 2}),
        (T("dict", T("tuple", STR, INT)), '{"$map": [["$set", 1]]}', {"$set": 1}),
        (T("list", T("int", builtin="numpy.uint8"), builtin="numpy.ndarray"), "[255]", np.array([255], "uint8")),
        (T("list", T("choice", choices=["true", "false"]), builtin="numpy.ndarray"), "[true]", np.array([True])),
    ],
)
def test_a_value_goes_both_ways(kind, text, value):
    assert not decoder(kind).is_plain_json(0)
    assert repr(decoder(kind).decode(0, json.loads(text))) == repr(value)
    assert json.dumps(encode(value)) == text


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, None),
        ([1, "a"], (1, "a")),
        ([1, 2], [1, 2]),
        ({"$set": [1]}, {1}),
        ({"$bytes": "YQ=="}, b"a"),
        ({"x": 1, "tag": {"$bytes": ""}}, Point(1, b"")),
        ({"x": 1}, {"x": 1}),
        ({"x": "a"}, {"x": "a"}),
    ],
)
def test_a_union_takes_the_member_that_fits(value, expected):
    members = [T("tuple", INT, STR), POINT, T("dict", T("tuple", STR, T("union", INT, STR))), T("set", INT)]
    union = T("union", *members, T("list", INT), BYTES, NONE)
    assert repr(decoder(union).decode(0, value)) == repr(expected)


def test_a_record_may_leave_out_only_an_optional_key():
    optional = T("record", INT, T("union", BYTES, T("absent")), keys=["x", "tag"])
    fallback = T("dict", T("tuple", STR, BYTES), builtin="collections.OrderedDict")
    decode = decoder(T("union", optional, fallback)).decode
    assert type(decode(0, {"x": 1})) is dict
    assert type(decode(0, {"tag": {"$bytes": ""}})) is collections.OrderedDict


def test_a_union_within_a_union_may_hold_itself():
    types = table(T("union", T("union", T("tuple", INT, INT), NONE), BYTES, T("set", INT)))
    types[1]["items"].append(0)
    decode = Decoder(Side(sys), types, {}).decode
    assert [decode(0, value) for value in ([1, 2], None)] == [(1, 2), None]


def test_true_is_not_the_choice_one():
    union = T("union", T("choice", choices=["1"], builtin="str"), T("choice", choices=["true"]))
    assert [decoder(union).decode(0, value) for value in (1, True)] == ["1", True]


def test_a_type_that_holds_itself_can_be_plain():
    types = table(T("union", INT, T("list", INT)))
    types[2]["items"] = [0]
    assert Decoder(Side(sys), types, {}).is_plain_json(0) and len(Decoder(Side(sys), types, {}).reachable(0)) == 3


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"b": 1, "a": 2}.keys(), '["b", "a"]'),
        (range(2), "[0, 1]"),
        (np.float32(0.5), "0.5"),
        ([float("nan"), -0.0], "[NaN, -0.0]"),
        (2j, '{"$complex": "2j"}'),
    ],
)
def test_other_results_have_a_spelling(value, text):
    assert json.dumps(encode(value)) == text


def test_an_object_is_its_text_or_its_public_attributes():
    class Account:
        def __init__(self):
            self.owner, self._secret = "a", 1

        total = property(lambda self: 3)

    assert encode([Account(), datetime.date(2020, 2, 29)]) == [{"owner": "a", "total": 3}, "2020-02-29"]


def test_a_long_integer_is_written_and_the_limit_stays():
    assert without_digit_limit(repr, 10**5000) == "1" + "0" * 5000
    with pytest.raises(ValueError):
        repr(10**5000)
