"""Stubs generated from the .proto files, as any user would make them."""

import atexit
import contextlib
import importlib
import queue
import shutil
import subprocess
import tempfile
import types

import grpc
import tercet.v1
from support.programs import ROOT

_folder = tempfile.mkdtemp()
atexit.register(shutil.rmtree, _folder)
_plugin = f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}"
_protos = sorted((ROOT / "proto/tercet/v1").glob("*.proto"))
subprocess.run(["protoc", f"-I{ROOT / 'proto'}", f"--grpc_out={_folder}", _plugin, *_protos], check=True)
tercet.v1.__path__.append(f"{_folder}/tercet/v1")  # The client's package has the messages, but no stubs.

parse_pb2, embed_pb2, verify_pb2, vectors_pb2, execution_pb2 = (
    importlib.import_module(f"tercet.v1.{name}_pb2") for name in ("parse", "embed", "verify", "vectors", "execution")
)


# The services whose requests stand or fall as a whole, and their .proto files.
_WHOLE = {
    "Vector": "vectors",
    "Collection": "collections",
    "Input": "inputs",
    "Index": "indexing",
    "Package": "packages",
    "Embed": "embed",
}


def generated(file):
    """What protoc makes of one .proto file: its messages and its stubs."""
    messages, stubs = (vars(importlib.import_module(f"tercet.v1.{file}_{kind}")) for kind in ("pb2", "pb2_grpc"))
    return types.SimpleNamespace(**messages | stubs)


class Whole:
    """The methods of those services, with their requests' fields as keywords."""

    def __init__(self, server, max_bytes=1 << 30):
        self.stubs = {name: stub(server, name, max_bytes) for name in _WHOLE}

    def method(self, name):
        """The method, and its request's class."""
        for job, methods in self.stubs.items():
            if hasattr(methods, name):
                messages = generated(_WHOLE[job])
                return getattr(methods, name), getattr(messages, name.removeprefix("Stream") + "Request")
        raise AttributeError(name)

    def __getattr__(self, name):
        method, request = self.method(name)
        return lambda **fields: method(request(**fields), timeout=600)


def stub(server, job, max_bytes=4 << 20):
    """By default, with a stock client's limits."""
    return getattr(generated(_WHOLE.get(job, job.lower())), f"{job}ServiceStub")(
        grpc.insecure_channel(server.address, [("grpc.max_receive_message_length", max_bytes)])
    )


def parse_request(*sources, **options):
    return parse_pb2.ParseRequest(options=options, files=[{"source": source} for source in sources])


def embed_request(*texts, **options):
    return embed_pb2.EmbedRequest(inputs=[{"text": text} for text in texts], options=options or None)


@contextlib.contextmanager
def open_stream(method):
    """Gives a function that sends a request, and the replies. Leaving it ends the requests."""
    requests = queue.Queue()
    replies = method(iter(requests.get, None))
    try:
        yield requests.put, replies
    finally:
        requests.put(None)
    assert not list(replies)


def failure(call, *arguments, **options):
    """The code's name and the message, of a unary or streaming call that must fail."""
    try:
        reply = call(*arguments, **options)
        if hasattr(reply, "__next__"):
            list(reply)
    except grpc.RpcError as error:
        return error.code().name, error.details()
    raise AssertionError("the call succeeded")
