"""Holds `tercet parse` against the CPython 3.15 that runs this: verdicts, trees and tokens."""

import argparse
import sys
import sysconfig
from collections import Counter
from itertools import batched
from pathlib import Path

from cpython import observed, reference
from generate_programs import programs
from parse_sources import parse


def first_difference(ours, theirs):
    for key in ("dump", "tokens"):
        if key in ours and key in theirs and ours[key] != theirs[key]:
            at = next((i for i, (a, b) in enumerate(zip(ours[key], theirs[key], strict=False)) if a != b), 0)
            near = slice(max(0, at - 60), at + 60) if key == "dump" else slice(at, at + 2)
            return f"CPython {theirs[key][near]}\n  Tercet  {ours[key][near]}"
    return f"CPython {str(theirs)[:100]}\n  Tercet  {str(ours)[:100]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", action="store_true", help="every file of the standard library")
    parser.add_argument("--generated", type=int, default=0, help="this many random programs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show-lines", action="store_true", help="also print errors found on another line")
    parser.add_argument("--simulator", action="store_true", help="parse on the simulated GPU")
    options = parser.parse_args()
    flags = ["--with=dump,tokens", *(["--device=cuda-sim", "--parse-device=gpu"] if options.simulator else [])]
    files = sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")) if options.library else []
    groups = [*batched((file.read_bytes() for file in files), 100, strict=False)]
    groups += batched(programs(options.generated, options.seed), 5000, strict=False)

    tally = Counter()
    for sources in groups:
        for source, reply in zip(sources, parse(sources, *flags), strict=True):
            ours, theirs = observed(reply), reference(source)
            if ours == theirs or ("error_line" in ours and theirs == {"error_line": 0}):
                outcome = "same tree and tokens" if "dump" in ours else "rejected on the same line"
            else:
                outcome = "rejected on another line" if "dump" not in ours | theirs else "wrong"
            tally[outcome] += 1
            if tally[outcome] <= 15 and (outcome == "wrong" or (options.show_lines and "another" in outcome)):
                print(f"{source[:300]}\n  {first_difference(ours, theirs)}")
    print(dict(tally))
    return int(tally["wrong"] > 0 or not tally)


if __name__ == "__main__":
    sys.exit(main())
