"""The parser's kernels, on the simulator, and the choice between them and the CPU."""

import random
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import rpc
from support.fake_machine import FakeMachine
from support.needs import need_tool
from support.programs import ROOT, TESTDATA, Server, run

SIMULATOR = ["--model=none", "--device=cuda-sim"]
EVERYTHING = {f"include_{part}": True for part in ("tokens", "tree", "api", "chunks")}


@pytest.fixture(scope="module")
def cpu():
    with Server("--model=none", "--device=cpu") as server:
        yield server


def parse(server, sources, **options):
    """The results less their executions, and the executions."""
    stub = rpc.stub(server, "Parse", max_bytes=1 << 30)
    results = stub.Parse(rpc.parse_request(*sources, **options)).results
    executions = [rpc.execution_pb2.Execution.FromString(result.execution.SerializeToString()) for result in results]
    for result in results:
        result.ClearField("execution")
    return results, executions


def compare(server, cpu, sources, options=EVERYTHING):
    (found, executions), (expected, _) = parse(server, sources, **options), parse(cpu, sources, **options)
    assert [i for i, (a, b) in enumerate(zip(found, expected, strict=True)) if a != b] == []
    return found, executions


@pytest.mark.parametrize("order", ["forward", "shuffle"])
def test_the_hard_cases_and_real_files_equal_the_cpus(cpu, order):
    library = [path for path in Path(sysconfig.get_path("stdlib")).rglob("*.py") if path.stat().st_size > 1000]
    paths = sorted((TESTDATA / "python").glob("*.py")) + random.Random(0).sample(sorted(library), 200)
    with Server(*SIMULATOR, "--parse-device=gpu", env={"TERCET_SIM_ORDER": order}) as server:
        results, executions = compare(server, cpu, [path.read_bytes() for path in paths])
        valid = [at for result, at in zip(results, executions, strict=True) if not result.syntax_errors]
        handed = [at for at in valid if at.device == "cpu"]
        assert len(handed) < 0.01 * len(valid)
        assert all("nests too deeply" in at.fallback_reason for at in handed)
        ran = server.metric("tercet_items_total", operation="parse", device="cuda:0", implementation="simulated")
        assert ran == len(valid) - len(handed)
        assert server.metric("tercet_parse_handoffs_total") == len(paths) - ran
        assert server.metric("tercet_op_seconds_total", device="cuda:0", op="ParseFiles") > 0
        assert server.metric("tercet_implementation_info", operation="parse", device="cuda:0") == 1


def test_a_chunk_can_end_anywhere(cpu):
    text = b'''x = f"""{a!r:{f'{b}'}}\n{\n# """\n\'\'\'\n\'\'\'}""" + (1,\n\n2) \\\n + 'a\\\nb'\n'''
    text += b'''if x:\n  \\\n  y\n\n  """\n  z\n  """\n'''
    sources = [b"#" * (511 - cut) + b"\n" + text * 2 for cut in range(2 * len(text))]
    with Server(*SIMULATOR, "--parse-device=gpu") as server:
        results, executions = compare(server, cpu, sources)
    assert not any(result.syntax_errors for result in results)
    assert {at.device for at in executions} == {"cuda:0"}


def test_generated_programs_match_a_live_cpython():
    script = ROOT / "tests/reference/against_cpython.py"
    subprocess.run([need_tool("python3.15"), "-B", script, "--generated=5000", "--seed=1", "--simulator"], check=True)


def test_what_the_gpu_cannot_finish_is_counted_by_reason(cpu):
    sources = [
        b"x = (",
        b"x = '\\N{NOTHING}'",
        b"\xff",
        b"-" * 50 + b"1",
        b"1" + b"+1" * 40_000,
        b"x\n" * 1_000_000,
        b"#" * (9 << 20),
    ]
    with Server(*SIMULATOR, "--parse-device=gpu") as server:
        _, executions = compare(server, cpu, sources, {})
        assert all(at.device == "cpu" and at.fallback_reason for at in executions)
        assert [server.metric("tercet_parse_handoffs_total", reason=r) for r in ("error", "depth", "size")] == [3, 1, 3]


def test_calls_are_routed_by_size():
    with Server(*SIMULATOR, "--parse-crossover-bytes=1000") as server:
        (small,), (large,) = (parse(server, [b"x\n" * lines])[1] for lines in (499, 500))
        assert (small.device, small.fallback_reason, large.device) == ("cpu", "", "cuda:0")
        assert server.metric("tercet_parse_crossover_bytes") == 1000
    for flags in ([], ["--parse-device=cpu", "--parse-crossover-bytes=1"]):
        with Server(*SIMULATOR, *flags) as server:
            assert parse(server, [b"x\n" * 100_000])[1][0].device == "cpu"
            assert server.metric("tercet_implementation_info", operation="parse", device="cuda:0") is None
            refusal = rpc.failure(rpc.stub(server, "Parse").Parse, rpc.parse_request(b"x", require_real_gpu=True))
            assert refusal[0] == "FAILED_PRECONDITION"


def test_forcing_a_gpu_that_is_not_there_stops_the_start():
    done = run(
        "tercetd", "--model=none", "--device=cpu", "--parse-device=gpu", "--listen=127.0.0.1:0", "--metrics-listen=off"
    )
    assert done.returncode != 0 and "--parse-device gpu: --device is cpu" in done.stderr


def test_files_that_a_lost_gpu_had_are_parsed_by_the_cpu(cpu, tmp_path):
    machine = FakeMachine(tmp_path)
    with machine.serve("--model=none", "--parse-device=gpu") as server:
        machine.inject("crash")
        _, executions = compare(server, cpu, [b"# coding: latin-1\r\nx = '\xe9'\r\n"] * 3)
    assert all(at.device == "cpu" and "cuda:0 failed" in at.fallback_reason for at in executions)
