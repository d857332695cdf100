"""`tercet api`, against what Python itself finds on importing the same code."""

import importlib
import inspect
import json
import sys
from pathlib import Path

import pytest
from support.programs import TESTDATA, run, tercet_json, write_files

PACKAGE = {
    "__init__.py": '''"""A shop."""
import os
from . import core
from ._impl import *
from .core import Cart as Basket
from .io import __all__ as io_names
from .io import *
_EXTRA = ["Basket", "gone"]
__all__ = [*io_names, "total"] + _EXTRA
__all__ += core.__all__
__all__.remove("gone")
from .core import Cart
''',
    "_impl.py": "def total(prices, /, tax=0.2, *more, digits: int = 2, **rest) -> float:\n    'Sums.'\n",
    "io.py": "__all__ = ('load',)\n__all__ += ('_save',)\ndef load(p=1): 'Loads.'\ndef _save(): pass\nother = 1\n",
    "core.py": '''import typing
from typing import overload as over
if typing.TYPE_CHECKING:
    from .io import load
try:
    import json
except ImportError:
    json = None
__all__ = ["Cart"]
LIMIT = 60 * 60  # An hour.
"""Seconds."""
low, high = 0, 1
del low
class Cart(dict, metaclass=type):
    """Holds
\tthings.

      More.
    """
    def __init__(self):
        self.items: list[int] = [
            1,  # One.
        ]
        self._count = 0
    @property
    def size(self) -> int: "How many."
    @size.setter
    def size(self, value): pass
    @over
    def get(self, key: int) -> int: ...
    @over
    def get(self, key: str) -> str: ...
    def get(self, key):
        import decimal
    @staticmethod
    async def fetch(): pass
''',
}


def api(*arguments, **options):
    modules = {module["module"]: module for module in tercet_json("api", "--local", *arguments, **options)}
    for module in modules.values():
        module["by_name"] = {".".join(filter(None, (d.get("scope"), d["name"]))): d for d in module["definitions"]}
    return modules


def public(module):
    return {name for name, definition in module["by_name"].items() if definition["public"]}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "src")
    yield write_files(tmp_path / "src/shop", PACKAGE)
    for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
        del sys.modules[name]


def test_names_and_exports_are_those_of_an_import(shop):
    modules = api(shop.parents[1])
    assert {name: module["public"] for name, module in modules.items()} == {
        "shop": True,
        "shop._impl": False,
        "shop.core": True,
        "shop.io": True,
    }
    for name, module in modules.items():
        live = importlib.import_module(name)
        assert module.get("all") == (list(live.__all__) if hasattr(live, "__all__") else None)
        assert module.get("docstring") == live.__doc__
    assert public(modules["shop"]) == set(importlib.import_module("shop").__all__)
    assert modules["shop"]["by_name"]["Basket"]["target"] == "shop.core.Cart"
    assert modules["shop"]["by_name"]["total"]["target"] == "shop._impl.total"
    assert public(modules["shop.core"]) == {
        f"Cart{name}" for name in ("", ".__init__", ".items", ".size", ".get", ".fetch")
    }


def test_definitions(shop):
    core = api(shop, "--fold-constants")["shop.core"]["by_name"]
    assert core["Cart"]["docstring"] == inspect.getdoc(importlib.import_module("shop").Cart)
    assert core["Cart"]["bases"] == ["dict", "metaclass=type"]
    assert [core["LIMIT"][key] for key in ("kind", "value", "docstring")] == ["constant", "3600", "Seconds."]
    assert core["json"]["kind"] == "import" and "high" in core and "low" not in core
    assert [core["Cart.items"][key] for key in ("annotation", "value", "labels")] == ["list[int]", "[1,]", ["instance"]]
    assert [core["Cart.size"][key] for key in ("kind", "annotation", "labels")] == ["property", "int", ["writable"]]
    assert [overload["returns"] for overload in core["Cart.get"]["overloads"]] == ["int", "str"]
    assert core["Cart.fetch"]["labels"] == ["async", "staticmethod"]


def test_signatures_and_docstrings_of_a_real_package_are_inspects():
    checked = 0
    for name, module in api(Path(json.__file__).parent).items():
        for path, definition in module["by_name"].items():
            live = importlib.import_module(name)
            for part in path.split(".") if definition["kind"] == "function" else []:
                live = getattr(live, part)
            if inspect.isfunction(live):
                ours = [
                    (p["name"], p["kind"], "default_value" in p) for p in definition["signature"].get("parameters", [])
                ]
                theirs = inspect.signature(live).parameters.values()
                assert ours == [(p.name, p.kind.name.lower(), p.default is not p.empty) for p in theirs]
                assert definition.get("docstring", "") == inspect.cleandoc(live.__doc__ or "")
                checked += 1
    assert checked > 20


def test_the_import_graph(shop):
    assert [
        line for line in run("tercet", "api", "--local", "--graph", shop).stdout.splitlines() if "core ->" in line
    ] == [
        "shop.core -> typing (external)",
        "shop.core -> shop.io (type checking)",
        "shop.core -> json (external)",
        "shop.core -> decimal (external) (deferred)",
    ]
    assert [i["module"] for i in api(shop)["shop"]["imports"] if i["internal"]] == [
        "shop.core",
        "shop._impl",
        "shop.io",
    ]


def test_people_see_what_a_private_module_gives_to_a_public_one(shop):
    text = run("tercet", "api", "--local", shop).stdout
    assert "    def total(prices, /, tax=0.2, *more, digits: int = 2, **rest) -> float\n" in text
    assert "module shop._impl" not in text and "_count" not in text
    assert "_count" in run("tercet", "api", "--local", "--private", shop).stdout


def test_a_stub_gives_types_and_the_source_keeps_its_words(shop):
    write_files(
        shop,
        {
            "io.pyi": "def load(p: int = ...) -> str: ...\n",
            "fast.pyi": "from os import sep as sep, name\nclass C: ...\n",
        },
    )
    modules = api(shop)
    load = modules["shop.io"]["by_name"]["load"]
    assert load["docstring"] == "Loads." and load["signature"]["returns"] == "str"
    assert [load["signature"]["parameters"][0][key] for key in ("annotation", "default_value")] == ["int", "1"]
    assert public(modules["shop.fast"]) == {"sep", "C"}


def test_what_cannot_be_told_is_said(tmp_path):
    write_files(
        tmp_path,
        {"a.py": "from b import *\n__all__ = [n for n in dir()]\nx = 1\n", "b.py": "from a import *\ny = = 2\nz = 3\n"},
    )
    modules = api(tmp_path, expect=1)
    assert modules["a"]["all_unknown"] == ["[n for n in dir()]"] and "x" in public(modules["a"])
    assert [error["line"] for error in modules["b"]["errors"]] == [2] and "z" in public(modules["b"])


def test_a_star_from_a_computed_list_brings_what_the_module_defines(tmp_path):
    files = {"p/__init__.py": "from ._a import *", "p/_a.py": "import os\ndef f(): ...\n__all__ = [s for s in dir()]"}
    files["p/b.py"] = "__all__ = []\ndef export(f):\n    __all__.append(f.__name__)\n@export\ndef g(): ..."
    files["p/c.py"] = "if x: __all__ = ['a']\nelse: __all__ = ['b']\ndef a(n): ...\na = wrap(a)"
    modules = api(write_files(tmp_path, files))
    assert public(modules["p"]) == {"f"}
    assert modules["p.b"]["all_unknown"] == ["export()"] and "g" in public(modules["p.b"])
    assert modules["p.c"]["all"] == ["a", "b"] and modules["p.c"]["by_name"]["a"]["decorators"] == ["wrap"]


def test_namespace_packages_keep_their_names(tmp_path):
    a = "from ns.inner import b\nif not t.TYPE_CHECKING:\n  import runs\nelse:\n  import checks"
    write_files(tmp_path, {"src/ns/inner/__init__.py": "", "src/ns/inner/a.py": a, "src/ns/inner/b.py": ""})
    for paths in (["."], ["src"], ["src/ns"], ["src/ns/inner/a.py", "src/ns/inner"]):
        modules = api(*(tmp_path / path for path in paths))
        assert list(modules) == ["ns.inner", "ns.inner.a", "ns.inner.b"]
    imports = [(i["module"], i["internal"], i["type_checking"]) for i in modules["ns.inner.a"]["imports"]]
    assert imports == [("ns.inner.b", True, False), ("runs", False, False), ("checks", False, True)]


def test_overloads_need_no_implementation():
    load = api(TESTDATA / "python/api_overloads_only.py")["api_overloads_only"]["by_name"]["load"]
    assert len(load["overloads"]) == 2 and "signature" not in load
