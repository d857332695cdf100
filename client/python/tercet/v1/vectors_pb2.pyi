from tercet.v1 import execution_pb2 as _execution_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Cluster(_message.Message):
    __slots__ = ["names", "size"]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    size: int
    def __init__(self, size: _Optional[int] = ..., names: _Optional[_Iterable[str]] = ...) -> None: ...

class Clustering(_message.Message):
    __slots__ = ["centroids", "clusters", "converged", "dimensions", "distances", "inertia", "labels", "round_count"]
    CENTROIDS_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    CONVERGED_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    DISTANCES_FIELD_NUMBER: _ClassVar[int]
    INERTIA_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    ROUND_COUNT_FIELD_NUMBER: _ClassVar[int]
    centroids: bytes
    clusters: _containers.RepeatedCompositeFieldContainer[Cluster]
    converged: bool
    dimensions: int
    distances: bytes
    inertia: float
    labels: bytes
    round_count: int
    def __init__(self, clusters: _Optional[_Iterable[_Union[Cluster, _Mapping]]] = ..., centroids: _Optional[bytes] = ..., dimensions: _Optional[int] = ..., labels: _Optional[bytes] = ..., distances: _Optional[bytes] = ..., inertia: _Optional[float] = ..., round_count: _Optional[int] = ..., converged: bool = ...) -> None: ...

class Inputs(_message.Message):
    __slots__ = ["dimensions", "texts", "vectors"]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    dimensions: int
    texts: _containers.RepeatedScalarFieldContainer[str]
    vectors: bytes
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., vectors: _Optional[bytes] = ..., dimensions: _Optional[int] = ...) -> None: ...

class KMeansOptions(_message.Message):
    __slots__ = ["k", "max_rounds", "seed", "tolerance"]
    K_FIELD_NUMBER: _ClassVar[int]
    MAX_ROUNDS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    k: int
    max_rounds: int
    seed: int
    tolerance: float
    def __init__(self, k: _Optional[int] = ..., seed: _Optional[int] = ..., max_rounds: _Optional[int] = ..., tolerance: _Optional[float] = ...) -> None: ...

class KMeansRequest(_message.Message):
    __slots__ = ["continued", "model", "options", "points", "require_real_gpu"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    model: str
    options: KMeansOptions
    points: Inputs
    require_real_gpu: bool
    def __init__(self, continued: bool = ..., require_real_gpu: bool = ..., model: _Optional[str] = ..., points: _Optional[_Union[Inputs, _Mapping]] = ..., options: _Optional[_Union[KMeansOptions, _Mapping]] = ...) -> None: ...

class KMeansResponse(_message.Message):
    __slots__ = ["clustering", "continued", "embedding", "execution"]
    CLUSTERING_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    clustering: Clustering
    continued: bool
    embedding: _execution_pb2.Execution
    execution: _execution_pb2.Execution
    def __init__(self, continued: bool = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., embedding: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., clustering: _Optional[_Union[Clustering, _Mapping]] = ...) -> None: ...

class SimilarityRequest(_message.Message):
    __slots__ = ["columns", "continued", "model", "require_real_gpu", "rows"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    columns: Inputs
    continued: bool
    model: str
    require_real_gpu: bool
    rows: Inputs
    def __init__(self, continued: bool = ..., require_real_gpu: bool = ..., model: _Optional[str] = ..., rows: _Optional[_Union[Inputs, _Mapping]] = ..., columns: _Optional[_Union[Inputs, _Mapping]] = ...) -> None: ...

class SimilarityResponse(_message.Message):
    __slots__ = ["column_count", "continued", "embedding", "execution", "row_count", "scores"]
    COLUMN_COUNT_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    ROW_COUNT_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    column_count: int
    continued: bool
    embedding: _execution_pb2.Execution
    execution: _execution_pb2.Execution
    row_count: int
    scores: bytes
    def __init__(self, continued: bool = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., embedding: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., scores: _Optional[bytes] = ..., row_count: _Optional[int] = ..., column_count: _Optional[int] = ...) -> None: ...

class TopKRequest(_message.Message):
    __slots__ = ["continued", "corpus", "k", "min_score", "model", "queries", "require_real_gpu"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    CORPUS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_REAL_GPU_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    corpus: Inputs
    k: int
    min_score: float
    model: str
    queries: Inputs
    require_real_gpu: bool
    def __init__(self, continued: bool = ..., require_real_gpu: bool = ..., model: _Optional[str] = ..., queries: _Optional[_Union[Inputs, _Mapping]] = ..., corpus: _Optional[_Union[Inputs, _Mapping]] = ..., k: _Optional[int] = ..., min_score: _Optional[float] = ...) -> None: ...

class TopKResponse(_message.Message):
    __slots__ = ["continued", "embedding", "execution", "hit_counts", "indices", "scores"]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    EXECUTION_FIELD_NUMBER: _ClassVar[int]
    HIT_COUNTS_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    continued: bool
    embedding: _execution_pb2.Execution
    execution: _execution_pb2.Execution
    hit_counts: _containers.RepeatedScalarFieldContainer[int]
    indices: bytes
    scores: bytes
    def __init__(self, continued: bool = ..., execution: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., embedding: _Optional[_Union[_execution_pb2.Execution, _Mapping]] = ..., hit_counts: _Optional[_Iterable[int]] = ..., indices: _Optional[bytes] = ..., scores: _Optional[bytes] = ...) -> None: ...
