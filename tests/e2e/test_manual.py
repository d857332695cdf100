"""The manual's generated pages are current and whole, and its links lead somewhere."""

import re
import runpy

from support.programs import BUILD, ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE = ROOT / "docs/reference"


def outside_code(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", outside_code(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", outside_code(page)):
        yield (page.parent / target).resolve() if target else page, anchor


def test_the_generated_pages_are_current():
    generated = runpy.run_path(str(ROOT / "scripts/generate_reference.py"))["pages"](BUILD / "bin")
    assert {page.name: page.read_text() for page in REFERENCE.iterdir()} == generated, "run generate_reference.py"


def test_the_generated_pages_leave_out_no_flag_and_no_method():
    def flags(text):
        return set(re.findall(r"--[a-z][\w-]+", text)) - {"--help"}

    assert flags(run("tercetd", "--help").stdout) == flags((REFERENCE / "tercetd.md").read_text())
    sections = dict(
        re.findall(r"^## tercet (\w+)\n(.*?)(?=^## |\Z)", (REFERENCE / "tercet.md").read_text(), re.M | re.S)
    )
    assert list(sections) == re.findall(r"^  ([a-z]+) ", run("tercet", "--help").stdout, re.MULTILINE)
    for command, section in sections.items():
        assert flags(run("tercet", command, "--help").stdout) == flags(section), command
    protos = "".join(path.read_text() for path in sorted((ROOT / "proto/tercet/v1").glob("*.proto")))
    methods = re.findall(r"^\| `(\w+)`", (REFERENCE / "rpcs.md").read_text(), re.MULTILINE)
    assert methods == re.findall(r"^ *rpc (\w+)", protos, re.MULTILINE)


def test_the_generated_pages_leave_out_no_field_and_no_metric():
    def rows(page):
        return sorted(re.findall(r"^\| `([a-z]\w*|[A-Z\d_]+)` ", (REFERENCE / page).read_text(), re.MULTILINE))

    protos = "".join(path.read_text() for path in (ROOT / "proto/tercet/v1").glob("*.proto"))
    assert rows("messages.md") == sorted(re.findall(r"(\w+) = \d+[ ;]", re.sub("//.*", "", protos)))
    source = (ROOT / "server/metrics/metrics.cc").read_text()
    assert rows("metrics.md") == sorted(re.findall(r'"((?:tercet|process)_\w+)"', source))


def test_each_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()
