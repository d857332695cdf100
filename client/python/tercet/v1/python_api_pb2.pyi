from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DEFINITION_KIND_CLASS: DefinitionKind
DEFINITION_KIND_CONSTANT: DefinitionKind
DEFINITION_KIND_FUNCTION: DefinitionKind
DEFINITION_KIND_IMPORT: DefinitionKind
DEFINITION_KIND_PROPERTY: DefinitionKind
DEFINITION_KIND_TYPE_ALIAS: DefinitionKind
DEFINITION_KIND_UNSPECIFIED: DefinitionKind
DEFINITION_KIND_VARIABLE: DefinitionKind
DESCRIPTOR: _descriptor.FileDescriptor
EXPORT_ACTION_ADD: ExportAction
EXPORT_ACTION_ADD_FROM: ExportAction
EXPORT_ACTION_ADD_IMPORTED: ExportAction
EXPORT_ACTION_CLEAR: ExportAction
EXPORT_ACTION_REMOVE: ExportAction
EXPORT_ACTION_UNKNOWN: ExportAction
EXPORT_ACTION_UNSPECIFIED: ExportAction
PARAMETER_KIND_KEYWORD_ONLY: ParameterKind
PARAMETER_KIND_POSITIONAL_ONLY: ParameterKind
PARAMETER_KIND_POSITIONAL_OR_KEYWORD: ParameterKind
PARAMETER_KIND_UNSPECIFIED: ParameterKind
PARAMETER_KIND_VAR_KEYWORD: ParameterKind
PARAMETER_KIND_VAR_POSITIONAL: ParameterKind

class Definition(_message.Message):
    __slots__ = ["annotation", "bases", "decorators", "docstring", "end_line", "kind", "labels", "line", "name", "overloads", "scope", "signature", "type_parameters", "value"]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    BASES_FIELD_NUMBER: _ClassVar[int]
    DECORATORS_FIELD_NUMBER: _ClassVar[int]
    DOCSTRING_FIELD_NUMBER: _ClassVar[int]
    END_LINE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OVERLOADS_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    TYPE_PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    annotation: str
    bases: _containers.RepeatedScalarFieldContainer[str]
    decorators: _containers.RepeatedScalarFieldContainer[str]
    docstring: str
    end_line: int
    kind: DefinitionKind
    labels: _containers.RepeatedScalarFieldContainer[str]
    line: int
    name: str
    overloads: _containers.RepeatedCompositeFieldContainer[Signature]
    scope: str
    signature: Signature
    type_parameters: _containers.RepeatedScalarFieldContainer[str]
    value: str
    def __init__(self, kind: _Optional[_Union[DefinitionKind, str]] = ..., name: _Optional[str] = ..., scope: _Optional[str] = ..., line: _Optional[int] = ..., end_line: _Optional[int] = ..., docstring: _Optional[str] = ..., decorators: _Optional[_Iterable[str]] = ..., signature: _Optional[_Union[Signature, _Mapping]] = ..., overloads: _Optional[_Iterable[_Union[Signature, _Mapping]]] = ..., bases: _Optional[_Iterable[str]] = ..., type_parameters: _Optional[_Iterable[str]] = ..., annotation: _Optional[str] = ..., value: _Optional[str] = ..., labels: _Optional[_Iterable[str]] = ...) -> None: ...

class ExportStep(_message.Message):
    __slots__ = ["action", "value"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    action: ExportAction
    value: str
    def __init__(self, action: _Optional[_Union[ExportAction, str]] = ..., value: _Optional[str] = ...) -> None: ...

class Import(_message.Message):
    __slots__ = ["deferred", "line", "module", "name", "type_checking"]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_CHECKING_FIELD_NUMBER: _ClassVar[int]
    deferred: bool
    line: int
    module: str
    name: str
    type_checking: bool
    def __init__(self, module: _Optional[str] = ..., name: _Optional[str] = ..., line: _Optional[int] = ..., type_checking: bool = ..., deferred: bool = ...) -> None: ...

class ModuleApi(_message.Message):
    __slots__ = ["definitions", "docstring", "exports", "imports"]
    DEFINITIONS_FIELD_NUMBER: _ClassVar[int]
    DOCSTRING_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    definitions: _containers.RepeatedCompositeFieldContainer[Definition]
    docstring: str
    exports: _containers.RepeatedCompositeFieldContainer[ExportStep]
    imports: _containers.RepeatedCompositeFieldContainer[Import]
    def __init__(self, docstring: _Optional[str] = ..., definitions: _Optional[_Iterable[_Union[Definition, _Mapping]]] = ..., imports: _Optional[_Iterable[_Union[Import, _Mapping]]] = ..., exports: _Optional[_Iterable[_Union[ExportStep, _Mapping]]] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ["annotation", "default_value", "kind", "name"]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_VALUE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    annotation: str
    default_value: str
    kind: ParameterKind
    name: str
    def __init__(self, kind: _Optional[_Union[ParameterKind, str]] = ..., name: _Optional[str] = ..., annotation: _Optional[str] = ..., default_value: _Optional[str] = ...) -> None: ...

class Signature(_message.Message):
    __slots__ = ["parameters", "returns", "type_parameters"]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    RETURNS_FIELD_NUMBER: _ClassVar[int]
    TYPE_PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    returns: str
    type_parameters: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., returns: _Optional[str] = ..., type_parameters: _Optional[_Iterable[str]] = ...) -> None: ...

class DefinitionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class ParameterKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class ExportAction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
