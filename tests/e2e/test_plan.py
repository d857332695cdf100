"""`tercet plan`: the order, what is in the way, progress, and each form of output."""

import json
import re
import subprocess
import sys

import pytest
import tercet
from support.browser import browse
from support.needs import need_tool
from support.programs import Server, run, tercet_json, write_files

SHOP = {
    "shop/__init__.py": "from .cart import Cart, total\n",
    "shop/money.py": """import re, yaml
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from . import cart
PRICE = re.compile(r"(?<=\\$)\\d+")

def _half(cents: int) -> int:
    return cents // 2

def even(n: int) -> bool:
    return n <= 0 or n > 50 or odd(n - 1)

def odd(n: int) -> bool:
    return n > 0 and even(n - 1)

def parse(text: str) -> str:
    return PRICE.findall(text)[0] + text[0]
""",
    "shop/cart.py": """from . import money

def total(cents: int) -> int:
    return money._half(cents) if cents > 9 else cents

class Cart:
    def __init__(self, rule):
        self.limit = eval(rule)

    def save(self, path):
        from . import total
        open(path, "w").write(str(total(self.limit)))

def checkout():
    Cart("1").save("x")
""",
}


@pytest.fixture(scope="module")
def server():
    with Server("--model=none", "--device=cpu") as started:
        yield started


@pytest.fixture
def plan(server, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, SHOP))

    def lines(*arguments, **options):
        return {one["name"]: one for one in tercet_json("plan", *arguments, "--server", server.address, **options)}

    return lines


def text(*arguments):
    return run("tercet", "plan", "--local", *arguments)


def found(one, key):
    return {(each["kind"], each["origin"], each["line"]) for each in one[key]}


def test_callees_come_first_and_a_cycle_is_one_step(plan):
    lines = plan("shop")
    chain = ["shop.money._half", "shop.cart.total", "shop.cart.Cart.save", "shop.cart.checkout"]
    assert [lines[name]["step"] for name in chain] == [1, 2, 3, 4]
    assert [one["step"] for one in lines.values()] == sorted(one["step"] for one in lines.values())
    even, odd = lines["shop.money.even"], lines["shop.money.odd"]
    assert even["step"] == odd["step"] and even["cycle"] == odd["cycle"] > 0 == lines[chain[0]]["cycle"]
    assert (even["line"], even["lines"], even["branches"], even["callers"]) == (10, 2, 2, ["shop.money.odd"])
    assert "private" in lines[chain[0]]["why_not"] and "files" in lines[chain[2]]["why_not"] and even["verifiable"]


def test_blockers_and_hazards_carry_up_to_the_callers(plan):
    lines = plan("shop")
    evaluates = ("eval", "shop.cart.Cart.__init__", 8)
    assert found(lines["shop.cart.checkout"], "blockers") == {evaluates}
    assert found(lines["shop.cart.checkout"], "hazards") == {("floor_division", "shop.money._half", 8)}
    parse = "shop.money.parse"
    assert found(lines[parse], "hazards") == {("regex", parse, 17), ("string_index", parse, 17)}
    on_wasm = plan("shop", "--target=wasm")["shop.cart.checkout"]
    assert found(on_wasm, "blockers") == {evaluates, ("files", "shop.cart.Cart.save", 12)}


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("getattr(x, y)", "computed_attribute"),
        ("getattr(x, 'y')", None),
        ("import importlib as i; i.import_module(x)", "dynamic_import"),
        ("class C(metaclass=x): pass", "metaclass"),
        ("import abc\n class C(metaclass=abc.ABCMeta): pass", None),
        ("import os; os.getcwd = x", "monkey_patch"),
        ("x.getcwd = y", None),
        ("import numpy as np; np.dot(x)", "native_extension"),
        ("from . import _fast; _fast.dot(x)", "native_extension"),
        ("from socket import socket; socket()", "sockets"),
        ("import threading; threading.Thread()", "threads"),
        ("import subprocess; subprocess.run(x)", "processes"),
        ("open = x; open(y)", None),
        ("x.write_text(y)", "files"),
        ("class C:\n  def write_text(self): pass\n C().write_text()", None),
        ("x ** y", "unbounded_integer"),
        ("x + 0x1_0000_0000_0000_0000", "unbounded_integer"),
        ("x ** 2 + pow(x, y, 7)", None),
        ("x % y", "floor_division"),
        ("while y: x = x * 31 + y", "unbounded_integer"),
        ("import sys\n if sys.version_info[0] < 3: eval(x)", None),
        ("from ._fast import B\n class K(B): pass", "native_extension"),
        ("import re; p = '(?<=a)b'; re.match(p, x)", "regex"),
        ("'%d' % 7", None),
        ("x.strip()[1:]", "string_index"),
        ("[x, y][0]", None),
        ("for k in {x: y}: print(k)", "dict_order"),
        ("sorted(x.items())", None),
        (r"import re; re.match(r'(a)\1', x)", "regex"),
        (r"import re; re.match(r'\(?=[(?!\1]', x)", None),
    ],
)
def test_each_kind_is_found_and_its_look_alike_is_not(plan, tmp_path, code, kind):
    write_files(tmp_path, {"p/__init__.py": f"def f(x, y):\n {code}\n", "p/_fast.cpython-312-x86_64-linux-gnu.so": ""})
    concerns = [each for one in plan("p", "--target=wasm").values() for each in one["blockers"] + one["hazards"]]
    assert {each["kind"] for each in concerns} == {kind} - {None}


def test_a_shared_decorator_gives_its_own_concerns_and_not_those_of_all_that_it_wraps(plan, tmp_path):
    source = "def deco(f):\n def w(x): return f(x // 2)\n return w\n@deco\ndef pure(x): pass\n"
    write_files(tmp_path, {"m.py": source + "@deco\ndef bad(x): eval(x)\ndef user(): pure(1)"})
    lines = plan("m.py", "--entry=user")
    assert lines.keys() == {"m.user", "m.pure", "m.deco.w"} and not lines["m.user"]["blockers"]
    assert found(lines["m.pure"], "hazards") == {("floor_division", "m.deco.w", 2)}


def test_a_class_that_differs_leaves_its_constructor_checked(plan):
    verdicts = {"Cart.__init__": "no_difference", "Cart.save": "differs", "Cart": "differs"}
    printed = "\n".join(json.dumps({"function": name, "verdict": verdict}) for name, verdict in verdicts.items())
    assert plan("shop", "--progress=-", stdin=printed)["shop.cart.Cart.__init__"]["state"] == "checked"


def test_imports_have_origins_and_cycles_their_kinds(plan, tmp_path):
    lines = plan("shop")
    origins = {one["module"]: one["origin"] for one in lines["shop.money"]["imports"]}
    assert origins == {"re": "standard", "yaml": "third_party", "typing": "standard", "shop.cart": "internal"}
    assert lines["shop"]["import_cycles"] == [
        {"kind": "deferred", "modules": ["shop", "shop.cart"]},
        {"kind": "type_checking", "modules": ["shop", "shop.cart", "shop.money"]},
    ]
    both_ways = "import a\nif TYPE_CHECKING:\n import c\ndef f():\n import c"
    lines = plan(write_files(tmp_path / "flat", {"a.py": "import b", "b.py": both_ways, "c.py": ""}))
    assert lines["a"]["import_cycles"] == [{"kind": "on_import", "modules": ["a", "b"]}]
    assert [(one["type_checking"], one["deferred"]) for one in lines["b"]["imports"]] == [(False, False), (True, True)]


def test_callers_callees_and_entries_take_any_name_that_is_unique(plan):
    for name in ("shop.cart.total", "shop.total", "total"):
        assert list(plan("shop", "--callers", name)) == ["shop.cart.Cart.save"]
        assert list(plan("shop", "--entry", name)) == ["shop.money._half", "shop.cart.total"]
    assert list(plan("shop", "--callees", "Cart.save")) == ["shop.cart.total"]
    assert "shop.cart.Cart.__init__" in plan("shop", "--entry", "shop.Cart")
    assert text("shop", "--callers=_half").stdout.splitlines()[0] == "shop/cart.py:3: shop.cart.total"
    assert "no definition is named totl" in text("shop", "--callers=totl").stderr


def test_an_ambiguous_name_lists_its_meanings(plan, tmp_path):
    write_files(tmp_path, {"shop/more.py": "def parse(): ..."})
    done = text("shop", "--entry=parse")
    assert done.returncode == 2 and "2 definitions are named parse: shop.money.parse, shop.more.parse" in done.stderr


def test_progress_comes_from_what_verify_printed(plan, tmp_path):
    assert {name for name, one in plan("shop").items() if one["ready"]} >= {"shop.cart.total", "shop.money.even"}
    wrong = "def total(cents): return cents // 2 if cents > 9 else cents\ndef even(n): return False"
    write_files(tmp_path, {"port.py": wrong, "shop/money.py": SHOP["shop/money.py"].replace(", yaml", "")})
    write_files(tmp_path, {"shop/top.py": "from . import total, money\ndef a(): total(1)\ndef b(): money.even(1)"})
    for module, function in (("shop", "total"), ("shop.money", "even")):
        flags = "--port-module=port", "--function", function, "--python", sys.executable, "--cases=200"
        (tmp_path / f"{function}.jsonl").write_text(run("tercet", "verify", module, *flags, "--local", "--json").stdout)
    lines = plan("shop", "--progress=total.jsonl", "--progress=even.jsonl")
    states = [lines[f"shop.{name}"]["state"] for name in ("cart.total", "money.even", "money.odd")]
    assert states == ["checked", "differing", "unported"]
    assert (
        lines["shop.cart.total"]["coverage"].items()
        <= json.loads((tmp_path / "total.jsonl").read_text())["coverage"].items()
    )
    assert lines["shop.top.a"]["ready"] and not lines["shop.top.b"]["ready"]


def test_progress_that_is_not_verifys_is_named(plan, tmp_path):
    write_files(tmp_path, {"a.jsonl": '\n{"name": "x"}', "b.jsonl": '{"function": "gone", "verdict": "differs"}'})
    assert "a.jsonl:2: it has no `function`" in text("shop", "--progress=a.jsonl").stderr
    assert "1 result of verify matches no single definition: gone" in text("shop", "--progress=b.jsonl").stderr


def test_a_broken_file_gives_a_partial_plan_and_a_note(plan, tmp_path):
    write_files(tmp_path, {"shop/bad.py": "from . import total\ndef f(:\n    pass\ndef g(): total(1)\n"})
    lines = plan("shop", expect=1)
    assert lines["shop.bad.g"]["calls"] == ["shop.cart.total"] and lines["shop.bad"]["partial"]
    assert re.search(r"shop/bad.py:2:\d+: .*only the parts that parse", text("shop").stderr)


def test_python_gets_what_the_program_prints(plan, server):
    outcome = {"module": "shop", "function": "total", "verdict": "differs", "coverage": {"reached": 1, "branches": 2}}
    printed = plan("shop", "--target=wasm", "--progress=-", stdin=json.dumps(outcome))
    with tercet.Client(server.address) as client:
        assert client.plan("shop", target="wasm", progress=[outcome]) == list(printed.values())


def test_the_diagrams_have_every_call_and_names_stay_text(plan, tmp_path):
    write_files(tmp_path, {'shop/a"] -> b{.py': "def f(): f()"})
    calls = sum(len(one["calls"]) for one in plan("shop", "--dot=g.dot", "--mermaid=g.mmd").values())
    graph = json.loads(subprocess.check_output([need_tool("dot"), "-Tjson", "g.dot"]))
    drawn = {part["text"] for one in graph["objects"] for part in one["_ldraw_"] if "text" in part}
    assert len(graph["edges"]) == calls and {'shop.a"] -> b{', "Cart.__init__"} <= drawn
    mermaid = (tmp_path / "g.mmd").read_text()
    assert mermaid.count("-->") == calls and '["shop.a#34;#93;#32;#45;#62;#32;b#123;"]' in mermaid


MARKUP = '</script><img src=x onerror="document.title=1"><!-- "DATA"'
STEPS = """
out["modules"] = page.locator("#graph text").all_text_contents()
page.click("#graph g:has-text('shop.cart')")
page.click("#graph g:has-text('checkout')")
out["checkout"] = page.inner_text("#details")
page.click("#details button:has-text('Cart.save')")
out["next"] = page.inner_text("#details h2")
page.fill("#find", "F9999")
page.click("#order button")
out["last"], out["elements"] = page.inner_text("#details"), page.locator("*").count()
"""


def test_the_page_opens_to_functions_and_stays_small_at_ten_thousand(plan, tmp_path):
    many = "".join(f"def f{i}(): f{i // 2}()\n" for i in range(9999)) + f"def f9999(): '{MARKUP}'"
    plan(write_files(tmp_path, {"shop/many.py": many}) / "shop", "--html=plan.html")
    out = browse(tmp_path / "plan.html", STEPS)
    assert out["title"] == "Porting shop"
    assert sorted(out["modules"]) == ["shop.cart", "shop.many", "shop.money"]
    assert "Blocker: eval, line 8" in out["checkout"] and 'Cart("1").save("x")' in out["checkout"]
    assert out["next"].startswith("shop.cart.Cart.save") and MARKUP in out["last"] and out["elements"] < 5000
