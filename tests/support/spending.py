"""Measures what a server spends on the requests of `wasteful`."""

import contextlib
import http.client
import json
import os
import re
import socket
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from support import rpc, wasteful
from support.programs import Server


@contextlib.contextmanager
def _server_for(name, budget, size):
    """Gives a new server, and a function that starts the call on a connection of its own."""
    method, fields = name.partition(":")[0], wasteful.REQUESTS[name](size)
    flags = "--device=cpu", "--cpu-workers=2", "--model=mock:static", "--http-listen=127.0.0.1:0"
    flags += ("--model=mock:reranker",) * (method == "Rerank")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(*flags, f"--max-in-flight-bytes={budget}", f"--store={folder}/s") as server,
    ):
        if isinstance(fields, dict) and fields.get("collection") == "c":
            calls = rpc.Whole(server)
            calls.CreateCollection(collection="c")
            calls.Upsert(collection="c", items=wasteful.STORED)
            if method == "FillVectors":
                text = wasteful.numbered("{} " + "word " * 300 + "\n", size).encode()
                for part in range(4):
                    files = [{"path": f"/{part}.txt", "content": text[part * size // 4 :][: size // 4]}]
                    calls.IndexSources(collection="c", files=files, defer_vectors=True)
        if method == "HTTP":
            body = (fields if isinstance(fields, str) else json.dumps(fields)).encode()
            yield server, lambda: _HttpCall(server, body)
        else:
            path, request = wasteful.methods()[method]
            message = request(**fields).SerializeToString()
            yield server, lambda: _GrpcCall(server, path, message)


class _HttpCall:
    def __init__(self, server, body):
        self.connection = http.client.HTTPConnection(server.http, timeout=600)
        self.connection.request("POST", "/v1/embeddings", body)

    def cancel(self):
        self.connection.sock.shutdown(socket.SHUT_RDWR)

    def outcome(self):
        with contextlib.closing(self.connection), self.connection.getresponse() as reply:
            reply.read()
            return str(reply.status)


class _GrpcCall:
    def __init__(self, server, path, message):
        options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(server.address, options)
        self.future = self.channel.unary_unary(path).future(message, timeout=600)
        self.cancel = self.future.cancel

    def outcome(self):
        with self.channel:
            return self.future.code().name


def growth(name, budget, at_once):
    """The server's peak growth as a share of `budget`, and a count of each outcome."""
    with _server_for(name, budget, min(budget * 60 // 512, 60 << 20)) as (server, start):
        process = Path(f"/proc/{server.process.pid}")

        def read(key):
            return 1024 * int(re.search(rf"{key}:\s*(\d+)", (process / "status").read_text())[1])

        (process / "clear_refs").write_text("5")  # It resets the peak.
        before = read("VmRSS")
        with ThreadPoolExecutor(at_once) as pool:
            outcomes = Counter(pool.map(lambda _: start().outcome(), range(at_once)))
        return (read("VmHWM") - before) / budget, outcomes


def seconds_after_cancel(name, patience, size=60 << 20):
    """The server's CPU time after a call is cancelled, once it has had `patience`. None if it needs less."""
    with _server_for(name, 8 << 30, size) as (server, start):

        def used():
            fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

        def run_until(limit):
            """Returns early once the server has been idle for a while."""
            last, since = used(), time.monotonic()
            while last < limit and time.monotonic() < since + 0.5:
                time.sleep(0.005)
                if used() > last:
                    last, since = used(), time.monotonic()
            return last

        limit = used() + patience
        call = start()
        if (cancelled := run_until(limit)) < limit:
            return None
        call.cancel()
        return run_until(float("inf")) - cancelled
