from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
IMPORT_CYCLE_KIND_DEFERRED: ImportCycleKind
IMPORT_CYCLE_KIND_ON_IMPORT: ImportCycleKind
IMPORT_CYCLE_KIND_TYPE_CHECKING: ImportCycleKind
IMPORT_CYCLE_KIND_UNSPECIFIED: ImportCycleKind
PLANNED_KIND_CLASS: PlannedKind
PLANNED_KIND_FUNCTION: PlannedKind
PLANNED_KIND_METHOD: PlannedKind
PLANNED_KIND_MODULE: PlannedKind
PLANNED_KIND_UNSPECIFIED: PlannedKind
PORT_STATE_CHECKED: PortState
PORT_STATE_DIFFERING: PortState
PORT_STATE_INCONCLUSIVE: PortState
PORT_STATE_UNPORTED: PortState
PORT_STATE_UNSPECIFIED: PortState
PORT_TARGET_RUST: PortTarget
PORT_TARGET_UNSPECIFIED: PortTarget
PORT_TARGET_WASM: PortTarget

class Concern(_message.Message):
    __slots__ = ["kind", "line", "origin"]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    kind: int
    line: int
    origin: int
    def __init__(self, kind: _Optional[int] = ..., origin: _Optional[int] = ..., line: _Optional[int] = ...) -> None: ...

class ConcernKind(_message.Message):
    __slots__ = ["advice", "is_blocker", "name"]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    IS_BLOCKER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    advice: str
    is_blocker: bool
    name: str
    def __init__(self, name: _Optional[str] = ..., is_blocker: bool = ..., advice: _Optional[str] = ...) -> None: ...

class ImportCycle(_message.Message):
    __slots__ = ["kind", "modules"]
    KIND_FIELD_NUMBER: _ClassVar[int]
    MODULES_FIELD_NUMBER: _ClassVar[int]
    kind: ImportCycleKind
    modules: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, kind: _Optional[_Union[ImportCycleKind, str]] = ..., modules: _Optional[_Iterable[int]] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ["concern_kinds", "definitions", "focus", "import_cycles", "notes"]
    CONCERN_KINDS_FIELD_NUMBER: _ClassVar[int]
    DEFINITIONS_FIELD_NUMBER: _ClassVar[int]
    FOCUS_FIELD_NUMBER: _ClassVar[int]
    IMPORT_CYCLES_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    concern_kinds: _containers.RepeatedCompositeFieldContainer[ConcernKind]
    definitions: _containers.RepeatedCompositeFieldContainer[PlannedDefinition]
    focus: int
    import_cycles: _containers.RepeatedCompositeFieldContainer[ImportCycle]
    notes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, definitions: _Optional[_Iterable[_Union[PlannedDefinition, _Mapping]]] = ..., concern_kinds: _Optional[_Iterable[_Union[ConcernKind, _Mapping]]] = ..., import_cycles: _Optional[_Iterable[_Union[ImportCycle, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., focus: _Optional[int] = ...) -> None: ...

class PlanOptions(_message.Message):
    __slots__ = ["entries", "focus", "outcomes", "target"]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    FOCUS_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedScalarFieldContainer[str]
    focus: str
    outcomes: _containers.RepeatedCompositeFieldContainer[VerifyOutcome]
    target: PortTarget
    def __init__(self, target: _Optional[_Union[PortTarget, str]] = ..., entries: _Optional[_Iterable[str]] = ..., focus: _Optional[str] = ..., outcomes: _Optional[_Iterable[_Union[VerifyOutcome, _Mapping]]] = ...) -> None: ...

class PlannedDefinition(_message.Message):
    __slots__ = ["branches", "callers", "calls", "concerns", "cycle", "end_line", "guessed_calls", "kind", "line", "measured_branches", "module", "name", "not_verifiable", "reached_branches", "ready", "resolved_call_count", "state", "step", "unresolved_calls"]
    BRANCHES_FIELD_NUMBER: _ClassVar[int]
    CALLERS_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    CONCERNS_FIELD_NUMBER: _ClassVar[int]
    CYCLE_FIELD_NUMBER: _ClassVar[int]
    END_LINE_FIELD_NUMBER: _ClassVar[int]
    GUESSED_CALLS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    MEASURED_BRANCHES_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NOT_VERIFIABLE_FIELD_NUMBER: _ClassVar[int]
    REACHED_BRANCHES_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_CALL_COUNT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    UNRESOLVED_CALLS_FIELD_NUMBER: _ClassVar[int]
    branches: int
    callers: _containers.RepeatedScalarFieldContainer[int]
    calls: _containers.RepeatedScalarFieldContainer[int]
    concerns: _containers.RepeatedCompositeFieldContainer[Concern]
    cycle: int
    end_line: int
    guessed_calls: _containers.RepeatedScalarFieldContainer[int]
    kind: PlannedKind
    line: int
    measured_branches: int
    module: int
    name: str
    not_verifiable: str
    reached_branches: int
    ready: bool
    resolved_call_count: int
    state: PortState
    step: int
    unresolved_calls: _containers.RepeatedCompositeFieldContainer[UnresolvedCall]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[PlannedKind, str]] = ..., module: _Optional[int] = ..., line: _Optional[int] = ..., end_line: _Optional[int] = ..., branches: _Optional[int] = ..., calls: _Optional[_Iterable[int]] = ..., guessed_calls: _Optional[_Iterable[int]] = ..., callers: _Optional[_Iterable[int]] = ..., resolved_call_count: _Optional[int] = ..., unresolved_calls: _Optional[_Iterable[_Union[UnresolvedCall, _Mapping]]] = ..., step: _Optional[int] = ..., cycle: _Optional[int] = ..., concerns: _Optional[_Iterable[_Union[Concern, _Mapping]]] = ..., not_verifiable: _Optional[str] = ..., state: _Optional[_Union[PortState, str]] = ..., reached_branches: _Optional[int] = ..., measured_branches: _Optional[int] = ..., ready: bool = ...) -> None: ...

class UnresolvedCall(_message.Message):
    __slots__ = ["line", "name"]
    LINE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    line: int
    name: str
    def __init__(self, line: _Optional[int] = ..., name: _Optional[str] = ...) -> None: ...

class VerifyOutcome(_message.Message):
    __slots__ = ["branches", "function", "module", "reached", "verdict"]
    BRANCHES_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    REACHED_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    branches: int
    function: str
    module: str
    reached: int
    verdict: str
    def __init__(self, module: _Optional[str] = ..., function: _Optional[str] = ..., verdict: _Optional[str] = ..., reached: _Optional[int] = ..., branches: _Optional[int] = ...) -> None: ...

class PortTarget(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class PortState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class PlannedKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class ImportCycleKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
