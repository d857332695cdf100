"""Measures the call graph of `tercet plan`: python3.12 call_graph_benchmark.py [MODULE...]

For each published package it runs the package's own tests, notes the calls between its definitions, and counts those
that the graph has, beside pyan3. Then it times both. With --pycg it scores PyCG's unpacked programs instead, and
with --time it only times both, on any folders.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from published import install

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import BUILD, Server, run  # noqa: E402

# By module: the release, and its tests.
TUNED_ON = {
    "click": ("click==8.2.0", "tests"),
    "jinja2": ("jinja2==3.1.6", "tests --ignore=tests/test_async.py --ignore=tests/test_async_filters.py"),
    "sqlparse": ("sqlparse==0.5.3", "tests"),
    "tomlkit": ("tomlkit==0.13.3", "tests"),
}
MEASURED = {
    "marshmallow": ("marshmallow==4.0.0", "tests"),
    "mistune": ("mistune==3.1.3", "tests"),
    "markdown": ("markdown==3.8.2", "tests"),
}
# A plug-in for pytest. A lambda and a comprehension count as their function, and a call of one is no call.
OBSERVER = """
import atexit, json, os, sys, threading
ROOT, calls = os.environ["OBSERVED"], set()
def watch(frame, event, _):
    if event == "call" and (caller := frame.f_back) and frame.f_code.co_filename.startswith(ROOT):
        calls.add((caller.f_code, frame.f_code))
def name(code):
    module = os.path.relpath(code.co_filename, os.path.dirname(ROOT)).removesuffix(".py").removesuffix("/__init__")
    return ".".join([*module.split("/"), *(part for part in code.co_qualname.split(".") if part[0] != "<")])
@atexit.register
def save():
    sys.setprofile(None)
    ours = [(a, b) for a, b in calls if a.co_filename.startswith(ROOT) and b.co_name[0] != "<" and b.co_flags & 1]
    json.dump(sorted({(name(a), name(b)) for a, b in ours}), open(os.environ["OBSERVED_CALLS"], "w"))
sys.setprofile(watch)
threading.setprofile(watch)
"""
PYAN = """
import json, sys
from pyan.analyzer import CallGraphVisitor
uses = CallGraphVisitor(sys.argv[2:], root=sys.argv[1]).uses_edges
print(json.dumps([(a.get_name(), b.get_name()) for a in uses for b in uses[a] if a.defined and b.defined]))
"""


def timed(function):
    began = time.perf_counter()
    return function(), time.perf_counter() - began


def plan(server, folder):
    return run("tercet", "plan", folder, "--json", "--no-ignore", "--server", server.address).stdout


def edges_of(printed):
    lines = [json.loads(line) for line in printed.splitlines()]
    return {one["name"] for one in lines}, {(one["name"], callee) for one in lines for callee in one["calls"]}


def score_pycg(server, folder, verbose):
    right = found = wanted = 0
    for truth in sorted(folder.rglob("callgraph.json")):
        # Some have an __init__.py at their top, though they are run as scripts.
        copy = shutil.copytree(truth.parent, BUILD / "call-graphs/program/src", dirs_exist_ok=True)
        (copy / "__init__.py").unlink(missing_ok=True)
        names, edges = edges_of(plan(server, copy))
        shutil.rmtree(copy)
        graph = json.loads(truth.read_text())
        true = {(re.sub(r"\.<lambda\d+>", "", a), b) for a in graph for b in graph[a]}
        true = {(a, b) for a, b in true if a in names and b in names}
        right, found, wanted = right + len(edges & true), found + len(edges), wanted + len(true)
        if verbose and edges != true:
            print(f"  {truth.parent.relative_to(folder)}: extra {sorted(edges - true)}, missed {sorted(true - edges)}")
    print(f"PyCG: precision {right / found:.1%} of {found}, recall {right / wanted:.1%} of {wanted}")


def observe(python, module, release, tests):
    """Gives the package's folder, and the calls that its tests make in it."""
    home = BUILD / "call-graphs" / module
    if not (home / "calls.json").exists():
        shutil.rmtree(home, ignore_errors=True)
        pip = [python, "-m", "pip", "--quiet"]
        subprocess.run([*pip, "install", "--no-compile", "--target", home / "site", release], check=True)
        subprocess.run([*pip, "download", "--no-deps", "--no-binary", module, "-d", home, release], check=True)
        (archive,) = home.glob("*.tar.gz")
        shutil.unpack_archive(archive, home, filter="data")
        shutil.move(home / archive.name.removesuffix(".tar.gz") / "tests", home)
        (home / "site/observer.py").write_text(OBSERVER)
        (home / "pytest.ini").touch()
        settings = {"PYTHONPATH": home / "site", "OBSERVED": home / "site" / module}
        command = [python, "-B", "-m", "pytest", "-p", "observer", "--continue-on-collection-errors", *tests.split()]
        settings["OBSERVED_CALLS"] = home / "calls.json"
        subprocess.run(command, cwd=home, env=os.environ | settings, capture_output=True)
    return home / "site" / module, set(map(tuple, json.loads((home / "calls.json").read_text())))


def measure(server, python, folder, observed, verbose):
    printed, seconds = min((timed(lambda: plan(server, folder)) for _ in range(5)), key=lambda one: one[1])
    names, edges = edges_of(printed)
    command = [python, "-c", PYAN, folder.parent, *sorted(folder.rglob("*.py"))]
    printed, pyan_seconds = timed(lambda: subprocess.check_output(command))
    theirs = set(map(tuple, json.loads(printed)))
    observed = {(a, b) for a, b in observed if a in names and b in names}  # Not what dataclasses generate.
    row = [len(observed), len(observed & edges), len(edges), seconds, len(observed & theirs), len(theirs), pyan_seconds]
    if verbose:
        print(*(f"  missed {a} -> {b}" for a, b in sorted(observed - edges)), sep="\n")
    return row


def show(name, observed, found, edges, seconds, their_found, their_edges, their_seconds):
    print(
        f"{name}: of {observed} observed calls, Tercet has {found / observed:.0%} in {edges} edges and {seconds:.3f} s;"
        f" pyan3 {their_found / observed:.0%} in {their_edges} and {their_seconds:.2f} s"
        f" ({their_seconds / seconds:.0f} times as long)",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=list(MEASURED), help="by default, those of the manual's figures")
    parser.add_argument("--pycg", type=Path, help="the unpacked micro-benchmark of github.com/vitsalis/PyCG")
    parser.add_argument("--time", type=Path, nargs="+", default=[], metavar="PACKAGE")
    parser.add_argument("--verbose", action="store_true", help="list the wrong and missing edges")
    options = parser.parse_args()
    with Server("--model=none", "--device=cpu", env={"TERCET_CHECK_TREES": None}) as server:
        if options.pycg:
            return score_pycg(server, options.pycg, options.verbose)
        python = install("call-graphs/environment", "pytest==9.2.0 pyan3==2.9.0 simplejson pyyaml")
        for folder in options.time:
            *_, seconds, _, _, theirs = measure(server, python, folder.resolve(), set(), False)
            print(f"{folder}: Tercet {seconds:.3f} s, pyan3 {theirs:.2f} s ({theirs / seconds:.0f} times as long)")
        if options.time:
            return
        rows = []
        for module in options.modules:
            folder, observed = observe(python, module, *(TUNED_ON | MEASURED)[module])
            rows.append(measure(server, python, folder, observed, options.verbose))
            show(module, *rows[-1])
        show("In all", *map(sum, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
