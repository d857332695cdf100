"""The Rust scaffold of classes, and of several modules in one crate."""

import shutil
import sys

import pytest
from support.ports import PATIENT, build_native, build_wasm, clippy, scaffold, verify
from support.programs import TESTDATA, run, tercet_json, write_files

STOCK, ORDERS = TESTDATA / "shop/stock.py", TESTDATA / "shop/orders.py"
FLAGS = "--cases=300", "--no-failures", "--jobs=1"
MEMBERS = {"Crate", "Crate.turn", "Shelf", "label"} | {
    f"Shelf.{name}" for name in ("__init__", "of", "put", "take", "top", "__eq__", "__str__")
}


def named(reports, verdict):
    return {name for name, report in reports.items() if report["verdict"] == verdict}


@pytest.fixture
def crate(tmp_path):
    scaffold(STOCK, tmp_path)
    return scaffold(ORDERS, tmp_path)


def fill(crate, old="", new=""):
    (crate / "src/port.rs").write_text((TESTDATA / "shop/stock.rs").read_text().replace(old, new))
    shutil.copy(TESTDATA / "shop/orders.rs", crate / "src/port_shop_orders.rs")
    return crate


def test_stubs_that_are_not_filled_in_compile_and_are_skipped(crate):
    clippy(crate)
    assert "    pub fn put(&mut self, item: i64, first: bool) {" in (crate / "src/port.rs").read_text()
    reports = verify(STOCK, build_native(crate), *FLAGS, expect=2)
    assert named(reports, "skipped") == MEMBERS and "not filled in yet" in reports["Shelf"]["reason"]


@pytest.mark.parametrize("build", [build_native, build_wasm])
def test_two_modules_share_a_class_and_the_name_of_a_function(crate, build):
    port = build(fill(crate))
    reports = verify(STOCK, port, *FLAGS, expect=0)
    # A command does not report what a method does to its object, so only the sequences show that.
    assert named(reports, "no_difference") >= MEMBERS - {"Shelf.put"}
    assert named(verify(ORDERS, port, *FLAGS, expect=0), "no_difference") == {"label"}


def test_a_wrong_method_is_found_in_a_sequence_and_in_its_recording(crate):
    port = build_native(fill(crate, "if first { 0 }", "if first { self.items.len() }"))
    lines = verify(STOCK, port, *FLAGS, expect=1)["Shelf"]["findings"][0]["calls"]
    assert [line.partition("(")[0].rpartition(".")[2] for line in lines].count("put") == 2
    recording = crate / "run.jsonl"
    run("tercet", "record", STOCK, "--function=Shelf", "--cases=300", PATIENT, "-o", recording, "--local")
    replayed = {
        each["function"]: each for each in tercet_json("replay", recording, "--port", port, "--local", expect=1)
    }
    assert "Shelf" in named(replayed, "differs") and "Shelf.of" in named(replayed, "no_difference")


def test_scaffolding_again_adds_only_what_is_asked_for(tmp_path):
    source = tmp_path / "r.py"
    source.write_text("def f(x: int) -> int: return x\ndef g(x: int) -> int: return x\n")
    command = ["tercet", "verify", source, "--scaffold=rust", "-o", tmp_path, "--local", "--python", sys.executable]
    run(*command, "--function=f")
    assert "still needs: pub fn g(x: i64)" in run(*command, "--function=g").stderr
    stubs = tmp_path / "src/port.rs"
    stubs.write_text("pub fn f(x: i64) -> i64 { x }\npub fn g(x: i64) -> i64 { x }")
    source.write_text(source.read_text() + "class C:\n    def get(self) -> int: return 1\n")
    assert "add them with --function C" in run(*command).stderr
    assert named(verify(source, build_native(tmp_path), *FLAGS, expect=0), "no_difference") == {"f", "g"}
    assert "still needs: impl C { pub fn get(&mut self) -> i64 }" in run(*command, "--function=C").stderr


def test_abstract_classes_and_two_of_one_name_compile(tmp_path):
    node = "class Node:\n    def __init__(self, x: int): self.x = x\n    def get(self) -> int: return self.x\n"
    both = """import abc, re, a, b
class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self) -> int: ...
class Square(Shape):
    def area(self) -> int: return 1
def f(p: a.Node, q: b.Node, s: Shape) -> re.Match | None: ...
"""
    write_files(tmp_path, {"a.py": node + "class Leaf(Node): ...", "b.py": node, "both.py": both})
    command = ["tercet", "verify", tmp_path / "a.py", "--scaffold=rust", "--local", "-o"]
    run(*command, tmp_path / "other", "--function=Node")
    assert "still needs: impl Leaf { pub fn get(" in run(*command, tmp_path / "other", "--function=Leaf").stderr
    for name in ("a", "b", "both"):
        crate = scaffold(tmp_path / f"{name}.py", tmp_path / "port")
    clippy(crate)
    assert "s: Square) -> Value {" in (crate / "src/port_both.rs").read_text()


def test_a_module_that_cannot_be_imported_still_gets_its_plain_functions(tmp_path):
    (tmp_path / "r.py").write_text("import absent\ndef f(x: int) -> int: return x")
    done = run("tercet", "verify", tmp_path / "r.py", "--scaffold=rust", "-o", tmp_path, "--local")
    assert "No module named 'absent'" in done.stderr and "pub fn f(" in (tmp_path / "src/port.rs").read_text()
