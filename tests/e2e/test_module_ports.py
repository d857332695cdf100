"""`tercet verify --port-module`: what counts as a difference, the config file, the guard, and mistakes."""

import os
import subprocess
import sys

import pytest
import tercet
from support.module_ports import COMMAND, STACK, calls, verdicts, verify
from support.needs import need_tool
from support.programs import BUILD, Server, environment, run, tercet_json, write_files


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


def test_state_that_one_function_leaves_is_no_fault_of_the_next(project):
    project("SEEN = []\ndef note(x: int): SEEN.append(x)\ndef count(x: int): return x + len(SEEN)")
    assert verify(expect=0)["count"]["verdict"] == "no_difference"


def test_a_result_that_depends_on_the_process_raises_no_alarm(project):
    project("import os\ndef f(x): return [x, os.getpid()]")
    assert "gives different results" in verify("--jobs=1", "--cases=50", expect=2)["f"]["reason"]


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
    reports = verify(*flags, expect=1)
    assert verdicts(reports)["head"] == "no_difference" and calls(reports["Stack"])[-1] == "x.pop()"
    assert reports["Stack"]["coverage"]["missed_lines"] == {}


def test_a_call_and_its_results_are_quoted_as_python_quotes_them(project):
    project("""def f(s: str): return [s + '"', b"x"]""", "s + ", "")
    printed = run("tercet", *COMMAND, "--function=f", '--args=["a"]').stdout.splitlines()
    assert printed[1:3] == [f"  f({'a'!r})", "    reference: " + repr(['a"', b"x"])]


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
