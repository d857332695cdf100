import subprocess

import pytest
from support.needs import need_tool
from support.programs import ROOT, TESTDATA, run, tercet_json

KEEP = "\ndef keep(): pass\n"


def parse(source, *flags):
    (reply,) = tercet_json("parse", "--local", "--with=api,tree,dump", *flags, "-", stdin=source, expect=1)
    return reply


def names(reply):
    return [".".join(filter(None, (d.get("scope"), d["name"]))) for d in reply["api"].get("definitions", [])]


def lines(reply):
    return [error["line"] for error in reply["errors"]]


def test_each_independent_error_is_reported_once_and_cpythons_comes_first():
    reply = parse((TESTDATA / "python/recover_three_errors.py").read_text())
    assert lines(reply) == [7, 2, 11]
    assert names(reply) == ["one", "keep_1", "two", "keep_2", "Three", "Three.x", "keep_3"]


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("x = [1,\n     2\ny = 3", ["y"]),
        ("class A(B:\n    def m(self): pass", ["A", "A.m"]),
        ("def f(a b):\n    pass", ["f"]),
        ('def f():\n    """Open.\n\ndef g():\n    """Closed."""', ["f", "g"]),
        ('def f():\n    """\n    Open.\n\ndef g():\n    """\n    Closed here.\n    """', ["f", "g"]),
        ('def f():\n    Lost its start.\n\n    It\'s prose.\n    """\n    return 1', ["f"]),
        ("x = f'{a\ny = 1", ["y"]),
        ("x = 1,\n    2,\n    3)", ["x"]),
        ("iff x:\n    a\nelse:\n    b", []),
        ("def f():\n    a\n  b\n    c", ["f"]),
        ("class A:\n  def f(s):\n    x = 1\ny = 2\n    return x\n  def g(s): pass", ["A", "A.f", "A.g"]),
        ("class A:\n<<<<<<< HEAD\n  a = 1\n=======\n  b = 2\n>>>>>>> new\n  c = 3", ["A", "A.a", "A.b", "A.c"]),
        ("x = 1\n def f(): pass", ["x", "f"]),
        ("try:\n    x = 1", ["x"]),
        ("@decorator\nx = 1", ["x"]),
        ("def f():", ["f"]),
        ("match x y:\n    case 1: pass", []),
        ("x = '\\N{NOTHING}'\ny = 1", ["y"]),
        ("x = 'a\0b'", ["x"]),
    ],
)
def test_one_mistake_is_one_error_and_what_is_around_it_stays(source, kept):
    reply = parse(source + KEEP)
    assert len(reply["errors"]) == 1
    assert names(reply) == [*kept, "keep"]


@pytest.mark.parametrize("source", ["try:n\nexcept'''\n'''\n'''", "if a:\nelif \n'''\n"])
def test_what_the_fuzzer_found_gives_a_sound_tree(source):
    assert parse(source)["tree"][-1]["kind"] == "Module"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f():\n\ndef g():\n\ndef h():\n\nx = 1", [3, 5, 7]),
        ("print 'a'\nfoo(a b)\nbar(c d)", [1, 2, 3]),
        ("x = = 1\n\ny = f(1))", [3, 1]),
        ("clas A\n  def f(s):\n    x = = 1", [1, 3]),
    ],
)
def test_one_error_hides_no_other(source, expected):
    assert lines(parse(source)) == expected


# At this size, quadratic work would outlast the deadline many times over.
@pytest.mark.parametrize("flags", [[], ["--format=ipython"], ["--device=cuda-sim", "--parse-device=gpu"]])
@pytest.mark.parametrize("start", ['x = """a', 'x = "', "x = f'", "x = $"])
def test_long_runs_of_backslashes_are_read_a_bounded_number_of_times(start, flags):
    assert tercet_json(
        "parse", "--local", "--timeout=120", *flags, "-", stdin=start + "b + \\\n" * 1_000_000 + "1 1 $", expect=1
    )


def test_what_does_not_parse_is_an_error_node():
    dump = parse("def f(a b):\n  x = = 1\n")["dump"]
    assert "FunctionDef(name='f', args=Error(lineno=1, col_offset=5, end_lineno=1, end_col_offset=11)" in dump
    assert "body=[Error(lineno=2, col_offset=2, end_lineno=2, end_col_offset=9)]" in dump


def test_errors_planted_in_real_files_spare_the_rest():
    subprocess.run([need_tool("python3.15"), "-B", ROOT / "tests/reference/plant_errors.py", "--files=60"], check=True)


def test_python_2_is_named():
    old = [
        "print 'a'",
        "if x: print y",
        "exec code in d",
        "x = `y`",
        "a <> b",
        "0777",
        "10L",
        "ur'a'",
        "raise E, 'm'",
        "def f((a, b)): pass",
    ]
    reply = parse("\n".join(old))
    assert reply["python2"] and sorted(lines(reply)) == list(range(1, len(old) + 1))
    assert all(error["message"].startswith("Python 2 syntax: ") for error in reply["errors"])
    assert "python2" not in parse("x = printer 'a'\n099\n")


@pytest.mark.parametrize("line", ["x = (", "print 1", "f'{(", '"""a', "a b", ")"])
def test_a_flood_of_errors_is_cut_short(line):
    (reply,) = tercet_json("parse", "--local", "-", stdin=f"{line}\ny = 1\n" * 50_001, expect=1)
    assert len(reply["errors"]) <= 1000
    assert line != "print 1" or len(reply["errors"]) + reply["omitted_error_count"] == 50_001


def test_people_see_the_line_and_a_caret():
    done = run("tercet", "parse", "--local", "-", stdin="if x:\n\t名 = '\x1b' + )\n" + "a" * 300 + " $\n")
    assert done.stdout.splitlines() == [
        "-:2:12: unmatched ')'",
        "     名 = '\\x1b' + )",
        "                   ^",
        "-:3:302: invalid syntax",
        "    " + "a" * 99 + " $",
        "    " + " " * 100 + "^",
        "Parsed 1 file on cpu (real): 1 with syntax errors.",
    ]
