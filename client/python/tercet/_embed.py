"""Embedding and reranking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from tercet._exchange import Items, Plan, call, choice, listed, raise_item_errors
from tercet.v1 import embed_pb2, execution_pb2

Text = str | Sequence[int]  # Or its token ids.


class EmbedOptions(TypedDict, total=False):
    model: str
    prompt_name: str
    prompt: str
    dimensions: int
    normalize: bool
    overflow: Literal["truncate", "refuse", "windows"]
    require_gpu: bool


@dataclass(frozen=True)
class Embeddings:
    """Each has an entry for each text."""

    vectors: NDArray[np.float32]
    token_counts: list[int]
    truncated: list[bool]
    executions: list[execution_pb2.Execution]


@dataclass(frozen=True)
class Ranked:
    index: int  # Among the documents.
    score: float
    truncated: bool


def _fill(item: Any, text: Text) -> int:
    if isinstance(text, str):
        item.text = text
        return len(text)
    if isinstance(text, bytes | bytearray | memoryview) or not hasattr(text, "__len__"):
        raise TypeError(f"it must be a str or token ids, not {type(text).__name__}")
    item.token_ids.ids.extend(text)
    return 4 * len(text)


def _embed(texts: Sequence[Text], options: EmbedOptions, kept: list[Any] | None) -> Plan[NDArray[np.float32]]:
    fields: dict[str, Any] = dict(options)
    fields["overflow"] = choice(embed_pb2.Overflow, "OVERFLOW_", options.get("overflow"))
    fields["require_real_gpu"] = fields.pop("require_gpu", False)
    vectors = np.empty((len(texts), 0), np.float32)

    def keep(results: Sequence[Any], first: int) -> None:
        nonlocal vectors
        rows = [result.embedding for result in results]
        if not all(rows):
            raise_item_errors(results, first)
        if rows and first == 0:
            vectors = np.empty((len(texts), len(rows[0]) // 4), np.float32)
        vectors[first : first + len(rows)] = np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), vectors.shape[1])
        if kept is not None:
            kept.extend(results)

    yield Items(embed_pb2.StreamEmbedRequest(options=embed_pb2.EmbedOptions(**fields)), "inputs", texts, _fill, keep)
    return vectors


def embed(texts: str | Iterable[Text], **options: Unpack[EmbedOptions]) -> Plan[NDArray[np.float32]]:
    """A row for each text. For a lone str, its vector.

    Options: model, prompt_name, prompt, dimensions, normalize, overflow and require_gpu.
    """
    if isinstance(texts, str):
        return (yield from _embed([texts], options, None)).reshape(-1)
    return (yield from _embed(listed(texts, "texts"), options, None))


def embed_with_details(texts: str | Iterable[Text], **options: Unpack[EmbedOptions]) -> Plan[Embeddings]:
    """Like `embed`, with which texts were cut, and where each ran."""
    results: list[Any] = []
    vectors = yield from _embed([texts] if isinstance(texts, str) else listed(texts, "texts"), options, results)
    return Embeddings(
        vectors, [r.token_count for r in results], [r.truncated for r in results], [r.execution for r in results]
    )


def rerank(
    query: str, documents: Iterable[str], top_n: int = 0, *, model: str = "", require_gpu: bool = False
) -> Plan[list[Ranked]]:
    """The documents, or the best `top_n`, best first, as one of the server's cross-encoders scores them."""
    if isinstance(documents, str):
        raise TypeError("documents must be a list of texts, not one str")
    request = embed_pb2.RerankRequest(
        model=model, query=query, documents=listed(documents, "documents"), top_n=top_n, require_real_gpu=require_gpu
    )
    return [Ranked(one.index, one.score, one.truncated) for one in (yield from call(request)).documents]
