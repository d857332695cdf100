"""What the commands have in common: how they name flags in errors, take files to write, and show progress."""

import pytest
from support.ports import python_port
from support.programs import Server, run, write_files

DOUBLE = "def f(x: int) -> int:\n    return 2 * x\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("store") / "s.db"
    with Server("--model=mock:static", "--device=cpu", "--store", store) as server:
        yield server


@pytest.fixture
def tercet(server, tmp_path, monkeypatch):
    files = {"m.py": DOUBLE, "a.json": "1", "texts.jsonl": '{"id": 1, "text": "x"}'}
    monkeypatch.chdir(write_files(tmp_path, files))
    return lambda *words, **env: run("tercet", *words, env={"TERCET_SERVER": server.address, **env})


@pytest.mark.parametrize(
    "command",
    [
        "parse m.py --require-gpu",
        "plan m.py --require-gpu",
        "embed texts.jsonl --require-gpu",
        "index m.py -c gpu --require-gpu",
        "search double --require-gpu",
        "duplicates --require-gpu",
        "cluster --require-gpu",
        "duplicates --min-tokens=-1",
        "search double --min-score=nan",
        "index m.py -c old --expires-in=99999d",
        "embed texts.jsonl --prompt-name=absent",
        "compare a.json a.json --ulp=-1",
        "compare a.json a.json --tolerance=$[:atol=1",
    ],
)
def test_an_error_names_the_flag_and_not_the_field_that_it_sets(tercet, tmp_path, command):
    done = tercet(*command.split())
    said = done.stderr.replace(str(tmp_path), "")
    assert done.returncode == 2 and command.split()[-1].partition("=")[0] in said and "_" not in said, said


@pytest.mark.parametrize(
    "command",
    ["duplicates --sarif", "cluster --html", "replay run.jsonl --junit"]
    + [f"plan m.py --{flag}" for flag in ("html", "dot", "mermaid")]
    + [f"verify m.py --port=true --{flag}" for flag in ("results", "emit-tests", "coverage-page")],
)
def test_a_dash_is_no_file_to_write(tercet, tmp_path, command):
    done = tercet(*command.split(), "-")
    assert done.returncode == 2 and f"{command.split()[-1]}: it must name a file" in done.stderr
    assert not (tmp_path / "-").exists()


def test_commands_that_go_through_inputs_show_progress(tercet, tmp_path):
    for words, progress in [
        (["embed", "texts.jsonl"], "Embedded 1 input"),
        (["tokenize", "texts.jsonl"], "Tokenized 1 input"),
        (["record", "m.py", "--cases=9", "-o", "run.jsonl"], "f: 0 of 9 cases"),
        (["replay", "run.jsonl", "--port", python_port(tmp_path, DOUBLE)], "f: 0 of 9 cases"),
    ]:
        assert tercet(*words, TERCET_PROGRESS="lines").stderr.startswith(f"tercet: progress: {progress}\n")


def test_status_gives_each_job_one_line():
    printed = run("tercet", "status", "--local", "--device=cuda-sim").stdout
    assert [line for line in printed.splitlines() if "search" in line] == [
        "  search runs on cpu (real) and cuda:0 (simulated)"
    ]


def test_a_mistyped_command_is_named():
    done = run("tercet", "verfy", "a.py")
    assert done.returncode == 2 and "no command `verfy`" in done.stderr and "verify" in done.stderr
    assert run("tercet", "help").stdout == run("tercet", "--help").stdout
