"""Runs `tercet parse` on sources, with no package but the standard library."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("TERCET_BUILD", Path(__file__).resolve().parents[2] / "build"))


def parse(sources, *flags):
    with tempfile.TemporaryDirectory() as folder:
        for i, source in enumerate(sources):
            Path(folder, f"{i:06}.py").write_bytes(source)
        command = [BUILD / "bin/tercet", "parse", "--local", "--json", "--check-tree", *flags, folder]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    assert done.returncode in (0, 1)
    return map(json.loads, done.stdout.splitlines())
