"""InputService, through stock stubs."""

import json
import math
import re
import sys
import unicodedata

import grpc
import numpy as np
import pytest
from support.programs import Server
from support.rpc import Whole, failure, verify_pb2


@pytest.fixture(scope="module")
def server():
    with Server("--model=none", "--device=cpu") as started:
        yield started


@pytest.fixture(scope="module")
def rpc(server):
    return Whole(server)


def generate(rpc, source, count=2000, bounds=(), **fields):
    module = {"source": source.encode(), "bounds": bounds}
    return [json.loads(case) for case in rpc.GenerateInputs(module=module, function="f", count=count, **fields).cases]


def firsts(rpc, annotation, count=2000, body="pass", **fields):
    return [case[0] for case in generate(rpc, f"def f(x: {annotation}):\n  {body}", count, **fields)]


def test_a_case_depends_only_on_the_seed_and_its_number(rpc, server):
    source = "def f(a: list[int], b: str): pass"
    whole = generate(rpc, source, 1000, seed=5)
    assert generate(rpc, source, 300, seed=5, first=700) == whole[700:]
    assert generate(rpc, source, 1000, seed=6) != whole
    assert server.metric("tercet_items_total", operation="generate", device="cpu") >= 2300


def test_mutations_stay_near_the_corpus_and_within_the_bounds(rpc):
    source = "def f(s: Annotated[str, MaxLen(30)], n: Annotated[int, Ge(5)]): pass"
    corpus = ['["one-of-a-kind:12", 5]', '["does not fit", 0]', "not JSON"]
    cases = generate(rpc, source, corpus=corpus, constants={"texts": ["@token@"]})
    near = [s for s, _ in cases if "of-a-kind" in s]
    assert len(set(near)) > 200 and any("@token@" in s for s in near)
    assert all(len(s) <= 30 and n >= 5 and "not fit" not in s for s, n in cases)


def test_given_values_go_to_the_parameters_that_they_fit(rpc):
    cases = generate(rpc, "def f(n: int, s: str): pass", values=["123454321", '"given"', "[]"])
    assert [123454321, "given"] in cases and not any(s == "123454321" for _, s in cases)


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"constants": {"ints": ["1x"]}}, "not an integer"), ({"corpus": ["x" * 2**20] * 3}, "corpus")],
)
def test_bad_guidance_is_refused(rpc, fields, message):
    with pytest.raises(grpc.RpcError, match=message):
        generate(rpc, "def f(n: int): pass", **fields)


def test_integers_reach_their_edges_and_the_sources_constants(rpc):
    values = set(firsts(rpc, "int", body="return x > 86_399 or x == 3 * 1111"))
    assert {0, -1, -(2**63), 2**63 - 1, 2**31, 86_398, 86_399, 86_400, 3333} <= values
    assert (min(values), max(values)) == (-(2**63), 2**63 - 1)


def test_floats_reach_their_edges(rpc):
    spelled = set(map(repr, firsts(rpc, "float", 5000)))
    assert {"0.0", "-0.0", "nan", "inf", "-inf", "2.5", "1e+16", "5e-324", repr(sys.float_info.max)} <= spelled


def test_strings_hold_every_space_and_only_scalar_values(rpc):
    characters = set("".join(firsts(rpc, "str", 20_000)))
    assert {chr(c) for c in range(0x110000) if chr(c).isspace()} | set("ßΣİſ\u212a\0\U0010ffff") <= characters
    assert "Cs" not in map(unicodedata.category, characters)
    assert {"W", "F", "H"} <= set(map(unicodedata.east_asian_width, characters))


def test_arguments_are_related_and_collections_long_or_repetitive(rpc):
    cases = generate(rpc, "def f(xs: list[int], ys: list[int], n: int, a: str, b: str): pass")
    assert sum(len(xs) > 3 and xs == ys for xs, ys, *_ in cases) > 10
    assert sum(n > 12 and n in xs for xs, _, n, *_ in cases) > 10
    assert sum(n > 12 and abs(n - len(xs)) <= 1 for xs, _, n, *_ in cases) > 3
    assert sum(1 < len(a) < len(b) and a in b for *_, a, b in cases) > 10
    assert sum(len(set(xs)) < len(xs) / 2 for xs, *_ in cases) > 50
    assert max(len(xs) for xs, *_ in cases) > 1000


def test_text_gets_past_patterns_and_formats(rpc):
    pattern = r"^(?P<day>\d{4}-\d\d)(?:T[0-2a-c]+|\.x?)$"
    assert sum(bool(re.match(pattern, x)) for x in firsts(rpc, "str", body=f"re.match(r'{pattern}', x)")) > 300
    fields = firsts(rpc, "str", body="return len(x.split(':')) == 6")
    assert sum(bool(re.fullmatch(r"\d+(:\d+){5}", x)) for x in fields) > 10


def test_pydantics_bounds_are_kept(rpc):
    cases = generate(rpc, "def f(a: PositiveInt, b: int = Field(1, ge=0)): pass")
    assert [min(column) for column in zip(*cases, strict=True)] == [1, 0]


def test_lengths_do_not_multiply(rpc):
    cases = generate(rpc, "def f(a: dict[str, list[str]], b: str, c: list[list[bytes]]): pass", 4000)
    assert max(len(json.dumps(case)) for case in cases) < 1 << 20


def test_defaults_are_used(rpc):
    assert [0.123, "KEEP"] in generate(rpc, "D = 0.123\ndef f(x: float = D, y: str = 'KEEP'): pass", 200)


def test_a_dict_whose_only_key_is_a_tag_is_a_map(rpc):
    dicts = firsts(rpc, "dict[str, bool]", body="return '$set' in x")
    assert {"$map": [["$set", True]]} in dicts and {"$set": True} not in dicts


def test_newer_syntax_is_read_without_running_it(rpc):
    source = "type Row[T] = tuple[T, T]\nraise SystemExit\ndef f[U: str](x: Row[bool], y: U): pass"
    assert all(list(map(type, [*x, y])) == [bool, bool, str] for x, y in generate(rpc, source, 50))


def test_given_bounds_narrow_and_replace(rpc):
    assert max(firsts(rpc, "int", bounds=[{"int_bits": 8}])) == 127
    assert min(firsts(rpc, "int", bounds=[{"min": "0"}, {"parameter": "x", "min": "-10**30"}])) == -(10**30)
    assert all(map(math.isfinite, firsts(rpc, "float", bounds=[{"finite": True}])))
    texts = firsts(rpc, "Thing", bounds=[{"annotation": "str", "alphabet": "aé", "min_length": 1, "max_length": 2}])
    assert set(texts) == {"a", "é", "aa", "aé", "éa", "éé"}


def test_costly_cases_narrow_the_parameter_that_they_share(rpc):
    source = "def f(n: int, other: int): pass"
    cases = generate(rpc, source, too_costly=["[1000000, 5]", "[4000000, 9000000000]"])
    assert (max(n for n, _ in cases), max(other for _, other in cases)) == (1000, 2**63 - 1)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def f(x): pass", "parameter `x`: it has no annotation"),
        ("def f(x: Callable[[], int]): pass", "values of `Callable[[], int]` cannot be generated"),
        ("class C: pass\ndef f(x: list[C]): pass", "class `C` is not a dataclass"),
        ("@dataclass\nclass C:\n  p: Path\ndef f(x: C): pass", "field `p`: values of `Path`"),
        ("@dataclass\nclass C:\n  me: 'C'\ndef f(x: C): pass", "no value has its type"),
        ("def f(x: Annotated[int, Gt(3), Lt(4)]): pass", "within its bounds"),
        ("def f(x: Annotated[str, Field(pattern='a+')]): pass", "from the pattern `'a+'`"),
        ("def f(x: Annotated[int, Le(limit())]): pass", "`limit()` is not a constant number"),
        ("def f(x: Annotated[set[bool], MinLen(3)]): pass", "as many distinct keys"),
        ("def f(x: Annotated[bytes, MinLen(10**9)]): pass", "over the limit of 1000000 parts"),
        ("A = B\nB = A\ndef f(x: A): pass", "no value has its type"),
        ("async def f(x: int): pass", "it is async"),
        ("def f(): pass", "it has no parameters"),
    ],
)
def test_what_cannot_be_driven_is_skipped_with_the_reason(rpc, source, reason):
    skipped, driven = rpc.DescribeFunctions(module={"source": f"{source}\ndef g(x: int): pass".encode()}).functions
    assert reason in skipped.skip_reason and not driven.skip_reason


@pytest.mark.parametrize(
    ("fields", "code", "message"),
    [
        ({"module": {"source": b"\ndef f(:"}}, "INVALID_ARGUMENT", "line 2: "),
        ({"function": "g"}, "NOT_FOUND", "no function `g`"),
        ({"count": 100_001}, "INVALID_ARGUMENT", "from 1 to 100000"),
        ({"bounds": [{"function": "f", "parameter": "y"}]}, "INVALID_ARGUMENT", "no such parameter"),
        ({"bounds": [{"min": "1 +"}]}, "INVALID_ARGUMENT", "not a Python expression"),
    ],
)
def test_bad_requests_name_their_cause(rpc, fields, code, message):
    module = {"source": b"def f(x: int): pass", "bounds": fields.pop("bounds", [])}
    got = failure(rpc.GenerateInputs, **({"module": module, "function": "f", "count": 1} | fields))
    assert got[0] == code and message in got[1]


@pytest.mark.parametrize(
    ("signature", "start", "fails", "smallest"),
    [
        ("x: int", [987654321], lambda x: x > 1000, [1001]),
        ("x: Annotated[int, Ge(5)]", [99], lambda x: True, [5]),
        ("x: float", [123.456], lambda x: x % 1 > 0.4, [0.5]),
        ("x: str", ["héllo wörld"], lambda x: not x.isascii(), ["é"]),
        ("x: list[int]", [[5, 900, 7, 900, 3]], lambda x: len(set(x)) < len(x), [[0, 0]]),
        ("a: int, b: int", [10**15, 10**15 + 1], lambda a, b: b == a + 1, [0, 1]),
        ("a: list[int], b: list[int]", [[4, 5, 6], [7, 8, 9]], lambda a, b: len(a) == len(b) > 0, [[0], [0]]),
        ("x: dict[str, int | None]", [{"key": 4, "other": 9}], lambda x: len(x) > 0, [{"": None}]),
    ],
)
def test_taking_candidates_ends_at_the_smallest(rpc, signature, start, fails, smallest):
    module = {"source": f"def f({signature}): pass".encode()}
    while True:
        reply = rpc.ShrinkInput(module=module, function="f", args=json.dumps(start), count=10_000)
        failing = [args for args in (json.loads(c.args) for c in reply.candidates) if fails(*args)]
        if not failing:
            break
        start = failing[0]
    assert start == smallest


@pytest.mark.parametrize("device", ["cpu", "cuda-sim"])
def test_tensors_have_numpys_bits_on_every_device(device):
    count, seed = 300_001, 2**63 + 5
    with Server("--model=none", f"--device={device}") as server:

        def tensor(dtype, shape, **fields):
            kind = verify_pb2.DataType.Value(f"DATA_TYPE_{dtype.upper()}")
            reply = Whole(server).GenerateTensor(dtype=kind, shape=shape, seed=seed, **fields)
            assert reply.execution.device == ("cpu" if device == "cpu" else "cuda:0")
            return np.frombuffer(reply.tensor.data, dtype)

        expected = np.random.Generator(np.random.Philox(key=seed)).uniform(-0.1, 3.3, count)
        assert tensor("float64", [count], low=-0.1, high=3.3).tobytes() == expected.tobytes()
        part = tensor("float16", [5, 7], low=-0.1, high=3.3, offset=3)
        assert part.tobytes() == expected[3:38].astype("f4").astype("f2").tobytes()
        assert list(tensor("uint64", [9])) == list(np.random.Philox(key=seed).random_raw(9))
        assert set(tensor("int8", [999], low=-2, high=1)) == {-2, -1, 0, 1}
        assert tensor("float32", [0, 4]).size == 0
        assert "whole numbers that int8 holds" in failure(tensor, "int8", [1], high=128)[1]
        assert failure(tensor, "int8", [1], require_real_gpu=True)[0] == "FAILED_PRECONDITION"
