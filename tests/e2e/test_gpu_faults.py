"""What the server does when a GPU misbehaves. The faults are injected into the simulator."""

import json

import numpy as np
import pytest
from support import checkpoints, rpc
from support.fake_machine import FakeMachine
from support.programs import Server, embed, run, wait_until

TINY = "--model=mock:bert-tiny"
TEXTS = [f"def f{i}(x): return x + {i}" * (1 + i % 5) for i in range(40)]


@pytest.fixture
def machine(tmp_path):
    return FakeMachine(tmp_path)


@pytest.fixture(scope="module")
def on_cpu():
    return [reply["embedding"] for reply in embed(TEXTS, "--local", TINY, "--device=cpu")]


def vectors(results):
    return [np.frombuffer(result.embedding, "<f4") for result in results]


def embed_all(server, texts=TEXTS):
    return rpc.stub(server, "Embed").Embed(rpc.embed_request(*texts)).results


def differing_tensors():
    def tensor(data):
        return {"tensor": {"dtype": "DATA_TYPE_UINT8", "shape": [len(data)], "data": data}}

    cases = [{"expected": tensor(bytes(600_000)), "actual": tensor(b"\1\0\0" * 200_000)}]
    return rpc.verify_pb2.VerifyRequest(cases=cases)


@pytest.mark.parametrize(("fault", "reason"), [("crash", "device_error"), ("hang", "device_hung")])
def test_auto_finishes_accepted_work_on_the_cpu_and_serves_on(machine, on_cpu, fault, reason):
    with machine.serve(TINY, "--gpu-timeout-seconds=0.5", TERCET_SIM_DEVICES="2") as server:
        assert embed_all(server, ["x"])[0].execution.device.startswith("cuda:")
        machine.inject(fault)
        calls = [rpc.stub(server, "Embed").Embed.future(rpc.embed_request(text)) for text in TEXTS]
        results = [result for call in calls for result in call.result().results]
        (compared,) = rpc.stub(server, "Verify").Verify(differing_tensors()).results
        np.testing.assert_allclose(vectors(results), on_cpu, atol=1e-6)
        assert compared.mismatch_count == 200_000
        for at in (result.execution for result in [*results, compared, *embed_all(server, ["later"])]):
            assert at.device == "cpu" and " failed: " in at.fallback_reason
        assert server.metric("tercet_items_total", operation="embed") == len(TEXTS) + 2
        assert server.metric("tercet_fallback_active", reason=reason) == 1
        assert [server.metric("tercet_device_usable", device=f"cuda:{i}") for i in range(2)] == [0, 0]
        assert server.metric("tercet_implementation_info", device="cuda:0") is None
        assert server.get("/readyz")[0] == 200


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_cuda_finishes_accepted_work_then_fails_readiness_and_exits(machine, on_cpu, fault):
    with machine.serve(TINY, "--device=cuda", "--gpu-timeout-seconds=0.5") as server:
        with rpc.open_stream(rpc.stub(server, "Embed").StreamEmbed) as (send, replies):
            send(rpc.embed_request("x"))
            next(replies)
            machine.inject(fault)
            send(rpc.embed_request(*TEXTS))
            np.testing.assert_allclose(vectors(next(replies).results), on_cpu, atol=1e-6)
            assert server.get("/readyz") == (503, "the GPU has failed\n")
        assert server.process.wait(60) == 1


def test_work_that_a_lost_gpu_had_accepted_outlasts_the_drain(machine):
    with machine.serve("--model=mock:minilm", "--device=cuda", "--drain-seconds=0", "--cpu-workers=1") as server:
        machine.inject("crash")
        assert len(embed_all(server, ["value " * 300] * 120)) == 120
        assert server.process.wait(60) == 1


def test_gpus_that_all_hang_at_start_up_leave_the_work_to_the_cpu(machine):
    machine.inject("hang")
    with machine.serve(TINY, "--gpu-timeout-seconds=0.1", TERCET_SIM_DEVICES="2") as server:
        assert server.metric("tercet_fallback_active", reason="device_hung") == 1
        assert server.metric("tercet_device_usable") == 1 and embed_all(server, ["x"])[0].execution.device == "cpu"


@pytest.mark.parametrize(
    ("fault", "problem"),
    [("old_gpu", "gpu_too_old"), ("full_gpu", "too_little_memory"), ("crash", "device_error"), ("hang", "device_hung")],
)
@pytest.mark.parametrize("bad", [0, 1])
def test_a_gpu_that_fails_at_start_up_takes_only_itself_out(machine, fault, problem, bad):
    machine.inject(f"{fault} {bad}")
    env = {"TERCET_SIM_DEVICES": "2", "TERCET_GPU_TIMEOUT_SECONDS": "0.5", "TERCET_MODEL": "mock:bert-tiny"}
    with machine.serve(**env) as server:
        assert embed_all(server, ["x"])[0].execution.device == f"cuda:{1 - bad}"
        assert server.metric("tercet_device_usable", device=f"cuda:{bad}") == 0
        assert server.metric("tercet_fallback_active") == 0
    report = json.loads(machine.run("tercet", "doctor", "--json", **env).stdout)
    assert [one["problem"] for one in report["problems"]] == [problem]


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_gpu_that_fails_later_leaves_its_work_to_the_other(machine, on_cpu, fault):
    flags = TINY, "--device=cuda", "--gpu-timeout-seconds=2", "--gpu-workers=1"
    with machine.serve(*flags, TERCET_SIM_DEVICES="2") as server:
        machine.inject(f"{fault} 0")

        def the_first_is_retired():
            results = embed_all(server, TEXTS[:4])
            np.testing.assert_allclose(vectors(results), on_cpu[:4], atol=1e-3)
            assert {(one.execution.device, one.execution.fallback_reason) for one in results} == {("cuda:1", "")}
            return server.metric("tercet_device_usable", device="cuda:0") == 0

        wait_until(the_first_is_retired)
        assert the_first_is_retired() and server.get("/readyz")[0] == 200


def run_each_job(server):
    """Where each ran."""
    calls = rpc.Whole(server)
    points = {"vectors": np.random.RandomState(0).randn(256, 4).astype("<f4").tobytes(), "dimensions": 4}
    (parsed,) = rpc.stub(server, "Parse").Parse(rpc.parse_request(b"x = 1\n" * 1000)).results
    return {
        "embed": embed_all(server, ["x"])[0].execution,
        "search": calls.TopK(queries=points, corpus=points, k=1).execution,
        "kmeans": calls.KMeans(points=points, options={"k": 2}).execution,
        "parse": parsed.execution,
    }


@pytest.mark.parametrize(
    ("kernel", "job"), [("Pool", "embed"), ("TopKSelect", "search"), ("KMeansSum", "kmeans"), ("ParseFiles", "parse")]
)
def test_a_failing_op_takes_only_its_own_job_off_the_gpu(machine, kernel, job):
    machine.inject(f"skip {kernel}")
    with machine.serve(TINY, "--device=cuda", "--parse-crossover-bytes=1") as server:
        ran = run_each_job(server)
        assert {name for name, at in ran.items() if at.device != "cuda:0"} == {job}
        assert job == "parse" or "start-up check failed" in ran[job].fallback_reason
        assert server.metric("tercet_fallback_active", reason="wrong_answer") == 1
        assert server.metric("tercet_implementation_info", operation=job, device="cuda:0") is None
        assert server.metric("tercet_tensor_core_fallback_active", device="cuda:0") == 0


def test_k_means_starts_again_on_the_cpu_if_its_gpu_is_lost(machine, tmp_path):
    points = {"vectors": np.random.RandomState(0).randn(3000, 4).astype("<f4").tobytes(), "dimensions": 4}
    request = rpc.vectors_pb2.KMeansRequest(points=points, options={"k": 30, "tolerance": 0})
    counts = tmp_path / "counts"
    with machine.serve("--model=none", TERCET_SIM_COUNTS_FILE=str(counts)) as server:
        counts.write_text("")
        call = rpc.stub(server, "Vector").KMeans.future(request)
        wait_until(lambda: "KMeansSum" in counts.read_text())
        machine.inject("crash")
        reply = call.result()
        assert reply.execution.device == "cpu" and "cuda:0 failed" in reply.execution.fallback_reason
    with Server("--model=none", "--device=cpu") as server:
        assert reply.clustering == rpc.stub(server, "Vector").KMeans(request).clustering


@pytest.mark.parametrize(("fault", "env"), [("no_pools", {}), ("", {"NVIDIA_TF32_OVERRIDE": "1"})])
def test_fp32_stays_exact_on_unusual_set_ups(machine, on_cpu, fault, env):
    machine.inject(fault)
    with machine.serve(TINY, "--device=cuda", "--precision=fp32", **env) as server:
        np.testing.assert_allclose(vectors(embed_all(server)), on_cpu, atol=1e-5)


@pytest.mark.parametrize(("fault", "reason"), [("crash", "device_error"), ("wrong_product", "wrong_answer")])
def test_an_idle_gpu_that_dies_is_noticed(machine, fault, reason):
    with machine.serve(TINY, "--gpu-check-seconds=0.05") as server:
        before = server.metric("tercet_op_operations_total", device="cuda:0", op="MatMul")
        wait_until(lambda: server.metric("tercet_op_operations_total", device="cuda:0", op="MatMul") > before)
        assert server.metric("tercet_fallback_active") == 0
        machine.inject(fault)
        wait_until(lambda: server.metric("tercet_fallback_active", reason=reason) == 1)


def test_a_gpu_that_computes_wrongly_never_serves(machine):
    machine.inject("wrong_product")
    with machine.serve(TINY) as server:
        (result,) = embed_all(server, ["x"])
        assert result.execution.device == "cpu" and "MatMul in float32 gave" in result.execution.fallback_reason
    done = machine.run("tercetd", TINY, "--device=cuda", "--metrics-listen=off")
    assert done.returncode == 1 and "the start-up check failed" in done.stderr


@pytest.mark.parametrize("fault", ["", "wrong_mma"])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp16", 1e-3), ("bf16", 8e-3)])
def test_half_precision_with_tensor_cores_and_with_their_twin(machine, on_cpu, precision, tolerance, fault):
    machine.inject(fault)
    with machine.serve(TINY, "--precision", precision) as server:
        results = embed_all(server)
        np.testing.assert_allclose(vectors(results), on_cpu, atol=tolerance)
        assert {(result.execution.device, result.execution.precision) for result in results} == {("cuda:0", precision)}
        assert server.metric("tercet_tensor_core_fallback_active", device="cuda:0") == bool(fault)


@pytest.mark.parametrize("pooling", ["mean_tokens", "max_tokens"])
def test_an_overflow_in_half_precision_is_redone_in_fp32(tmp_path, pooling):
    checkpoints.write_bert(tmp_path, pooling=pooling)
    tensors = checkpoints.bert_tensors(24, 40, 80)
    tensors["embeddings.word_embeddings.weight"][checkpoints.VOCABULARY.index("z")] *= 1e6
    checkpoints.write_safetensors(tmp_path / "model.safetensors", tensors)
    texts = ["a b", "a z", "c"]
    replies, wanted = (embed(texts, "--local", "--model", tmp_path, "--device", at) for at in ("cuda-sim", "cpu"))
    ran = [(reply["execution"]["device"], reply["execution"]["precision"]) for reply in replies]
    assert ran == [("cuda:0", "fp16"), ("cpu", "fp32"), ("cuda:0", "fp16")]
    assert "not finite" in replies[1]["execution"]["fallback_reason"]
    assert replies[1]["embedding"] == pytest.approx(wanted[1]["embedding"], abs=1e-6)


@pytest.mark.parametrize("fault", ["", "overstated_memory"])
def test_the_budget_shrinks_to_fit_the_memory(machine, on_cpu, fault):
    machine.inject(fault)
    with machine.serve(TINY, TERCET_SIM_MEMORY_MIB="100") as server:
        assert server.metric("tercet_batch_budget_ratio", device="cuda:0") <= 1 / 8
        results = embed_all(server)
        np.testing.assert_allclose(vectors(results), on_cpu, atol=1e-3)
        assert {result.execution.device for result in results} == {"cuda:0"}


def test_a_batch_that_outgrows_its_scratch_is_split():
    # A private server takes its scratch on first use, and has no room for a batch of these.
    env = {"TERCET_SIM_MEMORY_MIB": "120", "TERCET_GPU_WORKERS": "1", "TERCET_CPU_WORKERS": "1"}
    env["TERCET_PARSE_DEVICE"] = "cpu"
    long_ids = [[2, *[100 + i] * 510, 3] for i in range(32)]
    flags = ["--local", TINY, "--precision=fp32"]
    replies, wanted = embed(long_ids, *flags, "--device=cuda-sim", env=env), embed(long_ids, *flags, "--device=cpu")
    np.testing.assert_allclose(*([reply["embedding"] for reply in side] for side in (replies, wanted)), atol=1e-5)
    assert {reply["execution"]["device"] for reply in replies} == {"cuda:0"}
    assert 1 < max(reply["execution"]["batch_size"] for reply in replies) <= 25


def test_an_item_that_fits_no_gpu_runs_on_the_cpu(machine, tmp_path):
    checkpoints.write_model("static-unlimited-int8", tmp_path / "model")
    with machine.serve("--parse-device=cpu", "--model", tmp_path / "model", TERCET_SIM_MEMORY_MIB="70") as server:
        machine.inject("no_memory")
        small, large = embed_all(server, ["a b", "a b " * 500_000])
        assert (small.execution.device, large.execution.device) == ("cuda:0", "cpu")
        assert "does not fit" in large.execution.fallback_reason and server.metric("tercet_fallback_active") == 0
        np.testing.assert_allclose(*vectors([small, large]), atol=1e-2)


def test_two_gpus_share_the_work(on_cpu):
    with Server(TINY, "--device=cuda-sim", "--gpu-workers=1", env={"TERCET_SIM_DEVICES": "2"}) as server:
        devices = set()

        def both_have_served():
            calls = [rpc.stub(server, "Embed").Embed.future(rpc.embed_request(*TEXTS)) for _ in range(3)]
            for results in (call.result().results for call in calls):
                np.testing.assert_allclose(vectors(results), on_cpu, atol=1e-3)
                devices.update(result.execution.device for result in results)
            return devices == {"cuda:0", "cuda:1"}

        wait_until(both_have_served)
        for device in devices:
            assert server.metric("tercet_items_total", device=device) > 0
            assert server.metric("tercet_device_memory_bytes", device=device, kind="allocated") > 30522 * 128 * 2
            assert server.metric("tercet_implementation_info", operation="embed", device=device) == 1


@pytest.mark.parametrize("flags", [[TINY], ["--model=none", "--device=cuda-sim"]])
def test_require_real_refuses_to_start(flags):
    done = run("tercetd", "--require-real", "--metrics-listen=off", *flags)
    assert done.returncode == 1 and "--require-real forbids" in done.stderr


@pytest.mark.parametrize(("device", "instead"), [("cpu", "the CPU"), ("cuda-sim", "the simulator")])
def test_a_request_can_demand_a_real_gpu(tmp_path, device, instead):
    with Server("--model", checkpoints.write_bert(tmp_path), "--device", device) as server:
        for job, request in [("Embed", rpc.embed_request("x")), ("Verify", differing_tensors())]:
            request.options.require_real_gpu = True
            refusal = ("FAILED_PRECONDITION", f"options.require_real_gpu: this work would run on {instead}")
            assert rpc.failure(getattr(rpc.stub(server, job), job), request) == refusal


def test_status_shows_the_driver_the_devices_and_the_models(machine):
    with machine.serve(TINY) as server:
        status = json.loads(server.get("/status")[1])
        assert status["cuda_driver_version"] == "12.4" and status["models"][0]["implementation"] == "mock"
        gpu = status["devices"][1]
        assert (gpu["implementation"], gpu["total_bytes"], gpu["sensors"]) == ("simulated", 4096 << 20, {})
        assert server.metric("tercet_build_info", cuda_driver_version="12.4") == 1
        assert server.metric("tercet_device_power_watts") is None
