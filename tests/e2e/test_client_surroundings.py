"""The clients and the server among proxies, terminals and containers."""

import os
import pty
import signal
import socket
import subprocess
import sys

import pytest
import tercet
from support.programs import BUILD, ROOT, Server, environment, free_port, run, write_files


@pytest.fixture(scope="module")
def server():
    with Server("--model=none", "--device=cpu") as started:
        yield started


def test_a_call_to_this_machine_passes_the_proxy_by(server):
    proxy = {"https_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": None, "NO_PROXY": None}
    assert run("tercet", "status", "--server", server.address, env=proxy).returncode == 0
    script = f"import tercet; tercet.Client({server.address!r}, retries=0).status()"
    env = environment(proxy | {"PYTHONPATH": str(ROOT / "client/python")})
    assert subprocess.run([sys.executable, "-B", "-c", script], env=env).returncode == 0


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_no_control_reaches_a_terminal(server, tmp_path, flags):
    write_files(tmp_path, {"m.py": 'X = "a\u202eb\x9b"'})
    ours, theirs = pty.openpty()
    command = [BUILD / "bin/tercet", "api", tmp_path / "m.py", "--server", server.address, *flags]
    subprocess.run(command, stdout=theirs, env=environment(), check=True)
    shown = os.read(ours, 10_000).decode()
    assert "a\\u202eb" in shown and not {"\u202e", "\x9b"} & set(shown)


def test_a_run_with_no_verdict_still_gives_its_reports(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_BIN_DIR", str(BUILD / "bin"))
    monkeypatch.chdir(write_files(tmp_path, {"same.py": "def f(x: int): return 1"}))
    with tercet.Client(server.address) as client:
        assert client.verify_port("same", port_module="same", cases=50)[0]["verdict"] == "inconclusive"


def test_a_signal_is_caught_while_a_model_loads(tmp_path):
    """The first process of a container gets only the signals that it catches."""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}", "HF_HOME": str(tmp_path), "no_proxy": "*"}
        command = [BUILD / "bin/tercetd", "--model=a/b", "--listen=127.0.0.1:0", "--metrics-listen=off"]
        with subprocess.Popen(command, env=environment(env | {"HF_HUB_OFFLINE": ""})) as process, hub.accept()[0]:
            with open(f"/proc/{process.pid}/status") as status:
                caught = next(int(line.split()[1], 16) for line in status if line.startswith("SigCgt"))
            process.terminate()
            assert process.wait() == -signal.SIGTERM and caught >> (signal.SIGTERM - 1) & 1
