"""Calls a server's HTTP routes: plainly, or through the clients that people have."""

import http.client
import json
import subprocess

from support.needs import need_tool


def call(server, body=None, route="/v1/embeddings", **options):
    connection = http.client.HTTPConnection(server.http, timeout=120)
    connection.request(
        "GET" if body is None else "POST", route, json.dumps(body) if type(body) is dict else body, **options
    )
    with connection.getresponse() as reply:
        return reply.status, json.load(reply), reply.headers


def run_client(server, code, texts):
    """`code` has `url`, `model` and `texts`, and leaves its findings in `out`."""
    given = f"url, model, texts = {(f'http://{server.http}/v1', server.model, texts)!r}"
    program = f"{given}\n{code}\nimport json\nprint(json.dumps(out))"
    done = subprocess.run([need_tool("python-with-clients"), "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
