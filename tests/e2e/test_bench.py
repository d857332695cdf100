"""`tercet bench` prints what it measured, and no figure without a sensor."""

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
