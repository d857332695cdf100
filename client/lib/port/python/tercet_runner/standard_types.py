"""The types of Python's own library, as annotations that the server reads. Each key is "MODULE.NAME"."""

_NUMPY = [*(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)), "float32", "float64"]

SCALARS = {
    **{f"builtins.{name}": name for name in ("int", "float", "bool", "str", "bytes", "bytearray", "object")},
    **{f"numpy.{name}": name for name in _NUMPY},
    "numpy.bool": "bool",
    "numpy.bool_": "bool",
    "numbers.Integral": "int",
    "numbers.Rational": "int",
    "numbers.Real": "float",
    "numbers.Number": "float",
    "typing.Any": "Any",
    "typing.LiteralString": "str",
    "typing.SupportsFloat": "float",
    "collections.abc.Hashable": "Hashable",
    "collections.abc.Buffer": "bytes",
    "collections.abc.ByteString": "bytes",
    "typing_extensions.Buffer": "bytes",
}

_SEQUENCES = ("Sequence", "MutableSequence", "Iterable", "Collection", "Reversible", "Container", "Sized")

CONTAINERS = {
    **{f"builtins.{name}": name for name in ("list", "tuple", "set", "frozenset", "dict")},
    **{f"collections.{name}": name for name in ("deque", "Counter", "OrderedDict")},
    **{f"collections.abc.{name}": "list" for name in _SEQUENCES},
    "collections.abc.Iterator": "Iterator",
    "collections.abc.Generator": "Iterator",
    "collections.abc.Set": "set",
    "collections.abc.MutableSet": "set",
    "collections.abc.Mapping": "dict",
    "collections.abc.MutableMapping": "dict",
    "numpy.ndarray": "ndarray",
}

PROTOCOL_CANDIDATES = [(int, "_t.int"), (float, "_t.float"), (list, "_t.list[_t.int]"), (str, "_t.str")]


def _within(least: int, most: int) -> str:
    return f"_t.Annotated[_t.int, _t.Range({least}, {most})]"


def _matching(pattern: str) -> str:
    return f"_t.Annotated[_t.str, _t.Field(search_pattern={f'^{pattern}$'!r})]"


_DATE = {"year": _within(1, 9999), "month": _within(1, 12), "day": _within(1, 31)}
_TIME = {"hour": _within(0, 23), "minute": _within(0, 59), "second": _within(0, 59), "microsecond": _within(0, 999999)}
_DURATION = {"days": _within(-(10**6), 10**6), "seconds": _within(0, 86399), "microseconds": _within(0, 999999)}
_PATH = {"path": _matching(r"/?((\.\.?|[a-z]{1,4}(\.[a-z]{1,3}){0,2})/?){0,4}")}
ZONES = ["+00:00", "+05:45", "-08:00", "+14:00"]
_SMALL = _within(-300, 300)

# The module and the name of what is built, and the arguments of its constructor.
STANDARD_CLASSES: dict[str, tuple[str, str, dict[str, str]]] = {
    f"{module}.{name}": (module, name, fields)
    for module, name, fields in [
        ("datetime", "date", _DATE),
        ("datetime", "time", _TIME),
        ("datetime", "datetime", {**_DATE, **_TIME}),
        ("datetime", "timedelta", _DURATION),
        ("decimal", "Decimal", {"value": _matching(r"-?[0-9]{1,12}(\.[0-9]{1,12})?(E-?[0-9]{1,2})?")}),
        ("fractions", "Fraction", {"numerator": "_t.int", "denominator": _within(1, 2**63 - 1)}),
        ("builtins", "complex", {"real": "_t.float", "imag": "_t.float"}),
        ("builtins", "range", {"start": _SMALL, "stop": _SMALL, "step": "_t.Literal[1, 1, 2, 3, -1, -2]"}),
        ("builtins", "slice", {key: f"_t.Optional[{_within(-9, 9)}]" for key in ("start", "stop", "step")}),
        ("uuid", "UUID", {"int": _within(0, 2**128 - 1)}),
        ("pathlib", "PurePath", _PATH),
        ("pathlib", "PurePosixPath", _PATH),
        ("pathlib", "PureWindowsPath", _PATH),
    ]
}

RESULTS_OF_OPERATORS = {
    **{f"__{name}__": bool for name in ("eq", "ne", "lt", "le", "gt", "ge", "bool", "contains")},
    **{f"__{name}__": str for name in ("str", "repr", "format")},
    "__len__": int,
}
