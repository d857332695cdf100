from tercet.v1 import execution_pb2 as _execution_pb2
from tercet.v1 import python_api_pb2 as _python_api_pb2
from tercet.v1 import python_tree_pb2 as _python_tree_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

CHUNK_KIND_CLASS: ChunkKind
CHUNK_KIND_FUNCTION: ChunkKind
CHUNK_KIND_METHOD: ChunkKind
CHUNK_KIND_MODULE: ChunkKind
CHUNK_KIND_UNSPECIFIED: ChunkKind
DESCRIPTOR: _descriptor.FileDescriptor
SOURCE_FORMAT_IPYTHON: SourceFormat
SOURCE_FORMAT_NOTEBOOK: SourceFormat
SOURCE_FORMAT_PYTHON: SourceFormat
SOURCE_FORMAT_UNSPECIFIED: SourceFormat

class Cell(_message.Message):
    __slots__ = ["line", "number"]
    LINE_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    line: int
    number: int
    def __init__(self, number: _Optional[int] = ..., line: _Optional[int] = ...) -> None: ...

class Chunk(_message.Message):
    __slots__ = ["begin", "end", "end_line", "kind", "line", "part", "qualified_name"]
    BEGIN_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    END_LINE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    QUALIFIED_NAME_FIELD_NUMBER: _ClassVar[int]
    begin: int
    end: int
    end_line: int
    kind: ChunkKind
    line: int
    part: int
    qualified_name: str
    def __init__(self, kind: _Optional[_Union[ChunkKind, str]] = ..., qualified_name: _Optional[str] = ..., part: _Optional[int] = ..., begin: _Optional[int] = ..., end: _Optional[int] = ..., line: _Optional[int] = ..., end_line: _Optional[int] = ...) -> None: ...

class ParseOptions(_message.Message):
    __slots__ = ["check_tree", "fold_constants", "include_api", "include_chunks", "include_dump", "include_tokens", "include_tree", "max_chunk_bytes", "python_version", "require_real_gpu"]
    CHECK_TREE_FIELD_NUMBER: _ClassVar[int]
    FOLD_CONSTANTS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_API_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_CHUNKS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_DUMP_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TREE_FIELD_NUMBER: _ClassVar[int]
    MAX_CHUNK_BYTES_FIELD_NUMBER: _ClassVar[int]
    PYTHON_VERSION_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    check_tree: bool
    fold_constants: bool
    include_api: bool
    include_chunks: bool
    include_dump: bool
    include_tokens: bool
    include_tree: bool
    max_chunk_bytes: int
    python_version: str
    require_real_gpu: bool
    def __init__(self, include_tokens: bool = ..., include_tree: bool = ..., include_dump: bool = ..., include_api: bool = ..., include_chunks: bool = ..., max_chunk_bytes: _Optional[int] = ..., python_version: _Optional[str] = ..., fold_constants: bool = ..., check_tree: bool = ..., require_real_gpu: bool = ...) -> None: ...

class ParseRequest(_message.Message):
    __slots__ = ["files", "options"]
    FILES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[SourceFile]
    options: ParseOptions
    def __init__(self, options: _Optional[_Union[ParseOptions, _Mapping]] = ..., files: _Optional[_Iterable[_Union[SourceFile, _Mapping]]] = ...) -> None: ...

class ParseResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[ParseResult]
    def __init__(self, results: _Optional[_Iterable[_Union[ParseResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class ParseResult(_message.Message):
    __slots__ = ["api", "cells", "chunks", "continued", "decoded_text", "dump", "error", "execution", "line_offsets", "node_count", "omitted_error_count", "python2", "syntax_errors", "tokens", "tree"]
    API_FIELD_NUMBER: _ClassVar[int]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    CHUNKS_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    DECODED_TEXT_FIELD_NUMBER: _ClassVar[int]
    DUMP_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    LINE_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    NODE_COUNT_FIELD_NUMBER: _ClassVar[int]
    OMITTED_ERROR_COUNT_FIELD_NUMBER: _ClassVar[int]
    PYTHON2_FIELD_NUMBER: _ClassVar[int]
    SYNTAX_ERRORS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    api: _python_api_pb2.ModuleApi
    cells: _containers.RepeatedCompositeFieldContainer[Cell]
    chunks: _containers.RepeatedCompositeFieldContainer[Chunk]
    continued: bool
    decoded_text: bytes
    dump: str
    error: _execution_pb2.ItemError
    execution: _execution_pb2.Execution
    line_offsets: bytes
    node_count: int
    omitted_error_count: int
    python2: bool
    syntax_errors: _containers.RepeatedCompositeFieldContainer[SyntaxError]
    tokens: _python_tree_pb2.Tokens
    tree: _python_tree_pb2.Tree
    def __init__(self, error: _Optional[_Union[_execution_pb2.ItemError, _Mapping]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., continued: bool = ..., syntax_errors: _Optional[_Iterable[_Union[SyntaxError, _Mapping]]] = ..., tokens: _Optional[_Union[_python_tree_pb2.Tokens, _Mapping]] = ..., tree: _Optional[_Union[_python_tree_pb2.Tree, _Mapping]] = ..., dump: _Optional[str] = ..., line_offsets: _Optional[bytes] = ..., decoded_text: _Optional[bytes] = ..., node_count: _Optional[int] = ..., omitted_error_count: _Optional[int] = ..., python2: bool = ..., api: _Optional[_Union[_python_api_pb2.ModuleApi, _Mapping]] = ..., chunks: _Optional[_Iterable[_Union[Chunk, _Mapping]]] = ..., cells: _Optional[_Iterable[_Union[Cell, _Mapping]]] = ...) -> None: ...

class SourceFile(_message.Message):
    __slots__ = ["continued", "format", "source"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    format: SourceFormat
    source: bytes
    def __init__(self, source: _Optional[bytes] = ..., continued: bool = ..., format: _Optional[_Union[SourceFormat, str]] = ...) -> None: ...

class StreamParseRequest(_message.Message):
    __slots__ = ["files", "options"]
    FILES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[SourceFile]
    options: ParseOptions
    def __init__(self, options: _Optional[_Union[ParseOptions, _Mapping]] = ..., files: _Optional[_Iterable[_Union[SourceFile, _Mapping]]] = ...) -> None: ...

class StreamParseResponse(_message.Message):
    __slots__ = ["execution", "results"]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    execution: _execution_pb2.Execution
    results: _containers.RepeatedCompositeFieldContainer[ParseResult]
    def __init__(self, results: _Optional[_Iterable[_Union[ParseResult, _Mapping]]] = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ...) -> None: ...

class SyntaxError(_message.Message):
    __slots__ = ["cell", "column", "excerpt", "excerpt_column", "line", "message"]
    CELL_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    EXCERPT_COLUMN_FIELD_NUMBER: _ClassVar[int]
    EXCERPT_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    cell: int
    column: int
    excerpt: str
    excerpt_column: int
    line: int
    message: str
    def __init__(self, line: _Optional[int] = ..., column: _Optional[int] = ..., message: _Optional[str] = ..., excerpt: _Optional[str] = ..., excerpt_column: _Optional[int] = ..., cell: _Optional[int] = ...) -> None: ...

class SourceFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class ChunkKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
