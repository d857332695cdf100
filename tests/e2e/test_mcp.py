"""`tercet mcp`, through the MCP SDK's own client."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.needs import need, need_tool
from support.programs import BUILD, ROOT, Server, environment, run, wait_until, write_files
from support.repositories import repository

MONEY = """\
def split(cents: int, ways: int) -> int:
    if ways < 1:
        raise ValueError("ways must be positive")
    return cents // ways


def halve(cents: int) -> int:
    return split(cents, 2)
"""
LOSES_SIGN = MONEY.replace("cents // ways", "abs(cents) // ways")
FILES = {
    "pyproject.toml": '[tool.tercet]\nreference = "shop.money"\nport-module = "fast.money"\ncases = 200\n',
    "shop/__init__.py": "",
    "shop/money.py": MONEY,
    "fast/__init__.py": "",
    "fast/money.py": LOSES_SIGN,
    "rust/lib.rs": "pub fn halve(cents: i64) -> i64 {\n    split(cents, 2)\n}\n",
    "mcp.py": "raise SystemExit('the served folder must not replace the SDK')\n",
}
SECRET = "def hidden_treasure(x: int) -> int:\n    return x\n"


class Agent:
    def __init__(self, process):
        self.process = process
        self.tools = json.loads(process.stdout.readline())

    def call(self, tool, cancel_on="", **arguments):
        print(json.dumps({"tool": tool, "arguments": arguments, "cancel_on": cancel_on}), file=self.process.stdin)
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def __call__(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        assert not reply["error"], reply["text"]
        return reply["text"]

    def refusal(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        assert reply["error"], reply["text"]
        return reply["text"]


@contextlib.contextmanager
def connected(folder, *command, mode="auto"):
    python = need_tool("python-with-clients")
    env = {"TERCET_PYTHON": python, "PYTHONPATH": str(ROOT / "client/python"), "TERCET_MODEL": "mock:static"}
    env |= {"TERCET_DEVICE": "cpu", "XDG_DATA_HOME": str(folder.parent / "data"), "TERCET_BIN_DIR": str(BUILD / "bin")}
    client = [python, "-P", ROOT / "tests/support/mcp_client.py", mode, *command]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(client, cwd=folder, env=environment(env), **pipes) as process:
        agent = Agent(process)
        yield agent
        started = descendants(process.pid)
    assert process.returncode == 0
    wait_until(lambda: not any(map(is_alive, started)))


def descendants(process):
    """Each one's name, by its id."""
    found = {}
    for tasks in Path(f"/proc/{process}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, tasks.read_text().split()):
                found |= {child: Path(f"/proc/{child}/comm").read_text().strip(), **descendants(child)}
    return found


def is_alive(process):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """It is part of a larger repository, whose other files are outside."""
    files = {f"app/{name}": text for name, text in FILES.items()}
    return repository(tmp_path_factory.mktemp("mcp") / "top", files | {"secret.py": SECRET, "out/a.json": "1"}) / "app"


@pytest.fixture(scope="module")
def agent(project):
    with connected(project.parent, BUILD / "bin/tercet", "mcp", "app", "--local") as agent:
        yield agent


@pytest.fixture
def scratch(project):
    """For a test's own files in the project."""
    (project / "own").mkdir()
    yield project / "own"
    subprocess.run(["rm", "-r", project / "own"], check=True)


def test_only_verify_is_marked_as_running_code(agent):
    assert set(agent.tools) == {"search", "similar", "api", "callers", "plan", "check_syntax", "verify", "compare"}
    assert [name for name, tool in agent.tools.items() if not tool["annotations"]["readOnlyHint"]] == ["verify"]
    assert agent.tools["verify"]["annotations"]["destructiveHint"]


def test_an_agent_plans_finds_a_planted_bug_and_sees_it_mended(agent, project):
    def ready():
        return re.findall(r"shop/money.py:\d+: (\S+):", agent("plan").partition("Ready to port next")[2])

    assert ready() == ["shop.money.split"]
    found = agent("verify")
    assert "split: differs" in found and "split(-1, 1)\n    reference: -1\n    port:      1" in found
    assert "replay" not in found and "2 differing" in agent("plan")

    (project / "fast/money.py").write_text(MONEY)
    assert "0 differing, 2 with no difference found" in agent("verify")
    assert "2 checked" in agent("plan") and ready() == []


def test_answers_have_relative_paths_and_lines(agent, project, scratch):
    write_files(scratch, {"bad.py": "x = 1\ny = (\n", "old/money.py": "def gone(): pass\n"})
    write_files(scratch, {"a.json": '{"x": 1.0}', "b.json": '{"x": 1.001}'})
    answers = {
        "shop/money.py:7  halve": agent("search", query="halve", path=str(project / "shop")),
        "rust/lib.rs:1  halve": agent("similar", path="shop/money.py", line=8, language="rust"),
        "def halve(cents: int) -> int  # line 7": agent("api", path="shop"),
        "gone": agent("api", path="shop/money.py", against="own/old/money.py"),
        "shop/money.py:7: shop.money.halve": agent("callers", name="split"),
        "shop/money.py:1: shop.money.split": agent("callers", name="halve", callees=True),
        "own/bad.py:2:5": agent("check_syntax"),
        "$.x": agent("compare", expected="own/a.json", actual="own/b.json"),
    }
    for expected, answer in answers.items():
        assert expected in answer and str(project) not in answer and len(answer) < 600
    assert "$.x" not in agent("compare", expected="own/a.json", actual="own/b.json", atol=0.01)
    assert "nothing" in agent.refusal("callers", name="nothing")


def test_an_unknown_argument_is_refused(agent):
    refusal = agent.refusal("verify", port="./other")
    assert "no argument 'port'" in refusal and "port_module" in refusal
    assert all(tool["inputSchema"]["additionalProperties"] is False for tool in agent.tools.values())


def test_a_plan_takes_earlier_results(agent, scratch):
    line = {"module": "early", "function": "hidden_treasure", "verdict": "differs"}
    write_files(scratch, {"early.py": SECRET, "r.jsonl": json.dumps(line)})
    assert "1 differing" in agent("plan", path="own/early.py", progress="own/r.jsonl")
    assert "outside" in agent.refusal("plan", progress="../out/a.json")


def test_the_index_follows_edits(agent, scratch):
    write_files(scratch, {"new.py": "def frobnicate(): pass\n"})
    assert agent("search", query="frobnicate").startswith("own/new.py:1  frobnicate")
    write_files(scratch, {"new.py": "\n\ndef frobnicate(): pass\n"})
    assert agent("search", query="frobnicate").startswith("own/new.py:3  frobnicate")
    (scratch / "new.py").unlink()
    assert "frobnicate" not in agent("search", query="frobnicate")


def test_pages_come_from_one_run(agent, scratch):
    write_files(scratch, {"big.py": "".join(f"def work_{i}(job): pass\n" for i in range(500))})
    pages = [agent("api", path="own")]
    assert pages[0].endswith("[page 1 of 3; call again with page=2]")
    write_files(scratch, {"big.py": "def only(): pass\n"})
    pages += [agent("api", path="own", page=page) for page in (2, 3)]
    assert re.findall(r"def work_(\d+)", "".join(pages)) == [str(i) for i in range(500)]
    assert max(map(len, pages)) < 8100 and "the last is 3" in agent.refusal("api", path="own", page=4)
    assert "def only" in agent("api", path="own")


def test_paths_outside_are_refused(agent, project, scratch):
    (scratch / "link.py").symlink_to(project.parent / "secret.py")
    (scratch / "up").symlink_to(project.parent)
    (scratch / "loop").symlink_to("loop")
    outside = ["../secret.py", str(project.parent / "secret.py"), "own/link.py", "own/up/secret.py"]
    for path in [*outside, "own/loop/../link.py"]:
        for tool, arguments in [
            *((tool, {"path": path}) for tool in ("api", "plan", "check_syntax")),
            ("search", {"query": "x", "path": path}),
            ("similar", {"path": path, "line": 1}),
            ("api", {"against": path}),
            ("callers", {"name": "x", "path": path}),
            ("verify", {"reference": path}),
            ("compare", {"expected": "mcp.py", "actual": path}),
        ]:
            assert "outside the served folder" in agent.refusal(tool, **arguments)
    assert "does not exist" in agent.refusal("api", against="HEAD:secret.py")
    assert "is not a path" in agent.refusal("api", path="a\0b")


def test_links_and_the_rest_of_the_repository_are_not_read(agent, project, scratch):
    write_files(scratch, {"a/a.json": "1", "b/keep.py": "def kept(): pass\n"})
    for name in ("link.py", "[odd], *\\\n.py"):
        (scratch / name).symlink_to(project.parent / "secret.py")
    (scratch / "fine.py").symlink_to("b/keep.py")
    for answer in (agent("search", query="hidden_treasure"), agent("api", path="own"), agent("plan", path="own")):
        assert "treasure" not in answer and "kept" in answer
    assert "Parsed 2 files" in agent("check_syntax", path="own")
    (scratch / "a/via").symlink_to("../b")
    (scratch / "b/out").symlink_to(project.parent / "out")
    assert "own/b/out is outside" in agent.refusal("compare", expected="own/a", actual="own/a")


def test_text_is_never_a_flag_or_a_command(agent, project):
    assert "hits in ." in agent("search", query="--help")
    for path in ("--help", "-", "[../secret.py]"):
        assert f"./{path}" in agent.refusal("api", path=path)
    assert "--dot=ran" in agent.refusal("callers", name="--dot=ran")
    assert "--port=touch ran" in agent.refusal("verify", functions=["--port=touch ran"])
    agent.refusal("verify", reference="--port=touch ran")
    assert "pattern" in agent.refusal("verify", port_module="touch ran")
    assert "port" not in agent.tools["verify"]["inputSchema"]["properties"]
    assert not (project / "ran").exists()


def test_named_modules_must_be_inside(agent, project, scratch):
    (scratch / "link.py").symlink_to(project.parent / "secret.py")
    for arguments in ({"reference": "colorsys"}, {"port_module": "math"}, {"reference": "own.link"}):
        assert "outside the served folder" in agent.refusal("verify", **arguments)
    write_files(scratch, {"port.py": "def other(): pass\n"})
    assert "2 skipped" in agent.refusal("verify", reference="shop/money.py", port_module="own.port")


def test_a_cancelled_verify_has_reported_progress_and_leaves_no_process(agent, scratch):
    agent("check_syntax", path="shop")
    before = descendants(agent.process.pid)
    note = f"import os\nwith open({str(scratch / 'ids')!r}, 'a') as ids:\n    print(os.getpid(), file=ids)\n"
    # The first two processes only describe the port and try its import.
    go = f"if len(open(ids.name).readlines()) > 2:\n    open({str(scratch / 'go')!r}, 'w').close()\n"
    write_files(scratch, {"port.py": note + go + MONEY})
    reply = agent.call("verify", str(scratch / "go"), port_module="own.port", cases=10**9)
    assert reply["text"] is None
    counts, messages = zip(*reply["progress"], strict=True)
    assert list(counts) == sorted(set(counts)) and re.fullmatch(r"split: \d+ of 1000000000 cases", messages[-1])
    ports = list(map(int, (scratch / "ids").read_text().split()))
    wait_until(lambda: descendants(agent.process.pid) == before and not any(map(is_alive, ports)))
    assert "no syntax errors" in agent("check_syntax", path="shop")


def test_a_private_server_that_died_is_replaced(agent):
    agent("check_syntax", path="shop")
    (server,) = [one for one, name in descendants(agent.process.pid).items() if name == "tercetd"]
    os.kill(server, signal.SIGKILL)
    wait_until(lambda: not is_alive(server) and len(os.listdir(f"/proc/{server}/task")) == 1)
    assert "no syntax errors" in agent("check_syntax", path="shop")


def test_a_named_server_and_the_older_handshake(tmp_path):
    write_files(tmp_path, {"a.py": MONEY})
    with Server("--model=mock:static", "--device=cpu") as server:
        command = "python-with-clients", "-m", "tercet.mcp", "--server", server.address
        with connected(tmp_path, *command, mode="legacy") as agent:
            assert "no syntax errors" in agent("check_syntax")
            assert "tercetd" not in descendants(agent.process.pid).values()


def test_with_no_server_running_it_starts_one_that_ends_with_it(tmp_path):
    no_network = ["unshare", "--map-root-user", "--net"]
    need(subprocess.run([*no_network, "true"]).returncode == 0, "network namespaces are not allowed")
    with connected(write_files(tmp_path, {"a.py": MONEY}), *no_network, BUILD / "bin/tercet", "mcp") as agent:
        assert agent("check_syntax") == "Parsed 1 file on cpu (real): no syntax errors."
        started = descendants(agent.process.pid)
        assert "tercetd" in started.values()
        os.kill(next(iter(started)), signal.SIGTERM)  # The MCP server.
        wait_until(lambda: not any(map(is_alive, started)))


def test_it_says_what_to_install(tmp_path):
    bare = write_files(tmp_path, {"python": f'#!/bin/sh\nexec {sys.executable} -I -S "$@"\n'}) / "python"
    bare.chmod(0o755)
    for python in (bare, tmp_path / "absent"):
        done = run("tercet", "mcp", env={"TERCET_PYTHON": str(python)}, stdin="")
        assert (done.returncode, done.stdout) == (2, "") and "[mcp]" in done.stderr and "TERCET_PYTHON" in done.stderr
