"""Runs each job at a usual size and at ten times it, and prints how its time and memory grow.

Every run has a new server, and its answer is checked. Time is the CPU time of the server and the client together, or
with --wall the clock's. Memory is the growth of each one's peak over what it takes for `tercet status`.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.ports import python_port  # noqa: E402
from support.programs import BUILD, Server, environment  # noqa: E402

FUNCTIONS = 5000
FUNCTIONS_IN_FILE = 20
COPY_EVERY = 100
QUERIES = 200
# A child's peak starts from that of its parent, so the client's parent must be smaller than this process.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""
STATEMENTS = [
    "x = {}(x, y.{})",
    "y = [{}(v) for v in x.{}]",
    "if {}(x) > y:\n        return y.{}",
    "for v in {}(y):\n        x += v.{}",
    "x.{}(y, key={}(x) * 2)",
]


def make_functions(count: int) -> list[str]:
    """Their names have Zipf's frequencies, as in real code. Each hundredth is a copy of the one before it."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    functions, body = [], ""
    for i in range(count):
        if i % COPY_EVERY != 1:
            lines = (
                line.format(*rng.choices(words, cum_weights=weights, k=2)) for line in rng.choices(STATEMENTS, k=9)
            )
            body = "".join(f"    {line}\n" for line in lines)
        functions.append(f"def f{i}(x, y):\n{body}    return x\n")
    return functions


def write_records(path: Path, records: list[dict[str, object]]) -> Path:
    path.write_text("".join(json.dumps({"id": i} | record) + "\n" for i, record in enumerate(records)))
    return path


@dataclass
class Job:
    name: str
    size: str
    arguments: list[object]
    is_right: Callable[[list], bool]  # Of the lines that --json prints.
    exit_code: int = 0


def code_jobs(folder: Path, scale: int) -> list[Job]:
    count = FUNCTIONS * scale
    functions, files = make_functions(count), count // FUNCTIONS_IN_FILE
    (source := folder / "src").mkdir()
    for i in range(files):
        (source / f"m{i}.py").write_text("\n".join(functions[i * FUNCTIONS_IN_FILE : (i + 1) * FUNCTIONS_IN_FILE]))
    (whole := folder / "whole.py").write_text("\n".join(functions))
    texts = write_records(folder / "texts.jsonl", [{"text": text} for text in functions])
    queries = write_records(folder / "queries.jsonl", [{"text": text.strip()} for text in functions[:QUERIES]])
    size = f"{count} functions"

    def is_embedded(lines):
        vectors = [line["embedding"] for line in lines[:QUERIES]]
        return [line["id"] for line in lines] == list(range(count)) and np.isfinite(vectors).all()

    def finds_each(lines):
        return len(lines) == QUERIES and all(f"f{one['id']}" in [hit["name"] for hit in one["hits"]] for one in lines)

    def finds_the_copies(lines):
        groups = [sorted(int(item["name"][1:]) for item in line["members"]) for line in lines[:-1]]
        return sorted(groups) == [[i, i + 1] for i in range(0, count, COPY_EVERY)]

    def clusters_all(lines):
        return sum(len(line["members"]) for line in lines[:-1]) == count

    return [
        Job(
            "parse",
            f"{10 * files} files",
            ["parse", *[source] * 10],
            lambda lines: [line["errors"] for line in lines] == [[]] * 10 * files,
        ),
        Job("api, one file", size, ["api", whole], lambda lines: len(lines[0]["definitions"]) == count),
        Job("embed", size, ["embed", texts], is_embedded),
        Job(
            "tokenize",
            size,
            ["tokenize", texts],
            lambda lines: len(lines) == count and all(len(one["token_ids"]) == one["token_count"] > 0 for one in lines),
        ),
        Job("index", size, ["index", source, "-c", "c"], lambda lines: lines[0]["embedded"] == count),
        Job("index, unchanged", size, ["index", source, "-c", "c"], lambda lines: lines[0]["changed_files"] == 0),
        Job("search", size, ["search", "--queries", queries, "-c", "c"], finds_each),
        Job("cluster", size, ["cluster", "-k20", "--max-rounds=10", "-c", "c"], clusters_all),
        Job("duplicates", size, ["duplicates", "-c", "c"], finds_the_copies),
    ]


def comparing_jobs(folder: Path, scale: int) -> list[Job]:
    """In each pair of files, only the last value differs."""
    values, rows, cases = 5_000_000 * scale, 20_000 * scale, 2000 * scale
    for side, last in (("e", 0.0), ("a", 1.0)):
        array = np.random.default_rng(0).random(values, np.float32)
        array[-1] = last
        np.save(folder / f"{side}.npy", array)
        column = array[-rows:].tolist()
        write_records(folder / f"{side}.jsonl", [{"x": x, "tags": ["a", "b"]} for x in column])
        (folder / f"{side}.csv").write_text("name,x\n" + "".join(f"n{i},{x}\n" for i, x in enumerate(column)))
    function = "def f(xs: list[int], s: str) -> str:\n    return s + str(len(xs))\n"
    (reference := folder / "reference.py").write_text(function)
    port = python_port(folder, function)

    def compare(name, size, suffix):
        files = [folder / f"{side}{suffix}" for side in "ea"]
        return Job(name, size, ["compare", *files], lambda lines: lines[-1]["mismatch_count"] == 1, exit_code=1)

    return [
        compare("compare arrays", f"{values} values", ".npy"),
        compare("compare JSON", f"{rows} rows", ".jsonl"),
        compare("compare tables", f"{rows} rows", ".csv"),
        Job(
            "verify",
            f"{cases} cases",
            ["verify", reference, "--port", port, f"--cases={cases}", "--python", sys.executable],
            lambda lines: lines[0]["matched"] == cases,
        ),
    ]


@dataclass
class Cost:
    seconds: float
    server_mib: float
    client_mib: float


def run_job(server: Server, job: Job, wall: bool) -> Cost:
    """Its memory is the peak so far."""
    command = [sys.executable, "-S", "-c", LAUNCHER, BUILD / "bin/tercet", *job.arguments]
    command += ["--json", "--server", server.address]
    with tempfile.TemporaryFile() as output:
        before = cpu_seconds(server)
        subprocess.run(list(map(str, command)), stdout=output, env=environment(), check=True)
        server_seconds = cpu_seconds(server) - before
        output.seek(0)
        *lines, last = output.read().splitlines()
    exit_code, wall_seconds, client_seconds, client_mib = map(float, last.split())
    assert exit_code == job.exit_code and job.is_right(list(map(json.loads, lines))), f"{job.name} is wrong"
    return Cost(wall_seconds if wall else client_seconds + server_seconds, peak_mib(server), client_mib)


def cpu_seconds(server: Server) -> float:
    return time.clock_gettime(~server.process.pid << 3 | 2)  # As clock_getcpuclockid(3) makes it.


def peak_mib(server: Server) -> float:
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def measure(job: Job, store: Path, wall: bool) -> Cost:
    flags = "--model=mock:static", "--device=cpu", "--store", store
    with Server(*flags, env={"TERCET_CHECK_TREES": None}) as server:
        Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # Forgets the peak of the start.
        idle = run_job(server, Job("status", "", ["status"], bool), wall)
        busy = run_job(server, job, wall)
    return Cost(busy.seconds, busy.server_mib - idle.server_mib, busy.client_mib - idle.client_mib)


def growth(small: float, large: float, unit: str, digits: int) -> str:
    ratio = f"x{large / small:.1f}" if small >= 10**-digits else "-"
    return f"{small:7.{digits}f} to {large:6.{digits}f} {unit} {ratio:>6}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wall", action="store_true", help="time by the clock, on a quiet machine")
    parser.add_argument("--only", default="", help="run only index, and the jobs whose names begin so")
    options = parser.parse_args()
    print(f"{'Job':17}{'Usual size':16}{'Time':>26}{'Server':>28}{'Client':>28}")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = {1: Path(small), 10: Path(large)}
        for make in (code_jobs, comparing_jobs):
            for pair in zip(*(make(folder, scale) for scale, folder in folders.items()), strict=True):
                name = pair[0].name
                if not name.startswith(options.only) and name != "index":  # Later jobs read its collection.
                    continue
                a, b = (measure(job, at / "s.db", options.wall) for job, at in zip(pair, folders.values(), strict=True))
                print(
                    f"{name:17}{pair[0].size:16}{growth(a.seconds, b.seconds, 's', 2)}"
                    f"{growth(a.server_mib, b.server_mib, 'MiB', 0)}{growth(a.client_mib, b.client_mib, 'MiB', 0)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
