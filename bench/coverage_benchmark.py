"""Compares the branches of published parsers that Tercet and Atheris reach with no examples, by coverage.py's count.

Run it with Python 3.12 or later, which Atheris needs. Both tools get the same harness, and one core each.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from published import install

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import BUILD  # noqa: E402

PINNED = """atheris==3.1.0 coverage==7.18.1 json5==0.18.0 aniso8601==10.0.1 email_validator==2.4.0 cssselect==1.6.0
jmespath==1.1.0 croniter==8.0.1 packaging==26.4 hjson==3.1.0 tinycss2==1.5.1 python-dotenv==1.2.5 http_sfv==0.9.9
isodate==0.7.2 idna==3.22"""

# The module to import, the call, and the files whose branches count.
TUNED_ON = [
    ("tomllib", "tomllib.loads(text)", "tomllib/_parser.py tomllib/_re.py"),
    ("json5", "json5.loads(text)", "json5/parser.py"),
    ("aniso8601", "aniso8601.parse_interval(text)", "aniso8601/[idt][nuai]*.py"),
    (
        "email_validator",
        "email_validator.validate_email(text, check_deliverability=False)",
        "email_validator/syntax.py",
    ),
    ("cssselect", "cssselect.parse(text)", "cssselect/parser.py"),
    ("jmespath", "jmespath.compile(text)", "jmespath/lexer.py jmespath/parser.py"),
    ("croniter", "croniter.croniter.expand(text)", "croniter/croniter.py"),
    ("packaging.requirements", "packaging.requirements.Requirement(text)", "packaging/_parser.py"),
]
NOT_TUNED_ON = [
    ("hjson", "hjson.loads(text)", "hjson/decoder.py hjson/scanner.py"),
    ("tinycss2", "tinycss2.parse_stylesheet(text)", "tinycss2/tokenizer.py"),
    ("dotenv.parser, io", "list(dotenv.parser.parse_stream(io.StringIO(text)))", "dotenv/parser.py"),
    ("http_sfv", "http_sfv.Dictionary().parse(text.encode())", "http_sfv/*.py"),
    ("isodate", "isodate.parse_duration(text)", "isodate/isod*.py isodate/isotime.py"),
    ("idna", "idna.encode(text, uts46=True)", "idna/core.py"),
]

HARNESS = "import {}\n\n\ndef parse(text: str) -> None:\n    {}\n"

ATHERIS = """
import sys, atheris
for hook in sys.argv.pop(1).split():
    atheris.enabled_hooks.add(hook)
with atheris.instrument_imports():
    import harness

def one(data):
    try:
        harness.parse(data.decode(errors="ignore"))
    except Exception:
        pass

atheris.Setup(sys.argv, one)
atheris.Fuzz()
"""

MEASURE = """
import contextlib, json, sys, coverage
measure = coverage.Coverage(data_file=None, branch=True, include=["*/" + each for each in sys.argv[1:]])
measure.start()
import harness
for text in json.load(sys.stdin):
    with contextlib.suppress(Exception):
        harness.parse(text)
measure.stop()
measure.json_report(outfile="coverage.json")
"""


def share_of_branches(python, folder, files, texts):
    subprocess.run([python, "-c", MEASURE, *files.split()], cwd=folder, input=json.dumps(texts), text=True, check=True)
    totals = json.loads((folder / "coverage.json").read_text())["totals"]
    return totals["covered_branches"] / totals["num_branches"]


def on_core(index, folder, *command):
    core = sorted(os.sched_getaffinity(0))[index]
    subprocess.run(["taskset", "-c", str(core), *command], cwd=folder, capture_output=True, check=True)


def with_tercet(python, folder, seed, seconds):
    record = [BUILD / "bin/tercet", "record", "harness.py", "--local", "--output=all.jsonl", "--corpus=kept.jsonl"]
    budget = f"--seconds={seconds}" if seconds else "--cases=20000"
    on_core(0, folder, *record, "--python", python, f"--seed={seed}", budget)
    return [json.loads(line)["args"][0] for line in (folder / "kept.jsonl").read_bytes().splitlines()]


def with_atheris(python, folder, seed, seconds, hooks):
    (folder / hooks).mkdir()
    budget = f"-max_total_time={seconds}" if seconds else "-runs=20000"
    on_core(-1, folder, python, "-c", ATHERIS, hooks, hooks, f"-seed={seed}", budget)
    return [each.read_bytes().decode(errors="ignore") for each in (folder / hooks).iterdir()]


def race(python, target, seed, seconds):
    """Each tool's share, from the cases that it kept. With no `seconds`, each runs 20,000 cases."""
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as threads:
        folder = Path(name)
        (folder / "harness.py").write_text(HARNESS.format(*target))
        ours = threads.submit(with_tercet, python, folder, seed, seconds)
        # Its hook for regular expressions breaks some parsers, so it gets the better of two runs.
        kept = [with_atheris(python, folder, seed, seconds, hooks) for hooks in ("str RegEx", "str")]
        shares = [share_of_branches(python, folder, target[2], texts) for texts in (ours.result(), *kept)]
        return shares[0], max(shares[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuned-on", action="store_true", help="use the parsers that the generator is tuned on")
    parser.add_argument("--seconds", type=int, nargs="+", default=[0, 30], help="0 stands for 20,000 cases")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    python = install("parsers", PINNED)
    for seconds in options.seconds:
        print(f"{seconds} seconds:" if seconds else "20,000 cases:")
        shares = []
        for target in TUNED_ON if options.tuned_on else NOT_TUNED_ON:
            shares.append(race(python, target, options.seed, seconds))
            print("  {}: Tercet {:.0%}, Atheris {:.0%}".format(target[0], *shares[-1]), flush=True)
        print("  Mean: Tercet {:.1%}, Atheris {:.1%}".format(*map(statistics.mean, zip(*shares, strict=True))))


if __name__ == "__main__":
    main()
