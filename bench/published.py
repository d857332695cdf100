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
    """Yields each function's report as `tercet verify` prints it. Closing the generator ends the run."""
    command = [BUILD / "bin/tercet", "verify", *arguments, "--json", "--no-failures", "--server", server.address]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield from map(json.loads, process.stdout)
        finally:
            process.terminate()
