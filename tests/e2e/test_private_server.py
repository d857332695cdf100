"""The servers of --local and tercet.local() are their owner's alone, and end with it."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import tercet
from support.needs import need
from support.ports import python_port
from support.programs import BUILD, ROOT, environment, run, tercet_json

# Meant for a shared server and its clients.
SETTINGS = dict.fromkeys(["TERCET_LISTEN", "TERCET_HTTP_LISTEN", "TERCET_METRICS_LISTEN"], "127.0.0.1:0")
SETTINGS |= dict.fromkeys(
    ["TERCET_TLS_CERT", "TERCET_TLS_KEY", "TERCET_TLS_CLIENT_CA", "TERCET_API_KEYS_FILE"], "/none"
)
SETTINGS |= dict.fromkeys(["TERCET_TLS_CA", "TERCET_CLIENT_CERT", "TERCET_CLIENT_KEY"], "/none")
SETTINGS |= {"TERCET_TLS": "1", "TERCET_API_KEYS": "key", "TERCET_BIN_DIR": str(BUILD / "bin")}


def children(process):
    return [
        int(child) for tasks in Path(f"/proc/{process}/task").glob("*/children") for child in tasks.read_text().split()
    ]


def server_of(owner):
    return next((one for one in children(owner) if Path(f"/proc/{one}/comm").read_text() == "tercetd\n"), None)


def ways_in(process):
    """The addresses of its sockets: those of TCP, and the local ones that have a name."""
    links = {str(link.readlink()) for link in Path(f"/proc/{process}/fd").iterdir() if link.exists()}
    rows = {
        t.name: [line.split() for line in t.read_text().splitlines()[1:]]
        for t in Path("/proc/net").glob("[tu][cn][pi]*")
    }
    found = [(row[9], row[1]) for table in ("tcp", "tcp6") for row in rows.get(table, [])]
    found += [(row[6], row[7]) for row in rows["unix"] if len(row) > 7]
    return {address for inode, address in found if f"socket:[{inode}]" in links}


def ends_after_killing(owner, server):
    watched = os.pidfd_open(server)
    owner.kill()
    if not (ended := select.select([watched], [], [], 120)[0]):
        signal.pidfd_send_signal(watched, signal.SIGKILL)
    os.close(watched)
    return bool(ended)


@pytest.mark.parametrize(
    ("command", "starts"),
    [
        ("parse -", True),
        ("collections", True),
        ("status", False),
        ("search add --collection c", False),
        ("collections backup all.tercet", False),
    ],
)
def test_which_commands_start_one_when_no_server_runs(tmp_path, command, starts):
    no_network = ["unshare", "--map-root-user", "--net"]
    need(subprocess.run([*no_network, "true"]).returncode == 0, "network namespaces are not allowed")
    env = environment({"XDG_DATA_HOME": str(tmp_path)})
    words = [*no_network, BUILD / "bin/tercet", *command.split()]
    done = subprocess.run(words, input="", capture_output=True, text=True, env=env, cwd=tmp_path)
    assert (done.returncode, "starts a private one" in done.stderr) == (0 if starts else 2, starts), done.stderr


def test_settings_for_a_shared_server_do_not_touch_a_private_one(monkeypatch, tmp_path):
    assert tercet_json("parse", "-", "--local", stdin="x", env=SETTINGS)[0]["errors"] == []
    assert "excludes" in run("tercet", "status", "--local", "--tls").stderr
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "r.py").write_text("def f(x: int) -> int: return x")
    with tercet.local(model="none") as client:
        assert len(client.verify_port(tmp_path / "r.py", python_port(tmp_path, "f = int"), cases=5)) == 1


def test_the_clis_server_has_no_address_and_ends_though_a_port_lives_on(tmp_path):
    (tmp_path / "r.py").write_text("def f(x: int) -> int: return x")
    os.mkfifo(tmp_path / "gate")
    port = python_port(tmp_path, f"open({str(tmp_path / 'gate')!r}).read()", loop="")
    command = [BUILD / "bin/tercet", "verify", tmp_path / "r.py", "--local", "--jobs=1", "--python", sys.executable]
    with (
        subprocess.Popen([*command, "--port", port], env=environment(SETTINGS)) as owner,
        (tmp_path / "gate").open("w"),
    ):
        server = server_of(owner.pid)
        assert ways_in(server) == set()
        assert ends_after_killing(owner, server)


@pytest.mark.parametrize("start", ["local", "local_async"])
def test_pythons_server_is_behind_a_closed_folder_and_ends_though_a_fork_lives_on(start, tmp_path):
    script = f"""if True:
        import os, tercet
        client = tercet.{start}(model="none")
        if os.fork() == 0:
            print(client.address, flush=True)
        os.read(0, 1)
        os._exit(0)
    """
    env = environment(SETTINGS | {"PYTHONPATH": str(ROOT / "client/python"), "TMPDIR": str(tmp_path)})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-B", "-c", script], env=env, umask=0, text=True, **pipes) as owner:
        path = Path(owner.stdout.readline().strip().removeprefix("unix:"))
        server = server_of(owner.pid)
        assert ways_in(server) == {str(path)} and path.parent.stat().st_mode & 0o777 == 0o700
        assert ends_after_killing(owner, server)
