"""The calls of `tercet plan`, against those that Python makes when it runs the same program."""

import json
import subprocess
import sys

import pytest
from support.programs import Server, tercet_json, write_files

OBSERVE = """
import json, os, sys
calls = set()
def name(frame):
    parts = [part for part in frame.f_code.co_qualname.split(".") if part[0] != "<"]
    return ".".join([frame.f_globals["__name__"], *parts])
def watch(frame, event, _):
    ours = all(one and one.f_code.co_filename.startswith(os.getcwd()) for one in (frame, frame.f_back))
    if event == "call" and ours and frame.f_code.co_name[0] != "<" and frame.f_code.co_flags & 1:
        calls.add((name(frame.f_back), name(frame)))
sys.setprofile(watch)
import main
print(json.dumps(sorted(calls)))
"""
LEAVES = "def a(*args): pass\ndef b(*args): pass\ndef never(*args): pass\n"
# Each runs every call that it could make. A program is main.py, or several files.
PROGRAMS = {
    "scopes": """
def outer():
    def a(): b()
    def inner():
        nonlocal a
        a()
    inner()
class C:
    a = never
    def m(self): a()
def swap():
    global late
    late = b
x = never
x = a
x(); outer(); C().m(); swap(); late()
""",
    "imports": {
        "main.py": "import p.q as q, p\nfrom p import renamed\nfrom p.star import *\nq.a(); renamed(); p.q.b(); c()",
        "p/__init__.py": "from .q import b as renamed",
        "p/q.py": LEAVES,
        "p/star.py": "from .deep import *",
        "p/deep.py": "from . import q\ndef c(): q.a()",
    },
    "method order": """
class Root:
    def __init__(self): self.hook()
    def hook(self): pass
    def m(self): pass
class Left(Root):
    def __init__(self): super().__init__()
class Right(Root):
    def __init__(self): super().__init__()
    def hook(self): a()
    def m(self): pass
class Both(Left, Right): pass
Both().m(); Left()
""",
    "receivers": """
class Engine:
    def start(self): return self
    def stop(self): pass
class Other:
    def start(self): never()
    def stop(self): never()
class Car:
    def __init__(self, engine): self.engine = engine
    @classmethod
    def new(cls): return cls(Engine())
    @staticmethod
    def tool(f): f()
    @property
    def part(self): return self.engine
    @part.setter
    def part(self, value): value.stop()
def typed(many: "list[Engine]"):
    for one in many: one.stop()
car = Car.new()
car.part.start().stop()
car.part = Engine()
car.tool(a)
typed(__import__("copy").copy([Engine()]))
""",
    "operators": """
class V:
    def __add__(self, other): return self
    def __neg__(self): pass
    def __rmul__(self, other): pass
    def __sub__(self, other): never()
    def __getitem__(self, key): return a
    def __setitem__(self, key, value): value()
    def __len__(self): return 1
    def __repr__(self): return ""
    def __call__(self): pass
    def __lt__(self, other): pass
    def __enter__(self): return b
    def __exit__(self, *error): pass
    def __iter__(self): return Steps()
class Steps:
    def __next__(self): raise StopIteration
v = V()
-(v + v); 2 * v; v[0](); v[1] = b; f"{v}"; v(); v < v
if v:
    with v as entered: entered()
for _ in v: pass
""",
    "containers": """
def c(): pass
def d(): pass
def e(x): pass
table = {"x": a, "y": never}
table["x"]()
first, _ = b, never
first()
queue = []
queue.append(c)
for job in queue: job()
for key, value in {"k": d}.items(): value()
sorted([1], key=e)
""",
    "functions as values": """
def same(x): return x
def apply(f=b, *, g): f(); g()
def each(*jobs): [job() for job in jobs]
def maker():
    def made(): pass
    return made
def jobs():
    yield a
same(never); same(a)(); apply(g=a); each(b); maker()(); (lambda: b())()
for job in jobs(): job()
""",
    "decorators and visitors": """
registry = {}
def register(f):
    registry[f.__name__] = f
    return f
@register
def first(): pass
@register
def second(): pass
def run_all():
    for job in registry.values(): job()
class Visitor:
    def visit(self, kind): getattr(self, "on_" + kind)()
    def on_x(self): pass
    def other(self): never()
first(); run_all(); Visitor().visit("x")
""",
}


@pytest.fixture(scope="module")
def plan():
    with Server("--model=none", "--device=cpu") as server:
        yield lambda *a, **k: {one["name"]: one for one in tercet_json("plan", *a, "--server", server.address, **k)}


def edges(lines):
    return {(name, callee) for name, one in lines.items() for callee in one["calls"]}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_has_the_calls_that_python_makes_and_no_others(plan, tmp_path, name):
    program = PROGRAMS[name]
    write_files(tmp_path, program if isinstance(program, dict) else {"main.py": LEAVES + program})
    seen = set(map(tuple, json.loads(subprocess.check_output([sys.executable, "-Bc", OBSERVE], cwd=tmp_path))))
    found = edges(plan(tmp_path))
    ran = {"main", *(callee for _, callee in seen)}
    assert {(caller, callee) for caller, callee in found if caller in ran} == seen


def test_a_wrapper_and_what_it_wraps_are_both_callees(plan, tmp_path):
    source = "def log(f):\n def wrapper(): f()\n return wrapper\n@log\ndef job(): pass\ndef main(): job()"
    lines = plan(write_files(tmp_path, {"m.py": source}))
    assert sorted(lines["m.main"]["calls"]) == ["m.job", "m.log.wrapper"]
    assert lines["m.log.wrapper"]["calls"] == ["m.job"]


def test_a_stub_gives_types_and_one_alone_is_native(plan, tmp_path):
    classes = "class A:\n def get(self): ...\nclass B:\n def get(self): ...\n"
    files = {"p/__init__.py": "", "p/m.py": f"from ._fast import dot\n{classes}def f(x): x.get()\ndef g(): dot()"}
    files |= {"p/m.pyi": classes + "def f(x: B): ...", "p/_fast.pyi": "def dot(): ..."}
    lines = plan(write_files(tmp_path, files))
    assert lines["p.m.f"]["calls"] == ["p.m.B.get"]
    assert [(one["kind"], one["origin"]) for one in lines["p.m.g"]["blockers"]] == [("native_extension", "p._fast.dot")]


def test_guesses_and_unresolved_calls_are_told_apart(plan, tmp_path):
    source = "class A:\n def rare(self): ...\ndef f(x, callback):\n x.rare()\n x.append(len(x))\n callback()"
    one = plan(write_files(tmp_path, {"m.py": source}))["m.f"]
    assert one["calls"] == one["guessed_calls"] == ["m.A.rare"]
    assert one["unresolved"] == [{"name": "callback", "line": 6}]


def test_a_call_through_more_values_than_are_followed_is_unresolved(plan, tmp_path):
    source = "".join(f"def f{i}(): pass\n" for i in range(600))
    source += f"def run(i): [{', '.join(f'f{i}' for i in range(600))}][i]()"
    assert plan(write_files(tmp_path, {"m.py": source}))["m.run"]["unresolved"] == [{"name": "", "line": 601}]


HUGE = {
    "a long ring": "".join(f"def f{i}(x): return f{(i + 1) % 50_000}(x)\n" for i in range(50_000)),
    "deep classes": "".join(f"class C{i}(C{(i + 1) % 3000}):\n def m(self): super().m()\n" for i in range(3000)),
    "a long chain": "def f(x): return x" + ".a()" * 50_000,
    "many clauses": "def f(x):\n if x: f(x)\n" + " elif x: f(x)\n" * 20_000,
    "its own call": "class C:\n def __get__(s): return s\nC.__call__ = C.x = C()\nclass D: __call__ = C()\nD()().x.x()",
}


@pytest.mark.parametrize("name", HUGE)
def test_huge_and_cyclic_input_ends(plan, tmp_path, name):
    lines = plan(write_files(tmp_path, {"m.py": HUGE[name]}))
    assert len(lines) == 1 + HUGE[name].count("def ") + HUGE[name].count("class ")
    assert all(lines[caller]["step"] >= lines[callee]["step"] for caller, callee in edges(lines))
