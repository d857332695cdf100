"""The Rust scaffold, natively and as WebAssembly; the worked example; and the planted bugs."""

import re
import shlex
import shutil

import pytest
from support.ports import PLANTED, build_native, build_wasm, clippy, scaffold, verify
from support.programs import ROOT, TESTDATA, Server, run


def copy_example(folder):
    example = shutil.copytree(ROOT / "examples/invoice", folder / "e", ignore=shutil.ignore_patterns("target", ".*"))
    return example, scaffold(example / "invoice.py", example / "port")


def test_clippy_passes_the_stubs_of_every_type(tmp_path):
    crate = scaffold(TESTDATA / "every_type.py", tmp_path)
    clippy(crate, "-Aclippy::type_complexity", "-Aclippy::upper_case_acronyms")


def test_clippy_passes_the_worked_example_and_the_planted_bugs(tmp_path):
    clippy(copy_example(tmp_path)[1])
    clippy(scaffold(PLANTED / "reference.py", tmp_path / "planted", PLANTED / "port.rs"))


@pytest.fixture(scope="module")
def identities(tmp_path_factory):
    """The scaffold of every type, with each stub made to give back its arguments."""
    crate = scaffold(TESTDATA / "every_type.py", tmp_path_factory.mktemp("identities"))

    def give_back(stub):
        return f"{stub[1]}{stub[2]}) -> impl crate::wire::ToWire {{ ({', '.join(re.findall(r'([a-f]): ', stub[2]))}) }}"

    stubs = crate / "src/port.rs"
    stubs.write_text(re.sub(r"(pub fn \w+\()(.*?)\) -> .* \{\n    todo!\(\)\n\}", give_back, stubs.read_text()))
    return crate


@pytest.mark.parametrize("build", [build_native, build_wasm])
def test_the_adapters_carry_every_value_intact(identities, build):
    flags = "--key-order", "--no-failures", "--jobs=1"
    reports = verify(TESTDATA / "every_type.py", build(identities), *flags, expect=0)
    assert [report["matched"] for name, report in reports.items() if name != "Ge"] == [2000] * 10


def test_names_that_rust_cannot_spell_still_compile(tmp_path):
    source = """from typing import TypedDict
Item = TypedDict("Item", {"price€": int})
Tag = TypedDict("Tag", {"type": int, "type_": int})
def f(type: Item, type_: Tag) -> int: return 0"""
    (tmp_path / "r.py").write_text(source)
    clippy(scaffold(tmp_path / "r.py", tmp_path))


def test_a_function_that_changes_its_argument_takes_it_by_reference(tmp_path):
    (tmp_path / "r.py").write_text("def f(xs: list[int], ys: list[int]) -> int:\n    return xs.pop() + len(ys)")
    stubs = (scaffold(tmp_path / "r.py", tmp_path) / "src/port.rs").read_text()
    assert "pub fn f(xs: &mut Vec<i64>, ys: Vec<i64>) -> i64 {" in stubs


def test_the_commands_that_a_scaffold_prints_verify_just_its_functions(tmp_path):
    (tmp_path / "r.py").write_text("def f(x: int) -> int: return x\ndef g(x: int) -> int: return x")
    printed = run("tercet", "verify", tmp_path / "r.py", "--function=f", "--scaffold=rust", "-o", tmp_path, "--local")
    command = shlex.split(printed.stdout.splitlines()[-1])
    port = build_native(tmp_path)
    causes = {name: r["findings"][0]["cause"] for name, r in verify(tmp_path / "r.py", port, expect=1).items()}
    assert causes["f"] == "its stub is not filled in yet" and causes["g"].startswith("the port lacks this function")
    verify(tmp_path / "r.py", port, "--results", tmp_path / "results", expect=1)
    planned = run("tercet", "plan", tmp_path / "r.py", "--progress", tmp_path / "results", "--local").stdout
    assert "2 unported" in planned and "differing" not in planned
    stubs = tmp_path / "src/port.rs"
    stubs.write_text(stubs.read_text().replace("todo!()", "x"))
    build_native(tmp_path)
    assert "--local" in command and run(*command).stdout.startswith("f: no difference found")


def test_scaffolding_again_keeps_the_users_work(tmp_path):
    crate = scaffold(PLANTED / "reference.py", tmp_path)
    assert "pub fn fill_gaps(readings: &mut Vec<Option<i64>>) {" in (crate / "src/port.rs").read_text()
    (crate / "src/port.rs").write_text("mine")
    assert (scaffold(PLANTED / "reference.py", crate) / "src/port.rs").read_text() == "mine"
    (crate / "src/main.rs").write_text("mine too")
    done = run("tercet", "verify", PLANTED / "reference.py", "--scaffold=rust", "-o", crate, "--local")
    assert (done.returncode, (crate / "src/main.rs").read_text()) == (2, "mine too") and "would be lost" in done.stderr


@pytest.mark.parametrize("build", [build_native, build_wasm])
def test_the_worked_example_is_as_the_manual_shows_it(tmp_path, build):
    example, crate = copy_example(tmp_path)
    done = run("tercet", "verify", example / "invoice.py", "--port", build(crate), "--local")
    shown = (ROOT / "docs/verify.md").read_text().split("--port port/target/release/port --local\n")[1].split("```")[0]
    printed = [line for line in done.stdout.splitlines() if "replay: " not in line]
    assert done.returncode == 1 and len(printed) == len([line for line in shown.splitlines() if "replay: " not in line])
    # Counts may move with the version of Unicode's tables.
    assert all(line.split(" (2000 cases")[0] in shown for line in printed)


def test_a_trap_is_an_error_and_the_module_goes_on(tmp_path):
    (tmp_path / "r.py").write_text("def f(a: int, b: int) -> int:\n    return abs(a) // abs(b)")
    (tmp_path / "port.rs").write_text("pub fn f(a: i128, b: i128) -> i128 { a.abs() / b.abs() }")
    port = build_wasm(scaffold(tmp_path / "r.py", tmp_path / "port", tmp_path / "port.rs"))
    assert verify(tmp_path / "r.py", port, expect=0)["f"]["both_failed"] > 10
    (tmp_path / "r.py").write_text("def f(a: int, b: int) -> int:\n    return b and abs(a) // abs(b)")
    (finding,) = verify(tmp_path / "r.py", port, expect=1)["f"]["findings"]
    assert (finding["args"], finding["port"]) == ([0, 0], {"error": "panic: attempt to divide by zero"})


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    crate = scaffold(PLANTED / "reference.py", tmp_path_factory.mktemp("planted"), PLANTED / "port.rs")
    with Server("--model=none", "--device=cpu") as server:
        yield build_native(crate), f"--server={server.address}"


@pytest.mark.parametrize("seed", range(1, 6))
def test_planted_bugs_are_found_with_no_false_alarm(planted, seed):
    port, server = planted
    flags = f"--seed={seed}", "--no-failures", "--jobs=1"  # More processes give the same result, at a cost.
    faithful = verify(PLANTED / "reference.py", port, *flags, where=server, expect=0)
    assert len(faithful) == 33 and {report["verdict"] for report in faithful.values()} == {"no_difference"}
    buggy = verify(PLANTED / "reference.py", f"PLANTED=1 {port}", *flags, where=server, expect=1)
    assert sum(report["verdict"] == "differs" for report in buggy.values()) >= 0.95 * len(buggy)
    causes = {"floor_divide": "division", "midpoint": "overflow", "to_cents": "rounding", "shorten": "bytes against"}
    causes |= {"show": "float text", "word_count": "whitespace", "shout": "case", "rank": "ordering"}
    causes |= {"page_size": "truthiness", "pick": "indexing", "clamp": "NaN", "ratio": "Python raises on a float"}
    for name, cause in causes.items():
        assert buggy[name]["findings"][0]["cause"].startswith(cause)
