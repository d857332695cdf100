"""Holds `tercet api --against` against griffe's breaking changes: against_griffe_changes.py MODULE:OLD:NEW...

It fails if griffe reports one that Tercet does not, other than those that docs/accuracy.md explains.
"""

import json
import logging
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import griffe
from parse_sources import BUILD

CHANGES = {
    "OBJECT_REMOVED": {"removed"},
    "OBJECT_CHANGED_KIND": {"kind_changed"},
    "CLASS_REMOVED_BASE": {"base_removed"},
    "ATTRIBUTE_CHANGED_VALUE": {"value_changed"},
    "PARAMETER_REMOVED": {"parameter_removed"},
    "PARAMETER_MOVED": {"parameter_moved"},
    "PARAMETER_CHANGED_KIND": {"parameter_kind_changed"},
    "PARAMETER_CHANGED_DEFAULT": {"default_changed"},
    "PARAMETER_CHANGED_REQUIRED": {"parameter_now_required"},
    "PARAMETER_ADDED_REQUIRED": {"parameter_added"},
}


def judge(breakage, ours):
    """Either may give a definition under any of its names, so only the last part is compared."""
    name, kind = breakage.obj.name, breakage.kind.name
    same = [one for one in ours if one["name"].rpartition(".")[2] == name and one["change"] in CHANGES.get(kind, ())]
    if any(one["breaking"] for one in same):
        return "breaking for both"
    if same:
        return f"listed, but not as breaking: {same[0]['change']}"
    if kind == "PARAMETER_CHANGED_KIND" and breakage.old_value.name == "self":
        return "only `self` changed"
    if kind == "CLASS_REMOVED_BASE" and any("Generic[" in str(base) for base in breakage.old_value):
        return "Generic is now inherited"
    print(f"  {breakage.obj.path}: {kind}, from {str(breakage.old_value)[:60]} to {str(breakage.new_value)[:60]}")
    return "missed"


def compare(folder, module, *versions):
    for version in versions:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder / version]
        subprocess.run([*pip, f"{module}=={version}"], check=True)
    old, new = (folder / version / module for version in versions)
    command = [BUILD / "bin/tercet", "api", new, "--against", old, "--local", "--json"]
    ours = [json.loads(line) for line in subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines()]
    loaded = (
        griffe.load(module, search_paths=[one.parent], resolve_aliases=True, try_relative_path=False)
        for one in (old, new)
    )
    counts = Counter(judge(breakage, ours) for breakage in griffe.find_breaking_changes(*loaded))
    print(module, *versions, dict(counts), f"Tercet has {sum(one['breaking'] for one in ours)} breaking in all")
    return counts["missed"]


def main():
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        return sum(compare(Path(folder, str(i)), *pair.split(":")) for i, pair in enumerate(sys.argv[1:])) > 0


if __name__ == "__main__":
    sys.exit(main())
