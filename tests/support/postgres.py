"""A PostgreSQL server of the tests' own, on loopback."""

import glob
import itertools
import os
import shutil
import subprocess
import tempfile

from support.needs import need
from support.programs import free_port


class Postgres:
    def __init__(self):
        folders = glob.glob("/usr/lib/postgresql/*/bin/initdb")
        need(folders, "PostgreSQL is not installed")
        self._bin, self._folder, self.port = os.path.dirname(folders[-1]), tempfile.mkdtemp(), free_port()
        self._user = "nobody" if os.getuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._numbers = itertools.count()
        self.run("initdb", "--username=tester", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8", "data")
        self.start()

    def run(self, program, *arguments, stdin=""):
        options = {"cwd": self._folder, "user": self._user, "input": stdin, "text": True}
        return subprocess.check_output([f"{self._bin}/{program}", *arguments], **options)

    def start(self):
        # Tercet must ask for durable commits itself.
        settings = f"-p {self.port} -h 127.0.0.1 -k '' -c synchronous_commit=off -c wal_writer_delay=10s"
        self.run("pg_ctl", "start", "--pgdata=data", "--log=log", "--options", settings)

    def crash(self):
        self.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")

    def sql(self, url, statement):
        return self.run("psql", "--no-psqlrc", "--tuples-only", url, "--command", statement).strip()

    def new_store(self):
        url, name = f"postgresql://tester@127.0.0.1:{self.port}/", f"store{next(self._numbers)}"
        self.sql(url + "postgres", f"CREATE DATABASE {name}")
        return url + name

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)
