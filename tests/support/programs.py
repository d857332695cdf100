"""Runs the built programs."""

import json
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TERCET_BUILD", ROOT / "build"))
TESTDATA = ROOT / "tests/testdata"


def environment(extra=None):
    """Ours, less the settings that would steer the programs. Every tree is checked. In `extra`, None unsets."""
    ours = {key: value for key, value in os.environ.items() if not key.startswith("TERCET_")}
    ours |= {"TERCET_CHECK_TREES": "1", "XDG_DATA_HOME": "/dev/null"}  # So that none opens the user's store.
    # The python3 on PATH may be a shim, which takes longer to start than Python itself.
    ours["TERCET_PYTHON"] = sys.executable
    return {key: value for key, value in (ours | (extra or {})).items() if value is not None}


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def run(program, *arguments, env=None, stdin=None):
    command = [BUILD / "bin" / program, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment(env), timeout=600)


def tercet_json(*arguments, expect=0, **options):
    done = run("tercet", *arguments, "--json", **options)
    assert done.returncode == expect, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def embed(records, *arguments, **options):
    """`records` are texts, or lists of token ids."""
    keyed = ({"id": i, "text" if isinstance(r, str) else "token_ids": r} for i, r in enumerate(records))
    return tercet_json("embed", "-", "--token-ids", *arguments, stdin="\n".join(map(json.dumps, keyed)), **options)


def tokenize(texts, *arguments, **options):
    lines = "\n".join(json.dumps({"id": i, "text": text}) for i, text in enumerate(texts))
    return tercet_json("tokenize", "-", *arguments, stdin=lines, **options)


class Server:
    """A tercetd on free loopback ports."""

    def __init__(self, *flags, env=None, program=BUILD / "bin/tercetd"):
        named = {str(flag).split("=")[0] for flag in flags}
        ports = [f"{name}=127.0.0.1:0" for name in ("--listen", "--metrics-listen") if name not in named]
        command = [program, *ports, *map(str, flags)]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment(env)
        )
        self.log = []
        self._entries = queue.Queue()
        threading.Thread(target=self._read_log, daemon=True).start()
        serving = self.wait_for("serving")
        self.address, self.admin, self.http = serving["listen"], serving["metrics_listen"], serving["http_listen"]

    def _read_log(self):
        for line in self.process.stderr:
            self.log.append(line)
            if line.startswith("{"):
                self._entries.put(json.loads(line))
        self._entries.put(None)

    def wait_for(self, message):
        while entry := self._entries.get(timeout=600):
            if entry["message"] == message:
                return entry
        raise AssertionError(f"tercetd ended before it logged {message!r}: {''.join(self.log)}")

    def get(self, route, key=None):
        """The status and the body."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.addheaders = [("Authorization", f"Bearer {key}")] if key else []
        try:
            with opener.open(f"http://{self.admin}{route}", timeout=30) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, key=None, **labels):
        """The sum of the series that have these labels, or None if there is none."""
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.get("/metrics", key)[1], re.MULTILINE)
        values = [float(value) for have, value in series if all(f'{k}="{v}"' in have for k, v in labels.items())]
        return sum(values) if values else None

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            assert self.process.wait(timeout=60) == 0, "".join(self.log)
