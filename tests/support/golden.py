"""The golden files, which tests/reference/ makes."""

import base64
import json

import numpy as np
from support.programs import TESTDATA


def read(name):
    return [json.loads(line) for line in (TESTDATA / name).read_text().splitlines()]


def pack(vector, dtype):
    return base64.b64encode(np.asarray(vector, dtype).tobytes()).decode()


def unpack(text, dtype):
    return np.frombuffer(base64.b64decode(text), dtype).astype(np.float64)


def cosine(a, b):
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def boundary_pairs(rtol, atol):
    """float32 pairs whose errors lie on both sides of a bound."""
    rng = np.random.RandomState(3)
    expected = rng.randn(200) * 10.0 ** rng.randint(-6, 4, 200)
    actual = expected + (atol + rtol * np.abs(expected)) * rng.uniform(-2, 2, 200)
    return expected, actual
