"""Installs published packages for the benchmarks of `tercet verify`, and runs it on them."""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import BUILD  # noqa: E402


def install(name, pinned):
    """Gives the interpreter of the virtual environment build/NAME."""
    python = BUILD / name / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *pinned.split()], check=True)
    return python


def reports(server, folder, *arguments):
    """Each function's report from `tercet verify`."""
    command = [BUILD / "bin/tercet", "verify", *arguments, "--json", "--no-failures", "--server", server.address]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.stdout, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
