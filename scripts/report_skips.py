#!/usr/bin/env python3
"""Count the skipped tests by reason: report_skips.py FOLDER

FOLDER holds the JUnit XML files that pytest and GoogleTest wrote.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

MAX_PLACES = 3
# GoogleTest starts its message with a line such as "tests/support/op_test.h:26".
SOURCE_LINE = re.compile(r"\A.*:\d+(\n|\Z)")


def skips(report: Path) -> Iterator[tuple[str, str]]:
    """The reason of each skipped test, and its file or suite."""
    for case in ElementTree.parse(report).iter("testcase"):
        skipped = case.find("skipped")
        if skipped is not None:
            reason = SOURCE_LINE.sub("", skipped.get("message", "")).strip().partition("\n")[0]
            yield reason or "no reason was given", re.split(r"[./]", case.get("classname", ""))[-1]


def summary(folder: Path) -> Iterator[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for report in sorted(folder.rglob("*.xml")):
        try:
            for reason, place in skips(report):
                places[reason].append(place)
        except ElementTree.ParseError:  # Its test was killed while it wrote.
            yield f"{report} is cut short, so its skips are not counted."
    total = sum(map(len, places.values()))
    yield f"Skipped {total} test{'s' * (total > 1)}:" if total else "No test was skipped."
    for reason, found in sorted(places.items(), key=lambda item: (-len(item[1]), item[0])):
        names = sorted(set(found))
        more = f" and {len(names) - MAX_PLACES} more" if len(names) > MAX_PLACES else ""
        yield f"{len(found):5}  {reason} ({', '.join(names[:MAX_PLACES])}{more})"


if __name__ == "__main__":
    print(*summary(Path(sys.argv[1])), sep="\n")
