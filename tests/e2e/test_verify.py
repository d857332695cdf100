"""The Verify RPC against numpy, torch and math, on the CPU and on the simulator."""

import base64
import json
import math

import numpy as np
import pytest
from support import golden, rpc
from support.programs import Server

pb = rpc.verify_pb2
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]


@pytest.fixture(scope="module", params=["cpu", "cuda-sim"])
def verify(request):
    def call(pairs, **options):
        cases = [{"expected": output(expected), "actual": output(actual)} for expected, actual in pairs]
        return stub.Verify(pb.VerifyRequest(options=options, cases=cases)).results

    with Server("--model=none", "--device", request.param) as server:
        stub = rpc.stub(server, "Verify")
        call.device = request.param
        yield call


def output(value):
    if isinstance(value, str):
        return {"json": value}
    if isinstance(value, dict):
        return value
    dtype = f"DATA_TYPE_{value.dtype.name.upper()}"
    return {"tensor": {"dtype": dtype, "shape": value.shape, "data": value.tobytes()}}


def same(results):
    assert not any(result.HasField("error") for result in results)
    return [result.verdict == pb.VERDICT_SAME for result in results]


def ordinal(values):
    bits = values.view(f"i{values.itemsize}").astype(object)
    return np.where(bits < 0, -(bits + 2 ** (8 * values.itemsize - 1)), bits)


@pytest.mark.parametrize("dtype", FLOATS)
def test_counts_and_worst_errors_are_numpys(verify, dtype):
    rng = np.random.default_rng(0)
    expected = rng.normal(size=(7, 300, 150)).astype(dtype)
    actual = (expected + rng.normal(size=expected.shape) * 1e-3).astype(dtype)
    (result,) = verify([(expected, actual)], rtol=1e-3, atol=2e-3)
    e, a = expected.astype(np.float64), actual.astype(np.float64)
    bad = ~np.isclose(a, e, rtol=1e-3, atol=2e-3)
    assert (result.compared_count, result.mismatch_count) == (e.size, bad.sum())
    assert result.tolerated_count == ((e != a) & ~bad).sum()
    assert json.loads(result.first_mismatch.place) == np.argwhere(bad)[0].tolist()
    with np.errstate(divide="ignore", invalid="ignore"):
        relative = abs(a - e) / abs(e)
    ulps = abs(ordinal(expected) - ordinal(actual)).astype(np.float64)
    for worst, error, errors in [
        (result.worst_absolute, result.worst_absolute.absolute_error, abs(a - e)),
        (result.worst_relative, result.worst_relative.relative_error, relative),
        (result.worst_ulps, result.worst_ulps.ulp_error, ulps),
    ]:
        place = np.unravel_index(np.where(bad, errors, -1).argmax(), e.shape)
        assert (tuple(json.loads(worst.place)), error) == (place, errors[place])
        assert (json.loads(worst.expected), json.loads(worst.actual)) == (e[place], a[place])
    simulated = verify.device == "cuda-sim"
    assert result.execution.device == ("cuda:0" if simulated else "cpu")
    assert (result.execution.implementation == rpc.execution_pb2.IMPLEMENTATION_SIMULATED) == simulated


def special_pairs(rtol):
    specials = [0.0, -0.0, 1.0, math.inf, -math.inf, math.nan, 5e-324, 1.7e308, -1.7e308]
    return [*zip(*golden.boundary_pairs(rtol, 0), strict=True), *((e, a) for e in specials for a in specials)]


def numpy_accepts(expected, actual):
    try:
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(actual, expected)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("form", [np.array, json.dumps])
@pytest.mark.parametrize(("preset", "rtol", "accepts"), [("NUMPY", 1e-7, numpy_accepts), ("MATH", 1e-9, math.isclose)])
def test_presets_follow_their_libraries(verify, form, preset, rtol, accepts):
    pairs = special_pairs(rtol)
    results = verify([(form(e), form(a)) for e, a in pairs], preset=f"PRESET_{preset}")
    assert same(results) == [accepts(e, a) for e, a in pairs]
    assert results[0].rule.rtol == rtol


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_numpy_preset_rounds_like_numpy_at_the_bound(verify, dtype):
    expected = np.random.default_rng(1).normal(size=50_000).astype(dtype)
    actual = (expected + (0.3 + 0.7 * abs(expected.astype("f8"))) * np.sign(expected)).astype(dtype)
    (result,) = verify([(expected, actual)], preset="PRESET_NUMPY", rtol=0.7, atol=0.3)
    assert result.mismatch_count == (~np.isclose(actual, expected, rtol=0.7, atol=0.3)).sum() > 0


@pytest.mark.parametrize("row", golden.read("torch_preset.jsonl"), ids=lambda row: row["dtype"])
def test_the_torch_preset_follows_torch(verify, row):
    def scalars(text):
        data = np.frombuffer(base64.b64decode(text), np.uint8).reshape(len(row["verdicts"]), -1)
        return [{"tensor": {"dtype": f"DATA_TYPE_{row['dtype'].upper()}", "data": one.tobytes()}} for one in data]

    results = verify(zip(scalars(row["expected"]), scalars(row["actual"]), strict=True), preset="PRESET_TORCH")
    assert same(results) == [verdict == "=" for verdict in row["verdicts"]]


@pytest.mark.parametrize("dtype", FLOATS)
def test_ulps_count_across_zero_and_powers_of_two(verify, dtype):
    starts = np.array([-np.finfo(dtype).smallest_subnormal, np.finfo(dtype).tiny, 1, -2, 1000], dtype)
    ends = starts
    for _ in range(3):
        ends = np.nextafter(ends, np.array(np.inf, dtype))
    assert [verify([(starts, ends)], max_ulps=n)[0].mismatch_count for n in (2, 3)] == [5, 0]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_are_exact_under_any_tolerance(verify, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    expected, actual = np.array([low, high, high], dtype), np.array([low, high - 1, high], dtype)
    (result,) = verify([(expected, actual)], rtol=0.5, atol=10, max_ulps=5)
    assert (result.mismatch_count, result.rule.rtol, result.worst_absolute.absolute_error) == (1, 0, 1)
    assert (result.first_mismatch.expected, result.first_mismatch.actual) == (str(high), str(high - 1))


def test_types_and_shapes(verify):
    ones = np.ones(3)
    pairs = [
        (ones, ones.astype("f4")),
        (ones.astype("i1"), ones.astype("u8")),
        (ones.astype(bool), ones.astype("u1")),
        (ones, ones.reshape(1, 3)),
        (np.ones(()), ones[:1]),
        (np.ones((0, 3)), np.ones((0, 3))),
        (np.array([-1]), np.array([2**64 - 1], "u8")),
        (np.array([2**53 + 1]), np.array([2.0**53])),
        (np.array([2**64 - 1], "u8"), np.array([2.0**64])),
        (np.array([0.0]), np.array([-0.0])),
        (np.array([np.nan]), -np.array([np.nan])),
    ]
    places = [result.first_mismatch.place for result in verify(pairs)]
    assert places == ["dtype", "dtype", "dtype", "shape", "shape", "", "dtype", "dtype", "dtype", "[0]", ""]
    places = [result.first_mismatch.place for result in verify(pairs, atol=0)]
    assert places == ["", "", "dtype", "shape", "shape", "", "[0]", "[0]", "[0]", "", ""]


@pytest.mark.parametrize(
    ("expected", "actual", "options", "place"),
    [
        ('{"a": 1, "b": [null]}', '{"b": [null], "a": 1}', {}, None),
        ('"\\u00e9\\ud83d\\ude00\\ud800\\/"', '"é\U0001f600\\uD800/"', {}, None),
        ('{"a": 1, "a": 2}', '{"a": 2}', {}, None),
        ("[NaN, -Infinity, 1e2]", "[NaN, -Infinity, 100.0]", {}, None),
        ("1", "1.0", {}, "$"),
        ("1", "1.0", {"preset": "PRESET_NUMPY"}, None),
        ("[true]", "[1]", {"atol": 5}, "$[0]"),
        (str(10**400), str(10**400 + 1), {"rtol": 0.5}, "$"),
        (str(10**400), "Infinity", {"rtol": 0.5}, "$"),
        (str(2**80), repr(2.0**80), {"atol": 0}, None),
        (str(2**80 + 1), repr(2.0**80), {"atol": 0}, "$"),
        (str(2**80 + 1), repr(2.0**80), {"atol": 1}, None),
        ('{"a b": {"c": [1, 2]}}', '{"a b": {"c": [1, 3]}}', {}, '$["a b"].c[1]'),
        ('{"a": null}', "{}", {}, "$.a"),
        ("{}", '{"a": null}', {}, "$.a"),
        ("[1, 2]", "[1]", {}, "$"),
        ("[]", "{}", {}, "$"),
        ("[1, 2]", "[12]", {}, "$"),
        ('["a b"]', '["ab"]', {}, "$[0]"),
        ("[1234567890123456789]", "[12345678901234567890]", {}, "$[0]"),
        ('{"a": 1, "b": 2}', '{"b": 2, "a": 1}', {"check_key_order": True}, "$"),
        ('{"$set": [1, 2]}', '{"$set": [2, 1]}', {}, '$["$set"][0]'),
        ('{"$set": [1.0, 2.0]}', '{"$set": [2.1, 1e0]}', {"python_values": True, "atol": 0.2}, None),
        ('{"$map": [["a", 1]]}', '{"a": 1}', {"python_values": True}, None),
        ('{"$map": [[1, 1]]}', '{"1": 1}', {"python_values": True}, "$[1]"),
        ('{"$set": []}', "{}", {"python_values": True}, "$"),
    ],
)
def test_json(verify, expected, actual, options, place):
    (result,) = verify([(expected, actual)], **options)
    assert (same([result]), result.first_mismatch.place) == ([place is None], place or "")
    assert result.execution.device == "cpu"


def test_it_is_stricter_than_numpy_where_the_manual_says(verify):
    pairs = [([10**9], [10**9 + 1], 1e-7), ([2**53 + 1], [2.0**53], 0), ([True], [1], 0), (1.0, [1.0, 1.0], 0)]
    for expected, actual, rtol in pairs:
        np.testing.assert_allclose(actual, expected, rtol=rtol)
        assert same(verify([(np.array(expected), np.array(actual))], preset="PRESET_NUMPY", rtol=rtol)) == [False]


def test_bad_cases_fail_alone(verify):
    good = np.ones(2, "f4")
    tensor = output(good)["tensor"]
    results = verify(
        [
            ({"tensor": tensor | {"shape": [3]}}, good),
            (good, {"tensor": tensor | {"shape": [-2]}}),
            (good, {"tensor": tensor | {"shape": [2**62, 2**62]}}),
            (good, {"tensor": tensor | {"dtype": 99}}),
            (good, "[1, 1]"),
            ({}, good),
            ("1", "[1,\n]"),
            ("[" * 100_000, "1"),
            (good, good),
        ]
    )
    assert [result.error.message for result in results] == [
        "expected.tensor: data has 8 bytes, but shape [3] of float32 needs 12",
        "actual.tensor: shape [-2] has a negative size",
        f"actual.tensor: shape [{2**62}, {2**62}] is too large",
        "actual.tensor: dtype is not set, or not known",
        "expected and actual must both be tensor, or both json",
        "expected has neither tensor nor json",
        "actual.json: invalid JSON at line 2, column 1: expected a value",
        "expected.json: invalid JSON at column 1001: values nest more than 1000 deep",
        "",
    ]
    assert [result.verdict for result in results] == [pb.VERDICT_UNSPECIFIED] * 8 + [pb.VERDICT_SAME]
    assert rpc.failure(verify, [], rtol=-1) == (
        "INVALID_ARGUMENT",
        "options: rtol is -1; it must be finite and not negative",
    )


def test_twenty_thousand_cases_in_one_call(verify):
    results = verify([(np.array([i, 0], "i4"), np.array([i, i % 1000 == 7], "i4")) for i in range(20_000)])
    assert same(results) == [i % 1000 != 7 for i in range(20_000)]
    assert max(result.execution.batch_size for result in results) > 1000
