"""The server as a service: start-up, batching, limits, streams, metrics and the drain."""

import base64
import ctypes.util
import json
import queue
import signal
import subprocess
from pathlib import Path

import grpc
import pytest
from support import rpc
from support.needs import need_tool
from support.programs import BUILD, Server, environment, run, tercet_json, wait_until

LONG_TEXT = "value " * 300
no_gpu = pytest.mark.skipif(ctypes.util.find_library("cuda") and Path("/dev/nvidiactl").exists(), reason="has a GPU")


@pytest.fixture(scope="module")
def server():
    with Server("--model=mock:minilm", "--device=cpu", "--max-message-bytes=2MiB", "--max-item-bytes=8MiB") as server:
        yield server


def test_64_concurrent_calls_share_batches(server):
    stub = rpc.stub(server, "Embed")
    texts = [f"text {i}" for i in range(64)]
    alone = [stub.Embed(rpc.embed_request(text)).results[0] for text in texts]
    before = server.metric("tercet_batch_size_count", operation="embed")
    calls = [stub.Embed.future(rpc.embed_request(text)) for text in texts]
    replies = [call.result() for call in calls]
    assert max(reply.execution.batch_size for reply in replies) > 1
    assert server.metric("tercet_batch_size_count", operation="embed") - before < 64
    for reply, want in zip(replies, alone, strict=True):
        got, expected = (memoryview(result.embedding).cast("f") for result in (reply.results[0], want))
        assert list(got) == pytest.approx(list(expected), abs=1e-6)


def test_grpcurl_calls_every_job_by_reflection(server):
    def call(method, request):
        command = [need_tool("grpcurl"), "-plaintext", "-d", json.dumps(request), server.address, method]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    parsed = call("tercet.v1.ParseService/Parse", {"files": [{"source": base64.b64encode(b"x = (").decode()}]})
    assert "'(' was never closed" in str(parsed["results"])
    embedded = call("tercet.v1.EmbedService/Embed", {"inputs": [{"text": "x"}]})
    assert embedded["execution"]["implementation"] == "IMPLEMENTATION_MOCK"
    verified = call(
        "tercet.v1.VerifyService/StreamVerify", {"cases": [{"expected": {"json": "1"}, "actual": {"json": "2"}}]}
    )
    assert verified["results"][0]["verdict"] == "VERDICT_DIFFERS"
    for service in ("", "tercet.v1.EmbedService"):
        assert call("grpc.health.v1.Health/Check", {"service": service}) == {"status": "SERVING"}


def test_metrics_say_what_ran_where_and_pass_promtool():
    with Server("--model=mock:static", "--device=cuda-sim") as server:
        rpc.stub(server, "Embed").Embed(rpc.embed_request("a", "b", "c"))
        tercet_json("parse", "-", "--server", server.address, stdin="x")
        tensor = {"tensor": {"dtype": "DATA_TYPE_UINT8", "data": b"1"}}
        cases = [{"expected": tensor, "actual": tensor}, {"expected": {"json": "1"}, "actual": {"json": "?"}}]
        rpc.stub(server, "Verify").Verify(rpc.verify_pb2.VerifyRequest(cases=cases))
        for operation, device, implementation, items in [
            ("embed", "cuda:0", "mock", 3),
            ("parse", "cpu", "real", 1),
            ("verify", "cuda:0", "simulated", 1),
            ("verify", "cpu", "real", 1),
        ]:
            labels = {"operation": operation, "device": device, "implementation": implementation}
            assert server.metric("tercet_items_total", **labels) == items
            assert server.metric("tercet_implementation_info", **labels) == 1
        assert server.metric("tercet_item_errors_total") == 1
        wait_until(lambda: server.metric("tercet_requests_total", code="OK") == 3)
        assert server.metric("tercet_queue_duration_seconds_count") == 6
        assert server.metric("tercet_compute_duration_seconds_sum", operation="embed") > 0
        assert server.metric("tercet_device_info", device="cuda:0", implementation="simulated") == 1
        assert server.metric("tercet_fallback_active") == server.metric("tercet_queue_items") == 0
        subprocess.run(
            [need_tool("promtool"), "check", "metrics"], input=server.get("/metrics")[1], text=True, check=True
        )


def test_requests_allocate_no_device_memory():
    with Server("--model=mock:static", "--device=cuda-sim") as server:

        def held():
            return [server.metric(f"tercet_{kind}_memory_bytes", device="cuda:0") for kind in ("device", "pinned")]

        before = held()
        stream = rpc.stub(server, "Embed").StreamEmbed(iter([rpc.embed_request(*["a b c"] * 10_000)]))
        assert sum(len(reply.results) for reply in stream) == 10_000
        assert held() == before and all(before)


@no_gpu
def test_without_a_gpu_auto_says_why_and_cuda_exits():
    with Server("--model=mock:static") as server:
        reason = rpc.stub(server, "Embed").Embed(rpc.embed_request("x")).execution.fallback_reason
        assert reason and tercet_json("status", "--server", server.address)[0]["fallback_reason"] == reason
        assert server.metric("tercet_fallback_active") == 1 and reason in "".join(server.log)
    done = run("tercetd", "--device=cuda", "--metrics-listen=off")
    assert done.returncode == 1 and reason in done.stderr


def test_flags_come_from_the_environment_unless_given():
    env = {"TERCET_MODEL": "mock:static,mock:bert-tiny", "TERCET_CPU_WORKERS": "3", "TERCET_DEVICE": "cuda"}
    with Server("--device=cpu", env=env) as server:
        (status,) = tercet_json("status", env={"TERCET_SERVER": server.address})
        assert [model["name"] for model in status["models"]] == ["mock:static", "mock:bert-tiny"]
        assert [(device["id"], device["worker_count"]) for device in status["devices"]] == [("cpu", 3)]
        assert f"tercet status --server {server.address}" in "".join(next(server.process.stdout) for _ in range(2))
    assert run("tercetd", "--listen=127.0.0.1:99999").returncode == 2
    done = run("tercetd", env={"TERCET_DEVICE": "gpu"})
    assert done.returncode == 2 and "--device: gpu not in" in done.stderr


def test_a_port_in_use_stops_the_start(server):
    for listen, metrics in [(server.address, "off"), ("127.0.0.1:0", server.admin)]:
        done = run("tercetd", "--model=none", "--listen", listen, "--metrics-listen", metrics)
        assert done.returncode == 1 and "cannot listen on" in done.stderr


def test_limits_are_named(server):
    parse, embed = rpc.stub(server, "Parse"), rpc.stub(server, "Embed")
    code, message = rpc.failure(parse.Parse, rpc.parse_pb2.ParseRequest(files=[{"source": bytes(3 << 20)}]))
    assert code == "RESOURCE_EXHAUSTED" and message.startswith("files: ") and "--max-message-bytes" in message
    assert rpc.failure(parse.Parse, rpc.parse_pb2.ParseRequest(files=[{"source": bytes(9 << 20)}]))[0] == code
    assert "inputs: the message has 10001 items" in rpc.failure(embed.Embed, rpc.embed_request(*[""] * 10_001))[1]
    unfinished = rpc.parse_pb2.ParseRequest(files=[{"continued": True}])
    assert "only for streams" in rpc.failure(parse.Parse, unfinished)[1]
    assert "the stream ended in an item" in rpc.failure(parse.StreamParse, iter([unfinished]))[1]
    assert not parse.Parse(rpc.parse_pb2.ParseRequest()).results


def test_a_stock_client_streams_items_and_results_of_any_size(server):
    def requests():
        yield rpc.parse_pb2.StreamParseRequest(options={"include_dump": True})
        for megabytes in (6, 9):
            for part in (b"'", *[b"a" * (1 << 20)] * megabytes):
                yield rpc.parse_pb2.StreamParseRequest(files=[{"source": part, "continued": True}])
            yield rpc.parse_pb2.StreamParseRequest(files=[{"source": b"'"}])
        yield rpc.parse_pb2.StreamParseRequest(files=[{"source": b""}])

    replies = list(rpc.stub(server, "Parse").StreamParse(requests()))
    *fragments, too_large, empty = (result for reply in replies for result in reply.results)
    assert max(reply.ByteSize() for reply in replies) < 1.1 * (1 << 20)
    assert [fragment.continued for fragment in fragments] == [True] * (len(fragments) - 1) + [False]
    assert f"Constant(value='{'a' * (6 << 20)}'" in "".join(fragment.dump for fragment in fragments)
    assert "--max-item-bytes" in too_large.error.message and empty.dump == "Module()"


@pytest.mark.parametrize("how", ["DEADLINE_EXCEEDED", "CANCELLED"])
@pytest.mark.parametrize("method", ["Embed", "StreamEmbed"])
def test_abandoned_work_leaves_the_queue(server, method, how):
    # Behind an earlier call's last batch, this one could be refused as too late.
    wait_until(lambda: server.metric("tercet_in_flight_bytes") == 0)
    request, stub = rpc.embed_request(*[LONG_TEXT] * 1000), rpc.stub(server, "Embed")
    batches = server.metric("tercet_batch_size_count", operation="embed") or 0
    timeout = 60 if how == "CANCELLED" else 0.5
    call = stub.Embed.future(request, timeout) if method == "Embed" else stub.StreamEmbed(iter([request]), timeout)
    if how == "CANCELLED":
        wait_until(lambda: server.metric("tercet_queue_items") > 0)
        call.cancel()
    wait_until(lambda: server.metric("tercet_requests_total", method=method, code=how))
    wait_until(lambda: server.metric("tercet_queue_items") == 0)
    assert server.metric("tercet_batch_size_count", operation="embed") - batches < 400


def test_an_idle_stream_that_times_out_is_not_counted_as_ok(server):
    stream = rpc.stub(server, "Verify").StreamVerify(iter(queue.Queue().get, None), 2.5)
    wait_until(lambda: server.metric("tercet_requests_total", method="StreamVerify", code="DEADLINE_EXCEEDED"))
    assert stream.code().name == "DEADLINE_EXCEEDED"


def test_text_that_is_not_utf8_fails_alone_and_a_broken_message_is_named(server):
    channel, path = grpc.insecure_channel(server.address), "/tercet.v1.EmbedService/"
    request = rpc.embed_request("a", "??", "b").SerializeToString().replace(b"??", b"\xff\xfe")
    decode = {"response_deserializer": rpc.embed_pb2.EmbedResponse.FromString}
    unary, stream = channel.unary_unary(path + "Embed", **decode), channel.stream_stream(path + "StreamEmbed", **decode)
    replies = [unary(request), *stream(iter([request, request]))]
    assert [["not UTF-8" in one.error.message for one in reply.results] for reply in replies] == [[0, 1, 0]] * 3
    assert rpc.failure(unary, request[:-1]) == ("INVALID_ARGUMENT", "the message is not a valid tercet.v1.EmbedRequest")
    assert rpc.failure(stream, iter([request, request[:-1]]))[0] == "INVALID_ARGUMENT"


def test_one_stream_cannot_fill_a_small_queue(tmp_path):
    for i in range(60):
        (tmp_path / f"{i}.py").write_text("x = 1\n" * 50_000)
    with Server("--model=none", "--max-queue-bytes=2MiB", "--cpu-workers=1") as server:
        assert len(tercet_json("parse", tmp_path, "--server", server.address)) == 60


def test_a_full_queue_refuses_and_says_so():
    with Server("--model=mock:minilm", "--device=cpu", "--max-queue-bytes=1MiB") as server:
        stub = rpc.stub(server, "Embed")
        large = stub.Embed.future(rpc.embed_request(*[LONG_TEXT] * 2000))
        wait_until(lambda: server.metric("tercet_queue_items") > 0)
        code, message = rpc.failure(stub.Embed, rpc.embed_request("x"))
        assert code == "UNAVAILABLE" and "--max-queue-bytes" in message
        large.cancel()


def test_sigterm_finishes_accepted_calls_and_refuses_new_ones():
    with Server("--model=mock:minilm", "--device=cpu", "--drain-seconds=600") as server:
        stub = rpc.stub(server, "Embed")
        with rpc.open_stream(stub.StreamEmbed) as (send, replies):
            send(rpc.embed_request("first"))
            next(replies)
            server.process.send_signal(signal.SIGTERM)
            server.wait_for("draining")
            assert (server.get("/readyz")[0], server.get("/healthz")[0]) == (503, 200)
            assert rpc.failure(stub.Embed, rpc.embed_request("x")) == ("UNAVAILABLE", "the server is shutting down")
            send(rpc.embed_request(*[LONG_TEXT] * 20))
            assert len(next(replies).results) == 20
        assert server.wait_for("stopped")["cancelled_calls"] == 0 and server.process.wait(30) == 0


def test_a_private_server_opens_no_port_and_dies_with_its_owner():
    command = [BUILD / "bin/tercet", "parse", "--local", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment()) as owner:
        tasks = Path(f"/proc/{owner.pid}/task")
        wait_until(lambda: len(list(tasks.iterdir())) > 1 and (tasks / f"{owner.pid}/children").read_text())
        child = Path("/proc", (tasks / f"{owner.pid}/children").read_text().split()[0])
        wait_until(lambda: any("grpc" in name.read_text() for name in child.glob("task/*/comm")))
        sockets = {str(link.readlink()) for link in child.glob("fd/*") if link.exists()}
        inodes = [line.split()[9] for table in child.glob("net/tcp*") for line in table.read_text().splitlines()[1:]]
        assert not sockets & {f"socket:[{inode}]" for inode in inodes}
        owner.kill()
    wait_until(lambda: not (child / "exe").exists())


def test_the_cli_says_when_no_server_answers(tmp_path):
    done = run("tercet", "status", "--server", f"unix:{tmp_path}/none")
    assert done.returncode == 2 and "no server answers at" in done.stderr and "--local" in done.stderr
