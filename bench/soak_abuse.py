"""The soak's ill-behaved clients. Whatever part of a reply reaches them is checked too."""

import contextlib
import json
import select
import socket
import struct
import time

import grpc
from soak_calls import JOBS, PATIENCE, Parse, dump_of, joined
from support import rpc

# A connection of its own, whose window stays small while nothing is read.
APART = [("grpc.use_local_subchannel_pool", 1), ("grpc.http2.bdp_probe", 0), ("grpc.enable_retries", 0)]


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=PATIENCE)


def stream_method(channel, job):
    name = f"Stream{job.name}"
    messages = getattr(rpc, f"{job.service.lower()}_pb2")
    return channel.stream_stream(
        f"/tercet.v1.{job.service}Service/{name}",
        getattr(messages, f"{name}Request").SerializeToString,
        getattr(messages, f"{name}Response").FromString,
    )


def relay(near, far, count):
    """Passes bytes both ways, until `count` have come from the server or it has gone quiet."""
    while count > 0 and (ready := select.select([near, far], [], [], 1)[0]):
        for source in ready:
            data = source.recv(min(count, 1 << 16) if source is far else 1 << 16)
            if not data:
                return
            (near if source is far else far).sendall(data)
            count -= len(data) if source is far else 0
            if count == 0:
                return


class Abuse:
    def __init__(self, soak, rng):
        self.soak, self.rng = soak, rng
        self.jobs = [job(soak, rng) for job in JOBS]

    def moment(self):
        return 10 ** self.rng.uniform(-3.5, -1)

    def cancel(self):
        call, finish = self.rng.choice(self.jobs).start(stream=self.rng.random() < 0.5)
        time.sleep(self.moment())
        call.cancel()
        finish()

    def deadline(self):
        self.rng.choice(self.jobs).start(stream=self.rng.random() < 0.5, timeout=self.moment())[1]()

    def reset_on_close(self, connection):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", self.rng.randint(0, 1), 0))

    def vanish(self):
        """A stream whose connection is cut, with no word to the server."""
        job = self.rng.choice(self.jobs)
        requests, wanted = job.messages(12)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            with grpc.insecure_channel(f"127.0.0.1:{listener.getsockname()[1]}", APART) as channel:
                call = stream_method(channel, job)(iter(requests), timeout=PATIENCE)
                with listener.accept()[0] as near, connect(self.soak.server.address) as far:
                    listener.close()
                    self.reset_on_close(far)
                    relay(near, far, self.rng.randint(200, 4000))
                job.check_all(wanted, joined(call))

    def vanish_http(self):
        """It leaves within its request, or without reading the reply."""
        body = json.dumps({"input": self.rng.choices(self.soak.texts.all, k=4)})
        request = f"POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        with connect(self.soak.server.http) as connection:
            self.reset_on_close(connection)
            connection.sendall(request.encode()[: self.rng.choice([None, self.rng.randrange(len(request))])])
            time.sleep(self.moment())

    def never_read(self):
        """Streams whose replies outgrow the budget. They are read only once the server has cancelled some."""
        job = Parse(self.soak, self.rng)
        source = f"v{self.rng.getrandbits(48)}\n" + "x\n" * 6000  # Its dump takes about 1 MiB.
        request = rpc.parse_pb2.StreamParseRequest(options=job.options, files=[{"source": source.encode()}])
        wanted = [dump_of(source)] * 8
        before = self.soak.stalled()
        with contextlib.ExitStack() as stack:
            calls = []
            while self.soak.stalled() == before and len(calls) < 20 and not self.soak.calm.is_set():
                channel = stack.enter_context(grpc.insecure_channel(self.soak.server.address, APART))
                calls.append(stream_method(channel, job)(iter([request] * 8), timeout=PATIENCE))
                time.sleep(0.5)
            for call in calls[:1]:
                job.check_all(wanted, joined(call))
