from tercet.v1 import execution_pb2 as _execution_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Device(_message.Message):
    __slots__ = ["allocated_bytes", "batch_budget_share", "compute_capability", "error", "id", "implementation", "name", "ops", "pinned_bytes", "sensors", "tensor_core_fallback", "total_bytes", "worker_count"]
    ALLOCATED_BYTES_FIELD_NUMBER: _ClassVar[int]
    BATCH_BUDGET_SHARE_FIELD_NUMBER: _ClassVar[int]
    COMPUTE_CAPABILITY_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    IMPLEMENTATION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPS_FIELD_NUMBER: _ClassVar[int]
    PINNED_BYTES_FIELD_NUMBER: _ClassVar[int]
    SENSORS_FIELD_NUMBER: _ClassVar[int]
    TENSOR_CORE_FALLBACK_FIELD_NUMBER: _ClassVar[int]
    TOTAL_BYTES_FIELD_NUMBER: _ClassVar[int]
    WORKER_COUNT_FIELD_NUMBER: _ClassVar[int]
    allocated_bytes: int
    batch_budget_share: float
    compute_capability: str
    error: str
    id: str
    implementation: _execution_pb2.Implementation
    name: str
    ops: _containers.RepeatedCompositeFieldContainer[OpTotal]
    pinned_bytes: int
    sensors: Sensors
    tensor_core_fallback: bool
    total_bytes: int
    worker_count: int
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., implementation: _Optional[_Union[_execution_pb2.Implementation, str]] = ..., worker_count: _Optional[int] = ..., allocated_bytes: _Optional[int] = ..., pinned_bytes: _Optional[int] = ..., total_bytes: _Optional[int] = ..., error: _Optional[str] = ..., compute_capability: _Optional[str] = ..., tensor_core_fallback: bool = ..., batch_budget_share: _Optional[float] = ..., sensors: _Optional[_Union[Sensors, _Mapping]] = ..., ops: _Optional[_Iterable[_Union[OpTotal, _Mapping]]] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ["cuda_architectures", "cuda_driver_version", "cuda_runtime_version", "devices", "fallback_reason", "models", "parse_crossover_bytes", "placements", "version"]
    CUDA_ARCHITECTURES_FIELD_NUMBER: _ClassVar[int]
    CUDA_DRIVER_VERSION_FIELD_NUMBER: _ClassVar[int]
    CUDA_RUNTIME_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_REASON_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    PARSE_CROSSOVER_BYTES_FIELD_NUMBER: _ClassVar[int]
    PLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    cuda_architectures: str
    cuda_driver_version: str
    cuda_runtime_version: str
    devices: _containers.RepeatedCompositeFieldContainer[Device]
    fallback_reason: str
    models: _containers.RepeatedCompositeFieldContainer[Model]
    parse_crossover_bytes: int
    placements: _containers.RepeatedCompositeFieldContainer[Placement]
    version: str
    def __init__(self, version: _Optional[str] = ..., devices: _Optional[_Iterable[_Union[Device, _Mapping]]] = ..., fallback_reason: _Optional[str] = ..., models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ..., placements: _Optional[_Iterable[_Union[Placement, _Mapping]]] = ..., cuda_architectures: _Optional[str] = ..., cuda_driver_version: _Optional[str] = ..., cuda_runtime_version: _Optional[str] = ..., parse_crossover_bytes: _Optional[int] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ["architecture", "dimensions", "error", "implementation", "loaded", "max_tokens", "name", "normalized", "pooling", "prompt_names", "revision", "vocabulary_size"]
    ARCHITECTURE_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    IMPLEMENTATION_FIELD_NUMBER: _ClassVar[int]
    LOADED_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NORMALIZED_FIELD_NUMBER: _ClassVar[int]
    POOLING_FIELD_NUMBER: _ClassVar[int]
    PROMPT_NAMES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    VOCABULARY_SIZE_FIELD_NUMBER: _ClassVar[int]
    architecture: str
    dimensions: int
    error: str
    implementation: _execution_pb2.Implementation
    loaded: bool
    max_tokens: int
    name: str
    normalized: bool
    pooling: str
    prompt_names: _containers.RepeatedScalarFieldContainer[str]
    revision: str
    vocabulary_size: int
    def __init__(self, name: _Optional[str] = ..., loaded: bool = ..., error: _Optional[str] = ..., architecture: _Optional[str] = ..., revision: _Optional[str] = ..., dimensions: _Optional[int] = ..., max_tokens: _Optional[int] = ..., vocabulary_size: _Optional[int] = ..., pooling: _Optional[str] = ..., normalized: bool = ..., implementation: _Optional[_Union[_execution_pb2.Implementation, str]] = ..., prompt_names: _Optional[_Iterable[str]] = ...) -> None: ...

class OpTotal(_message.Message):
    __slots__ = ["name", "operations", "seconds"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    name: str
    operations: float
    seconds: float
    def __init__(self, name: _Optional[str] = ..., seconds: _Optional[float] = ..., operations: _Optional[float] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ["device", "implementation", "model", "operation"]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    IMPLEMENTATION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    device: str
    implementation: _execution_pb2.Implementation
    model: str
    operation: str
    def __init__(self, operation: _Optional[str] = ..., model: _Optional[str] = ..., device: _Optional[str] = ..., implementation: _Optional[_Union[_execution_pb2.Implementation, str]] = ...) -> None: ...

class Sensors(_message.Message):
    __slots__ = ["energy_joules", "partitioned", "power_limit_watts", "power_watts", "temperature_celsius", "utilization"]
    ENERGY_JOULES_FIELD_NUMBER: _ClassVar[int]
    PARTITIONED_FIELD_NUMBER: _ClassVar[int]
    POWER_LIMIT_WATTS_FIELD_NUMBER: _ClassVar[int]
    POWER_WATTS_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_CELSIUS_FIELD_NUMBER: _ClassVar[int]
    UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    energy_joules: float
    partitioned: bool
    power_limit_watts: float
    power_watts: float
    temperature_celsius: float
    utilization: float
    def __init__(self, utilization: _Optional[float] = ..., power_watts: _Optional[float] = ..., power_limit_watts: _Optional[float] = ..., temperature_celsius: _Optional[float] = ..., energy_joules: _Optional[float] = ..., partitioned: bool = ...) -> None: ...
