from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
IMPLEMENTATION_MOCK: Implementation
IMPLEMENTATION_REAL: Implementation
IMPLEMENTATION_SIMULATED: Implementation
IMPLEMENTATION_UNSPECIFIED: Implementation

class Execution(_message.Message):
    __slots__ = ["batch_size", "compute_seconds", "device", "fallback_reason", "implementation", "precision", "queue_seconds"]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    COMPUTE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_REASON_FIELD_NUMBER: _ClassVar[int]
    IMPLEMENTATION_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    QUEUE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    batch_size: int
    compute_seconds: float
    device: str
    fallback_reason: str
    implementation: Implementation
    precision: str
    queue_seconds: float
    def __init__(self, device: _Optional[str] = ..., implementation: _Optional[_Union[Implementation, str]] = ..., batch_size: _Optional[int] = ..., precision: _Optional[str] = ..., queue_seconds: _Optional[float] = ..., compute_seconds: _Optional[float] = ..., fallback_reason: _Optional[str] = ...) -> None: ...

class ItemError(_message.Message):
    __slots__ = ["code", "message", "reason"]
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    reason: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class Implementation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
