"""Calls that would take far more memory or time than their size. bench/memory_benchmark.py has them at full size."""

import re

import pytest
from support import rpc, spending, wasteful
from support.programs import Server, wait_until

BUDGET = 128 << 20


def test_every_method_has_a_wasteful_request():
    assert wasteful.methods_with_no_request() == []


@pytest.mark.parametrize("name", wasteful.REQUESTS)
def test_a_call_stays_within_the_budget(name):
    share, outcomes = spending.growth(name, BUDGET, 1)
    assert share <= 1.25 and outcomes.keys() <= {
        "OK",
        "RESOURCE_EXHAUSTED",
        "INVALID_ARGUMENT",
        "NOT_FOUND",
        "200",
        "503",
    }


def test_a_call_that_outgrows_the_budget_fails_alone_and_gives_its_figures():
    with Server("--model=none", "--device=cpu", f"--max-in-flight-bytes={BUDGET}") as server:
        calls = rpc.Whole(server)
        code, message = rpc.failure(calls.DescribeFunctions, **wasteful.shared_dataclass(60 << 20))
        needed, limit, room = map(int, re.findall(r"\d+", message))
        assert code == "RESOURCE_EXHAUSTED" and room < needed and limit == BUDGET
        assert calls.DescribeFunctions(module={"source": b"def f(x: int): ..."}).functions[0].name == "f"
        wait_until(lambda: server.metric("tercet_in_flight_bytes") == 0)


@pytest.mark.parametrize("name", ["Parse: one long list", "Verify: large sets", "GenerateInputs: long lists"])
def test_cancelled_work_stops(name):
    """Each has seconds of CPU time still to go."""
    assert spending.seconds_after_cancel(name, 0.2) < 0.6
