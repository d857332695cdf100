"""The limits that all calls share: memory, open calls, and a message's size and fields."""

import http.client
import json
import time

import grpc
import pytest
from support.programs import Server, wait_until
from support.rpc import failure, open_stream, parse_pb2, parse_request, stub

QUICK = ("--model=none", "--device=cpu")
WITH_HTTP = ("--model=mock:bert-tiny", "--device=cpu", "--http-listen=127.0.0.1:0")


@pytest.mark.parametrize("method", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_compressed_message_is_read_up_to_the_limit(method):
    with Server(*QUICK, "--max-message-bytes=2MiB") as server:
        parse = stub(server, "Parse").Parse
        reply = parse(parse_request(b"\n" * 100_000 + b"x = (\n"), compression=method)
        assert reply.results[0].syntax_errors[0].line == 100_001
        code, message = failure(parse, parse_request(b"\n" * (3 << 20)), compression=method)
        assert code == "RESOURCE_EXHAUSTED" and "decompressed" in message and "--max-message-bytes" in message


def test_a_request_that_could_never_fit_names_the_budget_and_holds_none_of_it():
    with Server(*QUICK, "--max-in-flight-bytes=8MiB") as server:
        parse = stub(server, "Parse").Parse
        code, message = failure(parse, parse_request(b"x = 1\n" * 100_000, include_dump=True))
        assert code == "RESOURCE_EXHAUSTED" and "--max-in-flight-bytes" in message
        assert len(parse(parse_request(b"x = 1\n" * 100_000)).results) == 1
        assert server.metric("tercet_in_flight_limit_bytes") == 8 << 20
        wait_until(lambda: server.metric("tercet_in_flight_bytes") == 0)


def test_an_open_stream_fills_the_server_and_gives_its_place_back():
    with Server(*QUICK, "--max-open-calls=1", "--stall-seconds=600") as server:
        methods = stub(server, "Parse")
        with open_stream(methods.StreamParse) as (send, replies):
            send(parse_pb2.StreamParseRequest(files=[{"source": b"x"}]))
            next(replies)
            code, message = failure(methods.Parse, parse_request(b"x"))
            assert code == "UNAVAILABLE" and "--max-open-calls" in message
        wait_until(lambda: answers(methods))


def test_a_stalled_stream_is_cancelled_once_others_need_its_place():
    with Server(*QUICK, "--max-open-calls=1", "--stall-seconds=0.1") as server:
        methods = stub(server, "Parse")
        with pytest.raises(grpc.RpcError) as stalled, open_stream(methods.StreamParse) as (send, replies):
            send(parse_pb2.StreamParseRequest(files=[{"source": b"x"}]))
            next(replies)
            wait_until(lambda: answers(methods))
        assert stalled.value.code().name == "CANCELLED"


def test_a_client_that_never_reads_is_cancelled_once_others_need_its_memory():
    with Server(*QUICK, "--max-in-flight-bytes=16MiB", "--stall-seconds=0.1") as server:
        unread = hold_memory(server)
        methods = stub(server, "Parse")
        large = parse_request(b"#" * 200_000, include_dump=True)
        assert answers(methods)  # Room is kept for small calls.
        code, message = failure(methods.Parse, large)
        assert code == "UNAVAILABLE" and "--max-in-flight-bytes" in message
        assert server.wait_for("cancelled stalled calls, to make room")["calls"] == len(unread)
        assert {failure(lambda call=call: call)[0] for call in unread} == {"CANCELLED"}
        wait_until(lambda: server.metric("tercet_in_flight_bytes") == 0)


def test_http_shares_the_budget_with_grpc():
    with Server(*WITH_HTTP, "--max-in-flight-bytes=16MiB", "--stall-seconds=600") as server:
        unread = hold_memory(server)
        texts = ["x"] * 300
        status, retry_after, reply = post(server, *texts)
        assert (status, retry_after) == (429, "1") and "--max-in-flight-bytes" in reply["error"]["message"]
        for call in unread:
            call.cancel()
        wait_until(lambda: server.metric("tercet_in_flight_bytes") == 0)
        assert post(server, *texts)[0] == 200


@pytest.mark.parametrize("texts", [["x " * (2 << 20)], ["x"] * 2048], ids=["body", "answer"])
def test_an_http_request_that_could_never_fit_names_the_budget_and_holds_none_of_it(texts):
    with Server(*WITH_HTTP, "--max-in-flight-bytes=8MiB") as server:
        status, retry_after, reply = post(server, *texts)
        assert (status, retry_after) == (503, None) and "--max-in-flight-bytes" in reply["error"]["message"]
        assert post(server, "x")[0] == 200
        wait_until(lambda: server.metric("tercet_in_flight_bytes") == 0)


def test_a_message_may_have_eight_million_fields_and_no_more():
    def with_fields(count):
        # A file and its source, then the file's `format` again and again.
        file = b"\x0a\x01x" + b"\x18\x01" * (count - 2)
        # `source` frames the bytes as field 1, and `files` is field 2.
        return b"\x12" + parse_pb2.SourceFile(source=file).SerializeToString()[1:]

    with Server(*QUICK, "--max-in-flight-bytes=1GiB") as server, grpc.insecure_channel(server.address) as channel:
        parse = channel.unary_unary("/tercet.v1.ParseService/Parse", None, parse_pb2.ParseResponse.FromString)
        assert parse(with_fields(8_000_000)).results[0].node_count > 0
        code, message = failure(parse, with_fields(8_000_001))
        assert code == "INVALID_ARGUMENT" and "more fields than the limit of 8000000" in message


def test_past_four_times_the_message_limit_grpc_refuses_in_its_own_words():
    # The budget keeps gRPC's bound on arriving messages out of the way.
    with Server(*QUICK, "--max-message-bytes=2MiB", "--max-in-flight-bytes=1GiB") as server:
        methods = stub(server, "Parse")
        overhead = parse_request(bytes(8 << 20)).ByteSize() - (8 << 20)
        code, message = failure(methods.Parse, parse_request(bytes((8 << 20) - overhead)))
        assert code == "RESOURCE_EXHAUSTED" and "--max-message-bytes" in message
        code, message = failure(methods.Parse, parse_request(bytes((8 << 20) - overhead + 1)))
        assert code == "RESOURCE_EXHAUSTED" and "larger than max" in message
        assert answers(methods)


def test_health_watchers_have_a_limit_of_their_own_and_give_their_places_back():
    serving = b"\x08\x01"
    with Server(*QUICK, "--max-open-calls=2") as server, grpc.insecure_channel(server.address) as channel:
        watch = channel.unary_stream("/grpc.health.v1.Health/Watch")

        def admitted():
            try:
                return next(watch(b"")) == serving
            except grpc.RpcError:
                return False

        watchers = [watch(b"") for _ in range(2)]
        assert [next(watcher) for watcher in watchers] == [serving] * 2
        assert failure(watch, b"", timeout=120) == ("UNAVAILABLE", "--max-open-calls is 2, and that many watch")
        assert answers(stub(server, "Parse"))
        watchers[0].cancel()
        wait_until(admitted)


def hold_memory(server):
    """Opens streams that are not read, until their replies take over half of a budget of 16 MiB."""
    # Without the probe, the connection's window does not grow to take them in.
    channel = grpc.insecure_channel(server.address, [("grpc.http2.bdp_probe", 0)])
    method = channel.stream_stream("/tercet.v1.ParseService/StreamParse")
    request = parse_pb2.StreamParseRequest(options={"include_dump": True}, files=[{"source": b"x\n" * 8000}])
    calls = []
    while server.metric("tercet_in_flight_bytes") < 9 << 20:
        calls.append(method(iter([request.SerializeToString()])))
        wait_until(lambda: server.metric("tercet_items_total", operation="parse") == len(calls))
        time.sleep(0.2)  # For its reply to be written.
    return calls


def post(server, *texts):
    """The status, Retry-After and the body."""
    connection = http.client.HTTPConnection(server.http, timeout=120)
    connection.request("POST", "/v1/embeddings", json.dumps({"input": texts}), {"Connection": "close"})
    with connection.getresponse() as reply:
        return reply.status, reply.headers["Retry-After"], json.load(reply)


def answers(methods):
    try:
        return len(methods.Parse(parse_request(b"x")).results) == 1
    except grpc.RpcError:
        return False
