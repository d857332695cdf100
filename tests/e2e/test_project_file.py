"""[tool.tercet] in pyproject.toml."""

import json
import re
import shlex
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from support.needs import need_tool
from support.ports import python_port
from support.programs import ROOT, Server, run, write_files

HALVE = "def halve(x: int) -> int:\n    return x // 2\n"
LOSES_SIGN = "def halve(x: int) -> int:\n    return abs(x) // 2\n"
FILES = {"shop/__init__.py": "", "shop/money.py": HALVE, "good.py": HALVE, "bad.py": LOSES_SIGN, "sub/types.py": "1/0"}
MANUAL = (ROOT / "docs/project.md").read_text()


@pytest.fixture(scope="module")
def server():
    with Server("--model=mock:static", "--device=cpu") as server:
        yield server


@pytest.fixture
def tercet(server, tmp_path, monkeypatch):
    """Runs it in a folder below the project's."""
    monkeypatch.chdir(write_files(tmp_path, FILES) / "sub")

    def call(*arguments, expect=0, table=None):
        if table is not None:
            (tmp_path / "pyproject.toml").write_text(f"[tool.tercet]\n{table}\n")
        done = run("tercet", *arguments, env={"TERCET_SERVER": server.address})
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr

    return call


def test_plain_commands_and_flags_that_override(tercet, tmp_path):
    table = 'reference = "shop.money"\nport-module = "bad"\ncases = 60\nmin-coverage = 100\nstrict = true'
    found = tercet("verify", "--results=r.jsonl", table=table, expect=1)
    assert "halve: differs (6" in found and (tmp_path / ".tercet/shop.money.failures.jsonl").exists()
    assert "../shop/money.py:1: shop.money.halve" in tercet("plan")
    assert "1 differing" in tercet("plan", "--progress=r.jsonl")
    port = python_port(tmp_path, HALVE)
    assert "(30 cases" in tercet("verify", "--port", port, "--cases=30", "--no-failures")
    (tmp_path / "bad.py").write_text(HALVE)
    assert "(1 case" in tercet(*shlex.split(re.search("replay: tercet (.*)", found)[1]))


def test_commands_and_paths_start_at_the_file_and_the_config_file_still_counts(tercet, tmp_path):
    python_port(tmp_path, LOSES_SIGN)
    write_files(tmp_path, {"calls.py": "from shop.money import halve\nhalve(918273)\nopen('tested', 'w')\n"})
    table = 'reference = "shop/money.py"\nport = "python3 port.py"\nfrom-tests = "python3 calls.py"\ncases = 60'
    tercet("verify", "--no-failures", table=table, expect=1)
    assert (tmp_path / "tested").exists()
    write_files(tmp_path, {"shop/money.tercet.toml": "min = 0\n"})
    tercet("verify", "--no-failures")


def test_gates(tercet, tmp_path):
    python_port(tmp_path, HALVE)
    table = 'reference = "shop/money.py"\nport = "python3 port.py"\ncases = 30\n'
    write_files(tmp_path, {"shop/money.py": HALVE + "def untyped(x):\n    return x\n"})
    tercet("verify", table=table + "strict = true", expect=1)
    tercet("verify", "--strict=false")
    write_files(tmp_path, {"shop/money.py": HALVE.replace("\n", "\n    if x != x:\n        return 0\n", 1)})
    assert "under 100%" in tercet("verify", table=table + "min-coverage = 100", expect=1)


def test_several_references(tercet, tmp_path):
    python_port(tmp_path, LOSES_SIGN)
    entry = '[[tool.tercet.modules]]\nreference = "{}"\n'
    table = 'port-module = "absent"\ncases = 60\n' + entry.format("shop/money.py") + 'port = "python3 port.py"\n'
    table += entry.format("good.py") + entry.format("bad.py") + 'port = "python3 port.py"\n'
    *lines, error = tercet("verify", "--json", "--junit=j.xml", table=table, expect=2).splitlines()
    verdicts = [(line["module"], line["verdict"]) for line in map(json.loads, lines)]
    assert verdicts == [("shop.money", "differs"), ("bad", "no_difference")]
    assert "good.py" in error and "cannot import absent" in error
    assert [suite.get("failures") for suite in ElementTree.parse("j.xml").getroot()] == ["1", "0"]
    assert "halve: no difference" in tercet("verify", "bad")
    assert "--function is for one reference" in tercet("verify", "--function=halve", expect=2)
    assert "Planned 3 functions" in tercet("plan")


def test_record_and_replay_take_their_settings(tercet, tmp_path):
    python_port(tmp_path, LOSES_SIGN)
    table = 'reference = "shop/money.py"\nport = "python3 port.py"\ncases = 60'
    assert "Recorded 60 cases" in tercet("record", "-o", "run.jsonl", table=table)
    found = tercet("replay", "run.jsonl", expect=1)
    assert "differs (1 case" in tercet(*shlex.split(re.search("replay: tercet (.*)", found)[1]), expect=1)
    entry = '[[tool.tercet.modules]]\nreference = "{}"\n{}\n'
    table = entry.format("bad.py", 'port = "python3 port.py"') + entry.format("shop.money", 'port-module = "good"')
    assert "the types that `port-module` needs" in tercet("replay", "run.jsonl", table=table, expect=2)
    assert "name one, such as ../bad.py" in tercet("record", expect=2)
    tercet("record", "bad", "--cases=60", "-o", "run.jsonl")
    assert "no difference found (60 cases" in tercet("replay", "run.jsonl")


def test_a_src_folder_need_not_be_installed(tercet, tmp_path):
    write_files(tmp_path / "src", {"deep/__init__.py": "", "deep/money.py": HALVE, "fast/money.py": LOSES_SIGN})
    table = 'reference = "deep.money"\nport-module = "fast.money"\ncases = 60'
    assert "halve(-1)" in tercet("verify", "--no-failures", table=table, expect=1)
    assert "halve(-1)" in tercet("verify", "--no-failures", "../src/deep/money.py", expect=1)
    # Another file of the same name is not replaced by the project's.
    write_files(tmp_path / "old", {"deep/__init__.py": "", "deep/money.py": LOSES_SIGN})
    assert "no difference found" in tercet("verify", "--no-failures", "../old/deep/money.py")


@pytest.mark.parametrize("mistake", ["x = = 1", "undefined", "import absent"])
def test_a_port_that_cannot_be_imported_is_named_with_its_line(tercet, tmp_path, mistake):
    (tmp_path / "bad.py").write_text(f"{HALVE}{mistake}\n")
    assert "bad.py:3: " in tercet("verify", table='reference = "good"\nport-module = "bad"', expect=2)


@pytest.mark.parametrize("config", ["whole/__init__", "whole/whole", "whole"])
def test_a_package_s_config_may_have_its_name(tercet, tmp_path, config):
    write_files(tmp_path, {"whole/__init__.py": HALVE, f"{config}.tercet.toml": "min = 0\n"})
    tercet("verify", "--no-failures", table='reference = "whole/__init__.py"\nport-module = "bad"\ncases = 60')


def test_what_plan_reads(tercet, tmp_path):
    write_files(tmp_path, {"src/deep/__init__.py": "def read(path): return open(path)\n"})
    assert "Blocker: files" in tercet("plan", table='reference = "deep"\ntarget = "wasm"')
    assert "Blocker" not in tercet("plan", "--target=rust")
    assert "give its folder in `sources`" in tercet("plan", table='reference = "colorsys"', expect=2)
    assert "Planned 2 functions" in tercet("plan", table='sources = ["good.py", "shop"]')


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("min_coverage = 80", "2: `min_coverage` is not known here; use reference, "),
        ('strict = "yes"', "2: `strict` must be true or false"),
        ("cases = 1.5", "2: `cases` must be an integer"),
        ("min-coverage = nan", "2: `min-coverage` must be a number from 0 to 100"),
        ('port = ["a"]', "2: `port` must be a string"),
        ('port = "a"\nport-module = "b"', "2: `port` cannot go with `port-module`"),
        ('sources = "shop"', "2: `sources` must be a list"),
        ('modules = ["a"]', "2: `modules` must be tables"),
        ("[[tool.tercet.modules]]\ncases = 1", "2: `reference` is missing"),
        ('[[tool.tercet.modules]]\ntarget = "wasm"', "3: `target` is not known here"),
        ("reference = shop", "2: "),
    ],
)
def test_mistakes_are_named(tercet, table, message):
    assert f"../pyproject.toml:{message}" in tercet("verify", table=table, expect=2)


def test_other_files_play_no_part(tercet, tmp_path):
    (tmp_path / "pyproject.toml").write_text("not = toml = at all")
    tercet("plan", "../shop")
    assert "[tool.tercet]" in tercet("verify", expect=2)
    (tmp_path / "sub/.git").mkdir()
    assert "give a path" in tercet("plan", table='sources = ["shop"]', expect=2)


def test_the_manual_s_examples(tercet, tmp_path):
    write_files(tmp_path, {"ci.yml": re.search("(?s)```yaml\n(.*?)```", MANUAL)[1]})
    subprocess.run([need_tool("actionlint"), tmp_path / "ci.yml"], check=True)
    for text in re.findall("(?s)```toml\n(.*?)```", MANUAL):
        (tmp_path / "pyproject.toml").write_text(text)
        assert "shop.money.halve" in tercet("plan")
