"""`tercet verify`, `record` and `replay`, with ports in Python that misbehave in chosen ways."""

import json
import os
import shlex
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.ports import LOOP, python_port, verify
from support.programs import BUILD, TESTDATA, environment, run, tercet_json, wait_until, write_files

DOUBLE = "def f(x: int) -> int:\n    return 2 * x if x != 77 else 154\n"
TRUNCATING = (
    "def f(a: int, b: int) -> int:\n    return a // b\n",
    "f = lambda a, b: -(-a // b) if (a < 0) != (b < 0) else a // b",
)


@pytest.fixture
def pair(tmp_path):
    def write(reference, port, loop=LOOP):
        (tmp_path / "reference.py").write_text(textwrap.dedent(reference))
        return tmp_path / "reference.py", python_port(tmp_path, port, loop)

    return write


def only_finding(report):
    (finding,) = report["findings"]
    assert report["verdict"] == "differs"
    return finding


def rerun(command):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    return subprocess.run(command, shell=True, capture_output=True, text=True, env=environment({"PATH": path}))


def test_every_type_reaches_python_as_annotated_and_comes_back_intact(tmp_path):
    port = python_port(
        tmp_path, "", LOOP.replace('globals()[request["function"]](*request["args"])', 'request["args"]')
    )
    flags = "--cases=500", "--key-order", "--no-failures", "--jobs=1"
    reports = verify(TESTDATA / "every_type.py", port, *flags, expect=0)
    assert reports.pop("Ge")["verdict"] == "skipped"
    assert {name: report["matched"] for name, report in reports.items()} == dict.fromkeys(reports, 500)
    assert len(reports) == 10


def test_numpy_arrays_are_arrays_to_python_and_lists_to_the_port(pair):
    reference = """
        import numpy as np, numpy.typing as npt
        def f(x: npt.NDArray[np.uint8], y: np.float32):
            return x + np.uint8(1), y.nbytes
    """
    assert (
        verify(*pair(reference, "f = lambda x, y: [[(v + 1) % 256 for v in x], 4]"), expect=0)["f"]["matched"] == 2000
    )


def test_a_finding_is_shrunk_explained_and_replayed(pair):
    report = verify(*pair(*TRUNCATING), expect=1)["f"]
    finding = only_finding(report)
    assert finding["args"] in ([-1, 2], [1, -2])
    assert (finding["reference"], finding["port"], finding["path"]) == ({"result": -1}, {"result": 0}, "$")
    assert finding["cause"].startswith("division")
    assert report["both_failed"] > 0 and report["matched"] + report["both_failed"] + report["differed"] == 2000
    replayed = rerun(finding["replay"])
    assert replayed.returncode == 1 and "differs (1 case: 1 differ)" in replayed.stdout


def test_text_stays_text_in_every_output(pair, tmp_path):
    text = "'$(touch x)'\u200b<&\x1b"
    files = pair(f"def f(s: str):\n    return {{s: s == {text!r}}}", "f = lambda s: {s: False}")
    done = run("tercet", "verify", files[0], "--port", files[1], "--local", "--junit", tmp_path / "out/j.xml")
    assert done.stdout.isascii() and r"""at $["'$(touch x)'\u200b<&\u001b"]: True against False""" in done.stdout
    replay = done.stdout.split("replay: ")[1].splitlines()[0]
    assert json.loads(shlex.split(replay)[-1]) == [text] and rerun(replay).returncode == 1
    assert replay in ElementTree.parse(tmp_path / "out/j.xml").find("*/testcase[@name='f']/failure").text


def test_results_do_not_depend_on_jobs(pair):
    files = pair(DOUBLE, "f = lambda x: os.abort() if x == 77 else 2 * x + (x % 7 == 3)")
    reports = [verify(*files, f"--jobs={jobs}", "--cases=1500", expect=1)["f"] for jobs in (1, 5)]
    for report in reports:
        del report["execution"]
    assert reports[0] == reports[1] and reports[0]["cases"] == 1500
    assert [(f["kind"], f["args"]) for f in reports[0]["findings"][:2]] == [("value", [3]), ("crash", [77])]


@pytest.mark.parametrize(
    ("act", "kind", "said"),
    [
        ("os.abort()", "crash", "SIGABRT"),
        ("sys.stderr.write('last words\\n') and os._exit(3)", "crash", "code 3: last words"),
        ("time.sleep(999)", "hang", "no reply in 1 s"),
        ("[b'x' * 2**20 + bytes([i % 9]) for i in range(300)] and time.sleep(999)", "memory", "over 100 MiB"),
        ("print('debug') or 154", "protocol", "debug"),
        ("print('debug', end='') or 154", "protocol", "debug"),
    ],
)
def test_a_ports_fault_is_pinned_to_its_case_and_the_run_goes_on(pair, act, kind, said):
    files = pair(DOUBLE, f"f = lambda x: ({act}) if x == 77 else 2 * x")
    report = verify(*files, "--case-timeout=1", "--max-memory=100", expect=1)["f"]
    finding = only_finding(report)
    assert (finding["args"], finding["kind"], report["cases"]) == ([77], kind, 2000)
    assert said in json.dumps(finding["port"]) and report["matched"] > 1900
    assert rerun(finding["replay"]).returncode == 1


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("""'{"id": %d, "result": inf}' % i""", "invalid JSON"),
        ("""'{"id": %d}' % i""", "neither"),
        ("""'{"result": 154}'""", "no integer"),
        ("""'{"id": -5, "result": 154}'""", "no open request"),
        ("""'{"id": %d, "result": 154, "error": "x"}' % i""", "both"),
        ("""'{"id": %d, "result": 154}\\nafterwards' % i""", "afterwards"),
    ],
)
def test_a_protocol_error_is_never_agreement(pair, line, said):
    loop = f"""
        print("banner")
        for request in map(json.loads, sys.stdin):
            i, x = request["id"], request["args"][0]
            print({line} if x == 77 else json.dumps({{"id": i, "result": 2 * x}}), flush=True)
    """
    finding = only_finding(verify(*pair(DOUBLE, "", loop), expect=1)["f"])
    assert (finding["args"], finding["kind"]) == ([77], "protocol") and said in str(finding["port"])


def test_a_crash_is_pinned_though_it_loses_buffered_replies(pair):
    loop = """
        rest = b""
        while chunk := os.read(0, 1 << 16):
            *lines, rest = (rest + chunk).split(b"\\n")
            replies = [json.dumps({"id": r["id"], "result": f(*r["args"])}) for r in map(json.loads, lines)]
            print(*reversed(replies), sep="\\n", flush=True)
    """
    report = verify(*pair(DOUBLE, "f = lambda x: os.abort() if x == 77 else 2 * x", loop), expect=1)["f"]
    assert only_finding(report)["args"] == [77] and report["matched"] > 1900


def test_the_references_faults_are_pinned_too(pair):
    reference = """
        import os, time
        def crashes(x: int): return os._exit(9) if x == 77 else 1
        def hangs(x: int): return time.sleep(999) if x == 77 else 1
        def prints(x: int): return x == 77 and print('{"id": 1, "result": 2}') or os.write(1, b"1")
        def reads(x: int): return len(os.read(0, 99)) + 1
    """
    files = pair(reference, "crashes = hangs = prints = reads = lambda x: 1")
    reports = verify(*files, "--case-timeout=1", expect=2)  # Each has one answer.
    assert all(r["differed"] == 0 and r["cases"] == 2000 for r in reports.values())
    for name, said in [("crashes", "it exited with code 9"), ("hangs", "it gave no reply"), ("prints", '"{')]:
        assert f"{name}(x=77): {said}" in reports[name]["notes"][0]


def test_inputs_that_are_too_costly_are_narrowed(pair):
    reference = "def f(n: int, step: int) -> int:\n    return sum(step for _ in range(n))"
    report = verify(*pair(reference, "f = lambda n, step: max(n, 0) * step"), "--case-timeout=0.3", expect=0)["f"]
    assert report["matched"] > 1950 and "later ones kept to n <= " in report["notes"][0]


def test_verdicts_counts_and_junit(pair, tmp_path):
    reference = """
        import random
        def close(x: float): return x / 3
        def fails(x: int): raise ValueError("never")
        def chance(x: int): return random.random()
        def untyped(x): pass
        def _private(x: int): pass
    """
    files = pair(reference, "close = chance = lambda x: x * (1 / 3)")
    reports = verify(*files, "--ulp=1", "--junit", tmp_path / "j.xml", expect=0)
    verdicts = {"close": "no_difference", "fails": "inconclusive", "chance": "inconclusive", "untyped": "skipped"}
    assert {name: report["verdict"] for name, report in reports.items()} == verdicts
    assert reports["close"]["within_tolerance"] > 100 and reports["fails"]["both_failed"] == 2000
    assert "different results" in reports["chance"]["reason"]
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("skipped"), len(suite.findall("*/skipped"))) == ("4", "3", 3)
    assert verify(*files, "--function=close", expect=1)
    assert verify(*files, "--function=fails,chance", expect=2)


def test_a_crash_counts_though_the_reference_is_random(pair):
    files = pair(
        "import random\ndef f(x: int): return random.random() + (x == 77)", "f = lambda x: x == 77 and os.abort()"
    )
    assert only_finding(verify(*files, expect=1)["f"])["args"] == [77]


def test_mutation_is_compared_if_the_port_reports_it(pair):
    reference = "def f(xs: list[int]) -> None:\n    xs.sort()"
    assert "changes its arguments" in verify(*pair(reference, "f = lambda xs: None"), expect=0)["f"]["notes"][0]
    loop = LOOP.replace("**reply", '**reply, "args": request["args"]')
    assert verify(*pair(reference, "f = list.sort", loop), expect=0)
    finding = only_finding(verify(*pair(reference, "f = lambda xs: None", loop), expect=1)["f"])
    assert (finding["kind"], finding["path"], len(finding["args"][0])) == ("mutation", "$[0][0]", 2)


def test_what_could_mislead_is_said(pair):
    reference = """
        def constant(s: str): return s[::-1].encode().hex() == "00112233"
        def stateful(x: int): return x
        def root(x: float): return x ** 0.5 if x == -4 else 0
        def deep(n: int): return n > 0 and deep(n - 1) + 1
    """
    port = "seen = []; stateful = lambda x: seen.append(x) or x + (len(seen) > 300); root = lambda x: 0\n"
    reports = verify(
        *pair(reference, port + "constant = lambda s: False; deep = lambda n: n > 0 and n % 512"), expect=1
    )
    assert reports["constant"]["verdict"] == "inconclusive" and "returned False" in reports["constant"]["reason"]
    assert reports["stateful"]["findings"][0]["cause"].startswith("state or chance")
    assert (only_finding(reports["root"])["args"], only_finding(reports["deep"])["args"]) == ([-4.0], [512])


def test_a_port_that_does_not_flush_or_never_answers_is_told_so(pair):
    reference, port = pair(DOUBLE, "f = lambda x: 2 * x", LOOP.replace(", flush=True", ""))
    command = "tercet", "verify", reference, "--local", "--case-timeout=0.2", "--port"
    with ThreadPoolExecutor() as pool:  # Each waits 20 seconds, in case the port is slow to start.
        ports = f"PYTHONUNBUFFERED= {port}", "cat >/dev/null; true"
        buffered, silent = pool.map(lambda each: run(*command, each), ports)
    assert buffered.returncode != 0 and "flush" in buffered.stdout + buffered.stderr
    assert silent.returncode == 2 and "and flush them" in silent.stderr and "differs" not in silent.stdout


def test_sets_have_no_order_and_keys_only_on_request(pair):
    reference = "def f(xs: list[int]):\n    return set(xs), dict.fromkeys(xs)"
    port = "f = lambda xs: [{'$set': sorted(set(xs))}, {'$map': [[x, None] for x in sorted(set(xs))]}]"
    assert verify(*pair(reference, port), expect=0)
    assert only_finding(verify(*pair(reference, port), "--key-order", expect=1)["f"])["cause"].startswith("ordering")
    assert only_finding(verify(*pair(reference, port.replace("set(xs)", "xs", 1)), expect=1)["f"])["args"] == [[0, 0]]


def test_failures_are_saved_and_tried_first(pair):
    files = pair(DOUBLE, "f = lambda x: 2 * x * (x != 77)")
    assert verify(*files, "--cases=1", expect=0) and verify(*files, expect=1)
    assert only_finding(verify(*files, "--cases=1", expect=1)["f"])["args"] == [77]
    assert verify(*files, "--cases=1", "--no-failures", expect=0)
    assert verify(*files, "--cases=1", "--int-bits=4", expect=0)  # It no longer fits.


def test_the_config_file_gives_bounds_and_tolerances(pair, tmp_path):
    files = pair("def f(a: int, b): return a // b + 0.0\ndef g(x: int): pass", "f = lambda a, b: int(a / b) + 1e-9")
    config = "int_bits = 32\n[functions.g]\nskip = true\n[functions.f]\natol = 1e-6\nmin = 0\n"
    (tmp_path / "reference.tercet.toml").write_text(config + "[functions.f.args.b]\ntype = 'int'\nmin = 1\n")
    reports = verify(*files, expect=0)
    assert (reports["f"]["within_tolerance"] > 1000, reports["f"]["both_failed"], reports["g"]["verdict"]) == (
        True,
        0,
        "skipped",
    )


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"r.py": "def f(:"}, [], "r.py: line 1: "),
        ({"r.py": "import nowhere\n" + DOUBLE}, [], "No module named 'nowhere'"),
        ({"r.py": "x = 1"}, [], "has no public function"),
        ({}, ["--function=g"], "no function `g`"),
        ({}, ["--max-memory=2GiBs"], "--max-memory: `2GiBs` is not like 512MiB"),
        ({}, ["--max-memory=15"], "--max-memory: it must be at least 16MiB"),
        (
            {"r.py": "\nfrom math import pi as g"},
            ["--function=g"],
            "line 2 imports it, so give the file that defines it",
        ),
        ({}, ["--python=/nowhere"], "(--python): cannot start it"),
        ({}, ["--port=/nowhere"], "the port: cannot start it"),
        ({}, ["--port=echo oops >&2; exit 1"], "the port answered no case: it exited with code 1: oops"),
        ({}, ["--port=cat"], "the port answered no case: the reply has neither"),
        ({}, ["--function=f", "--args=[1, 2]"], "one value for each of the 1 parameters"),
        ({"r.tercet.toml": "[functions.f]\nmaxx = 1"}, [], "r.tercet.toml:2: `maxx` is not known"),
        ({"r.tercet.toml": "int_bits = 'x'"}, [], "`int_bits` must be an integer"),
        ({"r.tercet.toml": "[functions.ff]"}, [], "no function `ff`"),
        ({"r.tercet.toml": "["}, [], "r.tercet.toml:1: "),
        ({"r.tercet.toml": "[@f]"}, [], "r.tercet.toml:1: "),
        ({"r.tercet.toml": "é = 1"}, [], "r.tercet.toml:1: "),
        ({".tercet/r.failures.jsonl": "<<<"}, [], "r.failures.jsonl:1: "),
    ],
)
def test_what_cannot_be_done_exits_2_and_names_the_cause(tmp_path, files, flags, message):
    write_files(tmp_path, {"r.py": DOUBLE} | files)
    port = [] if any(flag.startswith("--port") for flag in flags) else ["--port=true"]
    done = run("tercet", "verify", tmp_path / "r.py", "--local", *port, *flags)
    assert done.returncode == 2 and message in done.stderr and "differs" not in done.stdout


@pytest.mark.parametrize(("size", "mib"), [("64", 64), ("64MiB", 64), ("64 mb", 64), ("1GiB", None)])
def test_the_memory_limit_takes_a_size(pair, size, mib):
    files = pair(DOUBLE, "def f(x): held = b'x' * (100 << 20); time.sleep(0.5); return 2 * x")
    report = verify(*files, f"--max-memory={size}", "--function=f", "--args=[1]", expect=1 if mib else 0)["f"]
    assert not mib or f"over {mib} MiB" in only_finding(report)["port"]["fault"]


def test_a_package_is_not_taken_for_a_module(tmp_path):
    done = run("tercet", "verify", tmp_path, "--local", "--port=true")
    assert done.returncode == 2 and "is a folder; give the file that defines the functions" in done.stderr


def test_a_digit_of_another_script_is_blamed_on_the_pattern_and_not_on_case(tmp_path):
    source = "import re\ndef f(s: str) -> str:\n    return re.sub(r'(\\d)', r'\\1_', s{}).lower()"
    (tmp_path / "r.py").write_text(source.format(""))
    port = python_port(tmp_path, source.format(", flags=re.ASCII"))
    report = verify(tmp_path / "r.py", port, "--function=f", '--args=["\\u0663"]', expect=1)["f"]
    assert report["findings"][0]["cause"].startswith("regular expressions")


def test_a_module_of_a_package_is_imported_as_such(tmp_path):
    files = {"p/__init__.py": "", "p/json.py": "K = 2", "p/m.py": "from .json import K\ndef f(x: int): return K * x"}
    assert verify(write_files(tmp_path, files) / "p/m.py", python_port(tmp_path, "f = lambda x: 2 * x"), expect=0)


def test_what_the_source_does_not_describe_is_driven_only_if_it_is_named(pair):
    files = pair(
        "import datetime\ndef f(x: int): return x\ndef g(day: datetime.date): return day.month",
        "f = lambda x: x; g = lambda day: day['month']",
    )
    assert "name it with --function" in verify(*files, expect=0)["g"]["reason"]
    assert verify(*files, "--function=g", expect=0)["g"]["matched"] > 1500


@pytest.mark.parametrize(
    ("reference", "port", "args"),
    [
        ("class M(enum.Flag): R = 1; W = 2\ndef f(m: M): return m.value", "{None: 0, 'R': 1, 'W': 2}.get", ["R|W"]),
        ("def f(s: typing.AnyStr): return len(s)", "len", [{"$bytes": ""}]),
        (
            "class K(enum.Enum): _ignore_ = ['t']; t = 5; A = 1; B = 2; p = property(id)\ndef f(k: K): return k.value",
            "lambda k: 1",
            ["B"],
        ),
        (
            "@dataclasses.dataclass(init=False)\nclass W:\n  n: int\n  def __init__(self, s: str): self.n = len(s)\n"
            "def f(w: W): return w.n",
            "lambda w: 0",
            [{"s": "a"}],
        ),
    ],
)
def test_the_interpreter_corrects_what_the_source_suggests(pair, reference, port, args):
    report = verify(*pair(f"import dataclasses, enum, typing\n{reference}", f"f = {port}"), "--cases=200", expect=1)[
        "f"
    ]
    assert report["findings"][0]["args"] == args and report["not_compared"] == 0


def test_an_enum_costs_other_parameters_none_of_their_bounds(pair):
    reference = """
        import enum, fractions
        from typing import Annotated
        class C(enum.Enum): A = 1
        class Le:
            def __init__(self, le): pass
        class lib: Field = dict
        def f(c: C, a: Annotated[int, Le(5)], b: int = lib.Field(ge=5)):
            return fractions.Fraction(1, 2) if a == 3 else a
    """
    assert verify(*pair(reference, "f = lambda c, a, b: a if a <= 5 <= b else None"), expect=0)


def test_a_port_that_hangs_only_after_many_calls_differs(pair):
    files = pair(DOUBLE, "seen = []\ndef f(x): seen.append(x); time.sleep(999 * (len(seen) > 300)); return 2 * x")
    assert only_finding(verify(*files, "--case-timeout=0.3", expect=1)["f"])["kind"] == "hang"


def test_a_reference_that_keeps_state_raises_no_alarm(pair):
    reference = "first = []\ndef f(x: int):\n    first.append(x)\n    return x + (len(first) > 100)"
    assert "depends on state" in verify(*pair(reference, "f = lambda x: x"), expect=2)["f"]["reason"]


def test_a_reference_may_hand_its_output_to_a_subprocess(pair):
    reference = "import subprocess, sys\ndef f(x: int): return x + subprocess.call(['echo'], stdout=sys.stdout)"
    assert verify(*pair(reference, "f = lambda x: x"), "--cases=20", expect=0)["f"]["matched"] == 20


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process(pair, tmp_path, ending):
    mark = tmp_path / "pid"
    reference, port = pair(DOUBLE, f"open({str(mark)!r}, 'w').write(str(os.getpid())); time.sleep(999)")
    command = [BUILD / "bin/tercet", "verify", reference, "--port", f"{port}; true", "--local", "--jobs=1"]
    with subprocess.Popen(command, env=environment()) as process:
        wait_until(lambda: mark.exists() and mark.read_text())
        process.send_signal(ending)
    assert process.returncode == -ending
    wait_until(lambda: not os.path.exists(Path("/proc", mark.read_text(), "exe")))


def test_a_recording_is_replayed_with_no_reference(pair, tmp_path):
    reference, port = pair(*TRUNCATING)
    recording = tmp_path / "run.jsonl"
    assert tercet_json("record", reference, "-o", recording, "--local", "--python", sys.executable)[0]["cases"] == 2000
    live = verify(reference, port, expect=1)["f"]
    reference.unlink()
    for case in map(json.loads, recording.read_text().splitlines()):
        a, b = case["args"]
        assert case["result"] == a // b if b else case["error"].startswith("ZeroDivisionError")
    (report,) = tercet_json("replay", recording, "--port", port, "--local", expect=1)
    assert [report[key] for key in ("matched", "differed")] == [live["matched"], live["differed"]]
    assert report["findings"][0]["cause"].startswith("division")
    assert "differs (1 case" in rerun(report["findings"][0]["replay"]).stdout
    assert tercet_json("replay", recording, "--port", python_port(tmp_path, "f = int.__floordiv__"), "--local")
    recording.write_text(recording.read_text()[:-9])
    assert "run.jsonl:2000: invalid JSON" in run("tercet", "replay", recording, "--port", port, "--local").stderr


def test_a_replay_has_the_gate_and_the_results_of_verify(pair, tmp_path):
    reference, port = pair(DOUBLE + "def g(x: int): raise ValueError", "f = lambda x: 2 * x")
    recording, results = tmp_path / "run.jsonl", tmp_path / "results.jsonl"
    tercet_json("record", reference, "-o", recording, "--cases=50", "--local")
    command = "replay", recording, "--port", port, "--local"
    tercet_json(*command)
    printed = tercet_json(*command, "--strict", "--results", results, expect=1)
    assert printed == [json.loads(line) for line in results.read_text().splitlines()]
    planned = tercet_json("plan", reference, "--progress", results, "--local")
    states = {each["name"]: each["state"] for each in planned if each["kind"] == "function"}
    assert states == {"reference.f": "checked", "reference.g": "inconclusive"}
