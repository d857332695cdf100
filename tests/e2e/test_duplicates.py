"""Copied blocks, data classes, many near-copies and SARIF."""

import itertools
import json
import keyword
import random
import subprocess

import pytest
from support import rpc
from support.needs import need_tool
from support.programs import Server, run, tercet_json, write_files

BLOCK = """    totals = {}
    for row in read_rows(path, skip=1):
        key = row.name.strip().lower()

        if key not in totals:  # The first of its kind.
            totals[key] = []
        totals[key].append(float(row.amount) * rate)
"""
FILLER = "".join(f"    log.note_{i}(path)\n" + "\n" * (i % 3 == 0) for i in range(150))
FILES = {
    "a.py": f"def report(path, rate):\n    check(path)\n{BLOCK}    return render(totals)\n",
    "b c.py": "def export(path, rate):\n"
    + FILLER
    + BLOCK.replace("totals", "sums").replace("key", "k")
    + "    yield 1",
    "mixed_up.py": "def other(path, rate):\n" + BLOCK.replace("not in totals", "not in path"),
    "tables.py": "".join(f"def t{n}():\n    return [\n" + "        (1, 2, 'a', b),\n" * 30 + "    ]\n" for n in "12"),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--model=mock:static", "--device=cpu", "--store", tmp_path_factory.mktemp("s") / "s.db") as server:
        yield server


@pytest.fixture
def where(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return "--server", server.address


def test_a_block_is_found_at_its_lines_in_a_long_function(where, tmp_path):
    write_files(tmp_path, FILES)
    group, summary = tercet_json("duplicates", "--blocks", "--sarif=out.sarif", *where)
    start = 2 + FILLER.count("\n")
    spans = [(one["path"], one["line"], one["end_line"]) for one in group["members"]]
    assert spans == [("a.py", 3, 9), ("b c.py", start, start + 6)] and summary["repeated_lines"] == 7
    (result,) = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "b%20c.py"},
        "region": {"startLine": start, "endLine": start + 6},
    }
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 3
    assert "no threshold" in run("tercet", "duplicates", "--blocks", "--threshold=0.9", *where).stderr


def test_a_sarif_reader_accepts_the_file(where, tmp_path):
    write_files(tmp_path, FILES)
    tercet_json("duplicates", "--min-tokens=10", "--sarif=out.sarif", *where)
    code = "from sarif_pydantic import Sarif\nlog = Sarif.model_validate_json(open('out.sarif').read())\n"
    code += "print(log.runs[0].results[0].rule_id)"
    assert subprocess.check_output([need_tool("python-with-clients"), "-c", code], text=True) == "near-copy\n"


def test_unrelated_data_types_are_not_copies(where, tmp_path):
    types = ["int", "str", "list[str]", "dict[str, int]", "float | None", "tuple[int, ...]", "bool", "set[bytes]"]

    def declare(name, prefix):
        fields = [(f"{prefix}_{i}", kind) for i, kind in enumerate(types)]
        python = f"@dataclass\nclass {name}:\n" + "".join(f"    {field}: {kind}\n" for field, kind in fields)
        python += f"class Plain{name}:\n    def __init__(self, {', '.join(map(': '.join, fields))}):\n"
        python += "".join(f"        self.{field} = {field}\n" for field, _ in fields)
        rust = f"pub struct {name} {{\n" + "".join(f"    pub {field}: {kind},\n" for field, kind in fields) + "}"
        return {f"{name}.py": python, f"{name}.rs": rust}

    write_files(tmp_path, declare("User", "user") | declare("Order", "order") | declare("Buyer", "user"))
    *groups, summary = tercet_json("duplicates", *where)
    names = sorted([one["name"] for one in group["members"]] for group in groups)
    assert names == [["Buyer", "User"], ["Buyer", "User"], ["PlainBuyer.__init__", "PlainUser.__init__"]]
    assert summary["compared"] == 9


def test_groups_are_those_of_comparing_every_pair(server):
    """Keywords have no renaming to allow for, so an item's runs of four tokens are easy to list."""
    words, chance = sorted(set(keyword.kwlist) - {"class", "def"})[:16], random.Random(1)
    texts = []
    for _ in range(6):
        text = chance.choices(words, k=70)
        for _ in range(150):
            text[chance.randrange(70)] = chance.choice(words)
            texts.append([chance.choice(words) if chance.random() < 0.012 else word for word in text])
    chance.shuffle(texts)
    runs = [{tuple(text[i : i + 4]) for i in range(67)} for text in texts]
    wanted = [{i} for i in range(len(texts))]
    for a, b in itertools.combinations(range(len(texts)), 2):
        if 20 * len(runs[a] & runs[b]) >= 8 * (len(runs[a]) + len(runs[b])) and wanted[a] is not wanted[b]:
            wanted[a] |= wanted[b]
            for member in wanted[a]:
                wanted[member] = wanted[a]
    calls = rpc.Whole(server)
    calls.CreateCollection(collection="pairs")
    calls.Upsert(collection="pairs", items=[{"id": f"{i}", "text": " ".join(text)} for i, text in enumerate(texts)])
    found = itertools.groupby(calls.FindDuplicates(collection="pairs").duplicates, lambda one: one.group)
    groups = {frozenset(int(one.item.id) for one in members) for _, members in found}
    assert groups == {frozenset(group) for group in wanted if len(group) > 1} and max(map(len, groups)) > 100


def test_methods_that_call_different_methods_are_not_copies(where, tmp_path):
    body = "def run(self, job):\n" + "".join(f"    job = self.STEP_{i}(job, {i})\n" for i in range(8))
    write_files(tmp_path, {"a.py": body.replace("STEP", "lock"), "b.py": body.replace("STEP", "audit")})
    assert [(one["compared"], one["groups"]) for one in tercet_json("duplicates", *where)] == [(2, 0)]
