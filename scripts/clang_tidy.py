#!/usr/bin/env python3
"""Run clang-tidy on every C++ file of the build. CUDA files are read as the simulator builds them."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DATABASE = BUILD / "tidy"
# Builds by nvcc, and second builds of a file.
OTHER_BUILDS = re.compile(r"nvcc|simulator_[at]san|sim_tsan_test|tercet_cuda_objects")


def check(file: str) -> bool:
    done = subprocess.run(
        ["clang-tidy-22", "--quiet", "-p", DATABASE, file], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    commands = {
        entry["file"]: entry
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if not Path(entry["file"]).is_relative_to(BUILD / "proto") and not OTHER_BUILDS.search(entry["command"])
    }
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    files = [str(Path(name).resolve()) for name in sys.argv[1:]] or list(commands)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(check, files))
    print(f"clang-tidy: {clean} of {len(files)} files are clean")
    return int(clean < len(files))


if __name__ == "__main__":
    sys.exit(main())
