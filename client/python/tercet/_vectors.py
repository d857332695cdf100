"""Similarity and clustering, of texts or vectors that a call brings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tercet._errors import InvalidInputError
from tercet._exchange import Plan, call, listed
from tercet.v1 import execution_pb2, vectors_pb2

Points = Sequence[str] | ArrayLike


class Match(NamedTuple):
    position: int  # In the corpus.
    score: float  # The cosine.


@dataclass(frozen=True)
class Clusters:
    labels: NDArray[np.int32]  # Each point's cluster.
    centroids: NDArray[np.float32]
    sizes: list[int]
    names: list[list[str]]  # For texts: the identifiers that tell each cluster apart.
    inertia: float
    ids: list[str]  # Of the points, if they are a collection's.
    execution: execution_pb2.Execution


def as_inputs(points: Any) -> Any:
    if isinstance(points, str):
        return vectors_pb2.Inputs(texts=[points])
    points = np.asarray(points) if hasattr(points, "__array__") else listed(points, "texts or vectors")
    if len(points) == 0 or isinstance(next(iter(points)), str):
        return vectors_pb2.Inputs(texts=map(_text, points))
    matrix = np.atleast_2d(np.asarray(points, "<f4"))
    if matrix.ndim != 2:
        raise InvalidInputError(
            f"vectors must be the rows of a matrix, not of shape {matrix.shape}", "INVALID_ARGUMENT"
        )
    return vectors_pb2.Inputs(vectors=matrix.tobytes(), dimensions=matrix.shape[1])


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise InvalidInputError(f"texts must all be str, but one is {type(text).__name__}", "INVALID_ARGUMENT")
    return text


def check_count(k: int) -> None:
    if k < 1:
        raise InvalidInputError("k must be at least 1", "INVALID_ARGUMENT")


def as_clusters(response: Any, ids: Sequence[str] = ()) -> Clusters:
    found = response.clustering
    centroids = np.frombuffer(found.centroids, np.float32).reshape(len(found.clusters), found.dimensions).copy()
    sizes, names = [one.size for one in found.clusters], [list(one.names) for one in found.clusters]
    labels = np.frombuffer(found.labels, np.int32).copy()
    return Clusters(labels, centroids, sizes, names, found.inertia, list(ids), response.execution)


def find_similar(
    queries: Points, corpus: Points, k: int = 10, *, min_score: float | None = None, model: str = ""
) -> Plan[list[list[Match]]]:
    """For each query, the best members of the corpus, best first. Each side is texts, or vectors."""
    check_count(k)
    request = vectors_pb2.TopKRequest(
        model=model, queries=as_inputs(queries), corpus=as_inputs(corpus), k=k, min_score=min_score
    )
    response = yield from call(request)
    matches = map(
        Match, np.frombuffer(response.indices, "<i4").tolist(), np.frombuffer(response.scores, "<f4").tolist()
    )
    return [list(islice(matches, count)) for count in response.hit_counts]


def similarity(rows: Points, columns: Points | None = None, *, model: str = "") -> Plan[NDArray[np.float32]]:
    """The cosine of each row with each column, or with each other row."""
    left, right = as_inputs(rows), None if columns is None else as_inputs(columns)
    if right is not None and not (right.texts or right.vectors):
        raise InvalidInputError("columns is empty", "INVALID_ARGUMENT")
    response = yield from call(vectors_pb2.SimilarityRequest(model=model, rows=left, columns=right))
    return np.frombuffer(response.scores, np.float32).reshape(response.row_count, response.column_count).copy()


def cluster(points: Points, k: int, *, seed: int = 0, model: str = "") -> Plan[Clusters]:
    """K-means on texts or vectors."""
    options = vectors_pb2.KMeansOptions(k=k, seed=seed)
    return as_clusters(
        (yield from call(vectors_pb2.KMeansRequest(model=model, points=as_inputs(points), options=options)))
    )
