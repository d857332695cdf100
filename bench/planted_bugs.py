"""Counts the planted bugs that Tercet and Hypothesis find in 2,000 cases a function. It needs cargo.

Hypothesis infers its strategies from the same annotations, and runs the same port.
"""

import argparse
import dataclasses
import enum
import importlib
import inspect
import json
import shutil
import subprocess
import sys
import tempfile
import typing
from base64 import b64encode
from pathlib import Path

import hypothesis
from hypothesis import strategies as st

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.ports import PLANTED, build_native, scaffold, verify  # noqa: E402

I64 = range(-(2**63), 2**63)


def spell(value):
    if isinstance(value, bytes):
        return {"$bytes": b64encode(value).decode()}
    return value.name if isinstance(value, enum.Enum) else dataclasses.asdict(value)


def hypothesis_finds(function, port, seed):
    hints = typing.get_type_hints(function, include_extras=True)
    arguments = st.tuples(*(st.from_type(hints[name]) for name in inspect.signature(function).parameters))

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=2000,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
    )
    @hypothesis.given(arguments)
    def agrees(args):
        print(json.dumps({"id": 1, "function": function.__name__, "args": args}, default=spell), file=port.stdin)
        reply = json.loads(port.stdout.readline())
        try:
            result = function(*args)
        except Exception:
            assert "error" in reply
            return
        assert "error" not in reply
        after = json.dumps(args, default=spell) if "args" in reply else "null"
        assert (json.dumps(reply["result"]), json.dumps(reply.get("args"))) == (json.dumps(result), after)

    try:
        agrees()
    except AssertionError:
        return True
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    seeds = parser.parse_args().seeds
    st.register_type_strategy(int, st.integers(I64[0], I64[-1]))
    with tempfile.TemporaryDirectory() as folder:
        command = "PLANTED=1 " + build_native(scaffold(PLANTED / "reference.py", Path(folder), PLANTED / "port.rs"))
        # Hypothesis draws on the constants of local modules, but not of those in a folder of tests.
        sys.path.insert(0, str(Path(shutil.copy(PLANTED / "reference.py", f"{folder}/originals.py")).parent))
        reference = importlib.import_module("originals")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(command, shell=True, **pipes) as port:
            for seed in seeds:
                reports = verify(PLANTED / "reference.py", command, f"--seed={seed}", "--no-failures", expect=1)
                misses = {
                    "Tercet": [name for name, report in reports.items() if report["verdict"] != "differs"],
                    "Hypothesis": [n for n in reports if not hypothesis_finds(getattr(reference, n), port, seed)],
                }
                for tool, missed in misses.items():
                    print(
                        f"seed {seed}: {tool} found {len(reports) - len(missed)} of {len(reports)}", *missed, flush=True
                    )


if __name__ == "__main__":
    main()
