"""`tercet verify --port-module`: a port that Python imports, and types that only the interpreter knows."""

import hashlib
import json
import os
import subprocess
import sys
import textwrap

import pytest
import tercet
from support.needs import need_tool
from support.programs import BUILD, Server, environment, run, tercet_json, write_files


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes `original.py`, a `port.py` with one change to it, and any other files, into the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(source, old="", new="", **files):
        source = textwrap.dedent(source)
        assert old in source
        named = {name.replace("__", "."): textwrap.dedent(text) for name, text in files.items()}
        write_files(tmp_path, {"original.py": source, "port.py": source.replace(old, new) if old else source, **named})

    return write


COMMAND = ["verify", "original", "--port-module=port", "--local", "--no-failures", "--python", sys.executable]


def verify(*flags, expect):
    cases = [] if any(flag.startswith("--cases") for flag in flags) else ["--cases=600"]
    return {report["function"]: report for report in tercet_json(*COMMAND, *cases, *flags, expect=expect)}


def calls(report):
    assert report["verdict"] == "differs", report
    return report["findings"][0]["calls"]


def verdicts(reports):
    return {name: report["verdict"] for name, report in reports.items()}


@pytest.mark.parametrize(
    ("annotation", "check"),
    [
        ("datetime.date", "type(x) is datetime.date"),
        ("datetime.datetime", "type(x) is datetime.datetime"),
        ("datetime.time", "type(x) is datetime.time"),
        ("datetime.timedelta", "type(x) is datetime.timedelta"),
        ("decimal.Decimal", "x.is_finite()"),
        ("fractions.Fraction", "type(x) is fractions.Fraction"),
        ("complex", "type(x) is complex"),
        ("uuid.UUID", "type(x) is uuid.UUID"),
        ("pathlib.PurePosixPath", "type(x) is pathlib.PurePosixPath"),
        ("range", "type(x) is range"),
        ("typing.Generator[int, None, None]", "iter(x) is x and (x := list(x)) is not None"),
        ("typing.Callable[[int], bool]", "type(x := x(3)) is bool"),
        ("typing.SupportsIndex", "type(x) is int"),
        ("Sortable", "type(x) is int"),
        ("Union[int, typing.IO[str]]", "type(x) is int"),
        ("'Optional[other.Box[str]]'", "x is None or type(x := x.item) is str"),
        ("'Lazy'", "type(x := x.size) is int"),
        ("typing.Annotated[str, Pattern('^[ab]{2}-[0-9]+$')]", "re.fullmatch('[ab][ab]-[0-9]+', x)"),
    ],
)
def test_a_parameter_gets_values_of_its_type(project, annotation, check):
    source = f"""
        import dataclasses, datetime, decimal, fractions, pathlib, re, typing, uuid
        from typing import Optional, Union
        import other
        if typing.TYPE_CHECKING:
            from other import Lazy
        class Sortable(typing.Protocol):
            def __lt__(self, other): ...
        Pattern = dataclasses.make_dataclass("Pattern", ["pattern"], frozen=True)
        def f(x: {annotation}):
            assert {check}
            return repr(x)
    """
    other = """
        import dataclasses, typing
        T = typing.TypeVar("T")
        @dataclasses.dataclass
        class Box(typing.Generic[T]):
            item: T
        class Lazy:
            def __init__(self, text: str, /, *, times: int = 1):
                self.size = len(text) * times
    """
    project(source, other__py=other)
    report = verify("--function=f", "--cases=200", expect=0)["f"]
    assert (report["verdict"], report["both_failed"]) == ("no_difference", 0)
    assert report["matched"] > 0.75 * report["cases"]


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("def f(x):\n    return x * 2", {"original__pyi": "def f(x: bytes) -> bytes: ..."}),
        ("def f(x):\n    return x * 2", {"port__pyi": "def f(x: bytes) -> bytes: ..."}),
        ("def f(x):\n    '''\n    >>> f(b'ab')\n    '''\n    return x * 2", {}),
        ("def f(x):\n    return x.decode('latin-1') * 2", {}),
    ],
    ids=["the reference's stub", "the port's stub", "a doctest", "probing"],
)
def test_a_parameter_with_no_annotation_gets_a_type(project, source, files):
    project(source, "* 2", "* 3", **files)
    assert calls(verify(expect=1)["f"])[0].startswith("f(b'")


def test_what_cannot_be_generated_keeps_its_default(project):
    project("import re\ndef f(s: str, m: re.Pattern = re.compile('a'), n: int = 1): return m.sub('b', s) * (n % 3)")
    assert verdicts(verify(expect=0)) == {"f": "no_difference"}


def test_a_coroutine_is_awaited_and_an_endless_generator_is_cut(project):
    source = """
        import asyncio, itertools
        async def f(x: int):
            await asyncio.sleep(0)
            return x + 1
        def g(x: int):
            yield from (each + 1 for each in itertools.count(x))
    """
    project(source, "+ 1", "+ 2")
    reports = verify("--cases=50", expect=1)
    assert reports["f"]["findings"][0]["reference"] == {"result": 1}
    assert reports["g"]["findings"][0]["reference"] == {"result": list(range(1, 201))}


def test_classes_with_the_same_fields_are_told_apart(project):
    source = """
        from dataclasses import dataclass
        @dataclass
        class Add:
            n: int
        @dataclass
        class Sub:
            n: int
        def apply(op: "Add | Sub"):
            return op.n if isinstance(op, Add) else -op.n
    """
    project(source, "-op.n", "op.n")
    report = verify("--function=apply", expect=1)["apply"]
    assert calls(report) == ["apply(Sub(n=1))"] and report["findings"][0]["args"] == [{"$class": "Sub", "n": 1}]


def test_one_type_variable_has_one_type_in_a_case(project):
    project("from typing import AnyStr\ndef f(a: AnyStr, b: AnyStr): return len(a + b)")
    report = verify(expect=0)["f"]
    assert report["both_failed"] == 0 and report["matched"] > 200


STACK = """
    class Stack:
        def __init__(self):
            self._items = []
        def push(self, item: int):
            self._items.append(item)
        def pop(self):
            return self._items.pop()
        @property
        def empty(self):
            return not self._items
        def __len__(self):
            return len(self._items)
"""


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


BAG = """
    class Item:
        def __init__(self, low, high):
            self.low, self.high = low, high
        def __hash__(self):
            return hash(self.low)
        def __eq__(self, other):
            return self.low == other.low
    class Bag:
        def __init__(self, items=None, key=None):
            self._items = sorted(items or [], key=lambda each: key(each.low) if key else each.low)
        def __getitem__(self, index):
            if isinstance(index, slice):
                return [each.high for each in self._items[index]]
            return self._items[index].low
"""


@pytest.mark.parametrize(
    ("old", "new", "function", "shown"),
    [
        ("each.high for", "each.low for", "Bag.__getitem__", "__getitem__(slice("),
        ("key(each.low) if key else ", "", "Bag.__getitem__", "lambda"),
        ("hash(self.low)", "hash(self.high)", "Item.__hash__", ") == hash(Item("),
    ],
)
def test_trial_calls_find_the_types_of_a_class_with_no_annotations(project, old, new, function, shown):
    project(BAG, old, new)
    assert shown in calls(verify("--cases=2000", f"--function={function}", expect=1)[function])[-1]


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


def test_a_default_that_cannot_be_spelled_is_used_too(project):
    project("ABSENT = object()\ndef f(x: int, y: int = ABSENT): return -x if y is ABSENT else y", "-x", "x")
    assert calls(verify(expect=1)["f"]) == ["f(1)"]


def test_keyword_arguments_take_the_names_that_examples_use(project):
    source = "def f(**sizes):\n    '''>>> f(width=2)'''\n    return sizes.get('width', 0)"
    project(source, "sizes.get('width', 0)", "0")
    assert calls(verify(expect=1)["f"]) == ["f(width=1)"]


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


def test_state_that_one_function_leaves_is_no_fault_of_the_next(project):
    project("SEEN = []\ndef note(x: int): SEEN.append(x)\ndef count(x: int): return x + len(SEEN)")
    assert verify(expect=0)["count"]["verdict"] == "no_difference"


def test_an_object_that_is_made_by_chance_raises_no_alarm(project):
    project("import os\nclass Id:\n def __init__(self): self.key = os.urandom(8)\n def has(self, n: int): return n > 0")
    assert "gives different results" in verify("--function=Id.has", "--cases=50", expect=2)["Id.has"]["reason"]


def test_a_result_that_depends_on_the_process_raises_no_alarm(project):
    project("import os\ndef f(x): return [x, os.getpid()]")
    assert "gives different results" in verify("--jobs=1", "--cases=50", expect=2)["f"]["reason"]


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


def test_a_date_is_among_the_types_that_are_tried(project):
    project("def f(x): return x.year * 12 + x.month", "12", "13")
    assert calls(verify(expect=1)["f"])[0].startswith("f(datetime(")


def test_times_have_zones(project):
    project("import datetime\ndef f(t: datetime.datetime): return t.isoformat()", "t.iso", "t.replace(tzinfo=None).iso")
    assert "tzinfo=timezone" in calls(verify(expect=1)["f"])[0]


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


def test_a_copy_of_a_package_raises_no_alarm(project, tmp_path):
    files = {
        "kinds.py": "import enum\nclass Kind(enum.Enum): A = 1; B = 2",
        "__init__.py": """from . import kinds
class Named:
    def __init__(self, n: int): self.n = n
    def __repr__(self): return f"{__name__}.Named({self.n}, {f})"
def f(kind: kinds.Kind): return kind is kinds.Kind.A""",
    }
    write_files(tmp_path, {f"{side}/{name}": text for side in ("original", "port") for name, text in files.items()})
    assert set(verdicts(verify(expect=0)).values()) == {"no_difference"}


def test_private_fields_may_differ(project):
    project(STACK, "_items", "_stored")
    assert verify(expect=0)["Stack"]["verdict"] == "no_difference"


def test_what_the_port_lacks_is_reported(project):
    port = "def f(text, pad=2): return text.center(pad % 8)"
    project(
        "def f(s: str, pad: int = 1, fill: str = ' '): return s.center(pad % 9, fill)\ndef g(x: int): return x",
        port__py=port,
    )
    reports = verify(expect=1)
    assert reports["g"]["reason"] == "the port has no `g`"
    assert reports["f"]["notes"][:2] == [
        "the port's name for `s` is `text`",
        "the port has no parameter `fill`, so it keeps its default",
    ]


def test_the_python_client_takes_a_module(project, monkeypatch):
    monkeypatch.setenv("TERCET_BIN_DIR", str(BUILD / "bin"))
    project("def f(x: int): return x + 1", "1", "2")
    with Server("--model=none", "--device=cpu") as server, tercet.Client(server.address) as client:
        assert calls(client.verify_port("original", port_module="port", cases=50)[0]) == ["f(0)"]


def test_the_ports_defaults_are_compared(project):
    project("def f(x: int, up: bool = False): return x + up", "False", "True")
    assert calls(verify(expect=1)["f"]) == ["f(0)"]


def test_the_config_renames_pins_normalises_and_accepts(project):
    config = """
        [functions.f]
        port_name = "renamed"
        normalize = "helpers.lower"
        known = "s == ''"
        args.mode.value = "fast"
        args.extra.default = true
    """
    port = "def renamed(s, mode, extra=0): return (s.encode().hex() + 'fast0').upper() if s else None"
    files = {"original__tercet__toml": config, "helpers__py": "lower = lambda x: x and x.lower()", "port__py": port}
    project("def f(s: str, mode: str, extra: int = 0): return s.encode().hex() + mode + str(extra)", **files)
    report = verify(expect=0)["f"]
    assert report["verdict"] == "no_difference" and report["not_compared"] > 0


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("raise type('PanicException', (BaseException,), {})('overflow')", "panic"),
        ("os.abort()", "crash"),
        ("ctypes.string_at(0)", "crash"),
    ],
)
def test_a_panic_or_a_crash_is_no_exception(project, fault, kind):
    project(
        "import ctypes, os\ndef f(x: int):\n    if x == 7: raise ValueError\n    return x", "raise ValueError", fault
    )
    (finding,) = verify("--cases=200", expect=1)["f"]["findings"]
    assert (finding["kind"], finding["args"]) == (kind, [7])


def test_exception_classes_are_compared_on_request(project):
    project("def f(x: int):\n    if x == 7: raise ValueError('a')\n    return x", "ValueError", "KeyError")
    assert verdicts(verify(expect=0)) == {"f": "no_difference"}
    assert verify("--compare-errors", expect=1)["f"]["findings"][0]["kind"] == "error_class"


def test_a_port_that_leaves_its_argument_alone_differs(project):
    project("def f(xs: list[int]):\n    xs.sort()\n    return len(xs)", "xs.sort()", "pass")
    assert verify(expect=1)["f"]["findings"][0]["kind"] == "mutation"


NESTED = """
    import keys
    def f(text: str):
        name, _, value = text.partition(keys.separator())
        if name in keys.known():
            if value.startswith("["):
                if value.endswith("];"):
                    return 3
                return 2
            return 1
        if len(text) < 0:
            return "<never>"
        return 0
"""
KEYS = "def separator(): return ':='\ndef known(): return {'colour', 'weight'}"


def test_coverage_leads_to_deep_code_and_is_the_same_at_any_jobs(project):
    project(NESTED, "return 3", "return 4", keys__py=KEYS)
    one, three = (verify("--cases=20000", f"--jobs={jobs}", "--coverage-page=c.html", expect=1)["f"] for jobs in (1, 3))
    del one["execution"], three["execution"]
    assert one == three and one["findings"][0]["reference"] == {"result": 3}
    assert one["coverage"] == {"reached": 7, "branches": 8, "missed_lines": {"original.py": [12]}}
    with open("c.html") as page:
        assert '<li class="missed">        return &quot;&lt;never&gt;&quot;' in page.read()


def test_a_value_that_the_code_computes_and_compares_is_put_into_the_input(project):
    source = """
        import hashlib
        def f(text: str):
            body, _, given = text.partition("*")
            wanted = hashlib.sha256(body.encode()).hexdigest()[:12]
            if given == wanted:
                return 1
            return 0
    """
    project(source, "return 1", "return 2")
    body, _, given = verify("--cases=30000", expect=1)["f"]["findings"][0]["args"][0].partition("*")
    assert len(given) == 12 and hashlib.sha256(body.encode()).hexdigest().startswith(given)


def test_a_thin_wrapper_is_guided_by_what_it_calls_and_reports_its_coverage(project):
    project("import tomllib\ndef f(text: str): return str(tomllib.loads(text))", "(text))", "(text)).replace('[]', '')")
    report = verify("--cases=10000", expect=1)["f"]
    assert "[]" in report["findings"][0]["reference"]["result"] and report["coverage"]["reached"] > 50
    assert any(path.endswith("tomllib/_parser.py") for path in report["coverage"]["missed_lines"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [("len(s.encode())", "text beyond ASCII"), ("len(s) + (s[:1] > '~') + (s[:1] == 'a')", "")],
)
def test_a_cause_is_given_only_if_a_changed_input_agrees(project, change, cause):
    project("def f(s: str): return len(s)", "len(s)", change)
    (report,) = tercet_json(*COMMAND, "--function=f", '--args=["\\u00e9"]', expect=1)
    assert report["findings"][0].get("cause", "").partition(":")[0] == cause


@pytest.mark.parametrize("version", ["3.12", "3.13", "3.14", "3.15"])
def test_each_python_can_be_the_reference(project, version):
    source = STACK + "    def head[T](items: list[T], stack: Stack): return items[len(stack) :]\n"
    project(source, "_items.pop()", "_items.pop(0)")
    flags = ["--python", need_tool(f"python{version}"), "--cases=300"]
    reports = {each["function"]: each for each in tercet_json(*COMMAND[:-2], *flags, expect=1)}
    assert verdicts(reports)["head"] == "no_difference" and calls(reports["Stack"])[-1] == "x.pop()"
    assert reports["Stack"]["coverage"]["missed_lines"] == {}


def test_a_saved_corpus_is_where_the_next_run_starts(project):
    project(NESTED, keys__py=KEYS)
    verify("--cases=20000", "--corpus=kept.jsonl", expect=0)
    assert verify("--cases=100", "--seed=9", "--corpus=kept.jsonl", expect=0)["f"]["coverage"]["reached"] == 7


CHECKED = """
    import zlib
    def f(token):
        body, check = token[:-8], token[-8:]
        return zlib.crc32(body.encode()).to_bytes(4, "big").hex() == check and len(body) > 2
"""
VALID = "abc352441c2"  # The CRC-32 of "abc" is 0x352441C2.


@pytest.mark.parametrize("flag", ["--examples=calls.jsonl", f"--from-tests={sys.executable} check.py"])
def test_one_answer_is_no_pass_and_real_calls_give_valid_inputs(project, flag):
    examples = json.dumps({"function": "f", "args": [VALID]})
    project(CHECKED, "> 2", "> 3", calls__jsonl=examples, check__py=f"import original\nassert original.f({VALID!r})")
    report = verify(expect=2)["f"]
    assert report["verdict"] == "inconclusive" and "only ever returned False" in report["reason"]
    assert calls(verify(flag, expect=1)["f"]) == [f"f({VALID!r})"]


def test_gates_fail_the_run(project):
    project("def f(x: int):\n    if x != x:\n        return 0\n    return x\ndef constant(x: int): return 1")
    assert verdicts(verify("--min-coverage=50", expect=0)) == {"f": "no_difference", "constant": "inconclusive"}
    verify("--strict", expect=1)
    assert "--min-coverage" in verify("--min-coverage=51", expect=1)["f"]["reason"]


def test_a_run_that_is_limited_by_time_saves_its_cases(project, tmp_path):
    project("def f(x: int): return 1 if x == 7 else 2")
    tercet_json(*[each for each in COMMAND if each != "--no-failures"], "--seconds=0.01")
    assert '{"function":"f","args":[' in (tmp_path / ".tercet/original.corpus.jsonl").read_text()


def test_seconds_lifts_the_default_number_of_cases(project):
    project("def f(x: int): return x")
    (report,) = tercet_json(*COMMAND, "--seconds=0.01")
    assert 0 < report["cases"] < 2000


def test_emitted_tests_fail_until_the_port_is_mended(project):
    source = "def f(s: str): return s.count('\"')"
    project(source, "count", "find")
    verify("--emit-tests=test_found.py", expect=1)
    env = environment({"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"})
    codes = []
    for _ in range(2):
        codes.append(subprocess.run([sys.executable, "-B", "-m", "pytest", "test_found.py"], env=env).returncode)
        project(source)
    assert codes == [1, 0]


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        ("open('victim', 'w')", "change the file 'victim'"),
        ("os.remove('victim')", "change the file 'victim'"),
        ("subprocess.run(['rm', 'victim'])", "start a process"),
        ("socket.socket().bind(('127.0.0.1', 0))", "use the network"),
    ],
)
def test_the_guard_stops_harm_even_if_it_is_caught(project, tmp_path, harm, reason):
    source = f"import os, socket, subprocess\ndef f(x):\n    try: {harm}\n    except BaseException: pass\n    return x"
    project(source, victim="intact")
    assert f"stopped when it tried to {reason}" in verify("--cases=20", expect=2)["f"]["notes"][0]
    assert (tmp_path / "victim").read_text() == "intact"


def test_the_guard_allows_temporary_files_and_can_be_turned_off(project, tmp_path):
    source = """
        import pathlib, tempfile
        def f(n: int):
            with tempfile.TemporaryDirectory() as folder:
                return pathlib.Path(folder, "a").write_text(str(n))
        def g(n: int):
            return pathlib.Path("log").write_text(str(n))
    """
    project(source)
    assert verdicts(verify("--cases=30", expect=0)) == {"f": "no_difference", "g": "inconclusive"}
    assert verdicts(verify("--cases=30", "--guard=off", expect=0)) == {"f": "no_difference", "g": "no_difference"}


@pytest.mark.parametrize(
    ("flags", "config", "message"),
    [
        (["--function=Stack.top"], "", "has no function, class or method `Stack.top`"),
        ([], '[functions."Stack.push".args.iten]\nmin = 0', "`iten`: it has no such parameter"),
        ([], 'normalize = "absent.f"', "normalize"),
        ([], '[functions."Stack.push"]\nknown = "item ="', "known"),
        (["--from-tests=exit 3"], "", "made no call into"),
        (["--port-python=/absent/python"], "", "(--port-python)"),
    ],
)
def test_a_mistake_is_named(project, flags, config, message):
    project(STACK, original__tercet__toml=config)
    done = run("tercet", *COMMAND, *flags)
    assert done.returncode == 2 and message in done.stderr, done.stderr
