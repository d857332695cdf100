"""Comparing outputs."""

import base64
import dataclasses
import enum
import json
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from tercet._exchange import Items, Plan, choice, raise_item_errors
from tercet.v1 import verify_pb2


class Rule(TypedDict, total=False):
    """See docs/compare.md. By default, the comparison is exact."""

    preset: Literal["exact", "numpy", "torch", "math"]
    rtol: float
    atol: float
    ulp: int
    nan_equal: bool
    signed_zeros_equal: bool
    check_types: bool
    check_key_order: bool
    tolerant_integers: bool
    tolerances: Mapping[str, Mapping[str, float]]  # Such as {"price": {"atol": 0.01}}.
    require_gpu: bool


@dataclasses.dataclass(frozen=True)
class Comparison:
    """It is true if the two agree."""

    message: verify_pb2.VerifyResult

    def __bool__(self) -> bool:
        return self.message.verdict == verify_pb2.VERDICT_SAME

    def __str__(self) -> str:
        found, rule = self.message, self.message.rule
        if self:
            return f"same; {found.tolerated_count} of {found.compared_count} values are unequal but within tolerance"

        def where(one: Any) -> str:
            return f"at {one.place}: expected {one.expected or 'nothing'}, actual {one.actual or 'nothing'}"

        lines = [f"mismatches: {found.mismatch_count}, with rtol={rule.rtol:g}, atol={rule.atol:g}"]
        lines.append(f"first {where(found.first_mismatch)} ({found.first_mismatch.reason})")
        if found.HasField("worst_absolute"):
            lines.append(f"worst absolute error {found.worst_absolute.absolute_error:g} {where(found.worst_absolute)}")
            lines.append(f"worst relative error {found.worst_relative.relative_error:g} {where(found.worst_relative)}")
        return "\n  ".join(lines)


def _refuse_labels(value: object) -> None:
    if hasattr(value, "iloc"):
        raise TypeError("pandas' labels would not be compared; pass .to_dict(), or .to_numpy()")


def _plain(value: Any) -> Any:
    """As a port spells it."""
    _refuse_labels(value)
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Mapping) and _needs_map(value):
        return {"$map": [[_plain(key), _plain(item)] for key, item in value.items()]}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, bytes | bytearray):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, Set):
        return {"$set": list(map(_plain, value))}
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist") and not isinstance(value.tolist(), type(value)):
        return _plain(value.tolist())
    if isinstance(value, Sequence):
        return list(map(_plain, value))
    raise TypeError(f"a {type(value).__name__} cannot be compared; convert it to numbers, text or collections")


def _needs_map(value: Mapping[Any, Any]) -> bool:
    return any(type(key) is not str for key in value) or (len(value) == 1 and set(value) < {"$bytes", "$set", "$map"})


def _fill_tensor(tensor: Any, value: Any) -> int:
    name = ""
    if hasattr(value, "detach"):  # PyTorch's. NumPy has no bfloat16, so its bits go as they are.
        value = value.detach().cpu()
        if str(value.dtype) == "torch.bfloat16":
            name, value = "bfloat16", (value.float().numpy().view(np.uint32) >> 16).astype(np.uint16)
    if np.ma.is_masked(value):
        raise TypeError("a masked array cannot be compared; fill it first")
    _refuse_labels(value)
    array = np.asarray(value)
    if array.dtype.kind == "f" and not hasattr(value, "__array__"):
        given = np.array(value, object).ravel().tolist()
        if any(type(number) is int and float(number) != number for number in given):
            raise TypeError("an array of floats would round one of these integers; compare both sides as lists")
    key = f"DATA_TYPE_{name or array.dtype.name}".upper()
    if key not in dict(verify_pb2.DataType.items()):
        raise TypeError(f"an array of {array.dtype} cannot be compared; only bools, integers and floats can")
    tensor.dtype = verify_pb2.DataType.Value(key)
    tensor.shape.extend(array.shape)
    tensor.data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return array.nbytes


def _fill(case: Any, pair: tuple[Any, Any]) -> int:
    if any(hasattr(side, "__array__") for side in pair):
        return _fill_tensor(case.expected.tensor, pair[0]) + _fill_tensor(case.actual.tensor, pair[1])
    texts = [json.dumps(_plain(side)) for side in pair]
    case.expected.json, case.actual.json = texts
    return sum(map(len, texts))


def _renamed(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        {"ulp": "max_ulps", "require_gpu": "require_real_gpu"}.get(key, key): value for key, value in fields.items()
    }


def verify_all(pairs: Iterable[tuple[object, object]], **rule: Unpack[Rule]) -> Plan[list[Comparison]]:
    """Compare many pairs of an expected and an actual value."""
    fields = _renamed(rule) | {"preset": choice(verify_pb2.Preset, "PRESET_", rule.get("preset"))}
    fields["tolerances"] = [{"path": path, **_renamed(own)} for path, own in rule.get("tolerances", {}).items()]
    found: list[Comparison] = []

    def keep(results: Sequence[Any], first: int) -> None:
        raise_item_errors(results, first)
        found.extend(map(Comparison, results))

    blank = verify_pb2.StreamVerifyRequest(options=verify_pb2.VerifyOptions(python_values=True, **fields))
    yield Items(blank, "cases", list(pairs), _fill, keep)
    return found


def verify(expected: object, actual: object, **rule: Unpack[Rule]) -> Plan[Comparison]:
    """Compare two arrays or tensors, or two values made of numbers, text, collections and dataclasses.

    Options: preset, rtol, atol, ulp, nan_equal, signed_zeros_equal, check_types, check_key_order,
    tolerant_integers, tolerances and require_gpu. An array within a collection counts as a list.
    """
    return (yield from verify_all([(expected, actual)], **rule))[0]
