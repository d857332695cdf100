"""`tercet verify --port-module`: objects, their methods, and sequences of calls."""

import os
import subprocess
import sys

import pytest
from support.module_ports import STACK, calls, verify


def test_a_sequence_of_calls_shrinks_to_lines_that_can_be_pasted(project):
    project(STACK, "_items.pop()", "_items.pop(0)")
    lines = calls(verify("--function=Stack", expect=1)["Stack"])
    assert lines[0] == "x = Stack()" and lines[-1] == "x.pop()" and len(lines) == 4
    script = "\n".join([*lines[:-1], f"print({lines[-1]})"])
    printed = {
        subprocess.check_output([sys.executable, "-c", f"from {m} import *\n{script}"]) for m in ("original", "port")
    }
    assert printed == {b"0\n", b"1\n"}


def test_a_method_is_called_on_an_object_that_earlier_calls_have_filled(project):
    project(STACK, "_items.pop()", "_items.pop(0)")
    lines = calls(verify("--function=Stack.pop", expect=1)["Stack.pop"])
    assert lines[0] == "o = Stack()" and sorted(lines[1:]) == ["o.pop()", "o.push(0)", "o.push(1)"]


def test_an_object_that_one_call_returns_is_used_by_later_ones(project):
    source = """
        class Path:
            def __init__(self):
                self._steps = []
            def go(self, n: int):
                self._steps.append(n)
            def fork(self):
                other = Path()
                other._steps = self._steps[:]
                return other
            def __len__(self):
                return len(self._steps)
            def __iter__(self):
                return iter(self._steps)
    """
    project(source, "[:]", "")
    reports = verify(expect=1)
    assert reports["Path.fork"]["verdict"] == "no_difference"
    assert calls(reports["Path"]) in (["x = Path()", "x1 = x.fork()", f"{each}.go(0)"] for each in ("x", "x1"))


def test_a_class_with_no_constructor_is_made_by_its_factory(project):
    source = """
        class Label:
            @classmethod
            def parse(cls, text: str) -> "Label":
                made = cls()
                made._text = text
                return made
            def size(self):
                return len(self._text)
    """
    project(source, "len(self._text)", "len(self._text.strip('a'))")
    assert calls(verify("--function=Label.size", expect=1)["Label.size"]) == ["Label.parse('a').size()"]


def test_the_tests_own_sequences_are_replayed(project):
    source = """
        import zlib
        class Safe:
            def __init__(self):
                self._sum = 0
            def turn(self, n: int):
                self._sum = zlib.crc32(str(n).encode(), self._sum)
            def opens(self):
                return self._sum == 0xCBF43926
    """
    # That is the CRC-32 of "123456789".
    check = "import original\ns = original.Safe()\nfor n in (123, 456, 789): s.turn(n)\nassert s.opens()"
    project(source, "0xCBF43926", "1", check__py=check)
    lines = calls(verify("--function=Safe", f"--from-tests={sys.executable} check.py", expect=1)["Safe"])
    assert lines == ["x = Safe()", "x.turn(123)", "x.turn(456)", "x.turn(789)", "x.opens()"]


def test_a_setter_is_driven(project):
    source = """
        class Dial:
            _level = 0
            @property
            def level(self):
                return self._level
            @level.setter
            def level(self, value: int):
                self._level = min(value, 10)
    """
    project(source, "10", "11")
    assert calls(verify("--function=Dial.level=", expect=1)["Dial.level="]) == ["Dial().level = 11"]


@pytest.mark.parametrize("function", ["Store", "Store.get"])
def test_a_skipped_method_is_never_called(project, function):
    source = """
        import os
        class Store:
            def __init__(self, n): self.n = n
            def get(self): return self.n
            def wipe(self): os.write(LOG, b"called")
        LOG = os.open("log", os.O_WRONLY | os.O_APPEND)
    """
    project(source, original__tercet__toml='functions."Store.wipe".skip = true', log="")
    verify(f"--function={function}", "--cases=50", expect=0)
    assert os.path.getsize("log") == 0


def test_a_method_that_always_leaves_its_object_alike_can_pass(project):
    project(STACK + "        def clear(self): self._items.clear()\n")
    verify("--function=Stack.clear", "--strict", expect=0)


def test_a_subclass_of_dict_is_made_from_its_items(project):
    project("class Counts(dict):\n    def total(self): return sum(self.values())", "sum(", "max(")
    assert calls(verify("--function=Counts.total", expect=1)["Counts.total"])[0].startswith("Counts(")


def test_an_object_that_is_made_by_chance_raises_no_alarm(project):
    project("import os\nclass Id:\n def __init__(self): self.key = os.urandom(8)\n def has(self, n: int): return n > 0")
    assert "gives different results" in verify("--function=Id.has", "--cases=50", expect=2)["Id.has"]["reason"]


@pytest.mark.parametrize("name", ["Trie", "Words"])
def test_a_generic_class_gets_keys_that_it_can_use(project, name):
    source = """
        from typing import Generic, TypeVar
        K = TypeVar("K")
        class Trie(Generic[K]):
            def __init__(self): self._paths = set()
            def add(self, key: K): self._paths.add(tuple(key))
            def has(self, keys: list[K]): return all(tuple(key) in self._paths for key in keys)
        class Words(Trie[bytes]): ...
    """
    project(source, "all(", "any(")
    report = verify(f"--function={name}.has", expect=1)[f"{name}.has"]
    assert report["both_failed"] == 0
    assert any(("(b'" if name == "Words" else "('") in line for each in report["findings"] for line in each["calls"])


def test_objects_are_made_by_the_functions_that_return_them(project):
    source = """
        class Span:
            def __init__(self, *spans):
                self._ends = [end for each in spans for end in each._ends]
            def width(self):
                return max(self._ends) - min(self._ends)
        def between(low, high):
            made = Span()
            made._ends = [low, high]
            return made
    """
    project(source, "max(self._ends) -", "max(self._ends[:2]) -")
    (line,) = calls(verify("--function=Span.width", expect=1)["Span.width"])
    assert line.startswith("Span(between(") and line.count("between") == 2


def test_what_a_call_does_to_an_object_is_compared(project):
    source = """
        class Total:
            def __init__(self):
                self.sum = 0
            def add(self, n):
                self.sum += n
    """
    project(source, "+=", "-=")
    assert verify(expect=1)["Total.add"]["findings"][0]["kind"] == "mutation"
    project(source)
    verify("--strict", expect=0)


def test_private_fields_may_differ(project):
    project(STACK, "_items", "_stored")
    assert verify(expect=0)["Stack"]["verdict"] == "no_difference"
