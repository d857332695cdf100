"""Times this build beside another, such as the last release's: release_benchmark.py OTHER/build

Each side runs its own `tercet` against its own server. They take turns, and must give the same answers.
A ratio over 1 means that this build is the faster. It needs cargo.
"""

import argparse
import contextlib
import json
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
from timing import race, timed

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("tests", "client/python")]
import tercet  # noqa: E402
from support.ports import PLANTED, build_native, scaffold  # noqa: E402
from support.programs import BUILD, Server, environment  # noqa: E402

# What differs from run to run, or names a side's own server.
UNSTEADY = {"execution", "replay", "host_bytes"}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LOADS = [("empty", 1, 1), ("parse", 1, 1), ("parse", 1, 64), ("parse", 256, 4), ("verify", 32, 4), ("embed", 32, 4)]


class Build:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.client = tercet.Client(server.address, progress=False)

    def run(self, *arguments):
        command = [self.folder / "bin/tercet", *map(str, arguments), "--json", "--server", self.server.address]
        done = subprocess.run(command, capture_output=True, env=environment())
        assert done.returncode in (0, 1), done.stderr
        return done.stdout


def steady(output):
    def strip(pairs):
        return {key: value for key, value in pairs if key not in UNSTEADY}

    return [json.loads(line, object_pairs_hook=strip) for line in output.splitlines()]


def write_inputs(folder):
    library = Path(sysconfig.get_path("stdlib"))
    shutil.copytree(library, folder / "lib", ignore=shutil.ignore_patterns("*-packages", "__pycache__", "test"))
    texts = [text for path in sorted(library.glob("*.py")) for text in path.read_text().split("\ndef ")[1:]]
    texts = [f"def {text[:1500]}" for text in random.Random(0).choices(texts, k=10_000)]
    for name, count in (("few", 150), ("many", 10_000)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts[:count]))
    values = np.random.default_rng(0).random(25_000_000, np.float32)
    np.save(folder / "a.npy", values)
    np.save(folder / "b.npy", values * np.float32(1 + 1e-7))


def rows(folder):
    """For each label: what a side does, and what makes its result comparable."""
    port = build_native(scaffold(PLANTED / "reference.py", folder / "port", PLANTED / "port.rs"))
    functions = "--function=floor_divide,clamp,shorten,word_count,overlaps"
    static = "--model=mock:static"
    commands = {
        "parse": ("parse", *[folder / "lib"] * 8),
        "api": ("api", folder / "lib"),
        "embed, MiniLM": ("embed", folder / "few.jsonl"),
        "embed, a static model": ("embed", folder / "many.jsonl", static),
        "tokenize": ("tokenize", folder / "many.jsonl"),
        "compare": ("compare", folder / "a.npy", folder / "b.npy", "--rtol=1e-5"),
        "verify": ("verify", PLANTED / "reference.py", functions, "--cases=10000", "--no-failures", "--port", port),
    }
    for label, command in commands.items():
        yield label, lambda build, command=command: build.run(*command), steady

    def index(build):
        return build.run("index", folder / "lib", "-c", "lib", static)

    def index_anew(build):
        with contextlib.suppress(tercet.NotFoundError):
            build.client.collection("lib").drop()
        return index(build)

    yield "index", index_anew, steady
    yield "index, with nothing changed", index, steady
    yield "duplicates", lambda build: build.run("duplicates", "-c", "lib"), steady
    yield "cluster", lambda build: build.run("cluster", "-c", "lib", "-k", 256), steady
    yield "search", lambda build: build.run("search", "-c", "lib", "--queries", folder / "few.jsonl"), steady
    points = np.random.default_rng(0).standard_normal((50_000, 384), np.float32)
    yield "top-k, with the vectors sent", lambda build: build.client.find_similar(points[:256], points), repr


def race_answers(label, builds, work, comparable, rounds):
    answers = {}

    def side(build):
        return timed(lambda: answers.update({build: work(build)}))

    race(label, 1, "runs", side(builds[0]), "the other", side(builds[1]), rounds)
    ours, theirs = (comparable(answers[build]) for build in builds)
    assert ours == theirs, f"{label}: the answers differ"


def race_load(builds, job, batch, concurrency, rounds):
    model = ["--model=mock:static"] if job == "embed" else []
    command = "bench", job, f"--batch={batch}", f"--concurrency={concurrency}", "--seconds=0.5", *model
    ours, theirs = (lambda build=build: 1 / json.loads(build.run(*command))["calls_per_second"] for build in builds)
    race(f"bench {job}, {batch} a call, {concurrency} open", 1, "calls", ours, "the other", theirs, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="Run the rows whose label starts with this")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        write_inputs(folder)
        flags = "--device=cpu", "--check-trees=false", f"--model={MINILM}", "--model=mock:static"
        builds = [
            Build(
                path, stack.enter_context(Server(*flags, "--store", folder / f"{i}.db", program=path / "bin/tercetd"))
            )
            for i, path in enumerate((BUILD, options.other.resolve()))
        ]
        for label, work, comparable in rows(folder):
            if label.startswith(options.only):
                race_answers(label, builds, work, comparable, options.rounds)
        for load in LOADS if "bench".startswith(options.only) else ():
            race_load(builds, *load, options.rounds)


if __name__ == "__main__":
    main()
