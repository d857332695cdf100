"""Times two sides in turns."""

import ctypes
import statistics
import time


def keep_freed_memory():
    """As Tercet does, so that the peers do not pay for fresh pages each time."""
    for parameter in (-1, -3):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
        ctypes.CDLL(None).mallopt(parameter, 1 << 30)


def timed(work):
    def measure():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return measure


def race(label, amount, unit, ours, peer_name, peer, rounds):
    """`ours` and `peer` each do the work once, and return its seconds."""
    times = [(ours(), peer()) for _ in range(rounds + 1)][1:]
    mine, theirs = (statistics.median(side) for side in zip(*times, strict=True))
    ratios = [b / a for a, b in times]
    print(
        f"{label}: Tercet {amount / mine:,.1f} {unit}/s, {peer_name} {amount / theirs:,.1f} {unit}/s, "
        f"ratio {theirs / mine:.2f} (rounds {min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )
