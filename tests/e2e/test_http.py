"""Both HTTP listeners, beside clients that are slow, wasteful or gone."""

import contextlib
import gzip
import http.client
import json
import resource
import socket
import zlib

import pytest
from support.programs import Server, run, wait_until

FLAGS = "--http-listen=127.0.0.1:0", "--device=cpu"
BODY = b'{"input": "x"}'
PAGE = "https://notes.example.com"


@pytest.fixture(scope="module")
def server():
    with Server(*FLAGS, "--model=mock:static", "--stall-seconds=600", "--max-message-bytes=2MiB") as server:
        yield server


def connect(address, sent=b""):
    host, port = address.split(":")
    connection = socket.create_connection((host, int(port)), timeout=60)
    connection.sendall(sent)
    return connection


def ask(address, method="POST", route="/v1/embeddings", body=BODY, **headers):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        connection.request(method, route, body, {key.replace("_", "-"): value for key, value in headers.items()})
        reply = connection.getresponse()
        return reply.status, reply.read(), reply.headers


def read_all(connection):
    with connection, connection.makefile("rb") as file:
        return file.read()


@pytest.mark.parametrize("count", [1000, 4200])
def test_slow_clients_hold_up_nobody_even_past_the_limit_on_connections(server, count):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for address, request in [(server.admin, ("GET", "/readyz", None)), (server.http, ())]:
        with contextlib.ExitStack() as slow:
            for _ in range(min(count, most - 200)):
                slow.enter_context(connect(address, b"GET /healthz HTTP/1.1\r\nX: "))
            assert ask(address, *request)[0] == 200


def test_slow_bodies_hold_up_nobody(server):
    with contextlib.ExitStack() as slow:
        for _ in range(300):
            slow.enter_context(connect(server.http, b"POST /v1/embeddings HTTP/1.1\r\nContent-Length: 99\r\n\r\n{"))
        assert ask(server.http)[0] == 200


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET /" + b"x" * 20_000 + b" HTTP/1.1\r\n\r\n", 431),
        (b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 4000 + b"\r\n", 431),
        (b"\x16\x03\x01 not HTTP\r\n\r\n", 400),
    ],
    ids=["line", "headers", "garbage"],
)
def test_a_head_that_is_too_long_or_malformed_is_refused(server, sent, status):
    for address in (server.admin, server.http):
        head, _, body = read_all(connect(address, sent)).partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 %d" % status) and "error" in json.loads(body)


@pytest.mark.parametrize("sent", [b"", b"GET / HT", b"POST /v1/embeddings HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"])
def test_a_client_that_stalls_is_dropped(sent):
    with Server(*FLAGS, "--model=none", "--stall-seconds=0.2") as server:
        assert read_all(connect(server.http, sent)) == b""


def test_pipelined_requests_head_and_expect(server):
    post = b"POST /v1/embeddings HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(BODY)
    connection = connect(server.http, post)
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.sendall(BODY + b"HEAD /v1/models HTTP/1.1\r\n\r\nGET /v1/models/mock%3Astatic?x=1 HTTP/1.0\r\n\r\n")
    _, embedded, head, model = read_all(connection).split(b"HTTP/1.1 200 OK")
    assert b'"embedding"' in embedded and head.endswith(b"\r\n\r\n") and b'"id":"mock:static"' in model


# The last is a Brotli stream that stores the body as it is (RFC 7932, section 9.2).
STORED = ((len(BODY) - 1) << 4 | 1 << 20).to_bytes(3, "little") + BODY + b"\x03"


@pytest.mark.parametrize(
    ("coding", "body"),
    [("gzip", gzip.compress(BODY)), ("deflate", zlib.compress(BODY)), ("br", STORED)],
    ids=["gzip", "deflate", "br"],
)
def test_a_compressed_body(server, coding, body):
    status, reply, _ = ask(server.http, body=body, Content_Encoding=coding)
    assert status == 200
    assert json.loads(reply)["data"][0]["embedding"] == json.loads(ask(server.http)[1])["data"][0]["embedding"]
    assert ask(server.http, body=body[: len(body) // 2], Content_Encoding=coding)[0] == 400


def test_a_body_that_decompresses_past_the_limit(server):
    assert ask(server.http, body=gzip.compress(b" " * (50 << 20)), Content_Encoding="gzip")[0] == 413


def test_work_stops_when_its_client_leaves():
    body = json.dumps({"input": ["x " * 200] * 2000}).encode()
    with Server(*FLAGS, "--model=mock:minilm", "--cpu-workers=1") as server:
        with connect(server.http, b"POST /v1/embeddings HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(body) + body):
            wait_until(lambda: server.metric("tercet_queue_items", operation="embed"))
        wait_until(lambda: server.metric("tercet_requests_total", method="/v1/embeddings"))
        assert server.metric("tercet_requests_total", method="/v1/embeddings", code="CANCELLED") == 1


def test_cors_is_for_the_listed_origins_only(server):
    assert "Access-Control-Allow-Origin" not in ask(server.http, Origin=PAGE)[2]
    key = "k" * 32
    with Server(*FLAGS, "--model=mock:static", f"--http-cors-origin={PAGE}/", env={"TERCET_API_KEYS": key}) as server:
        wanted = "authorization, x-stainless-os"
        status, _, headers = ask(server.http, "OPTIONS", body=None, Origin=PAGE, Access_Control_Request_Headers=wanted)
        assert (status, headers["Access-Control-Allow-Headers"]) == (204, wanted)
        for more, expected in [({}, 401), ({"Authorization": f"Bearer {key}"}, 200)]:
            status, _, headers = ask(server.http, Origin=PAGE, **more)
            assert (status, headers["Access-Control-Allow-Origin"], headers["Vary"]) == (expected, PAGE, "Origin")
        assert "Access-Control-Allow-Origin" not in ask(server.http, "OPTIONS", Origin=PAGE + ".evil.test")[2]
    done = run("tercetd", "--http-cors-origin=notes.example.com")
    assert done.returncode == 2 and "SCHEME://HOST" in done.stderr
