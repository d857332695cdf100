"""Stock clients with credentials, which are named as the Python client's keywords. Each call connects anew."""

import http.client
import importlib
import ssl
import tempfile
from pathlib import Path

import grpc
from support.programs import ROOT, write_files

# The path of every method of tercet.v1.
METHODS = [
    f"/{service.full_name}/{method.name}"
    for file in sorted(ROOT.glob("proto/tercet/v1/*.proto"))
    for service in importlib.import_module(f"tercet.v1.{file.stem}_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
]


def channel(server, tls_ca=None, client_cert=None, client_key=None):
    options = [("grpc.use_local_subchannel_pool", 1)]
    if not tls_ca:
        return grpc.insecure_channel(server.address, options)
    files = (path and path.read_bytes() for path in (tls_ca, client_key, client_cert))
    return grpc.secure_channel(server.address, grpc.ssl_channel_credentials(*files), options)


def bearer(key):
    return [("authorization", f"Bearer {key}")] if key else []


def outcome(opened, path, metadata=(), requests=(b"",)):
    """The name of a call's code. On the wire, every kind of method takes a stream of one message."""
    try:
        list(opened.stream_stream(path)(iter(requests), metadata=metadata, timeout=120))
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def is_served(server, api_key="", **files):
    with channel(server, **files) as opened:
        return outcome(opened, "/tercet.v1.StatusService/GetStatus", bearer(api_key)) == "OK"


def fetch(address, route, body=None, api_key="", tls_ca=None, client_cert=None, client_key=None, method=None):
    """The status and the body; or None, and why there was no answer."""
    if tls_ca:
        context = ssl.create_default_context(cafile=tls_ca)
        if client_cert:
            context.load_cert_chain(client_cert, client_key)
        connection = http.client.HTTPSConnection(address, context=context, timeout=120)
    else:
        connection = http.client.HTTPConnection(address, timeout=120)
    try:
        headers = dict(bearer(api_key)) | {"Content-Type": "application/json"}
        connection.request(method or ("GET" if body is None else "POST"), route, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    except (OSError, http.client.HTTPException) as error:
        return None, repr(error)
    finally:
        connection.close()


def project(folder, files):
    """Writes or replaces a folder's files as a kubelet does a Secret's: all at once, behind links."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "..new").symlink_to(write_files(Path(tempfile.mkdtemp(dir=folder)), files).name)
    (folder / "..new").replace(folder / "..data")
    for name in files:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
