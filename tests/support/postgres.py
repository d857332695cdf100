"""A PostgreSQL server of the tests' own, on loopback."""

import contextlib
import glob
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from support.needs import need
from support.programs import free_port


class Postgres:
    def __init__(self, standby_of=None):
        folders = glob.glob("/usr/lib/postgresql/*/bin/initdb")
        need(folders, "PostgreSQL is not installed")
        self._bin, self._folder, self.port = os.path.dirname(folders[-1]), tempfile.mkdtemp(), free_port()
        # It refuses to run as root. Popen's `user` would call fork, which can hang beside gRPC's threads.
        self._as_user = ["setpriv", "--reuid=nobody"] if os.getuid() == 0 else []
        if self._as_user:
            shutil.chown(self._folder, "nobody")
        self._numbers = itertools.count()
        if standby_of:
            self.run("pg_basebackup", "-h127.0.0.1", f"-p{standby_of.port}", "-Utester", "-cfast", "-NR", "-Ddata")
        else:
            self.run("initdb", "-Utester", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8", "data")
        self.start()

    def run(self, program, *arguments, stdin=""):
        options = {"cwd": self._folder, "input": stdin, "text": True, "timeout": 300}
        return subprocess.check_output([*self._as_user, f"{self._bin}/{program}", *arguments], **options)

    def start(self):
        # Tercet must ask for durable commits itself.
        settings = f"-p {self.port} -h 127.0.0.1 -k '' -c synchronous_commit=off -c wal_writer_delay=10s"
        self.run("pg_ctl", "start", "--pgdata=data", "--log=log", "--options", settings)

    def crash(self):
        self.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")

    @contextlib.contextmanager
    def paused(self):
        """Its connections stay open, but nothing answers."""
        first = Path(self._folder, "data/postmaster.pid").read_text().split()[0]
        os.kill(int(first), signal.SIGSTOP)
        processes = [first, *Path(f"/proc/{first}/task/{first}/children").read_text().split()]
        try:
            for process in processes:
                os.kill(int(process), signal.SIGSTOP)
            yield
        finally:
            for process in processes:
                os.kill(int(process), signal.SIGCONT)

    @contextlib.contextmanager
    def behind_pooler(self, url, sessions):
        """Gives the URL of a PgBouncer in transaction mode, with that many sessions."""
        program = shutil.which("pgbouncer", path="/usr/sbin")
        need(program, "PgBouncer is not installed")
        port, settings = free_port(), Path(self._folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=tester\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
            f"default_pool_size = {sessions}\n"
        )
        with subprocess.Popen([*self._as_user, program, settings], stderr=subprocess.PIPE, text=True) as pooler:
            try:
                assert any("process up" in line for line in pooler.stderr)
                yield url.replace(str(self.port), str(port))
            finally:
                pooler.kill()

    def sql(self, url, statement):
        return self.run("psql", "--no-psqlrc", "--tuples-only", url, "--command", statement).strip()

    def new_store(self):
        url, name = f"postgresql://tester@127.0.0.1:{self.port}/", f"store{next(self._numbers)}"
        self.sql(url + "postgres", f"CREATE DATABASE {name}")
        return url + name

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)
