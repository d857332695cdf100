from tercet.v1 import execution_pb2 as _execution_pb2
from tercet.v1 import verify_pb2 as _verify_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
VALUE_KIND_ABSENT: ValueKind
VALUE_KIND_BYTES: ValueKind
VALUE_KIND_CHOICE: ValueKind
VALUE_KIND_DICT: ValueKind
VALUE_KIND_FLOAT: ValueKind
VALUE_KIND_INT: ValueKind
VALUE_KIND_LIST: ValueKind
VALUE_KIND_RECORD: ValueKind
VALUE_KIND_SET: ValueKind
VALUE_KIND_STR: ValueKind
VALUE_KIND_TUPLE: ValueKind
VALUE_KIND_UNION: ValueKind
VALUE_KIND_UNSPECIFIED: ValueKind

class Constants(_message.Message):
    __slots__ = ["ints", "patterns", "texts"]
    INTS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    ints: _containers.RepeatedScalarFieldContainer[str]
    patterns: _containers.RepeatedScalarFieldContainer[str]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., ints: _Optional[_Iterable[str]] = ..., patterns: _Optional[_Iterable[str]] = ...) -> None: ...

class DescribeFunctionsRequest(_message.Message):
    __slots__ = ["continued", "functions", "module"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    functions: _containers.RepeatedScalarFieldContainer[str]
    module: ReferenceModule
    def __init__(self, module: _Optional[_Union[ReferenceModule, _Mapping]] = ..., functions: _Optional[_Iterable[str]] = ..., continued: bool = ...) -> None: ...

class DescribeFunctionsResponse(_message.Message):
    __slots__ = ["continued", "execution", "functions"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    execution: _execution_pb2.Execution
    functions: _containers.RepeatedCompositeFieldContainer[ReferenceFunction]
    def __init__(self, functions: _Optional[_Iterable[_Union[ReferenceFunction, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ...) -> None: ...

class GenerateInputsRequest(_message.Message):
    __slots__ = ["constants", "continued", "corpus", "count", "first", "function", "module", "open_branches", "seed", "too_costly", "values"]
    CONSTANTS_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    CORPUS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    OPEN_BRANCHES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TOO_COSTLY_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    constants: Constants
    continued: bool
    corpus: _containers.RepeatedScalarFieldContainer[str]
    count: int
    first: int
    function: str
    module: ReferenceModule
    open_branches: _containers.RepeatedCompositeFieldContainer[OpenBranch]
    seed: int
    too_costly: _containers.RepeatedScalarFieldContainer[str]
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, module: _Optional[_Union[ReferenceModule, _Mapping]] = ..., function: _Optional[str] = ..., seed: _Optional[int] = ..., first: _Optional[int] = ..., count: _Optional[int] = ..., too_costly: _Optional[_Iterable[str]] = ..., continued: bool = ..., corpus: _Optional[_Iterable[str]] = ..., constants: _Optional[_Union[Constants, _Mapping]] = ..., values: _Optional[_Iterable[str]] = ..., open_branches: _Optional[_Iterable[_Union[OpenBranch, _Mapping]]] = ...) -> None: ...

class GenerateInputsResponse(_message.Message):
    __slots__ = ["cases", "continued", "execution", "ignored", "narrowed"]
    CASES_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    IGNORED_FIELD_NUMBER: _ClassVar[int]
    NARROWED_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedScalarFieldContainer[str]
    continued: bool
    execution: _execution_pb2.Execution
    ignored: _containers.RepeatedScalarFieldContainer[int]
    narrowed: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cases: _Optional[_Iterable[str]] = ..., narrowed: _Optional[_Iterable[str]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ..., ignored: _Optional[_Iterable[int]] = ...) -> None: ...

class GenerateTensorRequest(_message.Message):
    __slots__ = ["continued", "dtype", "high", "low", "offset", "require_real_gpu", "seed", "shape"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    dtype: _verify_pb2.DataType
    high: float
    low: float
    offset: int
    require_real_gpu: bool
    seed: int
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, dtype: _Optional[_Union[_verify_pb2.DataType, str]] = ..., shape: _Optional[_Iterable[int]] = ..., seed: _Optional[int] = ..., offset: _Optional[int] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., require_real_gpu: bool = ..., continued: bool = ...) -> None: ...

class GenerateTensorResponse(_message.Message):
    __slots__ = ["continued", "execution", "tensor"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    TENSOR_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    execution: _execution_pb2.Execution
    tensor: _verify_pb2.Tensor
    def __init__(self, tensor: _Optional[_Union[_verify_pb2.Tensor, _Mapping]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ...) -> None: ...

class InputBounds(_message.Message):
    __slots__ = ["alphabet", "annotation", "finite", "function", "int_bits", "max", "max_length", "min", "min_length", "parameter"]
    ALPHABET_FIELD_NUMBER: _ClassVar[int]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    FINITE_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    INT_BITS_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MIN_LENGTH_FIELD_NUMBER: _ClassVar[int]
    PARAMETER_FIELD_NUMBER: _ClassVar[int]
    alphabet: str
    annotation: str
    finite: bool
    function: str
    int_bits: int
    max: str
    max_length: int
    min: str
    min_length: int
    parameter: str
    def __init__(self, function: _Optional[str] = ..., parameter: _Optional[str] = ..., annotation: _Optional[str] = ..., min: _Optional[str] = ..., max: _Optional[str] = ..., int_bits: _Optional[int] = ..., finite: bool = ..., alphabet: _Optional[str] = ..., min_length: _Optional[int] = ..., max_length: _Optional[int] = ...) -> None: ...

class OpenBranch(_message.Message):
    __slots__ = ["args", "operands"]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    OPERANDS_FIELD_NUMBER: _ClassVar[int]
    args: str
    operands: Constants
    def __init__(self, args: _Optional[str] = ..., operands: _Optional[_Union[Constants, _Mapping]] = ...) -> None: ...

class ReferenceFunction(_message.Message):
    __slots__ = ["arguments", "line", "mutated", "name", "returns", "skip_reason", "types", "uses"]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    MUTATED_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    RETURNS_FIELD_NUMBER: _ClassVar[int]
    SKIP_REASON_FIELD_NUMBER: _ClassVar[int]
    TYPES_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    arguments: int
    line: int
    mutated: _containers.RepeatedScalarFieldContainer[str]
    name: str
    returns: int
    skip_reason: str
    types: _containers.RepeatedCompositeFieldContainer[ValueType]
    uses: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., line: _Optional[int] = ..., skip_reason: _Optional[str] = ..., types: _Optional[_Iterable[_Union[ValueType, _Mapping]]] = ..., arguments: _Optional[int] = ..., returns: _Optional[int] = ..., uses: _Optional[_Iterable[str]] = ..., mutated: _Optional[_Iterable[str]] = ...) -> None: ...

class ReferenceModule(_message.Message):
    __slots__ = ["bounds", "source"]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    bounds: _containers.RepeatedCompositeFieldContainer[InputBounds]
    source: bytes
    def __init__(self, source: _Optional[bytes] = ..., bounds: _Optional[_Iterable[_Union[InputBounds, _Mapping]]] = ...) -> None: ...

class ShrinkCandidate(_message.Message):
    __slots__ = ["args", "position"]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    args: str
    position: int
    def __init__(self, args: _Optional[str] = ..., position: _Optional[int] = ...) -> None: ...

class ShrinkInputRequest(_message.Message):
    __slots__ = ["args", "continued", "count", "function", "module", "position"]
    ARGS_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    args: str
    continued: bool
    count: int
    function: str
    module: ReferenceModule
    position: int
    def __init__(self, module: _Optional[_Union[ReferenceModule, _Mapping]] = ..., function: _Optional[str] = ..., args: _Optional[str] = ..., position: _Optional[int] = ..., count: _Optional[int] = ..., continued: bool = ...) -> None: ...

class ShrinkInputResponse(_message.Message):
    __slots__ = ["candidates", "continued", "execution", "next_position"]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    NEXT_POSITION_FIELD_NUMBER: _ClassVar[int]
    candidates: _containers.RepeatedCompositeFieldContainer[ShrinkCandidate]
    continued: bool
    execution: _execution_pb2.Execution
    next_position: int
    def __init__(self, candidates: _Optional[_Iterable[_Union[ShrinkCandidate, _Mapping]]] = ..., next_position: _Optional[int] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ...) -> None: ...

class ValueType(_message.Message):
    __slots__ = ["builtin", "choices", "class_name", "items", "keys", "kind", "max", "min"]
    BUILTIN_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    CLASS_NAME_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    builtin: str
    choices: _containers.RepeatedScalarFieldContainer[str]
    class_name: str
    items: _containers.RepeatedScalarFieldContainer[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    kind: ValueKind
    max: str
    min: str
    def __init__(self, kind: _Optional[_Union[ValueKind, str]] = ..., class_name: _Optional[str] = ..., builtin: _Optional[str] = ..., items: _Optional[_Iterable[int]] = ..., keys: _Optional[_Iterable[str]] = ..., choices: _Optional[_Iterable[str]] = ..., min: _Optional[str] = ..., max: _Optional[str] = ...) -> None: ...

class ValueKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
