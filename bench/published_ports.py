"""Measures `tercet verify` on published packages and their Rust ports: published_ports.py [usable] [pairs] [copies]

It installs them into build/published. `usable` holds each package against itself, with no config.
`pairs` looks for a difference between each original and its port, on an input that the original accepts.
`copies` holds each of those originals against itself.
"""

import argparse
import collections
import sys
import tempfile
import time
from pathlib import Path

from published import install, reports

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.programs import Server  # noqa: E402

PINNED = """jellyfish==1.3.0 base58==2.1.1 based58==0.1.1 validators==0.36.0 rapidvalidators==0.1.0 packaging==26.4
pep440_rs==0.6.5 json_repair==0.64.11 fast_json_repair==0.2.3 pendulum==3.3.0 humanize==4.17.0 semver==3.2.2
more-itertools==11.2.1"""

PACKAGING = "licenses markers requirements specifiers tags utils version metadata"
MODULES = {
    "packaging": [f"packaging.{name}" for name in PACKAGING.split()],
    "humanize": ["humanize"],
    "semver": ["semver"],
    "jellyfish": ["jellyfish._jellyfish"],
    "base58": ["base58"],
    "more-itertools": ["more_itertools"],
}

# It waits on a thread in every call, for minutes in all. Skipping it counts its members as not usable.
SLOW = {"more_itertools": "functions.callback_iter.skip = true"}

SPECIFIER = """[functions.Specifier]
port_name = "VersionSpecifier"
[functions."Specifier.contains".args.item]
type = "Version"
"""

# The original, the port, the functions, and a config file.
PAIRS = [
    ("jellyfish._jellyfish", "jellyfish._rustyfish", "levenshtein_distance", ""),
    ("base58", "based58", "b58decode", '[functions.b58decode.args]\nv.type = "bytes"\nalphabet.default = true'),
    ("validators", "rapidvalidators", "url", 'normalize = "bool"'),
    (
        "packaging.specifiers",
        "pep440_rs",
        "Specifier.contains",
        SPECIFIER,
    ),
    ("json_repair", "fast_json_repair", "repair_json", ""),
    ("pendulum.parsing.iso8601", "pendulum._pendulum", "parse_iso8601", ""),
]


def verify(server, python, reference, port, *flags, config=""):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"{reference}.tercet.toml").write_text(config)
        return reports(server, folder, reference, "--port-module", port, "--python", python, *flags)


def usable(server, python):
    """`no_difference` means that over 5% of the cases gave a result, and that the results varied."""
    total = collections.Counter()
    for package, modules in MODULES.items():
        found = [
            report
            for module in modules
            for report in verify(server, python, module, module, "--cases=500", config=SLOW.get(module, ""))
        ]
        sequences = {report["function"].partition(".")[0] for report in found if "." in report["function"]}
        verdicts = collections.Counter(each["verdict"] for each in found if each["function"] not in sequences)
        alarms = [report["function"] for report in found if report["verdict"] == "differs"]
        print(
            f"{package}: {verdicts['no_difference']} of {verdicts.total()} usable; false alarms: {alarms}", flush=True
        )
        total += verdicts
    print(f"In all: {total['no_difference']} of {total.total()}, {total['no_difference'] / total.total():.0%}")


def pairs(server, python):
    for reference, port, functions, config in PAIRS:
        start = time.perf_counter()
        (report,) = verify(server, python, reference, port, "--function", functions, "--cases=20000", config=config)
        accepted = [each for each in report["findings"] if each["reference"].get("result", False) is not False]
        found = "; ".join(accepted[0]["calls"]) if accepted else f"no difference: {report.get('reason', '')}"
        coverage = "{reached} of {branches} branches".format(**report["coverage"])
        print(f"{reference}: {time.perf_counter() - start:.0f} s, {coverage}, {found}", flush=True)


def copies(server, python):
    for reference, *_ in PAIRS:
        found = verify(server, python, reference, reference)
        alarms = [report["function"] for report in found if report["verdict"] == "differs"]
        print(f"{reference}: {len(found)} functions; false alarms: {alarms}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["usable", "pairs", "copies"])
    parts = parser.parse_args().parts
    interpreter = install("published", PINNED)
    with Server("--model=mock:static", "--device=cpu") as started:
        for part in parts:
            {"usable": usable, "pairs": pairs, "copies": copies}[part](started, interpreter)
