"""The limits that all calls share: memory, open calls and decompressed size."""

import grpc
import pytest
from support.programs import Server, wait_until
from support.rpc import failure, open_stream, parse_pb2, parse_request, stub

QUICK = ("--model=none", "--device=cpu")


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


def answers(methods):
    try:
        return len(methods.Parse(parse_request(b"x")).results) == 1
    except grpc.RpcError:
        return False
