"""The stores on a disk that is really full, on NFS, and with a database that is slow, pooled or away."""

import contextlib
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import rpc
from support.postgres import Postgres
from support.programs import BUILD, Server, run, wait_until
from support.vectors import exported, items, packed

FLAGS = ["--model=none", "--device=cpu"]
VECTORS = np.random.RandomState(0).randn(3000, 500)


def fill(server, name="c", count=3):
    calls = rpc.Whole(server)
    calls.CreateCollection(collection=name, dimensions=500)
    calls.Upsert(collection=name, items=items(range(count), VECTORS[:count]))
    return calls


def nearest(calls, index):
    return calls.Search(collection="c", queries=[{"vector": packed(VECTORS[index])}], k=1).hits[0].item.id


def test_a_collection_can_be_dropped_from_a_full_disk_and_its_room_used_again(tmp_path):
    mount = f"unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=20m none {tmp_path} && exec \"$@\"' -"
    if subprocess.run(f"{mount} true", shell=True).returncode != 0:
        pytest.skip("this system allows no private mount")
    program = tmp_path.parent / "tercetd-on-a-small-disk"
    program.write_text(f'#!/bin/sh\nexec {mount} {BUILD}/bin/tercetd "$@"\n')
    program.chmod(0o755)
    with Server(*FLAGS, "--store", tmp_path / "s.db", program=program) as server:
        fill(server, "large", 3000)
        calls = fill(server)
        with pytest.raises(OSError, match="No space"):
            Path(f"/proc/{server.process.pid}/root{tmp_path}/filler").write_bytes(bytes(20 << 20))
        more = items(range(3, 1000), VECTORS[3:1000])
        assert rpc.failure(calls.Upsert, collection="c", items=more)[0] == "RESOURCE_EXHAUSTED"
        calls.DropCollection(collection="large")
        calls.Upsert(collection="c", items=more)
        assert len(list(exported(calls, "c"))) == 1000


# As on NFS, an exclusive lock needs a descriptor that can write.
NFS = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
int flock(int file, int how) {
  if ((fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY) return syscall(SYS_flock, file, how);
  errno = EBADF;
  return -1;
}
"""


def test_the_lock_works_where_a_read_only_file_cannot_be_locked(tmp_path):
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", tmp_path / "nfs.so"], input=NFS, text=True, check=True)
    env = {"LD_PRELOAD": str(tmp_path / "nfs.so")}
    with Server(*FLAGS, "--store", tmp_path / "s.db", env=env) as server:
        assert nearest(fill(server), 1) == "1"
        os.symlink("s.db", tmp_path / "link.db")
        done = run(
            "tercetd", *FLAGS, "--listen=127.0.0.1:0", "--metrics-listen=off", "--store", tmp_path / "link.db", env=env
        )
        assert done.returncode == 1 and "is in use by another server" in done.stderr


def test_a_paused_database_fails_calls_and_holds_up_no_shutdown(postgres):
    url = postgres.new_store()
    with Server(*FLAGS, "--store", url) as server, Server(*FLAGS, "--store", url, "--drain-seconds=0") as other:
        calls = fill(server)
        nearest(rpc.Whole(other), 0)
        with postgres.paused(), ThreadPoolExecutor(21) as pool:
            pool.submit(nearest, rpc.Whole(other), 0)
            failures = [pool.submit(rpc.failure, calls.ListCollections) for _ in range(20)]
            wait_until(lambda: other.metric("tercet_in_flight_bytes"))
            other.process.send_signal(signal.SIGTERM)
            assert other.process.wait(60) == 0
            for code, message in (failure.result(60) for failure in failures):
                assert code == "UNAVAILABLE" and "has not answered for 15 seconds" in message

        def is_back():
            with contextlib.suppress(rpc.grpc.RpcError):
                return nearest(calls, 2) == "2"

        wait_until(is_back)


def test_a_server_starts_while_its_database_is_down(postgres):
    url = postgres.new_store()
    postgres.crash()
    with contextlib.ExitStack() as stack:
        try:
            server = stack.enter_context(Server(*FLAGS, "--store", url))
            assert server.get("/readyz")[0] == 200 and "until their database is back" in "".join(server.log)
            assert rpc.failure(rpc.Whole(server).ListCollections)[0] == "UNAVAILABLE"
        finally:
            postgres.start()
        assert nearest(fill(server), 1) == "1"


def test_searches_do_not_wait_for_a_write_that_waits_for_its_turn(postgres):
    url = postgres.new_store()
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = '{}'"
    with Server(*FLAGS, "--store", url) as server, ThreadPoolExecutor() as pool:
        calls = fill(server)
        pool.submit(postgres.sql, url, "BEGIN; SELECT FROM tercet.collections FOR UPDATE; SELECT pg_sleep(60)")
        wait_until(lambda: postgres.sql(url, waiting.format("PgSleep")))
        write = pool.submit(calls.Upsert, collection="c", items=items([9], VECTORS[9:10]))
        wait_until(lambda: postgres.sql(url, waiting.format("transactionid")))
        found = nearest(calls, 1)
        postgres.sql(url, f"SELECT pg_cancel_backend(pid) FROM ({waiting.format('PgSleep')}) sleeping")
        write.result()  # It would have given up, had the search waited for it.
        assert (found, nearest(calls, 9)) == ("1", "9")


def test_behind_a_pooler_settings_are_neither_lost_nor_leaked(postgres):
    url = postgres.new_store()
    with postgres.behind_pooler(url, sessions=1) as pooled, Server(*FLAGS, "--store", pooled) as server:
        calls = fill(server)
        assert [postgres.sql(pooled, f"SHOW {name}") for name in ("lock_timeout", "synchronous_commit")] == ["0", "off"]
        postgres.sql(pooled, "RESET ALL")
        durable = "CHECK (current_setting('synchronous_commit') = 'on') NOT VALID"
        postgres.sql(url, f"ALTER TABLE tercet.items ADD {durable}")
        calls.Upsert(collection="c", items=items([9], VECTORS[9:10]))
        assert nearest(calls, 9) == "9"


def test_of_several_hosts_it_takes_the_primary(postgres):
    url = postgres.new_store()
    with (
        contextlib.closing(Postgres(standby_of=postgres)) as standby,
        Server(*FLAGS, "--store", url.replace("@", f"@127.0.0.1:{standby.port},")) as server,
    ):
        assert nearest(fill(server), 1) == "1"
