"""Counts the one-line changes to published packages that `tercet verify` finds, of those that their own tests catch.

The changes are mechanical, and are drawn at random from the bodies of functions. Each changed copy is the port.

A run's cases depend only on the original. So one whole run is made, at the default settings, and what it sends to its
port is kept. Each changed copy is sent the same. A change is found once `tercet verify` reports one of those cases.
"""

import argparse
import ast
import contextlib
import copy
import itertools
import json
import os
import random
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from published import install, reports

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import BUILD, Server  # noqa: E402

# The release, the module, the files to change, and the tests.
TUNED_ON = [
    ("semver==3.2.2", "semver", "semver/version.py", "tests"),
    ("cachetools==8.0.5", "cachetools", "cachetools/__init__.py", "tests"),
    ("ordered-set==4.1.0", "ordered_set", "ordered_set/__init__.py", "test"),
    ("intervaltree==3.2.1", "intervaltree", "intervaltree/*.py", "test/interval_methods test/intervaltree_methods"),
    ("pygtrie==2.6.2", "pygtrie", "pygtrie.py", "test.py"),
    ("portion==2.6.4", "portion", "portion/*.py", "tests --ignore=tests/test_doc.py"),
    ("isodate==0.7.2", "isodate", "isodate/*.py", "tests"),
    ("semantic_version==2.10.0", "semantic_version", "semantic_version/base.py", "tests"),
]
MEASURED = [
    ("pqdict==1.5.1", "pqdict", "pqdict/__init__.py", "tests/test_pqdict.py"),
    ("intspan==1.6.1", "intspan", "intspan/core.py", "test"),
    ("hashids==1.3.1", "hashids", "hashids.py", "test"),
]

# Stands in for the port's interpreter. Its first process only describes the port.
KEEPER = """#!/bin/sh
mine={kept}/$(date +%s%N); mkdir -p $mine; printf '%s\\0' "$@" >$mine/command
tee $mine/requests | {python} "$@" | tee $mine/replies
"""

PAIRS = "Eq NotEq, Lt LtE, Gt GtE, Is IsNot, In NotIn, Add Sub, Mult FloorDiv, And Or, BitAnd BitOr"
SWAPS = {getattr(ast, a): getattr(ast, b) for each in PAIRS.split(",") for a, b in itertools.permutations(each.split())}


def changes_of(node):
    """Each is a node to replace, and its new text."""
    changed = copy.copy(node)
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        changed.ops = [SWAPS[type(node.ops[0])](), *node.ops[1:]]
        yield node, f"({ast.unparse(changed)})"
    if isinstance(node, (ast.BinOp, ast.BoolOp, ast.AugAssign)) and type(node.op) in SWAPS:
        changed.op = SWAPS[type(node.op)]()
        yield node, ast.unparse(changed) if isinstance(node, ast.stmt) else f"({ast.unparse(changed)})"
    if isinstance(node, ast.Constant) and type(node.value) in (bool, int):
        yield node, repr(not node.value if type(node.value) is bool else node.value + 1)
    if isinstance(node, (ast.If, ast.IfExp, ast.While)):
        yield node.test, f"(not ({ast.unparse(node.test)}))"
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield node, "pass"


def mutants(site, patterns):
    """Each is a file's path within `site`, a line's number, and the new line."""
    found = set()
    for path in (each for pattern in patterns.split() for each in site.glob(pattern)):
        lines = path.read_bytes().splitlines(keepends=True)
        functions = [each for each in ast.walk(ast.parse(b"".join(lines))) if isinstance(each, ast.FunctionDef)]
        for inner in (inner for function in functions for each in function.body for inner in ast.walk(each)):
            for node, text in changes_of(inner):
                if node.lineno == node.end_lineno:
                    line = lines[node.lineno - 1]
                    line = line[: node.col_offset] + text.encode() + line[node.end_col_offset :]
                    found.add((path.relative_to(site), node.lineno, line))
    return sorted(found)


class Package:
    def __init__(self, python, server, release, module, patterns, tests):
        self.python, self.server, self.module, self.patterns = python, server, module, patterns
        self.site = BUILD / "mutants" / module / "site"
        self.source = self.site.parent / "source"
        self.kept = self.site.parent / "kept"
        self.unsteady = set()
        if not self.source.exists():
            pip = [python, "-m", "pip", "--quiet"]
            name = release.partition("=")[0]
            subprocess.run([*pip, "install", "--no-deps", "--no-compile", "--target", self.site, release], check=True)
            subprocess.run([*pip, "download", "--no-deps", "--no-binary", name, "-d", self.site, release], check=True)
            (archive,) = self.site.glob("*.tar.gz")
            shutil.unpack_archive(archive, self.site, filter="data")
            archive.unlink()
            # Only the tests, so that they import the copy on PYTHONPATH.
            self.source.mkdir()
            shutil.move(self.site / archive.name.removesuffix(".tar.gz") / tests.split()[0].split("/")[0], self.source)
        pytest = f"{python} -B -m pytest -xq -p no:cacheprovider --benchmark-skip"
        self.tests = f"cd {shlex.quote(str(self.source))} && {pytest} {tests}"

    @contextlib.contextmanager
    def changed(self, mutant):
        """Gives a folder whose script `python` imports the changed copy."""
        with tempfile.TemporaryDirectory() as name:
            site = Path(shutil.copytree(self.site, Path(name, "site")))
            if mutant:
                lines = (site / mutant[0]).read_bytes().splitlines(keepends=True)
                lines[mutant[1] - 1] = mutant[2]
                (site / mutant[0]).write_bytes(b"".join(lines))
            for script, path in (("python", site), ("original", self.site)):
                Path(name, script).write_text(f'#!/bin/sh\nPYTHONPATH={path} exec {self.python} "$@"\n')
                Path(name, script).chmod(0o755)
            yield Path(name)

    def is_caught(self, mutant):
        """One that breaks the import is too easy, and is left out."""
        with self.changed(mutant) as folder:
            environment = os.environ | {"PYTHONPATH": str(folder / "site")}
            imports, passes = (
                subprocess.run(
                    ["timeout", "20", "sh", "-c", f"ulimit -v 2000000; {command}"], env=environment, capture_output=True
                ).returncode
                == 0
                for command in (f"{self.python} -Bc 'import {self.module}'", self.tests)
            )
            return imports and not passes

    def differences(self, folder, from_tests, *flags):
        flags += "--python", folder / "original", "--port-python", folder / "python"
        flags += ("--from-tests", self.tests) * from_tests
        printed = reports(self.server, folder, self.module, "--port-module", self.module, *flags)
        return [each["function"] for each in printed if each["verdict"] == "differs"]

    def keep_run(self, from_tests):
        """Holds the original against itself, and keeps what each process of its port is given and answers."""
        shutil.rmtree(self.kept, ignore_errors=True)
        with self.changed(None) as folder:
            (folder / "python").write_text(KEEPER.format(kept=self.kept, python=folder / "original"))
            assert not self.differences(folder, from_tests, "--jobs=1"), "it differs from itself"
        with self.changed(None) as folder:
            self.unsteady = {each["function"] for each in self.all_suspects(folder)}

    def all_suspects(self, folder):
        return (each for process in sorted(self.kept.iterdir())[1:] for each in self.suspects(folder, process))

    def suspects(self, folder, process):
        """The requests to one process of the kept run to which a changed copy has another answer, or none."""
        command = ["env", "PYTHONHASHSEED=0", folder / "python", *(process / "command").read_text().split("\0")[:-1]]
        requests, replies = ((process / name).read_bytes().splitlines() for name in ("requests", "replies"))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with open(process / "requests") as sent, subprocess.Popen(command, cwd=folder, stdin=sent, **pipes) as port:
            try:
                for request, expected in zip(requests[1:], replies, strict=False):  # The first line is its settings.
                    reply = port.stdout.readline().rstrip() if select.select([port.stdout], [], [], 5)[0] else b""
                    if reply != expected and not all(each.startswith(b'{"error"') for each in (reply, expected)):
                        yield json.loads(request)
                    if not reply:
                        return
            finally:
                port.kill()

    def is_found(self, mutant, from_tests):
        """Functions whose answers vary by themselves are passed over, which can only lower the count."""
        tried = {"", *self.unsteady}
        with self.changed(mutant) as folder:
            for suspect in self.all_suspects(folder):
                if (name := suspect["function"]) not in tried:
                    tried.add(name)
                    if self.differences(folder, from_tests, "--function", name, "--args", json.dumps(suspect["args"])):
                        return True
        return False


def measure(package, count, modes):
    """How many changes each mode finds."""
    assert not package.is_caught(None), "its tests fail with no change"
    candidates = mutants(package.site, package.patterns)
    random.Random(0).shuffle(candidates)
    caught = list(itertools.islice(filter(package.is_caught, candidates), count))
    assert len(caught) == count
    found = []
    for from_tests in modes:
        package.keep_run(from_tests)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            outcomes = list(threads.map(package.is_found, caught, itertools.repeat(from_tests)))
        found.append(sum(outcomes))
        print(f"{package.module}{', with --from-tests' * from_tests}: {found[-1]} of {count}", flush=True)
        for (path, number, line), is_found in zip(caught, outcomes, strict=True):
            if not is_found:
                print(f"  missed {path}:{number}: {line.decode().strip()}", flush=True)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help="by default, those of the manual's figures")
    parser.add_argument("--count", type=int, default=34, help="of changes to each package")
    parser.add_argument("--from-tests", type=int, nargs="+", choices=[0, 1], default=[0, 1])
    options = parser.parse_args()
    chosen = [each for each in TUNED_ON + MEASURED if each[1] in options.modules] or MEASURED
    python = install("mutants/environment", "pytest==9.2.0 pytest-benchmark==5.3.1 sortedcontainers==2.4.0")
    with Server("--model=mock:static", "--device=cpu") as server:
        found = [measure(Package(python, server, *each), options.count, options.from_tests) for each in chosen]
    for from_tests, counts in zip(options.from_tests, zip(*found, strict=True), strict=True):
        share = sum(counts) / (options.count * len(chosen))
        print(f"In all{', with --from-tests' * from_tests}: {share:.0%} of {options.count * len(chosen)}")


if __name__ == "__main__":
    main()
