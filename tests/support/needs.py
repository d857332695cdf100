"""Skips a test on a machine that lacks what it needs. If CI is set, the test fails instead.

scripts/test ends by counting the skips by the first line of their reason, so that line names only what is missing.
"""

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.programs import run

# How to ask a tool for its version, and the oldest that the tests work with. The question also exposes a launcher
# with nothing behind it, as rustup and pyenv leave on PATH.
VERSIONS = {
    "cargo": ("--version", "1.70"),
    "cargo-clippy": ("--version", "0.1.70"),
    "helm": ("version", "3.0"),
    "node": ("--version", "14.18"),
    "openssl": ("version", "3.0"),
    "python3.15": ("--version", "3.15"),
    "ruff": ("--version", "0.6"),
}


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@functools.cache
def _output(*command):
    """Empty if the command fails."""
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return done.stdout.strip() if done.returncode == 0 else ""


def _version(text):
    found = re.search(r"\d+(\.\d+)+", text)
    return found and [int(part) for part in found[0].split(".")]


def need_tool(name):
    path = shutil.which(name)
    need(path, f"{name} is not installed")
    if name in VERSIONS:
        question, oldest = VERSIONS[name]
        version = _version(_output(path, question))
        need(version, f"{name} is on PATH, but does not run")
        need(version >= _version(oldest), f"{name} is older than {oldest}")
    return name


def need_rust_target(target):
    need_tool("cargo")
    folder = _output(shutil.which(need_tool("rustc")), "--print=target-libdir", f"--target={target}")
    need(folder and any(Path(folder).glob("libstd-*")), f"Rust's target {target} is not installed")


def need_model(*name):
    """Fetches the model from the hub, unless it is in the cache. With no name, the default one."""
    pulled = run("tercet", "pull", *name)
    need(pulled.returncode == 0, f"{name[0] if name else 'the default model'} cannot be fetched\n{pulled.stderr}")


def need_pip(python=sys.executable):
    """The interpreter can make a virtual environment, whose pip can download packages."""
    with tempfile.TemporaryDirectory() as folder:
        made = subprocess.run([python, "-m", "venv", folder], capture_output=True)
        need(made.returncode == 0, f"{Path(python).name} cannot make a virtual environment")
        download = [f"{folder}/bin/pip", "download", "--retries=0", "--no-deps", "--dest", folder, "setuptools"]
        need(subprocess.run(download, capture_output=True).returncode == 0, "pip cannot reach a package index")
    return python
