"""`tercet api --against`, and inherited members."""

import contextlib
import itertools
import json
import subprocess

import pytest
import tercet
from support.needs import need_tool
from support.programs import Server, run, tercet_json, write_files


@pytest.fixture(scope="module")
def server():
    with Server("--model=none", "--device=cpu") as started:
        yield started


@pytest.fixture
def changes(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compare(new="new", old="old"):
        done = run("tercet", "api", new, "--against", old, "--json", "--server", server.address)
        found = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode == any(one["breaking"] for one in found), done.stderr
        return {(one["name"], one["change"], one["breaking"]) for one in found}

    return compare


SIGNATURES = ["a", "a, b", "b, a", "a, b=1", "a, *, b", "a, /", "c, /", "a, *rest", "a, **more", "*args, **kwargs", ""]
CALLS = ["", "1", "1, 2", "1, 2, 3", "a=1", "1, b=2", "a=1, b=2", "1, z=3", "b=2", "2, a=1"]


def outcomes(signature):
    """For each call that Python accepts, what `a` and `b` get."""
    space = {}
    exec(f"def f({signature}): return {{k: v for k, v in locals().items() if k in 'ab'}}", space)
    for call in CALLS:
        with contextlib.suppress(TypeError):
            yield call, eval(f"f({call})", space)


def test_a_signature_breaks_exactly_where_python_treats_some_call_otherwise(changes, tmp_path):
    pairs = list(itertools.product(SIGNATURES, repeat=2))
    for side, folder in enumerate(["old", "new"]):
        write_files(
            tmp_path / folder, {"m.py": "".join(f"def f{i}({pair[side]}): ...\n" for i, pair in enumerate(pairs))}
        )
    broken = {name for name, _, breaking in changes() if breaking}
    for i, (old, new) in enumerate(pairs):
        after = dict(outcomes(new))
        fails = any(c not in after or any(after[c].get(k, v) != v for k, v in got.items()) for c, got in outcomes(old))
        assert (f"m.f{i}" in broken) == fails, (old, new)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def f(): ...", "def g(): ...", {("p.f", "removed", True), ("p.g", "added", False)}),
        ("def _f(): ...", "", set()),
        ("def f(): ...", "f = 1", {("p.f", "kind_changed", True)}),
        ("def f(): ...", "async def f(): ...", {("p.f", "kind_changed", True)}),
        ("def f(a=1): ...", "def f(a=2): ...", {("p.f", "default_changed", True)}),
        ("def f(a=['x', 1]): ...", 'def f(a=["x",1,]): ...', set()),
        ("def f(a: int): ...", "def f(a: str): ...", {("p.f", "annotation_changed", False)}),
        ("def f(a: t.Optional[t.List['m.X']]): ...", "def f(a: None | list[X]): ...", set()),
        ("def f() -> 'Union[Literal[1, 2], A]': ...", "def f() -> A | Literal[2] | Literal[1]: ...", set()),
        ("def f(a: Dict[A, B]): ...", "def f(a: dict[B, A]): ...", {("p.f", "annotation_changed", False)}),
        ("X = 1", "X = 2", {("p.X", "value_changed", True)}),
        ("class A(KeyError): ...", "class A: ...", {("p.A", "base_removed", True)}),
        ("class A:\n def m(self): ...", "class _B:\n def m(self): ...\nclass A(_B): ...", set()),
        (
            "class _B:\n def m(s): ...\nclass A(_B): ...",
            "class _B: ...\nclass A(_B): ...",
            {("p.A.m", "removed", True)},
        ),
        ("def f(a): ...", "from ._moved import f", set()),
        ("def f(a): ...", "def _f(a): ...\nf = _f", set()),
        ("def f(a=1000, b=0x10, c=key): ...", "def f(a=1_000, b=16, c=keys.key): ...", set()),
        ("from typing import Optional as O\ndef f(a: O[Text]): ...", "def f(a: str | None): ...", set()),
        ("def f(a, *rest): ...", "def f(a, b=1, *rest): ...", {("p.f", "parameter_added", True)}),
        ("class A: ...", "class A:\n def __init__(self, x): ...", {("p.A.__init__", "parameter_added", True)}),
        ("class A:\n def __init__(self): ...", "class A: ...", set()),
        (
            "@dataclass\nclass A:\n x: int\n y: int",
            "@dataclass\nclass A:\n y: int\n x: int",
            {("p.A.__init__", "parameter_moved", True)},
        ),
        ("@dataclass\nclass A: ...", "@dataclass(frozen=True)\nclass A: ...", {("p.A", "now_read_only", True)}),
        ("class A:\n @staticmethod\n def m(a): ...", "class A:\n @classmethod\n def m(cls, a): ...", set()),
        ("class A:\n @classmethod\n def m(c): ...", "class A:\n def m(s): ...", {("p.A.m", "kind_changed", True)}),
        ("class A: ...", "class A:\n @abstractmethod\n def m(s): ...", {("p.A.m", "added", True)}),
        ("from ._moved import f", "def f(): ...", {("p.f", "parameter_removed", True)}),
    ],
)
def test_each_kind_of_change(changes, tmp_path, old, new, expected):
    for folder, text in (("old", old), ("new", new)):
        write_files(tmp_path / folder, {"p/__init__.py": text, "p/_moved.py": "def f(a): ..."})
    assert changes() == expected


def test_a_ports_stub_is_held_against_its_original_whatever_its_name(changes, tmp_path):
    original = "class V:\n def __init__(self, text, strict=True): ...\n def bump(self): ...\n"
    write_files(tmp_path, {"ver.py": original, "ver_rs.pyi": "class V:\n def __new__(cls, text: str, strict=...): ..."})
    assert changes("ver_rs.pyi", "ver.py") == {("ver.V.bump", "removed", True)}


def test_a_side_may_be_a_git_revision(changes, tmp_path):
    def commit(files, tag):
        write_files(tmp_path, files)
        for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@b commit -qm x", f"tag {tag}"):
            subprocess.run([need_tool("git"), *command.split()], check=True)

    commit({"src/p/__init__.py": "def a(): ...\ndef b(): ...", "src/p/gone.py": ""}, "v1")
    (tmp_path / "src/p/gone.py").unlink()
    commit({"src/p/__init__.py": "def a(): ..."}, "v2")
    write_files(tmp_path, {"src/p/__init__.py": ""})
    assert changes("src/p", "HEAD") == {("p.a", "removed", True)}
    assert changes("v2:src", "v1") == changes("v2", "v1") == {("p.b", "removed", True), ("p.gone", "removed", True)}
    assert subprocess.check_output(["git", "status", "--short"], text=True) == " M src/p/__init__.py\n"
    for side, message in (("v9", "v9 is neither a file, a folder nor a revision"), ("v1:lib", "no Python at lib")):
        done = run("tercet", "api", "src", "--against", side, "--local")
        assert done.returncode == 2 and message in done.stderr


def test_inherited_members_are_those_that_python_finds(server, tmp_path):
    bases = "class Root:\n a = b = c = 1\nclass Left(Root):\n pass\nclass Right(Root):\n b = 2\n"
    last = "class Both(Left, Right):\n c = 3"
    write_files(tmp_path, {"bases.py": bases, "m.py": f"from bases import *\n{last}"})
    space = {}
    exec(bases + last, space)
    owners = {name: next(one.__name__ for one in space["Both"].__mro__ if name in vars(one)) for name in "ba"}
    modules = tercet_json("api", tmp_path, "--server", server.address)
    (both,) = (one for one in modules[1]["definitions"] if one["name"] == "Both")
    assert both["inherited"] == [{"name": name, "from": f"bases.{owner}"} for name, owner in owners.items()]
    assert "        # inherits from bases.Root: a\n" in run("tercet", "api", tmp_path, "--local").stdout
    with tercet.Client(server.address) as client:
        assert client.api(tmp_path) == modules
