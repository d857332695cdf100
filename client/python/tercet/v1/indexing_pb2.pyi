from tercet.v1 import embed_pb2 as _embed_pb2
from tercet.v1 import execution_pb2 as _execution_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class IndexError(_message.Message):
    __slots__ = ["error", "file", "path"]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    error: _execution_pb2.ItemError
    file: int
    path: str
    def __init__(self, file: _Optional[int] = ..., path: _Optional[str] = ..., error: _Optional[_Union[_execution_pb2.ItemError, _Mapping]] = ...) -> None: ...

class IndexFile(_message.Message):
    __slots__ = ["content", "continued", "path", "sha256"]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    continued: bool
    path: str
    sha256: str
    def __init__(self, path: _Optional[str] = ..., sha256: _Optional[str] = ..., content: _Optional[bytes] = ..., continued: bool = ...) -> None: ...

class IndexSourcesRequest(_message.Message):
    __slots__ = ["collection", "continued", "files", "include_other_paths", "kept_paths", "model", "overflow", "prune", "require_real_gpu", "roots"]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OTHER_PATHS_FIELD_NUMBER: _ClassVar[int]
    KEPT_PATHS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OVERFLOW_FIELD_NUMBER: _ClassVar[int]
    PRUNE_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    ROOTS_FIELD_NUMBER: _ClassVar[int]
    collection: str
    continued: bool
    files: _containers.RepeatedCompositeFieldContainer[IndexFile]
    include_other_paths: bool
    kept_paths: _containers.RepeatedScalarFieldContainer[str]
    model: str
    overflow: _embed_pb2.Overflow
    prune: bool
    require_real_gpu: bool
    roots: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, continued: bool = ..., require_real_gpu: bool = ..., collection: _Optional[str] = ..., model: _Optional[str] = ..., overflow: _Optional[_Union[_embed_pb2.Overflow, str]] = ..., files: _Optional[_Iterable[_Union[IndexFile, _Mapping]]] = ..., roots: _Optional[_Iterable[str]] = ..., kept_paths: _Optional[_Iterable[str]] = ..., prune: bool = ..., include_other_paths: bool = ...) -> None: ...

class IndexSourcesResponse(_message.Message):
    __slots__ = ["broken_file_count", "changed_file_count", "continued", "deleted_count", "embedded_count", "embedding", "errors", "needed_paths", "other_paths", "parsing", "removed_file_count", "truncated_count", "written_count"]
    BROKEN_FILE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FILE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    DELETED_COUNT_FIELD_NUMBER: _ClassVar[int]
    EMBEDDED_COUNT_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    NEEDED_PATHS_FIELD_NUMBER: _ClassVar[int]
    OTHER_PATHS_FIELD_NUMBER: _ClassVar[int]
    PARSING_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FILE_COUNT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_COUNT_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    broken_file_count: int
    changed_file_count: int
    continued: bool
    deleted_count: int
    embedded_count: int
    embedding: _execution_pb2.Execution
    errors: _containers.RepeatedCompositeFieldContainer[IndexError]
    needed_paths: _containers.RepeatedScalarFieldContainer[str]
    other_paths: _containers.RepeatedScalarFieldContainer[str]
    parsing: _execution_pb2.Execution
    removed_file_count: int
    truncated_count: int
    written_count: int
    def __init__(self, continued: bool = ..., parsing: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., embedding: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., needed_paths: _Optional[_Iterable[str]] = ..., errors: _Optional[_Iterable[_Union[IndexError, _Mapping]]] = ..., other_paths: _Optional[_Iterable[str]] = ..., changed_file_count: _Optional[int] = ..., broken_file_count: _Optional[int] = ..., removed_file_count: _Optional[int] = ..., written_count: _Optional[int] = ..., embedded_count: _Optional[int] = ..., truncated_count: _Optional[int] = ..., deleted_count: _Optional[int] = ...) -> None: ...
