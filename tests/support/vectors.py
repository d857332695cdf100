"""Seeded vectors, and numpy's answers about them."""

import numpy as np


def packed(vectors):
    return np.ascontiguousarray(vectors, "<f4").tobytes()


def inputs(vectors):
    return {"vectors": packed(vectors), "dimensions": np.shape(vectors)[1]}


def unit(vectors):
    vectors = np.asarray(vectors, np.float32).astype(np.float64)
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1)


def cosines(queries, corpus):
    # Not a matrix product, whose order of addition can differ between two equal rows.
    rows = unit(corpus)
    return np.array([(rows * query).sum(1) for query in unit(queries)], np.float32)


def hard_vectors(rng, count, width):
    """They share a large mean, differ in scale, and hold copies, near-copies and zeros."""
    vectors = rng.randn(count, width) + 2 * rng.randn(width)
    vectors[rng.rand(count) < 0.1] = vectors[0]
    near = rng.rand(count) < 0.1
    vectors[near] = vectors[-1] + 1e-3 * rng.randn(near.sum(), width)
    vectors *= 2.0 ** rng.choice([-100, 0, 0, 3, 100], (count, 1))
    vectors[rng.rand(count) < 0.01] = 0
    return vectors.astype(np.float32)


def items(ids, vectors):
    return [{"id": str(id), "vector": packed(vector)} for id, vector in zip(ids, vectors, strict=True)]


def exported(calls, collection, **options):
    token = ""
    while True:
        page = calls.Export(collection=collection, page_token=token, **options)
        yield from page.items
        if not (token := page.next_page_token):
            return
