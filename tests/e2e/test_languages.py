"""Indexing Rust and plain text, and going from Python to its port."""

import codecs
import subprocess

import pytest
from support.needs import need_model, need_tool
from support.programs import ROOT, TESTDATA, Server, environment, run, tercet_json, write_files

RUST = (TESTDATA / "awkward.rs").read_text()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--model=mock:static", "--device=cpu", "--store", tmp_path_factory.mktemp("s") / "s.db") as server:
        yield server


@pytest.fixture
def items(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def index(*paths, only=()):
        tercet_json("index", *paths, "-c", tmp_path.name, "--server", server.address)
        found = tercet_json("collections", "export", tmp_path.name, *only, "--server", server.address)
        found = ({"text": item["text"], **item["metadata"]} for item in found)
        return sorted(found, key=lambda item: (item["path"], item["line"]))

    return index


def test_boundaries_are_those_of_tree_sitter():
    paths = TESTDATA / "awkward.rs", ROOT / "client/rust", ROOT / "client/lib/port/scaffold/rust", ROOT / "examples"
    command = [need_tool("python-with-clients"), ROOT / "tests/reference/against_tree_sitter_rust.py", *paths]
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert done.returncode == 0 and "cannot parse 0 more" in done.stdout, done.stdout + done.stderr


def test_an_item_has_its_context(items, tmp_path):
    write_files(tmp_path, {"a.rs": RUST, "target/CACHEDIR.TAG": "", "target/built.rs": "fn built() {}"})
    by_name = {item["name"]: item for item in items(".")}
    method = by_name["Wrapper::fmt"]
    assert (method["kind"], method["language"]) == ("method", "rust") and "fmt::Display for" in method["impl"]
    assert method["text"].startswith("    /** Writes it. */\n    #[inline]\n    fn fmt(")
    assert {"tests::counts_words", "Shape::area", "spawn", "match"} <= by_name.keys() and "built" not in by_name


def test_a_file_as_windows_saves_it_gives_the_same_items(items, tmp_path):
    (tmp_path / "a.rs").write_text(RUST)
    (tmp_path / "b.rs").write_bytes(codecs.BOM_UTF8 + RUST.replace("\n", "\r\n").encode())
    (tmp_path / "c.rs").write_text(RUST, "utf-16")
    found = items(".")
    a, b, c = ([(i["name"], i["line"], i["text"]) for i in found if i["relative_path"] == f"{x}.rs"] for x in "abc")
    assert a == b == c != []


def test_broken_and_long_rust_loses_no_line(items, tmp_path):
    body = "".join(f"    let value_{i} = compute({i});\n" for i in range(200))
    write_files(tmp_path, {"a.rs": f"fn open( {{\n    call(\n}}\nfn long() {{\n{body}}}\n" + "mod a {" * 9999})
    parts = [item for item in items(".") if "value_" in item["text"]]
    assert len(parts) > 2 and body.strip() in "\n".join(item["text"] for item in parts)


def test_any_other_named_file_is_cut_by_lines(items, server, tmp_path):
    lines = [f"Line {i} of some notes, which are no code." for i in range(1, 200)]
    files = {"notes.md": "\n".join(lines), "LICENSE": "All rights reserved.", "tool": "def main():\n    pass\n"}
    write_files(tmp_path, files)
    notes = items(*files, only=["--path=notes.md"])
    assert [item["text"].split("\n") for item in notes] == [
        lines[item["line"] - 1 : item["end_line"]] for item in notes
    ]
    assert sum(item["end_line"] - item["line"] + 1 for item in notes) == len(lines) and len(notes) > 3
    assert [item["name"] for item in items(*files, only=["--language=Python"])] == ["main"]
    assert items(*files, only=["--language=text"])[0]["text"] == files["LICENSE"]
    (tmp_path / "a.bin").write_bytes(b"ab\0cd")
    assert (
        "a.bin: line 1: this is not UTF-8"
        in run("tercet", "index", "a.bin", "-c", "c", "--server", server.address).stderr
    )


PYTHON = """
def hamming_distance(a, b):
    return sum(x != y for x, y in zip(a, b))

def read_settings_file(path):
    with open(path) as file:
        return json.load(file)

class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)
"""
PORT = """
pub fn jaro_distance(a: &str, b: &str) -> f64 { jaro(a, b) }
pub fn hamming_distance(s: &str, t: &str) -> usize { s.chars().zip(t.chars()).filter(|(c, d)| c != d).count() }
pub struct Queue { items: VecDeque<u8> }
impl Queue {
    pub fn new() -> Self { Queue { items: VecDeque::new() } }
    pub fn push(&mut self, item: u8) { self.items.push_back(item) }
}
pub struct Stack { slots: Vec<u8> }
impl Stack {
    pub fn new() -> Self { Stack { slots: vec![] } }
    pub fn push(&mut self, value: u8) { self.slots.push(value) }
}
mod tests {
    fn hamming_distance() { assert_eq!(super::hamming_distance("a", "b"), 1) }
}
"""


def test_a_python_definition_leads_to_its_port(tmp_path, monkeypatch):
    need_model()
    monkeypatch.chdir(write_files(tmp_path, {"tools.py": PYTHON, "port/src/lib.rs": PORT}))
    where = "--local", "--store=s.db"
    (reply,) = tercet_json("search", "--like=tools.py:13", "--language=rust", *where)
    assert reply["hits"][0]["name"] == "Stack::push" and {hit["path"] for hit in reply["hits"]} == {"port/src/lib.rs"}
    assert tercet_json("search", "--like=port/src/lib.rs:3", "--language=python", *where)[0]["hits"][0]["line"] == 2
    assert tercet_json("search", "Stack::new", *where)[0]["hits"][0]["line"] == 11
    planned = tercet_json("plan", "tools.py", "--rust=port", *where)
    assert {one["name"]: one["rust"]["name"] for one in planned if "rust" in one} == {
        "tools.hamming_distance": "hamming_distance",
        "tools.Stack": "Stack",
        "tools.Stack.__init__": "Stack::new",
        "tools.Stack.push": "Stack::push",
    }
    assert (
        "tools.Stack.push -> port/src/lib.rs:12: Stack::push"
        in run("tercet", "plan", "tools.py", "--rust=port", *where).stdout
    )
    assert "--rust: typo is not a folder" in run("tercet", "plan", "tools.py", "--rust=typo", *where).stderr
