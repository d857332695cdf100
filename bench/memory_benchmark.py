"""Sends each RPC its most wasteful requests, and measures the server's memory and how soon it stops.

Each request goes to a new server, alone and then sixteen at once. Growth is the peak of its resident memory, less
what it held before, as a share of --max-in-flight-bytes. Then the request is cancelled in mid-work, at several points,
and the most CPU time that the server spends afterwards is shown. It exits with 1 if a method has no request here,
if any grows the server by over 1.25 budgets, or if any goes on for over 200 ms.
"""

import argparse
import itertools
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "client/python")]
from support import spending, wasteful  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="measure only the requests whose names have one of these")
    parser.add_argument("--budget-mib", type=int, default=512)
    parser.add_argument("--at-once", type=int, nargs="*", default=[1, 16])
    parser.add_argument("--cancel-after", type=float, nargs="*", default=[0.3, 1], help="in seconds of CPU time")
    options = parser.parse_args()
    failed = wasteful.methods_with_no_request()
    for name in wasteful.REQUESTS:
        if options.words and not any(word in name for word in options.words):
            continue
        row = f"{name:44}"
        for count in options.at_once:
            share, outcomes = spending.growth(name, options.budget_mib << 20, count)
            row += f"  x{count}: {share:4.2f} {', '.join(f'{n} {code}' for code, n in outcomes.items()):40}"
            failed += [f"{name} x{count}"] * (share > 1.25)
        afterwards = (spending.seconds_after_cancel(name, patience) for patience in options.cancel_after)
        if stops := list(itertools.takewhile(lambda seconds: seconds is not None, afterwards)):
            row += f"  stops in {1000 * max(stops):.0f} ms"
            failed += [f"{name}, cancelled"] * (max(stops) > 0.2)
        print(row.rstrip(), flush=True)
    sys.exit(f"Over a bound, or not measured: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
