"""A short run of the soak. It goes on until every kind of event has happened, so a slow machine only takes longer."""

import subprocess
import sys

from support.programs import ROOT


def test_mixed_load_with_faults_then_sigterm():
    command = [sys.executable, "-B", ROOT / "bench/soak.py", "--minutes=0.2", "--allow-growth"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
