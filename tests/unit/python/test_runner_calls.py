"""The runner's reply to one call."""

import types

import pytest
from support.value_types import T, describe
from tercet_runner.building import Side
from tercet_runner.calling import Function

INT = T("int")
INTS = T("list", INT)


def answer(function, args, **parameters):
    return Function(Side(types.SimpleNamespace(f=function, __name__=__name__)), describe("f", **parameters), {}).answer(
        args, 0
    )


def raising(error):
    def function():
        raise error

    return function


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("error", "reply"),
    [
        (ValueError("bad"), {"error": "ValueError: bad"}),
        (ValueError(), {"error": "ValueError"}),
        (SystemExit(3), {"error": "SystemExit: 3"}),
        (Unprintable(), {"error": "Unprintable"}),
        (OSError("x" * 9000), {"error": "OSError: " + "x" * 1991}),
        (MemoryError(), {"error": "MemoryError", "unfinished": "exhausted"}),
        (RecursionError(), {"error": "RecursionError", "unfinished": "unusable"}),
    ],
)
def test_an_exception_is_an_answer_unless_a_resource_ran_out(error, reply):
    assert answer(raising(error), []) == reply


def test_a_generator_runs_to_its_end():
    def inverses(xs):
        yield from (1 / x for x in xs)

    assert answer(inverses, [[1, 2]], xs=INTS) == {"result": [1.0, 0.5]}
    assert answer(inverses, [[1, 0]], xs=INTS) == {"error": "ZeroDivisionError: division by zero"}


def test_arguments_are_reported_only_if_they_change():
    assert answer(lambda xs: xs.sort(), [[1, 2]], xs=INTS) == {"result": None}
    assert answer(lambda xs: xs.sort(), [[2, 1]], xs=INTS) == {"result": None, "args": [[1, 2]]}


def test_an_iterator_reaches_the_function_unread():
    assert answer(lambda xs: sum(xs), [[1, 2]], xs=T("list", INT, builtin="iter")) == {"result": 3}


def test_every_kind_of_parameter_gets_its_value():
    def function(a, /, b, *rest, key, **more):
        return [a, b, rest, key, more]

    args = [1, 2, [3, 4], 5, {"z": 6}]
    reply = answer(function, list(args), a=INT, b=INT, rest=INTS, key=INT, more=T("dict", T("tuple", T("str"), INT)))
    assert reply == {"result": [1, 2, (3, 4), 5, {"z": 6}]}


def test_a_decorator_that_hides_the_signature_gets_values_by_position():
    assert answer(lambda *args, **kwargs: args, [1, 2], a=INT, b=INT) == {"result": (1, 2)}


def test_a_value_that_cannot_be_converted_is_not_the_functions_error():
    reply = answer(lambda x: x, ["A"], x=T("choice", class_name="Gone"))
    assert reply["unfinished"] == "unusable" and reply["error"].startswith("its arguments could not be built: Attr")
    reply = answer(lambda: object(), [])
    assert reply["unfinished"] == "unusable" and reply["error"].startswith("its result could not be written: Type")
