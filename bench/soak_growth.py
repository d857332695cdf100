"""Whether a process's memory, threads or descriptors grow over the two halves of a soak."""

import os
import statistics
from pathlib import Path

# Within each half, as shares of it. The first follows the warm-up.
WINDOWS = {"early": (0.3, 0.5), "late": (0.8, 1.0)}
PAIRS = [("GPU early", "GPU late"), ("CPU early", "CPU late"), ("GPU early", "CPU late")]
# What a window's median may exceed an earlier one's by, since pools and connections come and go.
SLACK = {"RSS MiB": 16, "threads": 4, "descriptors": 8}


def sample(pid):
    process = Path(f"/proc/{pid}")
    pages = int((process / "statm").read_text().split()[1])
    counts = [len(os.listdir(process / folder)) for folder in ("task", "fd")]
    return dict(zip(SLACK, [pages * os.sysconf("SC_PAGESIZE") / 2**20, *counts], strict=True))


def growth(halves):
    """Prints each window's medians, from each half's samples, and gives what grew."""
    grown = []
    for figure, slack in SLACK.items():
        medians = {
            f"{half} {window}": statistics.median(
                one[figure] for one in samples[int(begin * len(samples)) : int(end * len(samples)) + 1]
            )
            for half, samples in halves.items()
            for window, (begin, end) in WINDOWS.items()
        }
        print(f"{figure}: " + ", ".join(f"{window} {value:.0f}" for window, value in medians.items()))
        for early, late in PAIRS:
            if medians[late] > medians[early] + slack:
                grown.append(f"{figure} grew from {medians[early]:.0f} ({early}) to {medians[late]:.0f} ({late})")
    return grown
