from tercet.v1 import execution_pb2 as _execution_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DATA_TYPE_BFLOAT16: DataType
DATA_TYPE_BOOL: DataType
DATA_TYPE_FLOAT16: DataType
DATA_TYPE_FLOAT32: DataType
DATA_TYPE_FLOAT64: DataType
DATA_TYPE_INT16: DataType
DATA_TYPE_INT32: DataType
DATA_TYPE_INT64: DataType
DATA_TYPE_INT8: DataType
DATA_TYPE_UINT16: DataType
DATA_TYPE_UINT32: DataType
DATA_TYPE_UINT64: DataType
DATA_TYPE_UINT8: DataType
DATA_TYPE_UNSPECIFIED: DataType
DESCRIPTOR: _descriptor.FileDescriptor
PRESET_EXACT: Preset
PRESET_MATH: Preset
PRESET_NUMPY: Preset
PRESET_TORCH: Preset
PRESET_UNSPECIFIED: Preset
VERDICT_DIFFERS: Verdict
VERDICT_SAME: Verdict
VERDICT_UNSPECIFIED: Verdict

class Mismatch(_message.Message):
    __slots__ = ["absolute_error", "actual", "expected", "key_order_differs", "place", "reason", "relative_error", "ulp_error"]
    ABSOLUTE_ERROR_FIELD_NUMBER: _ClassVar[int]
    ACTUAL_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    KEY_ORDER_DIFFERS_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RELATIVE_ERROR_FIELD_NUMBER: _ClassVar[int]
    ULP_ERROR_FIELD_NUMBER: _ClassVar[int]
    absolute_error: float
    actual: str
    expected: str
    key_order_differs: bool
    place: str
    reason: str
    relative_error: float
    ulp_error: float
    def __init__(self, place: _Optional[str] = ..., expected: _Optional[str] = ..., actual: _Optional[str] = ..., reason: _Optional[str] = ..., absolute_error: _Optional[float] = ..., relative_error: _Optional[float] = ..., ulp_error: _Optional[float] = ..., key_order_differs: bool = ...) -> None: ...

class Output(_message.Message):
    __slots__ = ["json", "tensor"]
    JSON_FIELD_NUMBER: _ClassVar[int]
    TENSOR_FIELD_NUMBER: _ClassVar[int]
    json: str
    tensor: Tensor
    def __init__(self, tensor: _Optional[_Union[Tensor, _Mapping]] = ..., json: _Optional[str] = ...) -> None: ...

class PathTolerance(_message.Message):
    __slots__ = ["atol", "max_ulps", "path", "rtol"]
    ATOL_FIELD_NUMBER: _ClassVar[int]
    MAX_ULPS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RTOL_FIELD_NUMBER: _ClassVar[int]
    atol: float
    max_ulps: int
    path: str
    rtol: float
    def __init__(self, path: _Optional[str] = ..., rtol: _Optional[float] = ..., atol: _Optional[float] = ..., max_ulps: _Optional[int] = ...) -> None: ...

class Rule(_message.Message):
    __slots__ = ["atol", "check_types", "max_ulps", "nan_equal", "preset", "rtol", "signed_zeros_equal"]
    ATOL_FIELD_NUMBER: _ClassVar[int]
    CHECK_TYPES_FIELD_NUMBER: _ClassVar[int]
    MAX_ULPS_FIELD_NUMBER: _ClassVar[int]
    NAN_EQUAL_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    RTOL_FIELD_NUMBER: _ClassVar[int]
    SIGNED_ZEROS_EQUAL_FIELD_NUMBER: _ClassVar[int]
    atol: float
    check_types: bool
    max_ulps: int
    nan_equal: bool
    preset: Preset
    rtol: float
    signed_zeros_equal: bool
    def __init__(self, preset: _Optional[_Union[Preset, str]] = ..., rtol: _Optional[float] = ..., atol: _Optional[float] = ..., max_ulps: _Optional[int] = ..., nan_equal: bool = ..., signed_zeros_equal: bool = ..., check_types: bool = ...) -> None: ...

class StreamVerifyRequest(_message.Message):
    __slots__ = ["cases", "options"]
    CASES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[VerifyCase]
    options: VerifyOptions
    def __init__(self, options: _Optional[_Union[VerifyOptions, _Mapping]] = ..., cases: _Optional[_Iterable[_Union[VerifyCase, _Mapping]]] = ...) -> None: ...

class StreamVerifyResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[VerifyResult]
    def __init__(self, results: _Optional[_Iterable[_Union[VerifyResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class Tensor(_message.Message):
    __slots__ = ["data", "dtype", "shape"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    dtype: DataType
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, dtype: _Optional[_Union[DataType, str]] = ..., shape: _Optional[_Iterable[int]] = ..., data: _Optional[bytes] = ...) -> None: ...

class VerifyCase(_message.Message):
    __slots__ = ["actual", "continued", "expected", "name"]
    ACTUAL_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    actual: Output
    continued: bool
    expected: Output
    name: str
    def __init__(self, expected: _Optional[_Union[Output, _Mapping]] = ..., actual: _Optional[_Union[Output, _Mapping]] = ..., continued: bool = ..., name: _Optional[str] = ...) -> None: ...

class VerifyOptions(_message.Message):
    __slots__ = ["atol", "check_key_order", "check_types", "max_ulps", "nan_equal", "preset", "python_values", "require_real_gpu", "rtol", "signed_zeros_equal", "tolerances", "tolerant_integers"]
    ATOL_FIELD_NUMBER: _ClassVar[int]
    CHECK_KEY_ORDER_FIELD_NUMBER: _ClassVar[int]
    CHECK_TYPES_FIELD_NUMBER: _ClassVar[int]
    MAX_ULPS_FIELD_NUMBER: _ClassVar[int]
    NAN_EQUAL_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    PYTHON_VALUES_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    RTOL_FIELD_NUMBER: _ClassVar[int]
    SIGNED_ZEROS_EQUAL_FIELD_NUMBER: _ClassVar[int]
    TOLERANCES_FIELD_NUMBER: _ClassVar[int]
    TOLERANT_INTEGERS_FIELD_NUMBER: _ClassVar[int]
    atol: float
    check_key_order: bool
    check_types: bool
    max_ulps: int
    nan_equal: bool
    preset: Preset
    python_values: bool
    require_real_gpu: bool
    rtol: float
    signed_zeros_equal: bool
    tolerances: _containers.RepeatedCompositeFieldContainer[PathTolerance]
    tolerant_integers: bool
    def __init__(self, preset: _Optional[_Union[Preset, str]] = ..., rtol: _Optional[float] = ..., atol: _Optional[float] = ..., max_ulps: _Optional[int] = ..., nan_equal: bool = ..., signed_zeros_equal: bool = ..., check_types: bool = ..., require_real_gpu: bool = ..., tolerances: _Optional[_Iterable[_Union[PathTolerance, _Mapping]]] = ..., check_key_order: bool = ..., python_values: bool = ..., tolerant_integers: bool = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ["cases", "options"]
    CASES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[VerifyCase]
    options: VerifyOptions
    def __init__(self, options: _Optional[_Union[VerifyOptions, _Mapping]] = ..., cases: _Optional[_Iterable[_Union[VerifyCase, _Mapping]]] = ...) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[VerifyResult]
    def __init__(self, results: _Optional[_Iterable[_Union[VerifyResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class VerifyResult(_message.Message):
    __slots__ = ["compared_count", "continued", "error", "execution", "first_mismatch", "mismatch_count", "rule", "tolerable", "tolerated_count", "used_tolerances", "verdict", "worst_absolute", "worst_relative", "worst_ulps"]
    COMPARED_COUNT_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    FIRST_MISMATCH_FIELD_NUMBER: _ClassVar[int]
    MISMATCH_COUNT_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    TOLERABLE_FIELD_NUMBER: _ClassVar[int]
    TOLERATED_COUNT_FIELD_NUMBER: _ClassVar[int]
    USED_TOLERANCES_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    WORST_ABSOLUTE_FIELD_NUMBER: _ClassVar[int]
    WORST_RELATIVE_FIELD_NUMBER: _ClassVar[int]
    WORST_ULPS_FIELD_NUMBER: _ClassVar[int]
    compared_count: int
    continued: bool
    error: _execution_pb2.ItemError
    execution: _execution_pb2.Execution
    first_mismatch: Mismatch
    mismatch_count: int
    rule: Rule
    tolerable: bool
    tolerated_count: int
    used_tolerances: _containers.RepeatedScalarFieldContainer[int]
    verdict: Verdict
    worst_absolute: Mismatch
    worst_relative: Mismatch
    worst_ulps: Mismatch
    def __init__(self, error: _Optional[_Union[_execution_pb2.ItemError, _Mapping]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ..., verdict: _Optional[_Union[Verdict, str]] = ..., rule: _Optional[_Union[Rule, _Mapping]] = ..., compared_count: _Optional[int] = ..., mismatch_count: _Optional[int] = ..., tolerated_count: _Optional[int] = ..., first_mismatch: _Optional[_Union[Mismatch, _Mapping]] = ..., worst_absolute: _Optional[_Union[Mismatch, _Mapping]] = ..., worst_relative: _Optional[_Union[Mismatch, _Mapping]] = ..., worst_ulps: _Optional[_Union[Mismatch, _Mapping]] = ..., tolerable: bool = ..., used_tolerances: _Optional[_Iterable[int]] = ...) -> None: ...

class DataType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Preset(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
