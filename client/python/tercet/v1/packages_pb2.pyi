from tercet.v1 import execution_pb2 as _execution_pb2
from tercet.v1 import parse_pb2 as _parse_pb2
from tercet.v1 import plan_pb2 as _plan_pb2
from tercet.v1 import python_api_pb2 as _python_api_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
MODULE_ORIGIN_INTERNAL: ModuleOrigin
MODULE_ORIGIN_NATIVE: ModuleOrigin
MODULE_ORIGIN_STANDARD: ModuleOrigin
MODULE_ORIGIN_THIRD_PARTY: ModuleOrigin
MODULE_ORIGIN_UNSPECIFIED: ModuleOrigin

class AnalyzePackageRequest(_message.Message):
    __slots__ = ["continued", "files", "fold_constants", "native_modules", "old_files", "plan", "python_version", "require_real_gpu"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FOLD_CONSTANTS_FIELD_NUMBER: _ClassVar[int]
    NATIVE_MODULES_FIELD_NUMBER: _ClassVar[int]
    OLD_FILES_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    PYTHON_VERSION_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    files: _containers.RepeatedCompositeFieldContainer[PackageFile]
    fold_constants: bool
    native_modules: _containers.RepeatedScalarFieldContainer[str]
    old_files: _containers.RepeatedCompositeFieldContainer[PackageFile]
    plan: _plan_pb2.PlanOptions
    python_version: str
    require_real_gpu: bool
    def __init__(self, continued: bool = ..., require_real_gpu: bool = ..., files: _Optional[_Iterable[_Union[PackageFile, _Mapping]]] = ..., python_version: _Optional[str] = ..., fold_constants: bool = ..., native_modules: _Optional[_Iterable[str]] = ..., plan: _Optional[_Union[_plan_pb2.PlanOptions, _Mapping]] = ..., old_files: _Optional[_Iterable[_Union[PackageFile, _Mapping]]] = ...) -> None: ...

class AnalyzePackageResponse(_message.Message):
    __slots__ = ["changes", "continued", "execution", "files", "modules", "old_files", "plan"]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    MODULES_FIELD_NUMBER: _ClassVar[int]
    OLD_FILES_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[ApiChange]
    continued: bool
    execution: _execution_pb2.Execution
    files: _containers.RepeatedCompositeFieldContainer[_parse_pb2.ParseResult]
    modules: _containers.RepeatedCompositeFieldContainer[LinkedModule]
    old_files: _containers.RepeatedCompositeFieldContainer[_parse_pb2.ParseResult]
    plan: _plan_pb2.Plan
    def __init__(self, continued: bool = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., modules: _Optional[_Iterable[_Union[LinkedModule, _Mapping]]] = ..., files: _Optional[_Iterable[_Union[_parse_pb2.ParseResult, _Mapping]]] = ..., plan: _Optional[_Union[_plan_pb2.Plan, _Mapping]] = ..., changes: _Optional[_Iterable[_Union[ApiChange, _Mapping]]] = ..., old_files: _Optional[_Iterable[_Union[_parse_pb2.ParseResult, _Mapping]]] = ...) -> None: ...

class ApiChange(_message.Message):
    __slots__ = ["breaking", "change", "detail", "name"]
    BREAKING_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    breaking: bool
    change: str
    detail: str
    name: str
    def __init__(self, name: _Optional[str] = ..., change: _Optional[str] = ..., breaking: bool = ..., detail: _Optional[str] = ...) -> None: ...

class DefinitionIndex(_message.Message):
    __slots__ = ["definition", "module"]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    definition: int
    module: int
    def __init__(self, module: _Optional[int] = ..., definition: _Optional[int] = ...) -> None: ...

class Dependency(_message.Message):
    __slots__ = ["deferred", "is_internal", "line", "module", "origin", "type_checking"]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    IS_INTERNAL_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    TYPE_CHECKING_FIELD_NUMBER: _ClassVar[int]
    deferred: bool
    is_internal: bool
    line: int
    module: str
    origin: ModuleOrigin
    type_checking: bool
    def __init__(self, module: _Optional[str] = ..., line: _Optional[int] = ..., is_internal: bool = ..., type_checking: bool = ..., deferred: bool = ..., origin: _Optional[_Union[ModuleOrigin, str]] = ...) -> None: ...

class Exports(_message.Message):
    __slots__ = ["names", "unknown_parts"]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_PARTS_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    unknown_parts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ..., unknown_parts: _Optional[_Iterable[str]] = ...) -> None: ...

class LinkedDefinition(_message.Message):
    __slots__ = ["ancestors", "definition", "is_public", "target", "target_index"]
    ANCESTORS_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    IS_PUBLIC_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TARGET_INDEX_FIELD_NUMBER: _ClassVar[int]
    ancestors: _containers.RepeatedCompositeFieldContainer[DefinitionIndex]
    definition: _python_api_pb2.Definition
    is_public: bool
    target: str
    target_index: DefinitionIndex
    def __init__(self, definition: _Optional[_Union[_python_api_pb2.Definition, _Mapping]] = ..., is_public: bool = ..., target: _Optional[str] = ..., target_index: _Optional[_Union[DefinitionIndex, _Mapping]] = ..., ancestors: _Optional[_Iterable[_Union[DefinitionIndex, _Mapping]]] = ...) -> None: ...

class LinkedModule(_message.Message):
    __slots__ = ["definitions", "dependencies", "docstring", "exports", "files", "is_public", "name", "path", "stub_path"]
    DEFINITIONS_FIELD_NUMBER: _ClassVar[int]
    DEPENDENCIES_FIELD_NUMBER: _ClassVar[int]
    DOCSTRING_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    IS_PUBLIC_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    STUB_PATH_FIELD_NUMBER: _ClassVar[int]
    definitions: _containers.RepeatedCompositeFieldContainer[LinkedDefinition]
    dependencies: _containers.RepeatedCompositeFieldContainer[Dependency]
    docstring: str
    exports: Exports
    files: _containers.RepeatedScalarFieldContainer[int]
    is_public: bool
    name: str
    path: str
    stub_path: str
    def __init__(self, name: _Optional[str] = ..., is_public: bool = ..., path: _Optional[str] = ..., stub_path: _Optional[str] = ..., files: _Optional[_Iterable[int]] = ..., docstring: _Optional[str] = ..., exports: _Optional[_Union[Exports, _Mapping]] = ..., definitions: _Optional[_Iterable[_Union[LinkedDefinition, _Mapping]]] = ..., dependencies: _Optional[_Iterable[_Union[Dependency, _Mapping]]] = ...) -> None: ...

class PackageFile(_message.Message):
    __slots__ = ["content", "continued", "import_path", "path"]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    IMPORT_PATH_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    continued: bool
    import_path: str
    path: str
    def __init__(self, path: _Optional[str] = ..., content: _Optional[bytes] = ..., import_path: _Optional[str] = ..., continued: bool = ...) -> None: ...

class ModuleOrigin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
