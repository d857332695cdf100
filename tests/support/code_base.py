"""A small package, with copies planted in it."""

RETRY = '''\
def retry(call, attempts=5, delay=0.1):
    """Call again after a failure, waiting twice as long each time."""
    for attempt in range(attempts):
        try:
            return call()
        except ConnectionError as error:
            if attempt == attempts - 1:
                raise TimeoutError("gave up") from error
            time.sleep(delay * 2**attempt)
'''
RENAMED = """\
def persist(action, tries=5, pause=0.1):
    # Copied, and renamed.
    for n in range(tries):
        try:
            return action()
        except ConnectionError as problem:
            if n == tries - 1:
                raise TimeoutError(f"failed {n} times") from problem
            log.warning(problem)
            time.sleep(pause * 2**n)
"""
SHAPES = """\
import math


class Circle:
    def area(self):
        return math.pi * self.radius**2

    def circumference(self):
        return 2 * math.pi * self.radius


def median(values):
    ordered = sorted(values)
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2
"""
FILES = {
    "src/net.py": "import time\n\n\n" + RETRY,
    "src/jobs/run.py": RENAMED,
    "src/shapes.py": SHAPES,
    "src/__init__.py": "",
}
