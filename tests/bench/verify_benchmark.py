"""Times Verify beside numpy. It needs a build with tests.

The two sides take turns, each answer is checked, and each figure is the median of its rounds.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import keep_freed_memory, race, timed

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.programs import BUILD, Server  # noqa: E402


def bench_verify_shape(server, folder, cases, elements, rounds):
    rng = np.random.default_rng(0)
    expected = rng.normal(size=(cases, elements)).astype(np.float32)
    actual = expected * (1 + rng.uniform(-5e-6, 5e-6, expected.shape)).astype(np.float32)
    expected.tofile(folder / "expected")
    actual.tofile(folder / "actual")

    def ours():
        command = [BUILD / "bin/verify_bench", server.address, folder / "expected", folder / "actual", str(cases)]
        seconds, differing = subprocess.run(command, check=True, capture_output=True).stdout.split()
        assert differing == b"0"
        return float(seconds)

    def in_workers():
        before = server.metric("tercet_compute_duration_seconds_sum")
        ours()
        return server.metric("tercet_compute_duration_seconds_sum") - before

    @timed
    def peer():
        for e, a in zip(expected, actual, strict=True):
            np.testing.assert_allclose(a, e, rtol=1e-5)

    label = f"verify {cases} x {elements} float32"
    race(f"{label}, through gRPC", expected.size / 1e6, "M elements", ours, "numpy", peer, rounds)
    race(f"{label}, workers' time", expected.size / 1e6, "M elements", in_workers, "numpy", peer, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder, Server("--model=none", "--device=cpu") as server:
        for cases, elements in [(10_000, 16), (10_000, 256), (10_000, 4096), (1, 1 << 24)]:
            bench_verify_shape(server, Path(folder), cases, elements, options.rounds)


if __name__ == "__main__":
    main()
