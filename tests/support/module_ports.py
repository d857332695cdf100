"""Runs `tercet verify --port-module` on the files that the fixture `project` writes."""

from support.ports import PATIENT, with_defaults
from support.programs import tercet_json

COMMAND = ["verify", "original", "--port-module=port", "--local", "--no-failures", PATIENT]
STACK = """
    class Stack:
        def __init__(self):
            self._items = []
        def push(self, item: int):
            self._items.append(item)
        def pop(self):
            return self._items.pop()
        @property
        def empty(self):
            return not self._items
        def __len__(self):
            return len(self._items)
"""


def verify(*flags, expect):
    flags = with_defaults(flags, "--cases=600", "--jobs=1")  # More processes give the same result, at a cost.
    return {report["function"]: report for report in tercet_json(*COMMAND, *flags, expect=expect)}


def calls(report):
    assert report["verdict"] == "differs", report
    return report["findings"][0]["calls"]


def verdicts(reports):
    return {name: report["verdict"] for name, report in reports.items()}
