from tercet.v1 import execution_pb2 as _execution_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
OVERFLOW_REFUSE: Overflow
OVERFLOW_TRUNCATE: Overflow
OVERFLOW_UNSPECIFIED: Overflow
OVERFLOW_WINDOWS: Overflow
PRIORITY_BULK: Priority
PRIORITY_INTERACTIVE: Priority
PRIORITY_UNSPECIFIED: Priority

class EmbedInput(_message.Message):
    __slots__ = ["continued", "text", "token_ids"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_IDS_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    text: str
    token_ids: TokenIds
    def __init__(self, text: _Optional[str] = ..., token_ids: _Optional[_Union[TokenIds, _Mapping]] = ..., continued: bool = ...) -> None: ...

class EmbedOptions(_message.Message):
    __slots__ = ["dimensions", "include_token_ids", "model", "normalize", "overflow", "priority", "prompt", "prompt_name", "require_real_gpu"]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TOKEN_IDS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    NORMALIZE_FIELD_NUMBER: _ClassVar[int]
    OVERFLOW_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    PROMPT_NAME_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    dimensions: int
    include_token_ids: bool
    model: str
    normalize: bool
    overflow: Overflow
    priority: Priority
    prompt: str
    prompt_name: str
    require_real_gpu: bool
    def __init__(self, model: _Optional[str] = ..., include_token_ids: bool = ..., require_real_gpu: bool = ..., prompt_name: _Optional[str] = ..., prompt: _Optional[str] = ..., dimensions: _Optional[int] = ..., normalize: bool = ..., overflow: _Optional[_Union[Overflow, str]] = ..., priority: _Optional[_Union[Priority, str]] = ...) -> None: ...

class EmbedRequest(_message.Message):
    __slots__ = ["inputs", "options"]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedCompositeFieldContainer[EmbedInput]
    options: EmbedOptions
    def __init__(self, options: _Optional[_Union[EmbedOptions, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[EmbedInput, _Mapping]]] = ...) -> None: ...

class EmbedResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[EmbedResult]
    def __init__(self, results: _Optional[_Iterable[_Union[EmbedResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class EmbedResult(_message.Message):
    __slots__ = ["continued", "embedding", "error", "execution", "token_count", "token_ids", "truncated", "window_count"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    TOKEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_IDS_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    WINDOW_COUNT_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    embedding: bytes
    error: _execution_pb2.ItemError
    execution: _execution_pb2.Execution
    token_count: int
    token_ids: _containers.RepeatedScalarFieldContainer[int]
    truncated: bool
    window_count: int
    def __init__(self, error: _Optional[_Union[_execution_pb2.ItemError, _Mapping]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ..., embedding: _Optional[bytes] = ..., token_count: _Optional[int] = ..., truncated: bool = ..., token_ids: _Optional[_Iterable[int]] = ..., window_count: _Optional[int] = ...) -> None: ...

class RankedDocument(_message.Message):
    __slots__ = ["index", "score", "truncated"]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    index: int
    score: float
    truncated: bool
    def __init__(self, index: _Optional[int] = ..., score: _Optional[float] = ..., truncated: bool = ...) -> None: ...

class RerankRequest(_message.Message):
    __slots__ = ["continued", "documents", "model", "query", "require_real_gpu", "top_n"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    TOP_N_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    documents: _containers.RepeatedScalarFieldContainer[str]
    model: str
    query: str
    require_real_gpu: bool
    top_n: int
    def __init__(self, continued: bool = ..., require_real_gpu: bool = ..., model: _Optional[str] = ..., query: _Optional[str] = ..., documents: _Optional[_Iterable[str]] = ..., top_n: _Optional[int] = ...) -> None: ...

class RerankResponse(_message.Message):
    __slots__ = ["continued", "documents", "execution", "model", "token_count"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    TOKEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    documents: _containers.RepeatedCompositeFieldContainer[RankedDocument]
    execution: _execution_pb2.Execution
    model: str
    token_count: int
    def __init__(self, continued: bool = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., model: _Optional[str] = ..., documents: _Optional[_Iterable[_Union[RankedDocument, _Mapping]]] = ..., token_count: _Optional[int] = ...) -> None: ...

class StreamEmbedRequest(_message.Message):
    __slots__ = ["inputs", "options"]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedCompositeFieldContainer[EmbedInput]
    options: EmbedOptions
    def __init__(self, options: _Optional[_Union[EmbedOptions, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[EmbedInput, _Mapping]]] = ...) -> None: ...

class StreamEmbedResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[EmbedResult]
    def __init__(self, results: _Optional[_Iterable[_Union[EmbedResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class StreamTokenizeRequest(_message.Message):
    __slots__ = ["inputs", "options"]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedCompositeFieldContainer[TokenizeInput]
    options: TokenizeOptions
    def __init__(self, options: _Optional[_Union[TokenizeOptions, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[TokenizeInput, _Mapping]]] = ...) -> None: ...

class StreamTokenizeResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[TokenizeResult]
    def __init__(self, results: _Optional[_Iterable[_Union[TokenizeResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class TokenIds(_message.Message):
    __slots__ = ["ids"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ...) -> None: ...

class TokenizeInput(_message.Message):
    __slots__ = ["continued", "text"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    text: str
    def __init__(self, text: _Optional[str] = ..., continued: bool = ...) -> None: ...

class TokenizeOptions(_message.Message):
    __slots__ = ["model", "omit_ids", "omit_offsets", "omit_special_tokens"]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OMIT_IDS_FIELD_NUMBER: _ClassVar[int]
    OMIT_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    OMIT_SPECIAL_TOKENS_FIELD_NUMBER: _ClassVar[int]
    model: str
    omit_ids: bool
    omit_offsets: bool
    omit_special_tokens: bool
    def __init__(self, model: _Optional[str] = ..., omit_special_tokens: bool = ..., omit_ids: bool = ..., omit_offsets: bool = ...) -> None: ...

class TokenizeRequest(_message.Message):
    __slots__ = ["inputs", "options"]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedCompositeFieldContainer[TokenizeInput]
    options: TokenizeOptions
    def __init__(self, options: _Optional[_Union[TokenizeOptions, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[TokenizeInput, _Mapping]]] = ...) -> None: ...

class TokenizeResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[TokenizeResult]
    def __init__(self, results: _Optional[_Iterable[_Union[TokenizeResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class TokenizeResult(_message.Message):
    __slots__ = ["continued", "error", "execution", "offsets", "token_count", "token_ids", "too_long"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    TOKEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_IDS_FIELD_NUMBER: _ClassVar[int]
    TOO_LONG_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    error: _execution_pb2.ItemError
    execution: _execution_pb2.Execution
    offsets: _containers.RepeatedScalarFieldContainer[int]
    token_count: int
    token_ids: _containers.RepeatedScalarFieldContainer[int]
    too_long: bool
    def __init__(self, error: _Optional[_Union[_execution_pb2.ItemError, _Mapping]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ..., token_ids: _Optional[_Iterable[int]] = ..., offsets: _Optional[_Iterable[int]] = ..., token_count: _Optional[int] = ..., too_long: bool = ...) -> None: ...

class Overflow(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Priority(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
