"""`tercet bench` prints what it measured, and no figure without a sensor."""

import json
import threading

import pytest
from support.programs import Server, run, tercet_json


def bench(server, *arguments, seconds=0.3):
    return tercet_json("bench", "--server", server.address, "--seconds", seconds, "--concurrency=2", *arguments)[0]


@pytest.mark.parametrize("job", ["embed", "parse", "verify"])
def test_its_counts_are_the_servers(tmp_path, job):
    with Server("--model=mock:bert-tiny", "--device=cpu", "--system-root", tmp_path) as server:
        report = bench(server, job, "--batch=5")
        assert report["items"] == 5 * report["calls"] == server.metric("tercet_items_total", operation=job) - 5
    assert report["items_per_second"] == pytest.approx(report["items"] / report["seconds"])
    assert 0 < report["p50_seconds"] <= report["p99_seconds"] <= report["seconds"]
    assert ("tops" in report) == ("MatMul" in report["op_seconds"]) == (job == "embed")
    assert "watts" not in report


def test_a_flood_is_refused_and_each_call_is_counted_once():
    with Server("--model=mock:minilm", "--device=cpu") as server:
        flood = ["bench", "--server", server.address, "--batch=2", "--rate=2000", "--seconds=1", "--timeout=5"]
        report = tercet_json(*flood)[0]
        assert report["calls"] > 0 and report["calls"] + report["refused"] + report["late"] <= 2000
        assert report["refused"] == server.metric("tercet_requests_total", method="Embed", code="UNAVAILABLE") > 0
    assert 0 < report["refusal_p50_seconds"] <= report["refusal_p99_seconds"]


def test_the_empty_job_keeps_to_its_rate_and_runs_nothing():
    with Server("--model=none") as server:
        report = tercet_json("bench", "empty", "--server", server.address, "--rate=20", "--seconds=0.5")[0]
        assert server.metric("tercet_items_total") is None
    assert 1 <= report["calls"] <= 10 and report["seconds"] >= 0.5 and report["ran_on"] == []


def test_it_says_when_it_cannot_offer_the_rate():
    with Server("--model=none") as server:
        done = run("tercet", "bench", "empty", "--server", server.address, "--rate=1e6", "--seconds=0.1", "--json")
    assert "not offered --rate" in done.stderr and json.loads(done.stdout)["offered_per_second"] < 1e6


@pytest.mark.parametrize("option", ["--rate", "--seconds", "--timeout"])
def test_nan_is_in_no_range(option):
    done = run("tercet", "bench", "--local", f"{option}=nan")
    assert done.returncode == 2 and done.stderr.startswith(f"tercet: {option}: it must be a number from 0.0")


def test_a_run_with_no_answer_fails_with_the_reason():
    with Server("--model=none") as server:
        done = run("tercet", "bench", "--server", server.address)
        assert done.returncode == 2 and "model" in done.stderr
    assert "no server answers" in run("tercet", "bench", "parse", "--server", server.address).stderr


def test_tops_follow_from_the_models_shape(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a b c d e f g h"}')
    with Server("--model=mock:bert-tiny", "--device=cpu") as server:
        report = bench(server, "--input", tmp_path / "in.jsonl")
    layers, tokens, width = 2, 10, 128
    per_item = layers * (2 * tokens * 12 * width**2 + 4 * tokens**2 * width)
    assert report["tops"] * 1e12 == pytest.approx(per_item * report["items_per_second"])


def test_energy_comes_from_rapl(tmp_path):
    zone = tmp_path / "sys/class/powercap/intel-rapl:0"
    zone.mkdir(parents=True)
    for name, value in {"name": "package-0", "max_energy_range_uj": 10**12, "energy_uj": 0}.items():
        (zone / name).write_text(str(value))
    with Server("--model=mock:bert-tiny", "--device=cpu", "--system-root", tmp_path) as server:

        def spend_once_under_way():
            while not server.metric("tercet_requests_total", method="GetStatus"):
                pass
            (zone / "next").write_text("6000000")
            (zone / "next").rename(zone / "energy_uj")

        threading.Thread(target=spend_once_under_way, daemon=True).start()
        report = bench(server, seconds=2)
        assert server.metric("tercet_device_energy_joules_total", device="cpu") == 6
    assert report["watts"] == pytest.approx(6 / report["seconds"])
    assert report["joules_per_item"] == pytest.approx(6 / report["items"])
    assert report["tops_per_watt"] == pytest.approx(report["tops"] / report["watts"])
    assert report["energy_delay_joule_seconds"] == pytest.approx(6 / report["calls"] * report["p50_seconds"])


def test_the_simulator_gets_a_warning_and_no_tops():
    done = run(
        "tercet", "bench", "--local", "--device=cuda-sim", "--model=mock:bert-tiny", "--seconds=0.1", "--batch=1"
    )
    assert "Ran on cuda:0 (mock, fp16)" in done.stdout and "timings say nothing" in done.stdout
    assert "TOPS" not in done.stdout and "Attention" in done.stdout
