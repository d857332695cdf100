#!/usr/bin/env python3
"""Run clang-tidy on every C++ file of the build, or on those named. CUDA files are read as the simulator builds them.

It checks the build's unity groups, and so reads each header once for a folder and not once for each file.
"""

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
# Builds by nvcc, second builds of a file, generated code, and the precompiled headers themselves.
NOT_CHECKED = re.compile(
    r"nvcc|simulator_[at]san|sim_tsan_test|tercet_cuda_objects|tercet_generated|-o \S*precompiled_"
)
# Clang cannot read GCC's precompiled headers. Without them it also finds a group's missing #include.
GCC_ONLY = re.compile(r" (-Winvalid-pch|-include \S+cmake_pch.hxx|-Wno-subobject-linkage)")


def members(file: str) -> set[str]:
    """The file, and the sources that it includes if it is a unity group."""
    return {file, *re.findall(r'#include "(.+\.cc)"', Path(file).read_text())}


def check(file: str) -> bool:
    done = subprocess.run(
        ["clang-tidy-22", "--quiet", "--config-file", ROOT / ".clang-tidy", "-p", DATABASE, file],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    commands = {
        entry["file"]: entry | {"command": GCC_ONLY.sub("", entry["command"])}
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if not NOT_CHECKED.search(entry["command"])
    }
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    named = {str(Path(name).resolve()) for name in sys.argv[1:]}
    files = [file for file in commands if not named or named & members(file)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(check, files))
    print(f"clang-tidy: {clean} of {len(files)} files and groups are clean")
    return int(clean < len(files) or not files)


if __name__ == "__main__":
    sys.exit(main())
