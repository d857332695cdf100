"""Builds ports, and runs `tercet verify` on them."""

import shlex
import shutil
import subprocess
import sys
import textwrap

from support.needs import need_rust_target, need_tool
from support.programs import ROOT, run, tercet_json

PLANTED = ROOT / "tests/planted"

# Some references get a twentieth of this for a case, and a slow case is left out, which a busy machine must not cause.
PATIENT = "--case-timeout=20"

# A port in Python. It knows nothing of Tercet's own harness, and sees values as JSON gives them.
LOOP = """
for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = {"result": globals()[request["function"]](*request["args"])}
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


def python_port(folder, source, loop=LOOP):
    (folder / "port.py").write_text("import json, os, sys, time\n" + textwrap.dedent(source) + textwrap.dedent(loop))
    return shlex.join([sys.executable, "-S", str(folder / "port.py")])


def scaffold(reference, folder, port=None):
    """A crate, with `port` in place of its stubs."""
    done = run("tercet", "verify", reference, "--scaffold=rust", "--output", folder, "--local")
    assert done.returncode == 0, done.stderr
    if port:
        shutil.copy(port, folder / "src/port.rs")
    return folder


def cargo(crate, *arguments):
    done = subprocess.run([need_tool("cargo"), *arguments], cwd=crate, capture_output=True, text=True)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr


def clippy(crate, *options):
    need_tool("cargo-clippy")
    cargo(crate, "clippy", "--offline", "--", *options)


def build_native(crate):
    cargo(crate, "build", "--release", "--offline")
    return shlex.quote(str(crate / "target/release/port"))


def build_wasm(crate):
    need_rust_target("wasm32-unknown-unknown")
    need_tool("node")
    cargo(crate, "build", "--release", "--offline", "--lib", "--target=wasm32-unknown-unknown")
    module = crate / "target/wasm32-unknown-unknown/release/port.wasm"
    return shlex.join(["node", str(crate / "wasm.mjs"), str(module)])


def with_defaults(flags, *defaults):
    """Adds each --name=value of `defaults` whose name is not among the flags."""
    named = {str(flag).partition("=")[0] for flag in flags}
    return [*flags, *(default for default in defaults if default.partition("=")[0] not in named)]


def verify(reference, port, *flags, expect, where="--local"):
    """The reports, by function."""
    flags = [where, "--python", sys.executable, *with_defaults(flags, PATIENT)]
    return {r["function"]: r for r in tercet_json("verify", reference, "--port", port, *flags, expect=expect)}
